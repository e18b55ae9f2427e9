"""Simulated players for evolution to adapt to."""
