"""What a script needs to chart its own run of the arena."""
