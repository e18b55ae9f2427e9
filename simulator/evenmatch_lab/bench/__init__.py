"""A module for each benchmark of `evenmatch bench`, which runs it and prints its table."""
