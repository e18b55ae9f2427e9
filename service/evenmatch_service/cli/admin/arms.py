"""`evenmatch arms`."""

from __future__ import annotations

from typing import Annotated, Any

import typer

from evenmatch_service.cli.admin import remote
from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Game, Json, Server, Yes
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.wording import counted, show

_RATES = {
    "day_7_return": "Came back on day 7",
    "day_1_return": "Came back on day 1",
    "win_rate": "Win rate",
    "quit_rate": "Quit rate",
    "losing_streak_rate": "Lost five in a row",
}


def arms(
    game: Game,
    experiment: Annotated[
        str, typer.Option(metavar="NAME", help="Another than the latest.", show_default=False)
    ] = "",
    adopt: Annotated[
        str | None,
        typer.Option(metavar="ARM", help="End the experiment, and give everybody these settings."),
    ] = None,
    server: Server = DEFAULT_SERVER,
    json: Json = False,
    yes: Yes = False,
) -> None:
    """Compare the arms of a game's experiment, or adopt one."""
    if adopt is not None:
        return _adopt(server, game, experiment, adopt, yes)
    readout = remote.call(server, "GetReadout", game=game, experiment=experiment)
    return remote.print_json(readout) if json else print_readout(readout)


def print_readout(readout: Any) -> None:
    """Takes a GetReadoutResponse."""
    start, end = remote.when(readout.start_time), remote.when(readout.end_time)
    state = f"ran from {start} to {end}" if end else f"has run since {start}"
    out.print(f"The experiment {show(readout.experiment)} {state}.")
    out.print(readout.verdict, style="bold")
    for warning in readout.warnings:
        out.print(f"\n{warning}", style="yellow")
    control, *others = readout.arms
    _print_arm(control, "the control", ["Figure", "Value", "Players"])
    for arm in others:
        _print_arm(arm, "", ["Figure", "Value", "Players", "Difference", "Its 95% interval"])
        out.print(arm.verdict_words, style="bold")
    out.print("\nDifferences are from the control, and those of rates are in points.")
    out.print("A player counts toward a day of return once that day is over for them.")


def _adopt(server: str, game: str, experiment: str, arm: str, yes: bool) -> None:
    if not yes:
        question = f"End the experiment, and give every player the settings of {show(arm)}?"
        typer.confirm(question, abort=True, err=True)
    summary = remote.call(server, "AdoptArm", game=game, experiment=experiment, arm=arm).summary
    out.print(f"Every player now has the settings of {show(arm)}, as revision {summary.revision}.")
    out.print("`evenmatch games get` prints the new game file. Save it in place of your own.")


def _print_arm(arm: Any, role: str, headers: list[str]) -> None:
    name = f"{show(arm.name)}, {role}" if role else show(arm.name)
    players = counted(arm.player_count, "player")
    out.print(f"\n{name}: {players}, with a share of {100 * arm.share:g}%")
    rows = [[label, *_cells(getattr(arm, field), 100, "%")] for field, label in _RATES.items()]
    rows.insert(2, ["Encounters for each player", *_cells(arm.encounters_per_player, 1, "")])
    print_table(headers, (row[: len(headers)] for row in rows))
    if arm.mixed_encounter_count:
        mixed = counted(arm.mixed_encounter_count, "encounter")
        out.print(f"Its win and quit rates leave out {mixed} in parties of mixed arms.")


def _cells(figure: Any, scale: int, unit: str) -> list[str]:
    value = f"{scale * figure.value:.1f}{unit}" if figure.HasField("value") else "not yet"
    cells = [value, f"{figure.player_count:,}"]
    if not figure.HasField("difference"):
        return [*cells, "", ""]
    gap = figure.difference
    interval = f"{scale * gap.low:+z.1f} to {scale * gap.high:+z.1f}"
    return [*cells, f"{scale * gap.value:+z.1f}", interval]
