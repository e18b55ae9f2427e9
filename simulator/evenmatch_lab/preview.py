"""Runs and prints `evenmatch simulate`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from statistics import fmean

from evenmatch_service.cli.terminal import file_errors, out, print_table
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.exchange import StartingKnowledge
from evenmatch_service.director.model import Model
from evenmatch_service.director.preview import NEWCOMER_SHARES, newcomer_skills, remedy
from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.traits import Trait
from evenmatch_service.game.wording import show
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.direction.preview import (
    Cast,
    Previews,
    Round,
    Situation,
    preview,
    settled,
)

_HEADING_WIDTH = len("Average, in round")
_LABEL_WIDTH = 22
"""What a table keeps for names, however wide its numbers are. Longer names fold."""
_COLUMN_GAP = 3
_WIDEST_NUMBER = 9
_WIDEST_TEXT = 80
_NOTICEABLE = 0.01
"""The least gap between a predicted chance and its target that counts as a miss."""
_OFTEN = 0.25
"""A range that is saturated in this share of rounds is too narrow. Less may be a run of luck."""
_SCORES = "Each round ends in a score, drawn around the true chance, so a chance is a mean score."


def run(
    game: Game,
    direction: Direction,
    round_count: int,
    seed: int,
    chart: Path | None,
    *,
    scored: bool,
) -> None:
    cast, targets = cast_of(direction), [direction.target(n) for n in range(round_count)]
    previews = preview(
        lambda: LocalClient(game, seed), cast, targets, seed, Situation(scored=scored)
    )
    say(f"Three simulated players in {show(game.name)}, seed {seed}", style="bold")
    say(_assumptions(direction, cast))
    if scored:
        say(f"\n{_SCORES}")
    for name, rounds in previews.items():
        _print_rounds(name, rounds, direction, scored)
    if direction.adapt:
        for name, species in game.species.items():
            _print_traits(name, species, previews)
    for (name, rounds), skill in zip(previews.items(), cast.skills, strict=True):
        authored = cast.chance(skill, direction.default_level, direction.default_level)
        out.print()
        say(f"{name}: {_results(rounds, direction, authored, scored)} {_limits(rounds, direction)}")
    if chart:
        _save_chart(previews, chart, game.name, direction)


def cast_of(direction: Direction) -> Cast:
    """Starting knowledge says more about a game's players than any assumption could."""
    if direction.knowledge is None:
        return Cast(direction.ally)
    knowledge = StartingKnowledge(direction.knowledge, DEFAULT_CONFIG).knowledge()
    model = Model(knowledge, DEFAULT_CONFIG)
    return Cast(direction.ally, newcomer_skills(model), model.slope, model.curve.difficulty)


def _assumptions(direction: Direction, cast: Cast) -> str:
    if direction.knowledge is None:
        ally = ", beside an ally of level 0.5" if direction.ally else ""
        dropped = cast.chance(cast.skills[0], cast.skills[0] + 0.1, 0.5)
        odds = (
            "They are assumed to win half of their rounds at opponent levels "
            f"{_listed([f'{skill:g}' for skill in cast.skills])}{ally}, and {dropped:.0%} at a "
            "level 0.1 higher."
        )
        if direction.ally:
            worth = cast.difficulty(0, 0) - cast.difficulty(0, 1)
            odds += f" The ally's whole range is taken to be worth {worth:.0%} of the opponent's."
        start = "knowing nothing of them"
    else:
        shares = _listed([f"{share:.0%}" for share in NEWCOMER_SHARES])
        odds = (
            "They are assumed to follow the curve in your starting knowledge, and to be better "
            f"than {shares} of its newcomers."
        )
        start = "from that knowledge"
    return (
        f"These are not people, and only levels decide their odds. {odds} They never improve or "
        "quit, and report no margin or content.\n\n"
        f"Each plays alone, and the director starts {start}. Levels never stop moving, so "
        '"settled" means the median level over the second half of the rounds.'
    )


def _round_numbers(last: int, direction: Direction) -> list[int]:
    # Rounds far apart could all fall on one beat of the pacing.
    wanted = (1, 2, 3, 10, last - 2, last - 1) if direction.pacing else (1, 2, 3, 5, 10, 25)
    return [*sorted({number for number in wanted if 0 < number < last}), last]


def _print_rounds(name: str, rounds: Sequence[Round], direction: Direction, scored: bool) -> None:
    """Rounds run across, so that any number of knobs can run down."""
    numbers = _round_numbers(len(rounds), direction)
    shown = [rounds[number - 1] for number in numbers]
    levels = [settled(rounds, attrgetter(axis)) for axis in ("opponent_level", "ally_level")]
    rows = [[f"{name}, in round".ljust(_HEADING_WIDTH), *map(str, numbers), "Settled"]]
    if direction.pacing:
        rows.append(["Target", *(f"{played.target:.0%}" for played in shown), ""])
    for axis, level in zip(["opponent", "ally"][: 1 + direction.ally], levels, strict=False):
        met = [*(getattr(played.encounter, f"{axis}_level") for played in shown), level]
        rows.append([f"{axis.title()} level", *(f"{value:.2f}" for value in met)])
    rows.append(["Predicted chance", *(f"{p.encounter.win_chance:.0%}" for p in shown), ""])
    results = (f"{p.score:.2f}" if scored else "won" if p.score else "lost" for p in shown)
    rows.append(["Result", *results, ""])
    knobs = [*(played.encounter.knobs for played in shown), direction.knob_values(*levels)]
    for key, knob in direction.knobs.items():
        rows.append([key, *(knob_text(values[key], knob.range, knob.integer) for values in knobs)])
    _print_fitted(rows)


