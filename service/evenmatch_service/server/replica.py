"""A replica: an engine, behind the methods that both ports serve."""

from __future__ import annotations

from evenmatch_service.engine.engine import Engine
from evenmatch_service.server.access.admission import Admission
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_service.server.handlers.access import AccessHandlers
from evenmatch_service.server.handlers.admin import AdminHandlers
from evenmatch_service.server.handlers.difficulty import DifficultyHandlers
from evenmatch_service.server.handlers.experiment import ExperimentHandlers
from evenmatch_service.server.handlers.insight import InsightHandlers
from evenmatch_service.server.handlers.sync import SyncHandlers
from evenmatch_service.server.health import Health
from evenmatch_service.server.methods import Handlers, methods_of
from evenmatch_service.server.metrics.page import Metrics


class Replica:
    """Starting and stopping the engine stay the caller's."""

    def __init__(self, engine: Engine, keyring: Keyring, player_rate: float) -> None:
        keyring.clock = engine.clock
        self.engine = engine
        self.metrics = Metrics(engine)
        self.admission = Admission(keyring, player_rate)
        services: list[Handlers] = [
            DifficultyHandlers(engine),
            sync := SyncHandlers(engine, self.admission),
            InsightHandlers(engine),
            ExperimentHandlers(engine),
            AccessHandlers(engine, keyring, sync),
            AdminHandlers(engine),
        ]
        self.methods = [
            method for each in services for method in methods_of(each, self.admission, self.metrics)
        ]
        names = [each.service.full_name for each in services]
        self.health = Health(engine.store, names, self.metrics)
