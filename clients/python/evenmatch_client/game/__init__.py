"""The client for a running game: it never waits for the service, and plays on without it."""

from evenmatch_client.brain import Brain
from evenmatch_client.game.agent import Agent
from evenmatch_client.game.client import GameClient
from evenmatch_client.game.encounter import Brief, Encounter
from evenmatch_client.game.plan import Source
from evenmatch_client.game.settings import Settings
from evenmatch_client.game.storage import FileStorage, Storage
from evenmatch_client.game.transport import Request, Response, ThreadTransport, Transport
from evenmatch_client.model import Fate, Result, Rung

__all__ = [
    "Agent",
    "Brain",
    "Brief",
    "Encounter",
    "Fate",
    "FileStorage",
    "GameClient",
    "Request",
    "Response",
    "Result",
    "Rung",
    "Settings",
    "Source",
    "Storage",
    "ThreadTransport",
    "Transport",
]
