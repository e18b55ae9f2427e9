"""`evenmatch check`."""

from pathlib import Path
from typing import Annotated

import typer


def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game file.")],
    seed: Annotated[int, typer.Option(min=0, help="Picks the sample agents.")] = 0,
) -> None:
    """Explain a game file's mistakes, or show what its enemies can become."""
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.cli.game_summary import print_summary

    print_summary(read_game(file), seed)
