"""Holds each player at the designer's win rate. Pure: no I/O, clock or global randomness."""
