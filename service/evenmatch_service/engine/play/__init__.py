"""The calls that a game makes, and what is learned from them across players."""
