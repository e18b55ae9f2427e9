"""Simulated games and players. They reach the service through the client, as any game does."""
