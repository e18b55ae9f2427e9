"""Runs and prints `evenmatch simulate --campaign`."""

from __future__ import annotations

from itertools import chain
from pathlib import Path
from statistics import fmean, median_high

from evenmatch_lab.bench.playthroughs import BaselineHost
from evenmatch_lab.preview import cast_of, say
from evenmatch_service.cli.terminal import file_errors, out, print_table
from evenmatch_service.director.preview import remedy
from evenmatch_service.game.definition import Game
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.wording import show
from evenmatch_service.local import LocalClient
from evenmatch_sim.players.direction.preview import Cast
from evenmatch_sim.players.direction.preview_campaign import (
    BOSS_EXTRA,
    EARLY_PLAYER_COUNT,
    FIGHTS_AFTER,
    FIGHTS_BEFORE_BOSS,
    LESSON_COUNT,
    PLAYER_COUNT,
    STAGE_EXTRAS,
    CampaignPreview,
    Runs,
    authored_curve,
    mean_chance,
    preview_campaign,
    was_helped,
)
from evenmatch_sim.players.direction.session import MOST_TRIES

_STAGES_IN_COLUMN = 6
_OFTEN = 0.1
"""A floor that this share of players reach on a boss is worth a designer's attention."""


def run(game: Game, direction: Direction, seed: int, chart: Path | None) -> None:
    cast, unrated = cast_of(direction), _without_known_contents(game, direction)
    levels = list(direction.authored_levels.values())
    host = BaselineHost(lambda: LocalClient(unrated, seed))  # It adds no settings to the file.
    played = preview_campaign(host, cast, levels, seed)
    say(f"{PLAYER_COUNT} simulated players in {show(game.name)}, seed {seed}", style="bold")
    say(_assumptions(direction, cast))
    _print_campaign(played, direction, cast)
    _print_tutorial(played, direction)
    _print_boss(played, direction, cast)
    if chart:
        from evenmatch_sim.players.direction.preview_campaign_chart import save_chart

        target, help_after = _target(direction), _help_after(direction)
        with file_errors(chart):
            save_chart(played, chart, game=game.name, target=target, help_after=help_after)
        out.print(f"\nThe chart is in {chart}")


def _without_known_contents(game: Game, direction: Direction) -> Game:
    """Or the made-up boss would be taken for a real one of the same name."""
    knowledge = direction.knowledge and direction.knowledge | {"contents": {}}
    director = direction.model_copy(update={"knowledge": knowledge})
    return game.model_copy(update={"director": director, "contents": {}})


def _target(direction: Direction) -> float:
    return fmean(direction.pacing or [direction.target_win_rate])


def _aim(direction: Direction) -> str:
    return f"{'an average target' if direction.pacing else 'a target'} of {_target(direction):.0%}"


def _help_after(direction: Direction) -> int | None:
    return direction.help_after or None


def _assumptions(direction: Direction, cast: Cast) -> str:
    skills = (
        f"They win half of their ordinary fights at opponent levels from {cast.skills[0]:g} to "
        f"{cast.skills[-1]:g}"
        if direction.knowledge is None
        else "They follow the curve in your starting knowledge, and span most of its newcomers"
    )
    return (
        "These are not people, and the contents are made up: only the [director] is yours. "
        f"{skills}. They never improve or quit. Each part below is a new game, which "
        f"{EARLY_PLAYER_COUNT} other players have played first. Chances are the true ones."
    )


def _heading(title: str) -> None:
    out.print()
    say(title, style="bold")


