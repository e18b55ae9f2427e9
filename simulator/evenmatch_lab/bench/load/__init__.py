"""What `evenmatch bench service` is made of: a server under test, its load, and the measuring."""
