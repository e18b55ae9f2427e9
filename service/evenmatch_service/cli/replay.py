"""`evenmatch replay`."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from evenmatch_service.cli.destinations import check_chart, check_is_new
from evenmatch_service.cli.logs.cells import RANGE_OPTIONS, plain_name
from evenmatch_service.cli.logs.rounds import Log, read_log
from evenmatch_service.cli.logs.sheet import COLUMNS, MAX_FILE_BYTES, Layout, LogError, read_sheet
from evenmatch_service.cli.terminal import err, fail, file_errors, out, progress_bar
from evenmatch_service.game.wording import show, suggest

_Range: TypeAlias = tuple[float, float] | None


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


_DECIMAL_MARKS = {DecimalMark.POINT: ".", DecimalMark.COMMA: ",", None: ".,"}


def _option(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text)


def _reading(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Reading the log")


def _range(column: str) -> object:
    return _reading(RANGE_OPTIONS[column], "LOW HIGH", f"What stands for 0 and 1 in {column}.")


def replay(
    file: Annotated[Path, typer.Argument(metavar="LOG.csv", help="One round a row, oldest first.")],
    chart: Annotated[Path, _option("--out", "FILE", "The chart.")] = Path("evenmatch-replay.png"),
    knowledge: Annotated[
        Path | None, _option("--knowledge", "FILE", "Write what was learned, for a game file.")
    ] = None,
    force: Annotated[bool, _option("--force", None, "Replace that file if it exists.")] = False,
    from_player: Annotated[
        str | None, _option("--from-player", "ID", "Score from this player's first round onward.")
    ] = None,
    from_row: Annotated[
        int | None, _option("--from-row", "N", "Score from this row of the spreadsheet onward.")
    ] = None,
    columns: Annotated[
        list[str] | None, _reading("--column", "NAME=HEADING", "Such as player=user_id. Repeats.")
    ] = None,
    level_range: Annotated[_Range, _range("level")] = None,
    ally_range: Annotated[_Range, _range("ally_level")] = None,
    margin_range: Annotated[_Range, _range("margin")] = None,
    decimal: Annotated[
        DecimalMark | None, _reading("--decimal", None, "The decimal mark, if 1,234 is in doubt.")
    ] = None,
    ragged: Annotated[
        bool, _reading("--ragged", None, "Pad short rows, and cut long ones.")
    ] = False,
    encoding: Annotated[str, _reading("--encoding", "NAME", "Such as cp1252.")] = "utf-8",
) -> None:
    """Show how well the director would have predicted your own players.

    The log needs the columns player, won, and level or content or both. It may have margin and
    ally_level.
    """
    _check_destinations(file, chart, knowledge, force)
    ranges = _ranges({"level": level_range, "ally_level": ally_range, "margin": margin_range})
    log = _read(file, Layout(encoding, _headings(columns or ()), ragged), ranges, decimal)
    _run(log, _first_scored(log, from_player, from_row), chart, knowledge, force)


def _check_destinations(file: Path, chart: Path, knowledge: Path | None, force: bool) -> None:
    check_chart(chart)
    with file_errors(file):
        taken = {file.resolve(): "the log"}
        for flag, path in (("--out", chart), ("--knowledge", knowledge)):
            if path is None:
                continue
            if path.resolve() in taken:
                fail(f"{flag}: {path} is also {taken[path.resolve()]}; name another file.")
            taken[path.resolve()] = "the chart"
    if knowledge:
        check_is_new(knowledge, force, "--knowledge")


def _ranges(given: Mapping[str, _Range]) -> dict[str, tuple[float, float]]:
    ranges = {column: ends for column, ends in given.items() if ends}
    for column, (low, high) in ranges.items():
        if low == high or not math.isfinite(high - low):
            option = RANGE_OPTIONS[column]
            fail(f"{option}: found {low:g} and {high:g}; expected two different, finite numbers")
    return ranges


def _headings(choices: Sequence[str]) -> dict[str, str]:
    headings = {}
    for choice in choices:
        column, equals, heading = (part.strip() for part in choice.partition("="))
        if not equals:
            fail(f"--column: found {show(choice)}; expected NAME=HEADING, such as player=user_id")
        if column not in COLUMNS:
            fail(f"--column: {show(column)} is no column of a log. {suggest(column, COLUMNS)}")
        if column in headings:
            fail(f"--column: found {column} twice; expected one heading for it")
        headings[column] = heading
    return headings


def _read(
    file: Path,
    layout: Layout,
    ranges: Mapping[str, tuple[float, float]],
    decimal: DecimalMark | None,
) -> Log:
    try:
        with file_errors(file):
            with file.open("rb") as opened:
                sheet = read_sheet(opened.read(MAX_FILE_BYTES + 1), layout)
            log = read_log(sheet, ranges, _DECIMAL_MARKS[decimal])
    except LogError as error:
        fail("\n".join(f"{file}: {mistake}" for mistake in str(error).split("\n")))
    for note in log.notes:
        err.print(note, style="yellow")
    return log


def _first_scored(log: Log, player: str | None, row: int | None) -> int:
    if player is not None and row is not None:
        fail("Give --from-player or --from-row, not both.")
    if player is not None:
        player = plain_name(player)
        if player not in log.players:
            known = dict.fromkeys(log.players)
            fail(f"--from-player: the log has no player {show(player)}. {suggest(player, known)}")
        return log.players.index(player)
    if row is not None and not 1 <= row <= log.rows[-1]:
        fail(f"--from-row: found {row}; expected 1 to {log.rows[-1]}, the log's last row")
    return bisect_left(log.rows, row or 0)


def _run(log: Log, first: int, chart: Path, knowledge: Path | None, force: bool) -> None:
    import numpy as np

    from evenmatch_service.cli.logs import report, scoring
    from evenmatch_service.cli.logs.baselines import baselines
    from evenmatch_service.cli.logs.chart import replay_chart, save_chart
    from evenmatch_service.cli.logs.knowledge_file import write_knowledge
    from evenmatch_service.cli.logs.prediction import replay_log

    with progress_bar("Rounds", len(log.rows)) as advance_to:
        replayed = replay_log(log, advance_to)
        predictions = baselines(log, first)
    won, chances = np.array(log.won[first:], np.float64), replayed.win_chances[first:]
    others = {name: scoring.log_losses(theirs[first:], won) for name, theirs in predictions.items()}
    bins, contents = scoring.calibration(chances, won), scoring.extreme_contents(log, replayed)
    report.print_summary(log, first)
    report.print_losses(scoring.log_losses(chances, won), others, log.players[first:])
    report.print_calibration(bins)
    report.print_contents(contents)
    with file_errors(chart):
        save_chart(replay_chart(log, replayed.knowledge, bins, contents), chart)
    out.print(f"\nDrew calibration and the learned curve in {chart}")
    if knowledge:
        write_knowledge(log, replayed, knowledge, force)
