"""Prints how well a log was predicted."""

from __future__ import annotations

from collections.abc import Sequence

from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.director.worth import Worth, subject
from evenmatch_service.game.wording import counted, show
from evenmatch_service.replay.evaluation import Evaluation
from evenmatch_service.replay.log import Log
from evenmatch_service.replay.prediction import ASSUMED_LEVEL
from evenmatch_service.replay.scoring import Z_95, Bin, RankedContent, calibration_gaps


def print_evaluation(evaluation: Evaluation) -> None:
    _print_summary(evaluation.log, evaluation.first_scored)
    _print_losses(evaluation)
    has_scores = evaluation.log.has_scores
    _print_calibration(evaluation.calibration, has_scores)
    _print_contents(evaluation.contents, has_scores)
    _print_worths(evaluation.worths, evaluation.log)


def _print_summary(log: Log, first_scored: int) -> None:
    out.print(f"Replayed {_rounds_and_players(log, 0)}.")
    if first_scored:
        row = log.rows[first_scored]
        out.print(f"Scored from row {row} onward: {_rounds_and_players(log, first_scored)}.")
    if log.teammates:
        party_count = sum(map(bool, log.teammates))
        out.print(f"Parties played {party_count:,} of the rounds, and each counts once.")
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


def _print_calibration(bins: Sequence[Bin], has_scores: bool) -> None:
    print_table(
        [
            "Predicted score" if has_scores else "Win chance",
            "Rounds",
            "Predicted",
            _won(has_scores),
        ],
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


def _print_contents(contents: Sequence[RankedContent], has_scores: bool) -> None:
    if contents:
        print_table(
            ["Rank", "Content, hardest first", "Difficulty in logits", "Rounds", _won(has_scores)],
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


def _print_worths(worths: Sequence[Worth], log: Log) -> None:
    if worths:
        print_table(
            ["Condition or party", "Worth, in level", "Verdict"],
            [
                [subject(w, log.conditions), f"{w.level:+z.2f} ± {Z_95 * w.sd:.2f}", _verdict(w)]
                for w in worths
            ],
        )
        out.print(
            "\nWith something worth +0.10, players do as well against an opponent 0.10 higher in "
            "level. Each ± is a 95% interval."
        )
        if not log.levels:
            out.print("The log has no levels, so the size of a level is only assumed.")


def _verdict(worth: Worth) -> str:
    if not worth.is_clear:
        return "No clear effect"
    if worth.kind == "party_spread":
        return "The best carry" if worth.level > 0 else "The weakest decide"
    return "Helps" if worth.level > 0 else "Hinders"


def _won(has_scores: bool) -> str:
    return "Mean score" if has_scores else "Won"


def _rounds_and_players(log: Log, first: int) -> str:
    won, player_count = log.won[first:], len(set().union(*log.parties[first:]))
    mean = f"{sum(won) / len(won):.1%}"
    return f"{counted(len(won), 'round')} by {counted(player_count, 'player')}, " + (
        f"with a mean score of {mean}" if log.has_scores else f"{mean} won"
    )
