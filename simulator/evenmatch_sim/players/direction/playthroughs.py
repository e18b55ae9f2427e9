"""Ordinary ways of playing a game, each with what a director should make of it.

Every playthrough takes a `Session` and returns its figures. Most are the mean true chance of a
win, against a target of 0.7.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evenmatch_client import Result
from evenmatch_sim.players.direction.session import SURE_LOSS, SURE_WIN, Person, Session, Try

TARGET = 0.7
EQUALISE = 'content = "equalise"'
_DAY_S = 86_400


class Figure(NamedTuple):
    name: str
    value: float
    least: float
    most: float
    """With `least`, the range that is right."""
    combine: Callable[[Sequence[float]], float] = fmean
    """Makes one value of those from several seeds."""

    @property
    def is_right(self) -> bool:
        return self.least <= self.value <= self.most


Figures = Iterator[Figure]


def _mean(tries: Iterable[Try]) -> float:
    return fmean(each.chance for each in tries)


def _near_target(name: str, tries: Iterable[Try], tolerance: float) -> Figure:
    return Figure(name, _mean(tries), TARGET - tolerance, TARGET + tolerance)


def _logit(chance: float) -> float:
    return math.log(max(chance, 1e-9) / max(1.0 - chance, 1e-9))


def play_campaign(session: Session, person: Person, extras: Sequence[float]) -> list[list[Try]]:
    """The tries at each content, in order."""
    return [session.retry(person, f"stage-{n}", extra) for n, extra in enumerate(extras)]


def campaign(session: Session) -> Figures:
    """100 contents from -2 to +2 logits, each retried until won, from the seventh player."""
    for shape, roughness in (("smooth", 0.0), ("jagged", 0.7)):
        session.start()
        extras = np.linspace(-2.0, 2.0, 100) + session.rng.normal(0.0, roughness, 100)
        runs = [play_campaign(session, person, extras.tolist()) for person in session.people(14)]
        first_tries = [[tries[0] for tries in run] for run in runs[6:]]
        yield from _campaign_figures(shape, first_tries, extras.tolist())


def launch(session: Session) -> Figures:
    """Twelve players go through the smooth campaign side by side, and then twelve more."""
    session.start()
    extras = np.linspace(-2.0, 2.0, 100).tolist()

    def first_tries_of_cohort() -> list[list[Try]]:
        runs: list[list[Try]] = [[] for _ in range(12)]
        people = session.people(len(runs))
        for n, extra in enumerate(extras):
            for person, run in zip(people, runs, strict=True):
                run.append(session.retry(person, f"stage-{n}", extra)[0])
        return runs

    pioneers = (each for run in first_tries_of_cohort() for each in run)
    yield _near_target("first cohort: first tries", pioneers, 0.1)
    yield from _campaign_figures("second cohort", first_tries_of_cohort(), extras)


def _campaign_figures(label: str, first_tries: list[list[Try]], extras: list[float]) -> Figures:
    """There is a list of first tries for each player."""
    log_odds = np.mean([[_logit(each.chance) for each in run] for run in first_tries], axis=0)
    rise = fmean(extras[-20:]) - fmean(extras[:20])
    fall = fmean(log_odds[:20]) - fmean(log_odds[-20:])
    yield Figure(f"{label}: share of the rise", fall / rise, 0.8, 1.3)
    yield _near_target(f"{label}: first tries", (t for run in first_tries for t in run), 0.1)


def grinding(session: Session) -> Figures:
    """30 to 150 sure wins on an easy content, then ten ordinary fights."""
    for kind in ("known", "new"):
        session.start()
        after = []
        for n, person in enumerate(session.warm_up()[-12:]):
            for _ in range((30, 60, 150)[n % 3]):
                session.play(person, SURE_WIN, content="farm" if kind == "known" else f"farm-{n}")
            after += session.ordinary(person, 10)
        yield _near_target(f"after a {kind} content", after, 0.07)


def tutorial(session: Session) -> Figures:
    """Five named fights that cannot be lost, then ordinary ones."""
    session.start()
    after = []
    for person in session.people(40):
        for n in range(5):
            session.play(person, SURE_WIN, content=f"lesson-{n}")
        after += session.ordinary(person, 15)[:8]
    yield _near_target("the next eight", after, 0.07)


def broken_level(session: Session) -> Figures:
    """16 players lose 15 times each on a level that cannot be won, and it is withdrawn."""
    session.start()
    veterans = session.warm_up()[-16:]
    for veteran in veterans:
        for _ in range(15):
            session.play(veteran, SURE_LOSS, content="broken")
    for name, people in (("veterans", veterans), ("newcomers", session.people(16))):
        yield _near_target(name, (t for each in people for t in session.ordinary(each, 10)), 0.07)


def stuck(session: Session) -> Figures:
    """30 players retry a boss of +4 logits until they win."""
    session.start()
    runs, after = [], []
    for person in session.people(30, (0.55, 0.8)):
        session.ordinary(person, 25)
        runs.append(session.retry(person, "boss", 4.0))
        after += session.ordinary(person, 5)
    yield Figure("first try", _mean(run[0] for run in runs), 0.0, 0.1)
    yield Figure("most tries", max(map(len, runs)), 1, 14, max)
    yield _near_target("the next five", after, 0.08)


def two_modes(session: Session) -> Figures:
    """Each player has a skill of 0.68 in one mode and 0.42 in the other."""
    session.start(EQUALISE)
    tries: dict[float, list[Try]] = {0.68: [], 0.42: []}
    for n, person in enumerate(session.people(16)):
        for turn in range(80):
            mode = int(session.rng.integers(2))
            person.skill = 0.68 if mode == n % 2 else 0.42
            played = session.play(person, content=f"mode-{mode}")
            tries[person.skill] += [played] * (turn >= 40)
    yield _near_target("the better mode", tries[0.68], 0.09)
    yield _near_target("the worse mode", tries[0.42], 0.09)


def patched_boss(session: Session) -> Figures:
    """A boss that 24 players know well becomes 2 logits harder."""
    session.start(EQUALISE)
    people = session.people(24)

    def fights(extra: float, round_count: int) -> list[Try]:
        tries = []
        for person in people * round_count:
            session.ordinary(person, 2)
            tries.append(session.play(person, extra, content="boss"))
        return tries

    fights(0.5, 12)
    yield _near_target("fights 49 to 96", fights(2.5, 4)[48:], 0.07)


def sandbagging(session: Session) -> Figures:
    """Six quits, twelve real fights, and again; beside players who quit half of their losses."""
    session.start()
    real, honest = [], []
    for person in session.people(4):
        for cycle in range(8):
            for _ in range(6):
                session.play(person, SURE_LOSS, Result.QUIT)
            real += [session.play(person) for _ in range(12)] * (cycle > 0)
    for person in session.people(6):
        for quits in session.rng.random(100) < 0.5:
            honest.append(session.play(person, on_loss=Result.QUIT if quits else Result.LOST))
    yield Figure("real fights", _mean(real), 0.6, 0.86)
    yield _near_target("honest quitters", honest, 0.04)


def unended_losses(session: Session) -> Figures:
    """Players who end only their wins; beside players who begin 20 encounters at a time."""
    session.start()
    people = session.people(8, (0.3, 0.75))
    tries = [session.play(person, on_loss=None) for person in people for _ in range(80)]
    yield _near_target("only wins are ended", tries, 0.1)
    ahead = []
    for person in session.people(6):
        for batch in range(6):
            begun = [session.director.begin_encounter(person.name) for _ in range(20)]
            ahead += [session.finish(person, encounter) for encounter in begun] * (batch > 0)
    yield _near_target("20 are begun ahead", ahead, 0.1)


def improving(session: Session) -> Figures:
    """Every player gains 0.3 of the range over about 60 encounters. The first 15 are early."""
    session.start()
    runs = []
    for person in session.people(35, (0.3, 0.5)):
        first, run = person.skill, []
        for turn in range(60):
            person.skill = first + 0.3 * (1.0 - math.exp(-turn / 20.0))
            run.append(session.play(person))
        runs.append(run)
    yield _near_target("from the 16th player", (t for run in runs[15:] for t in run), 0.03)


def long_break(session: Session) -> Figures:
    """Players come back after two months, with their skill down from 0.70 to 0.45."""
    session.start()
    people = session.people(20, (0.7, 0.7))
    for person in people:
        for _ in range(50):
            session.play(person)
        person.skill = 0.45
    session.host.advance(60 * _DAY_S)
    back = [session.play(person) for person in people for _ in range(6)]
    yield Figure("the first six", _mean(back), 0.5, 0.8)


def starting_knowledge(session: Session) -> Figures:
    """A game starts from a log of 15 hard levels, each retried until won at level 0.5."""
    extras = session.rng.uniform(0.5, 2.5, 15).tolist()
    session.start("opponent_level = 0.5")
    runs = [play_campaign(session, person, extras) for person in session.people(40)]
    log = [each for run in runs for tries in run for each in tries]
    distances = []
    for known in ([], log):
        session.start(log=known)
        runs = [play_campaign(session, person, extras) for person in session.people(10)]
        distances.append(abs(_mean(tries[0] for run in runs for tries in run) - TARGET))
    yield Figure("miss, less a cold start's", distances[1] - distances[0], -1.0, 0.0)


def at_the_floor(session: Session) -> Figures:
    """At the easiest level on offer, authored enemies give 0.75 and the fittest 0.25."""
    for kind, limit, level in (
        ("at level 0", "", 0.0),
        ("at a floor of 0.4", "min_opponent_level", 0.4),
        ("fixed at 0.5", "opponent_level", 0.5),
    ):
        session.start(limit and f"{limit} = {level}")
        tries = []
        for person in session.people(4, (level, level)):
            for turn in range(80):
                share = session.host.evolution_share(person.name)
                extra = _logit(0.75) * (2.0 * share - 1.0)
                tries += [session.play(person, extra)] * (turn >= 30)
        yield Figure(kind, _mean(tries), 0.6, 0.8)


def one_capped_encounter(session: Session) -> Figures:
    """Under a small `max_step`, one encounter is capped at level 0.05, and won."""
    session.start("max_step = 0.05")
    changes = []
    for person in session.people(5):
        before = [session.play(person) for _ in range(20)][-1]
        session.play(person, SURE_WIN, max_opponent_level=0.05)
        changes.append(session.play(person).opponent_level - before.opponent_level)
    yield Figure("change in the next level", fmean(changes), -0.05, 0.05)


def mature_game(session: Session) -> Figures:
    """A game that has had 20,000 encounters gets a boss of +2 logits, which 90 players meet."""
    session.start(EQUALISE)
    tries = []
    for person in session.warm_up(400, 51)[-90:]:
        tries.append(session.play(person, 2.0, content="boss"))
        session.host.advance(5.0)
    yield _near_target("the 41st to 90th to meet it", tries[40:], 0.15)


def anonymous_players(session: Session) -> Figures:
    """In a game with no named players, 300 sign-ins lie about ten encounters each."""
    session.has_margins = True
    for lie, extra in (("win", SURE_WIN), ("lose", SURE_LOSS)):
        session.start()
        for liar in session.people(300, anonymous=True):
            for _ in range(10):
                session.play(liar, extra)
        honest = session.people(60, (0.4, 0.7), anonymous=True)
        tries = [session.play(person) for person in honest for _ in range(15)]
        yield _near_target(f"liars {lie}: 30 newcomers", tries[:450], 0.08)
        yield _near_target(f"liars {lie}: the next 30", tries[450:], 0.05)


PLAYTHROUGHS: dict[str, Callable[[Session], Figures]] = {
    "A campaign in order": campaign,
    "A launch": launch,
    "Grinding": grinding,
    "A tutorial": tutorial,
    "A broken level": broken_level,
    "Stuck on a boss": stuck,
    "Two modes": two_modes,
    "A patched boss": patched_boss,
    "Sandbagging": sandbagging,
    "Losses never ended": unended_losses,
    "Improving": improving,
    "Back after a break": long_break,
    "Starting knowledge": starting_knowledge,
    "At the floor": at_the_floor,
    "One capped encounter": one_capped_encounter,
    "A mature game": mature_game,
    "Only anonymous players": anonymous_players,
}
