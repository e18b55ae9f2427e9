"""Simulated players for the director to hold at a win rate, and the baselines beside it."""
