"""The use cases: load a record, decide, commit."""
