"""`evenmatch bench`: its commands, and a module for each benchmark."""
