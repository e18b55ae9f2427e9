"""`evenmatch bench swarm`: the fast kernel beside the plain one, and on every core."""

from collections.abc import Sequence

from evenmatch_lab.bench.kernel_timing import Pairs, time_one_core, time_threads
from evenmatch_service.cli.terminal import fail, out, print_table, progress_bar
from evenmatch_sim.coevolution.run import core_count
from evenmatch_sim.swarm import fast, plain, shipped


def run(seeds: Sequence[int]) -> None:
    line = zip(shipped.ancestors("predator"), shipped.ancestors("swarm"), strict=True)
    evolved = [(predator.brain, swarm.brain) for predator, swarm in line if swarm.generation]
    top = [(shipped.ladder("predator")[-1].brain, shipped.ladder("swarm")[-1].brain)]
    cases = {"Line of descent": evolved, "Top rungs": top}
    rows = []
    with progress_bar("Measurements", len(cases) + 1) as advance_to:
        for name, pairs in cases.items():
            rows.append([name, *_compare(pairs, seeds)])
            advance_to(len(rows))
        one, every = (time_threads(evolved, seeds, count) for count in (1, core_count()))
        advance_to(len(cases) + 1)
    print_table(["Brains", "Density", "Plain, ns", "Fast, ns", "Gain", "Fast game, ms"], rows)
    out.print(
        f"\nTimes are of one core's CPU, for each living agent's step, over {len(seeds):,} games."
        "\nBoth kernels gave the same results."
        f"\n\nBy the wall clock, the line of descent took {one.step_ns:.1f} ns on one thread and"
        f" {every.step_ns:.1f} ns on {core_count()}: {one.step_ns / every.step_ns:.2f}x."
        "\nTrust that only on an idle machine, where one thread's time is near the table's."
    )


def _compare(pairs: Pairs, seeds: Sequence[int]) -> list[str]:
    slow, quick = (time_one_core(kernel, pairs, seeds) for kernel in (plain.play, fast.play))
    if slow.tallies != quick.tallies:
        fail("The fast kernel's results differ from the plain one's. That is a bug in Evenmatch.")
    return [
        f"{quick.density:.1f}",
        f"{slow.step_ns:.1f}",
        f"{quick.step_ns:.1f}",
        f"{slow.step_ns / quick.step_ns:.1f}x",
        f"{quick.duration_s * 1e3 / len(seeds):.2f}",
    ]
