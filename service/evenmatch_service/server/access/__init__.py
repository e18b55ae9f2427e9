"""Who may call, and how much of a replica each caller may hold."""
