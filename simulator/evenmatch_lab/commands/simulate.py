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
    contents: Annotated[
        list[str] | None,
        typer.Option(
            "--content", metavar="NAME", help="A content to show. Repeat it.", show_default="a few"
        ),
    ] = None,
    party: Annotated[
        int | None, typer.Option(min=2, max=16, help="Also show parties of this size.")
    ] = None,
    scores: Annotated[
        bool, typer.Option("--scores", help="End rounds with scores, not wins and losses.")
    ] = False,
    budget: Annotated[
        float | None, typer.Option(help="Of a wave.", show_default="six of the dearest species")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Picks the players' luck.")] = 1,
    chart: Annotated[
        Path | None,
        typer.Option("--out", dir_okay=False, metavar="FILE", help="Also draw a chart."),
    ] = None,
) -> None:
    """Show the levels and knobs that a weak, an average and a strong simulated player meet."""
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.game.wording import show, suggest

    for_players = {"--rounds": rounds, "--content": contents, "--party": party, "--scores": scores}
    given = [option for option, value in for_players.items() if value]
    if campaign and given:
        fail(f"A campaign is made up, and lasts until won. Leave out {given[0]}, or --campaign.")
    if chart:
        check_chart(chart)
    game = read_game(file)
    has_waves = any(species.cost for species in game.species.values())
    if game.director is None and (given or campaign or chart or not has_waves):
        fail(f"{file}: {_NO_DIRECTOR}")
    for name in contents or ():
        if name not in game.contents:
            advice = suggest(name, game.contents)
            fail(f"--content: {file} has no settings for {show(name)}. {advice}")

    from evenmatch_lab import campaign_preview, preview, situation_preview, wave_preview

    if not campaign or budget is not None:
        wave_preview.run(game, budget)
    if (direction := game.director) is None:
        return
    if campaign:
        return campaign_preview.run(game, direction, seed, chart)
    preview.run(game, direction, rounds or _ROUND_COUNT, seed, chart, scored=scores)
    situation_preview.run(game, direction, contents or (), party, seed)
    preview.say("\nAdd --campaign to see a campaign with retries, a tutorial and a boss.")
