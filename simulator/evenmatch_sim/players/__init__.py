"""Simulated players, and the well-known methods that Evenmatch is measured against."""
