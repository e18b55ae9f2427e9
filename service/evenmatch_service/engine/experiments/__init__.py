"""The use cases of experiments: count who takes part, read them out, and adopt an arm."""
