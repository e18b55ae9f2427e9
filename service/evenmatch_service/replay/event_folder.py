"""Reads the folder of `evenmatch serve --events` as a log."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evenmatch_service.engine.event_log.folder import SUFFIX
from evenmatch_service.engine.limits import MAX_PARTY_SIZE
from evenmatch_service.game.direction import Condition
from evenmatch_service.game.spreadsheets import listing
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.event_lines import PRESUMED_LOST, Ending, endings_in
from evenmatch_service.replay.log import MAX_NAMES, Log
from evenmatch_service.replay.sheet import MAX_ROWS

_MOST_NAMES_NOTED = 100


class _Round(NamedTuple):
    """One player's. It is smaller than its line, since a million are held."""

    time: float
    write_time: float
    player: str
    party: str
    is_host: bool
    content: str
    level: float
    ally_level: float | None
    won: float | None
    margin: float | None
    condition_values: tuple[float | None, ...]


def holds_events(path: Path) -> bool:
    return path.is_dir() or _is_event_file(path)


def _is_event_file(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def load_events(
    path: str | Path,
    *,
    game: str | None = None,
    conditions: Mapping[str, Condition] = {},
    max_rounds: int = MAX_ROWS,
) -> Log:
    """Reads a folder, or one of its files, in the order of play. Raises LogError or OSError."""
    path = Path(path)
    entries = sorted(path.iterdir()) if path.is_dir() else [path]
    files = [each for each in entries if _is_event_file(each)]
    if not files:
        raise LogError(f"{path}: found no *{SUFFIX} file; expected the folder of `serve --events`")
    reading = _Reading(game, conditions, max_rounds)
    for file in files:
        # Old files may be moved away meanwhile.
        with suppress(*([] if file == path else [FileNotFoundError])):
            if not reading.read(file):
                break
    if game is None and len(reading.games) > 1:
        games = listing(sorted(reading.games))
        raise LogError(f"{path}: found several games: {games}. Choose one with --game-name NAME")
    if game is not None and reading.games and not reading.rounds:
        advice = suggest(game, sorted(reading.games))
        raise LogError(f"{path}: found no encounter of the game {show(game)}. {advice}")
    notes = list(reading.notes())
    if others := [each.name for each in entries if not _is_event_file(each)]:
        notes.append(f"Only *{SUFFIX} files are read, and so not {listing(others)}")
    if not (log := _log_of(list(reading.rounds.values()), conditions, notes)).rows:
        problem = f"{path}: found no encounter that ended in a win, a loss or a score"
        raise LogError("\n".join([problem, *notes]))
    return log


class _Reading:
    """Keeps one round for each encounter of one game, so a line that comes twice counts once."""

    def __init__(self, game: str | None, conditions: Mapping[str, Condition], most: int) -> None:
        self._game, self._conditions, self._most = game, conditions, most
        self._players: set[str] = set()
        self._contents: set[str] = set()
        self._unread_conditions: set[str] = set()
        self._torn: list[Path] = []
        self._stopped_in: Path | None = None
        self.games: set[str] = set()
        self.rounds: dict[str, _Round] = {}

    def read(self, file: Path) -> bool:
        """False once a limit has been reached."""
        for ending in endings_in(file, self._torn.append):
            if len(self.games) < _MOST_NAMES_NOTED:
                self.games.add(ending.game)
            self._game = ending.game if self._game is None else self._game
            if ending.game != self._game:
                continue
            if self._is_full():
                self._stopped_in = file
                return False
            # A real result replaces a presumed loss, whichever replica wrote first.
            if ending.type != PRESUMED_LOST or ending.encounter not in self.rounds:
                self.rounds[ending.encounter] = self._round_of(ending)
        return True

    def notes(self) -> Iterator[str]:
        if self._torn:
            names = listing([file.name for file in self._torn])
            yield f"The last line is unfinished, and was left out, in {names}"
        if self._unread_conditions:
            names = listing(sorted(self._unread_conditions))
            yield f"Conditions not used: {names}. Give --game FILE, with their ranges."
        if self._stopped_in:
            yield (
                f"Reading stopped in {self._stopped_in.name}, at the limit of {self._most:,} "
                f"rounds, {MAX_NAMES['player']:,} players or {MAX_NAMES['content']:,} contents. "
                "To replay later play, put its files in a folder of their own."
            )

    def _is_full(self) -> bool:
        return (
            len(self.rounds) >= self._most
            or len(self._players) >= MAX_NAMES["player"]
            or len(self._contents) >= MAX_NAMES["content"]
        )

    def _round_of(self, ending: Ending) -> _Round:
        self._players.add(player := sys.intern(ending.player))
        self._contents.add(content := sys.intern(ending.content))
        if len(self._unread_conditions) < _MOST_NAMES_NOTED:
            self._unread_conditions |= ending.conditions.keys() - self._conditions.keys()
        is_plain = ending.result in ("won", "lost") and not ending.assisted
        return _Round(
            ending.time.timestamp(),
            ending.write_time.timestamp(),
            player,
            ending.party,
            ending.is_host,
            content,
            ending.opponent_level,
            ending.ally_level,
            0.0 if ending.type == PRESUMED_LOST else ending.counted_as,
            ending.margin if is_plain else None,
            tuple(map(ending.conditions.get, self._conditions)),
        )


def _log_of(rounds: Sequence[_Round], conditions: Mapping[str, Condition], notes: list[str]) -> Log:
    """The host's round speaks for a party."""
    joined: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for each in rounds:
        if each.party and not each.is_host:
            joined[each.party][each.player] = None
    hosted = [each for each in rounds if each.is_host and each.won is not None]
    hosted.sort(key=lambda each: (each.time, each.write_time))
    teammates = [
        tuple(name for name in joined.get(each.party, ()) if name != each.player) for each in hosted
    ]
    values = {
        name: column
        for place, name in enumerate(conditions)
        if _has_values(column := [each.condition_values[place] for each in hosted])
    }
    contents, margins = [each.content for each in hosted], [each.margin for each in hosted]
    allies = [each.ally_level for each in hosted]
    return Log(
        rows=list(range(1, len(hosted) + 1)),
        players=[each.player for each in hosted],
        won=[each.won or 0.0 for each in hosted],
        levels=[each.level for each in hosted],
        ally_levels=[level or 0.0 for level in allies] if _has_values(allies) else None,
        contents=contents if any(contents) else None,
        margins=margins if _has_values(margins) else None,
        notes=notes,
        content_spellings={name: name for name in contents},
        teammates=[each[: MAX_PARTY_SIZE - 1] for each in teammates] if any(teammates) else None,
        conditions={name: conditions[name] for name in values},
        condition_values=values,
    )


def _has_values(column: Sequence[float | None]) -> bool:
    return any(value is not None for value in column)
