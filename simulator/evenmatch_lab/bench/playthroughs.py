"""Plays the playthroughs against the director, and against the baselines."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from evenmatch_client import Director
from evenmatch_service import ids
from evenmatch_service.director.config import DEFAULT_CONFIG, DirectorConfig
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.game.definition import Game
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_service.records.registry import PLAYER
from evenmatch_service.replay.log import Log
from evenmatch_service.replay.prediction import replay_log
from evenmatch_sim.players.direction.playthroughs import PLAYTHROUGHS, Figure
from evenmatch_sim.players.direction.session import Host, Session, Try

SLOPES = (8, 12)
"""Seeds take these in turn."""


class DirectorHost:
    """The real engine, in memory, on a clock that moves only when it is told to."""

    _client: LocalClient

    def __init__(self, config: DirectorConfig = DEFAULT_CONFIG) -> None:
        self._config = config
        self._now = 0.0

    def start(self, settings: str, log: Sequence[Try]) -> Director:
        game = game_with(settings, log)
        self._client = LocalClient(game, 0, director=self._config, clock=lambda: self._now)
        return self._client

    def advance(self, seconds: float) -> None:
        self._now += seconds

    def anonymous(self, name: str) -> str:
        return ids.anonymous_id(name)

    def evolution_share(self, player: str) -> float:
        key, records = PlayerName(self._client.game, player).key, self._client.engine.records

        async def read() -> float:
            state = await records.peek(key, PLAYER, lambda state: state)
            return state.steering.evolution_share if state else 1.0

        return self._client.run(read())


class BaselineHost:
    """A baseline has no settings, clock or log, and leaves evolution alone."""

    def __init__(self, new_baseline: Callable[[], Director]) -> None:
        self._new_baseline = new_baseline

    def start(self, settings: str, log: Sequence[Try]) -> Director:
        return self._new_baseline()

    def advance(self, seconds: float) -> None:
        pass

    def anonymous(self, name: str) -> str:
        return name

    def evolution_share(self, player: str) -> float:
        return 1.0


def measure(name: str, host_at: Callable[[int], Host], seeds: Iterable[int]) -> list[Figure]:
    """A playthrough's figures over all of the seeds. `host_at` is given the slope."""
    by_name: defaultdict[str, list[Figure]] = defaultdict(list)
    for seed in seeds:
        slope = SLOPES[seed % len(SLOPES)]
        for figure in PLAYTHROUGHS[name](Session(host_at(slope), slope, seed)):
            by_name[figure.name].append(figure)
    return [
        figures[0]._replace(value=figures[0].combine([figure.value for figure in figures]))
        for figures in by_name.values()
    ]


def measure_playthrough(
    name: str, seeds: Iterable[int], config: DirectorConfig = DEFAULT_CONFIG
) -> list[Figure]:
    return measure(name, lambda _: DirectorHost(config), seeds)


def game_with(settings: str, log: Sequence[Try]) -> Game:
    """Its starting knowledge is from the log, if there is one."""
    text = f'name = "playthrough"\n[director]\n{settings}\n'
    if log:
        text += 'knowledge = "knowledge.json"'
    return parse_game(text.encode(), "playthrough", lambda _: _knowledge_file(log))


def _knowledge_file(tries: Sequence[Try]) -> bytes:
    """What `evenmatch replay --knowledge` would write."""
    log = Log(
        rows=list(range(len(tries))),
        players=[each.player for each in tries],
        won=[each.won for each in tries],
        levels=[each.opponent_level for each in tries],
        ally_levels=None,
        contents=[each.content for each in tries],
        margins=None,
        notes=[],
        content_spellings={},
    )
    replayed = replay_log(log)
    return json.dumps(export_knowledge(replayed.model.knowledge, replayed.contents)).encode()
