"""`evenmatch bench`: measures Evenmatch beside well-known methods, on simulated players."""

from typing import Annotated

import typer

from evenmatch_lab.child_server import StartError
from evenmatch_service.cli.terminal import fail_on
from evenmatch_service.event_loop import run_async

bench = typer.Typer(help="Measure Evenmatch beside well-known methods.", no_args_is_help=True)

FirstSeed = Annotated[int, typer.Option(min=0, help="The first seed.")]


@bench.command()
def adaptation(
    seeds: Annotated[int, typer.Option(min=1, help="Simulated players of each kind.")] = 20,
    seed: FirstSeed = 1,
    player: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Only this row, `sharing` or `waves`. Repeatable."),
    ] = None,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Instead, turn off each mechanism of `adaptive`.")
    ] = False,
) -> None:
    """How well enemies adapt within one sitting, under each selection and three baselines."""
    from evenmatch_lab.bench import ablation, adaptation

    if ablate:
        ablation.run(range(seed, seed + seeds), player or [])
    else:
        adaptation.run(range(seed, seed + seeds), player or [])


@bench.command()
def director(
    seeds: Annotated[int, typer.Option(min=1, help="New games of 120 simulated players.")] = 5,
    seed: FirstSeed = 1,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Instead, turn off each mechanism of the director.")
    ] = False,
) -> None:
    """How near its target the director holds players, beside four baselines."""
    if ablate:
        from evenmatch_lab.bench.director_ablation import run
    else:
        from evenmatch_lab.bench.director import run

    run(range(seed, seed + seeds))


@bench.command()
def offline(
    seeds: Annotated[int, typer.Option(min=1, help="New games for each figure.")] = 5,
    seed: FirstSeed = 1,
) -> None:
    """How well a game client adapts with no server, beside the service and a baseline."""
    from evenmatch_lab.bench.offline import run

    run(range(seed, seed + seeds))


@bench.command()
def arms(
    experiments: Annotated[int, typer.Option(min=1, help="For each row.")] = 1000,
    seed: FirstSeed = 1,
) -> None:
    """How often an experiment's readout names a winner, rightly and wrongly, and its speed."""
    from evenmatch_lab.bench.arms import run

    run(range(seed, seed + experiments))


@bench.command()
def swarm(
    games: Annotated[int, typer.Option(min=20, max=100_000, help="For each figure.")] = 200,
    seed: FirstSeed = 1,
) -> None:
    """How fast the swarm world runs on evolved brains, beside its plain kernel."""
    from evenmatch_lab.bench.swarm import run

    run(range(seed, seed + games))


@bench.command()
def service(
    seconds: Annotated[float, typer.Option(min=0.1, max=3600, help="For each kind of work.")] = 5,
    populations: Annotated[int, typer.Option(min=1, help='How many is "many".')] = 10_000,
    growth: Annotated[
        bool, typer.Option("--growth", help="Instead, try ten times as many, and far older ones.")
    ] = False,
    clients: Annotated[
        bool, typer.Option("--clients", help="Only what a minute of a game client's calls costs.")
    ] = False,
    events: Annotated[
        bool,
        typer.Option("--events", help="Only what event files and an experiment add to a call."),
    ] = False,
) -> None:
    """What a call costs a real server in another process, beside an empty call."""
    from evenmatch_lab.bench.service import run

    with fail_on(StartError):
        run_async(run(seconds, populations, growth=growth, clients=clients, events=events))
