"""The Python client of the Evenmatch service."""

from evenmatch_client.model import (
    Agent,
    Evolution,
    Family,
    Fate,
    Outcome,
    Population,
    Receipt,
    Status,
)

__all__ = ["Agent", "Evolution", "Family", "Fate", "Outcome", "Population", "Receipt", "Status"]
