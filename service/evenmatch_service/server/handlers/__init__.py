"""A handler for each call. It converts, calls the engine, and converts back."""
