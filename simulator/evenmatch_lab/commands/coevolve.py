"""`evenmatch coevolve`: evolves a predator and a swarm, and writes a ladder of each."""

from pathlib import Path
from typing import Annotated

import typer

from evenmatch_service.cli.terminal import err, fail, file_errors, out, print_table, progress_bar


def coevolve(
    generations: Annotated[
        int, typer.Option(min=1, max=10_000, help="A larger number extends an earlier run.")
    ] = 2_000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same ladders.")] = 1,
    folder: Annotated[
        Path,
        typer.Option(
            "--out", file_okay=False, metavar="DIR", help="For ladders, charts and the checkpoint."
        ),
    ] = Path("evenmatch-ladders"),
    threads: Annotated[
        int | None, typer.Option(min=1, max=256, help="By default, one for each core.")
    ] = None,
) -> None:
    """Evolve a predator and a swarm together, and rank their ancestors into two ladders."""
    from evenmatch_sim.coevolution.checkpoint import CheckpointError
    from evenmatch_sim.coevolution.run import coevolve as run
    from evenmatch_sim.swarm.world import SWARM_WORLD

    made_by = f"evenmatch coevolve --generations {generations} --seed {seed}"
    try:
        with file_errors(folder):
            ladders = run(
                SWARM_WORLD,
                generations,
                seed,
                folder,
                made_by=made_by,
                thread_count=threads,
                progress=progress_bar,
            )
    except CheckpointError as error:
        fail(error)
    except KeyboardInterrupt:
        err.print("Stopped. Run the same command again to go on.")
        raise
    for name, rungs in ladders.items():
        print_table(
            [f"{name}.ladder.json", "Level", "Strength"],
            ([rung.name, f"{rung.level:.3f}", f"{rung.strength:.1f}"] for rung in rungs),
        )
    out.print(
        "\nStrength is the number of prey that are dead, or for the swarm alive, averaged over a"
        f" game.\nThe ladders and charts are in {folder}"
    )
