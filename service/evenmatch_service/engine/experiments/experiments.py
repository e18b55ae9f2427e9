"""The use cases of whoever runs an experiment: read it out, and adopt an arm."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_service.engine import limits
from evenmatch_service.engine.games import sources
from evenmatch_service.engine.games.catalogue import Catalogue
from evenmatch_service.engine.games.editing import Edited, Editing
from evenmatch_service.engine.games.served import Games
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.experiment.allocation import Schedule
from evenmatch_service.experiment.participation import ROW
from evenmatch_service.experiment.readout import Readout, read_out
from evenmatch_service.experiment.verdicts import Conclusion, conclude
from evenmatch_service.game.adoption import with_arm_adopted
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.records.experiments import BUCKET_COUNT, bucket_name
from evenmatch_service.records.registry import PARTICIPANTS
from evenmatch_service.store.contract import Snapshot, Store
from evenmatch_service.store.decisions import Clock

_BUCKETS_IN_LOAD = 256
"""Few enough that players' calls get their turn in between."""
_SWITCHED_OFF = "The game is switched to its defaults, so every arm plays as authored for now."


class Findings(NamedTuple):
    experiment: str
    readout: Readout
    conclusion: Conclusion


class Experiments:
    def __init__(
        self, games: Games, store: Store, catalogue: Catalogue, editing: Editing, clock: Clock
    ) -> None:
        self._games = games
        self._store = store
        self._catalogue = catalogue
        self._editing = editing
        self._clock = clock

    async def read(self, game: str, experiment: str = "") -> Findings:
        """Of the latest experiment, unless one is named."""
        self._games.game(game)
        limits.check_id("experiment", experiment, required=False)
        if not (schedules := self._games.schedules(game)):
            raise _no_experiment(game)
        name = experiment or list(schedules)[-1]
        if name not in schedules:
            message = f"experiment {show(name)} never ran in {show(game)}."
            raise RefusalError(Reason.RECORD_NOT_FOUND, f"{message} {suggest(name, schedules)}")
        keys = [PARTICIPANTS.key(game, name=bucket_name(name, n)) for n in range(BUCKET_COUNT)]
        snapshots = []
        for start in range(0, len(keys), _BUCKETS_IN_LOAD):
            snapshots += await self._store.load(keys[start : start + _BUCKETS_IN_LOAD])
        found = await asyncio.to_thread(_findings, name, schedules[name], snapshots, self._clock())
        if self._games.uses_defaults(game) and found.readout.ended_at is None:
            found.conclusion.warnings.append(_SWITCHED_OFF)
        return found

    async def adopt(self, game: str, experiment: str, arm: str) -> Edited:
        """Ends the experiment with a revision in which the arm's keys are those of [director]."""
        limits.check_id("experiment", experiment, required=False)
        limits.check_id("arm", arm)
        _, revision = await self._catalogue.revision(game, 0)
        source = await self._catalogue.source(game, revision)
        running = (await asyncio.to_thread(sources.define_stored, source, game)).game.experiment
        if running is None:
            raise _no_experiment(game)
        if experiment not in ("", running.name):
            message = f"experiment is {show(experiment)}, but {show(running.name)} is running now"
            raise RefusalError(Reason.STALE_REVISION, message)
        if arm not in running.arms:
            message = f"arm {show(arm)} is not in {show(running.name)}."
            raise RefusalError(Reason.FIELD_INVALID, f"{message} {suggest(arm, running.arms)}")
        text = await asyncio.to_thread(with_arm_adopted, source.text.decode(), arm)
        return await self._editing.put(text.encode(), {}, revision.number)


def _findings(
    name: str, schedule: Schedule, snapshots: Sequence[Snapshot | None], now: float
) -> Findings:
    buckets = [PARTICIPANTS.read(snapshot) for snapshot in snapshots if snapshot]
    rows = b"".join([b"".join(bucket.rows.values()) for bucket in buckets if bucket])
    readout = read_out(schedule, np.frombuffer(rows, ROW), now)
    conclusion = conclude(readout)
    if damaged_count := sum(bucket is None for bucket in buckets):
        share = f"{damaged_count / BUCKET_COUNT:.2%}"
        conclusion.warnings.append(f"Records of about {share} of the players cannot be read.")
    return Findings(name, readout, conclusion)


def _no_experiment(game: str) -> RefusalError:
    message = f"game {show(game)} has no experiment; add an [experiment] table to its file"
    return RefusalError(Reason.RECORD_NOT_FOUND, message)
