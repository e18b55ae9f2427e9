"""Prints which side led each half of each run, and how soon the lead changed."""

from __future__ import annotations

from collections.abc import Sequence

from evenmatch_lab.experiments.thesis.summary import LEAD_HOLD, LEAD_WINDOW, Half, Summary
from evenmatch_service.cli.terminal import out, print_table


def print_halves(summaries: Sequence[Summary]) -> None:
    def row(half: Half) -> list[str]:
        shares = (f"{half.living_share:.0%}", f"{half.spawn_share:.0%}")
        return [half.expected, *shares, "yes" if half.as_expected else "no", half.commonest_type]

    print_table(
        ["Seed", "Half", "Expected", "Its living", "Its spawns", "It led", "Commonest type"],
        [
            [str(summary.seed), order, *row(half)]
            for summary in summaries
            for order, half in zip(("first", "second"), summary.halves, strict=True)
        ],
    )
    led = sum(all(half.as_expected for half in summary.halves) for summary in summaries)
    out.print(
        f"\nIn {led} of {len(summaries)} runs, the expected side had most of the living and most "
        "of the spawns in both halves."
    )


def print_leads(summaries: Sequence[Summary]) -> None:
    def row(summary: Summary) -> list[str]:
        counts = (summary.change_deaths, summary.living_lead_deaths, summary.spawn_lead_deaths)
        return [str(summary.seed), *("not seen" if n is None else f"{n:,}" for n in counts)]

    print_table(
        ["Seed", "Deaths until all prey changed", "Then to lead the living", "Or the spawns"],
        map(row, summaries),
    )
    out.print(
        f"\n{summaries[0].halves[1].expected} leads once it has averaged over half in the last "
        f"{LEAD_WINDOW} deaths, and keeps that up for {LEAD_HOLD} more."
    )
