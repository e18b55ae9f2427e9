"""`evenmatch simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from evenmatch_service.cli.destinations import check_chart
from evenmatch_service.cli.terminal import fail

_ROUND_COUNT = 100
_NO_DIRECTOR = """there is no [director], so this game has no levels to simulate.
To hold each player at a win rate, add one, with the numbers that should follow it:

[director]
target_win_rate = 0.7

[director.knobs]
enemy_count = { range = [3, 12], integer = true }

`evenmatch check` shows what the game's species can become."""


def simulate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game file with a [director].")],
    campaign: Annotated[
        bool,
        typer.Option(
            "--campaign", help="Play a campaign with retries, a tutorial and a boss instead."
        ),
    ] = False,
    rounds: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, help="For each player.", show_default=str(_ROUND_COUNT)),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Picks the players' luck.")] = 1,
    chart: Annotated[
        Path | None,
        typer.Option("--out", dir_okay=False, metavar="FILE", help="Also draw a chart."),
    ] = None,
) -> None:
    """Show the levels and knobs that a weak, an average and a strong simulated player meet."""
    from evenmatch_service.cli.game_files import read_game

    if campaign and rounds:
        fail("A campaign lasts until it is won. Leave out --rounds, or --campaign.")
    if chart:
        check_chart(chart)
    game = read_game(file)
    if game.director is None:
        fail(f"{file}: {_NO_DIRECTOR}")

    from evenmatch_lab import campaign_preview, preview

    if campaign:
        campaign_preview.run(game, game.director, seed, chart)
    else:
        preview.run(game, game.director, rounds or _ROUND_COUNT, seed, chart)
