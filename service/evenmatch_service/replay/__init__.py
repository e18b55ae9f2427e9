"""What `evenmatch replay` does with a studio's log: read, predict, score and draw it."""
