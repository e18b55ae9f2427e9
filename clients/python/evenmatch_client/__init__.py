"""The Python client of the Evenmatch service."""

from evenmatch_client.async_client import AsyncClient
from evenmatch_client.client import Client
from evenmatch_client.errors import EvenmatchError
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

__all__ = [
    "Agent",
    "AsyncClient",
    "Client",
    "EvenmatchError",
    "Evolution",
    "Family",
    "Fate",
    "Outcome",
    "Population",
    "Receipt",
    "Status",
]
