"""Evolution and the director together, against simulated players in the arena."""
