"""Prints how well a log was predicted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from evenmatch_service.cli.logs.prediction import ASSUMED_LEVEL
from evenmatch_service.cli.logs.rounds import Log
from evenmatch_service.cli.logs.scoring import (
    Z_95,
    Bin,
    RankedContent,
    calibration_gaps,
    standard_error,
)
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.director.parameters import Floats
from evenmatch_service.game.wording import show


def print_summary(log: Log, first_scored: int) -> None:
    out.print(f"Replayed {_rounds_and_players(log, 0)}.")
    if first_scored:
        row = log.rows[first_scored]
        out.print(f"Scored from row {row} onward: {_rounds_and_players(log, first_scored)}.")
    if not log.levels:
        out.print(f"The log has no levels, so every round is taken to be at {ASSUMED_LEVEL}.")


def print_losses(ours: Floats, others: Mapping[str, Floats], players: Sequence[str]) -> None:
    """Takes the loss in each scored round, and who played it."""
    print_table(
        ["Predictor", "Log-loss (lower is better)"],
        [[name, f"{losses.mean():.4f}"] for name, losses in {"Evenmatch": ours, **others}.items()],
    )
    differences = ours - min(others.values(), key=lambda losses: losses.mean())
    difference, error = differences.mean(), standard_error(differences, players)
    verdict = f"Evenmatch is {abs(difference):.4f} {'better' if difference < 0 else 'worse'}"
    if error is None:
        doubt = ", on too few players to tell that from luck"
    else:
        doubt = f" (±{Z_95 * error:.4f} at 95%)"
        doubt += ", which could be luck" * bool(abs(difference) <= Z_95 * error)
    out.print(f"\n{verdict} than the best baseline{doubt}.")


def print_calibration(bins: Sequence[Bin]) -> None:
    print_table(
        ["Win chance", "Rounds", "Predicted", "Won"],
        [
            [
                f"{b.low:.0%} to {b.high:.0%}",
                f"{b.round_count:,}",
                f"{b.predicted:.1%}",
                f"{b.won:.1%}",
            ]
            for b in bins
        ],
    )
    gap, luck = calibration_gaps(bins)
    out.print(
        f"\nCalibration: off by {100 * gap:.1f} points on average, "
        f"where luck alone would give {100 * luck:.1f}."
    )


def print_contents(contents: Sequence[RankedContent]) -> None:
    if contents:
        print_table(
            ["Rank", "Content, hardest first", "Difficulty in logits", "Rounds", "Won"],
            [
                [
                    str(c.rank),
                    show(c.name),
                    f"{c.difficulty:+.2f} ± {Z_95 * c.sd:.2f}",
                    f"{c.round_count:,}",
                    f"{c.won:.0%}",
                ]
                for c in contents
            ],
        )


def _rounds_and_players(log: Log, first: int) -> str:
    won, player_count = log.won[first:], len(set(log.players[first:]))
    return (
        f"{len(won):,} round{'s' * (len(won) != 1)} by "
        f"{player_count:,} player{'s' * (player_count != 1)}, {sum(won) / len(won):.1%} won"
    )
