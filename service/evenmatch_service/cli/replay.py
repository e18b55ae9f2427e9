"""`evenmatch replay`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer

from evenmatch_service.cli.destinations import check_chart, check_is_new
from evenmatch_service.cli.terminal import err, fail, fail_on, file_errors, out, progress_bar
from evenmatch_service.game.wording import show
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.options import RANGE_OPTIONS

if TYPE_CHECKING:
    from evenmatch_service.replay.log import Log

_Range: TypeAlias = tuple[float, float] | None


def _option(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text)


def _reading(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Reading a CSV file")


def _range(column: str) -> object:
    return _reading(RANGE_OPTIONS[column], "LOW HIGH", f"What stands for 0 and 1 in {column}.")


def replay(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="LOG",
            help="A CSV file with one round a row, oldest first, or a folder of events.",
        ),
    ],
    chart: Annotated[Path, _option("--out", "FILE", "The chart.")] = Path("evenmatch-replay.png"),
    knowledge: Annotated[
        Path | None, _option("--knowledge", "FILE", "Write what was learned, for a game file.")
    ] = None,
    force: Annotated[bool, _option("--force", None, "Replace that file if it exists.")] = False,
    game: Annotated[
        Path | None, _option("--game", "FILE", "Read the values of this game's conditions.")
    ] = None,
    game_name: Annotated[
        str | None, _option("--game-name", "NAME", "Which game, if the events are of several.")
    ] = None,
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
    score_range: Annotated[_Range, _range("score")] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None,
        _reading("--decimal", None, "The decimal mark, if 1,234 is in doubt."),
    ] = None,
    ragged: Annotated[
        bool, _reading("--ragged", None, "Pad short rows, and cut long ones.")
    ] = False,
    encoding: Annotated[str, _reading("--encoding", "NAME", "Such as cp1252.")] = "utf-8",
) -> None:
    """Show how well the director would have predicted your own players.

    It reads the folder of `evenmatch serve --events` as it is.

    A CSV file needs the columns player, won or score, and level or content or both. It may
    have margin and ally_level. For parties, name the id that their rows share:
    --column match=HEADING.
    """
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.replay.event_folder import holds_events, load_events
    from evenmatch_service.replay.log import load_log

    _check_destinations(file, game, chart, knowledge, force)
    ranges = {
        "level": level_range,
        "ally_level": ally_range,
        "margin": margin_range,
        "score": score_range,
    }
    read = read_game(game) if game else None
    conditions = read.director.conditions if read and read.director else {}
    with fail_on(LogError):
        with file_errors(file):
            if holds_events(file):
                if columns or any(ranges.values()) or decimal or ragged or encoding != "utf-8":
                    fail('The options under "Reading a CSV file" do not apply to events.')
                name = game_name or (read.name if read else None)
                log = load_events(file, game=name, conditions=conditions)
            elif game_name:
                fail("--game-name applies to a folder of events, and not to a CSV file.")
            else:
                log = load_log(
                    file,
                    headings=_headings(columns or ()),
                    ranges={column: ends for column, ends in ranges.items() if ends},
                    decimal=decimal,
                    ragged=ragged,
                    encoding=encoding,
                    conditions=conditions,
                )
        for note in log.notes:
            err.print(note, style="yellow")
        _run(log, _first_scored(log, from_player, from_row), chart, knowledge, force)


def _check_destinations(
    file: Path, game: Path | None, chart: Path, knowledge: Path | None, force: bool
) -> None:
    check_chart(chart)
    with file_errors(file):
        taken = {file.resolve(): "the log"} | ({game.resolve(): "the game file"} if game else {})
        for flag, path in (("--out", chart), ("--knowledge", knowledge)):
            if path is None:
                continue
            if path.resolve() in taken:
                fail(f"{flag}: {path} is also {taken[path.resolve()]}; name another file.")
            taken[path.resolve()] = "the chart"
    if knowledge:
        check_is_new(knowledge, force, "--knowledge")


def _headings(choices: Sequence[str]) -> dict[str, str]:
    headings = {}
    for choice in choices:
        column, equals, heading = (part.strip() for part in choice.partition("="))
        if not equals:
            fail(f"--column: found {show(choice)}; expected NAME=HEADING, such as player=user_id")
        if column in headings:
            fail(f"--column: found {column} twice; expected one heading for it")
        headings[column] = heading
    return headings


def _first_scored(log: Log, player: str | None, row: int | None) -> int:
    if player is not None and row is not None:
        fail("Give --from-player or --from-row, not both.")
    if player is not None:
        return log.index_of_player(player)
    return 0 if row is None else log.index_of_row(row)


def _run(log: Log, first: int, chart: Path, knowledge: Path | None, force: bool) -> None:
    import tomli_w

    from evenmatch_service.cli.replay_tables import print_evaluation
    from evenmatch_service.replay.chart import save_chart
    from evenmatch_service.replay.evaluation import evaluate
    from evenmatch_service.replay.knowledge_file import write_knowledge

    with progress_bar("Rounds", len(log.rows)) as advance_to:
        evaluation = evaluate(log, first, advance_to)
    print_evaluation(evaluation)
    with file_errors(chart):
        save_chart(evaluation.chart(), chart)
    out.print(f"\nDrew calibration and the learned curve in {chart}")
    if knowledge:
        with file_errors(knowledge):
            write_knowledge(log, evaluation.replayed, knowledge, force)
        out.print(f"Wrote the starting knowledge to {knowledge}")
        out.print("Keep it beside your game file, and add this line there, under [director]:\n")
        out.print(f"    {tomli_w.dumps({'knowledge': knowledge.name}).rstrip()}")
