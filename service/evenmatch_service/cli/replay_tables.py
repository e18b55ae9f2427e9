"""Prints how well a log was predicted."""

from __future__ import annotations

from collections.abc import Sequence

from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.wording import show
from evenmatch_service.replay.evaluation import Evaluation
from evenmatch_service.replay.log import Log
from evenmatch_service.replay.prediction import ASSUMED_LEVEL
from evenmatch_service.replay.scoring import Z_95, Bin, RankedContent, calibration_gaps


def print_evaluation(evaluation: Evaluation) -> None:
    _print_summary(evaluation.log, evaluation.first_scored)
    _print_losses(evaluation)
    _print_calibration(evaluation.calibration)
    _print_contents(evaluation.contents)


def _print_summary(log: Log, first_scored: int) -> None:
    out.print(f"Replayed {_rounds_and_players(log, 0)}.")
    if first_scored:
        row = log.rows[first_scored]
        out.print(f"Scored from row {row} onward: {_rounds_and_players(log, first_scored)}.")
    if not log.levels:
        out.print(f"The log has no levels, so every round is taken to be at {ASSUMED_LEVEL}.")


def _print_losses(evaluation: Evaluation) -> None:
    print_table(
        ["Predictor", "Log-loss (lower is better)"],
        [[name, f"{losses.mean():.4f}"] for name, losses in evaluation.losses.items()],
    )
    difference, error = evaluation.gap_to_best_baseline()
    verdict = f"Evenmatch is {abs(difference):.4f} {'better' if difference < 0 else 'worse'}"
    if error is None:
        caveat = ", on too few players to tell that from luck"
    else:
        caveat = f" (±{Z_95 * error:.4f} at 95%)"
        caveat += ", which could be luck" * bool(abs(difference) <= Z_95 * error)
    out.print(f"\n{verdict} than the best baseline{caveat}.")


def _print_calibration(bins: Sequence[Bin]) -> None:
    print_table(
        ["Win chance", "Rounds", "Predicted", "Won"],
        [
            [
                f"{b.low:.0%} to {b.high:.0%}",
                f"{b.encounter_count:,}",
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


def _print_contents(contents: Sequence[RankedContent]) -> None:
    if contents:
        print_table(
            ["Rank", "Content, hardest first", "Difficulty in logits", "Rounds", "Won"],
            [
                [
                    str(c.rank),
                    show(c.name),
                    f"{c.difficulty:+.2f} ± {Z_95 * c.sd:.2f}",
                    f"{c.encounter_count:,}",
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
