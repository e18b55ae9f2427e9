"""Measurements and charts of simulated games."""
