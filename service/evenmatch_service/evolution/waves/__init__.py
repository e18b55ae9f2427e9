"""Waves: which species a budget is spent on."""