def _print_fitted(rows: Sequence[Sequence[str]]) -> None:
    """Leaves out rounds until no number has to fold."""
    columns = list(zip(*rows, strict=True))
    room = out.width - min(max(map(len, columns[0])), _LABEL_WIDTH)
    while len(columns) > 4 and sum(max(map(len, c)) + _COLUMN_GAP for c in columns[1:]) > room:
        del columns[2]  # The first, the last and the settled matter most.
    headers, *body = zip(*columns, strict=True)
    print_table(headers, body)


def _print_traits(name: str, species: Species, previews: Previews) -> None:
    out.print()
    scaled = {key: trait for key, trait in species.traits.items() if trait.scale != [1, 1]}
    if not scaled:
        say(f"No trait of the species {show(name)} has a scale, so levels do not change it.")
        return
    say(f"The species {show(name)} can evolve within these ranges, at the settled level:")
    levels = [settled(rounds, lambda met: met.species_levels[name]) for rounds in previews.values()]
    print_table(
        ["Scaled trait", *previews],
        ([key, *(_range(trait, level) for level in levels)] for key, trait in scaled.items()),
    )


def _range(trait: Trait, level: float) -> str:
    ends = sorted(trait.value(gene, level) for gene in (0, 1))
    return " to ".join(knob_text(end, trait.scaled_bounds, trait.integer) for end in ends)


def knob_text(value: float, bounds: Sequence[float], integer: bool) -> str:
    """With enough digits to tell about a hundredth of the bounds."""
    span = abs(bounds[1] - bounds[0]) or abs(value) or 1
    decimals = 0 if integer else max(0, 2 - math.floor(math.log10(span)))
    text = f"{value:z.{decimals}f}"
    return text if len(text) <= _WIDEST_NUMBER else f"{value:z.3g}"


def _results(
    rounds: Sequence[Round], direction: Direction, authored_chance: float, scored: bool
) -> str:
    mean, target = fmean(p.score for p in rounds), fmean(p.target for p in rounds)
    wins = f"won {mean * len(rounds):,.0f} of {len(rounds):,} ({mean:.0%})"
    aim = "an average target" if direction.pacing else "a target"
    return (
        f"{f'scored {mean:.0%} on average' if scored else wins}, against {aim} of "
        f"{target:.0%}. Their true chance averaged {fmean(p.true_chance for p in rounds):.0%}. "
        f"At your default_level, {direction.default_level:g}, they would win {authored_chance:.0%}."
    )


def _limits(rounds: Sequence[Round], direction: Direction) -> str:
    """What kept the director from its target."""
    saturated = [played for played in rounds if played.encounter.saturated]
    if not direction.steers:
        cause = "The levels are fixed" if direction.adapt else "The game has adapt = false"
        return (
            f"{cause}, so the director only predicts: it expected "
            f"{fmean(p.encounter.win_chance for p in rounds):.0%}. Had they been free, the range "
            f"would have been saturated in {len(saturated) / len(rounds):.0%} of rounds."
        )
    easy_count = sum(played.encounter.win_chance > played.target for played in saturated)
    sentences = []
    for too_easy, count in ((True, easy_count), (False, len(saturated) - easy_count)):
        fault = "hardest levels seemed too easy" if too_easy else "easiest levels seemed too hard"
        if count:
            share = f"{count:,} of {len(rounds):,} rounds"
            sentences.append(f"The range was saturated in {share}, when even its {fault}.")
        if count >= _OFTEN * len(rounds):
            sentences.append(f"To reach such players, {remedy(direction, too_easy)}.")
    if not saturated:
        sentences.append("The range was never saturated.")
    misses = (abs(p.encounter.win_chance - p.target) for p in rounds if not p.encounter.saturated)
    keys = ("opponent_level", "ally_level", "max_step")
    holds = " or ".join(key for key in keys if getattr(direction, key) is not None)
    if holds and (count := sum(miss > _NOTICEABLE for miss in misses)):
        sentences.append(f"{holds} held the levels back in {count:,} of {len(rounds):,} rounds.")
    return " ".join(sentences)


def _save_chart(previews: Previews, path: Path, game: str, direction: Direction) -> None:
    from evenmatch_sim.players.direction.preview_chart import MOST_KNOBS, save_chart

    with file_errors(path):
        save_chart(
            previews,
            path,
            game=game,
            has_ally=direction.ally,
            default_level=direction.default_level,
        )
    knobs = f", with the first {MOST_KNOBS} knobs," if len(direction.knobs) > MOST_KNOBS else ""
    out.print(f"\nThe chart{knobs} is in {path}")


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}"


def say(paragraph: str, style: str | None = None) -> None:
    out.print(paragraph, style=style, soft_wrap=False, width=_WIDEST_TEXT)
