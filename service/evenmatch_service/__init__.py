"""The Evenmatch service."""
