"""The published experiments that Evenmatch reproduces, and one of its own."""