def _print_campaign(played: CampaignPreview, direction: Direction, cast: Cast) -> None:
    _heading("A campaign")
    rise = (STAGE_EXTRAS[-1] - STAGE_EXTRAS[0]) / cast.slope
    say(
        f"{len(STAGE_EXTRAS)} stages are played in order, each until it is won. The last is harder "
        f"than the first by {rise:.2f} in level. The authored curve is that rise, around "
        f"{_aim(direction)}."
    )
    authored, help_after = authored_curve(_target(direction)), _help_after(direction)
    columns = [
        [
            *("Stages", "First try", "Authored curve", "With no director"),
            *("Tries to win", "Most tries", "Helped"),
        ]
    ]
    for start in range(0, len(STAGE_EXTRAS), _STAGES_IN_COLUMN):
        part = slice(start, start + _STAGES_IN_COLUMN)
        runs = list(chain(*played.stages[part]))
        columns.append(
            [
                f"{start + 1} to {part.stop}",
                f"{mean_chance(run[0] for run in runs):.0%}",
                f"{fmean(authored[part]):.0%}",
                f"{fmean(played.without_director[part]):.0%}",
                f"{fmean(map(len, runs)):.1f}",
                str(max(map(len, runs))),
                f"{fmean(was_helped(run, help_after) for run in runs):.0%}",
            ]
        )
    headers, *rows = zip(*columns, strict=True)
    print_table(headers, rows)
    runs = list(chain(*played.stages))
    out.print()
    say(
        f"First tries averaged {mean_chance(run[0] for run in runs):.0%}, and all tries "
        f"{mean_chance(chain(*runs)):.0%}. {_ordering(direction)} {_help(runs, direction)}"
    )


def _ordering(direction: Direction) -> str:
    if not direction.adapt:
        return "The game has adapt = false, so everyone plays it as authored."
    if direction.content == "equalise":
        return 'With content = "equalise", the director offsets each stage, to flatten the rise.'
    return 'With content = "preserve", the director does not offset a stage, so the rise stays.'


def _print_tutorial(played: CampaignPreview, direction: Direction) -> None:
    _heading("A tutorial")
    say(
        f"After {LESSON_COUNT} fights that cannot be lost, the chance in the next {FIGHTS_AFTER} "
        f"was {mean_chance(chain(*played.after_tutorial)):.0%}, against {_aim(direction)}. With no "
        f"tutorial it was {mean_chance(chain(*played.without_tutorial)):.0%}."
    )


def _print_boss(played: CampaignPreview, direction: Direction, cast: Cast) -> None:
    _heading("Stuck on a boss")
    runs = played.boss
    say(
        f"After {FIGHTS_BEFORE_BOSS} ordinary fights comes a boss that is "
        f"{BOSS_EXTRA / cast.slope:.2f} harder in level. The chance at the first try was "
        f"{mean_chance(run[0] for run in runs):.0%}. Half of the players were done by try "
        f"{median_high(map(len, runs))}, and the last by try {max(map(len, runs))}. "
        f"{_help(runs, direction)} In the next {FIGHTS_AFTER} ordinary fights, the chance was "
        f"{mean_chance(chain(*played.after_boss)):.0%}."
    )
    floor = direction.min_opponent_level
    if direction.opponent_ladder:
        floor = min(level for level in direction.opponent_ladder.levels if level >= floor)
    count = sum(any(t.opponent_level <= floor and not t.won for t in run) for run in runs)
    if direction.adapt and direction.opponent_level is None and count >= _OFTEN * len(runs):
        out.print()
        say(
            f"{count} of {len(runs)} players lost to it even at the easiest opponent level. To "
            f"leave room for a boss like this, {remedy(direction, too_easy=False)}."
        )


def _help(runs: Runs, direction: Direction) -> str:
    """Who was helped, and who never got through."""
    help_after = _help_after(direction)
    stuck = [run for run in runs if help_after and len(run) > help_after]
    if help_after is None:
        text = "Nobody was helped, since help_after = false."
    elif not stuck:
        text = f"With help_after = {help_after}, help was never due."
    else:
        text = (
            f"With help_after = {help_after}, help was due {len(stuck):,} times, and the levels "
            f"eased in {sum(was_helped(run, help_after) for run in stuck):,} of them."
        )
    if count := sum(not run[-1].won for run in runs):
        text += f" {count:,} of {len(runs):,} runs were given up after {MOST_TRIES} losses."
    return text
