"""The causes of a level add up to it, and each is what it says."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenmatch.v1 import explanation_pb2
from evenmatch_client import Result
from evenmatch_service.director.explanation import Cause, levels_in, parts_of
from evenmatch_service.engine.insight.players import next_encounter
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from tests.service.director.test_ladders import ALLIES, OPPONENTS, ladder
from tests.support.directors import script

ROUNDING = 1e-3
GEAR = "conditions.gear = { range = [0, 10], compensate = 0.5 }"
BOSS = "[contents.boss]\ntarget_win_rate = 0.3"
FILES = {"o.json": ladder(OPPONENTS), "a.json": ladder(ALLIES)}
NAME = PlayerName("duel", "p")


def in_arm(keys):
    return f'[experiment]\nname = "e"\n[experiment.arms]\nx.share = 0\ny = {{ share = 1, {keys} }}'


def director_of(*lines):
    text = "\n".join(['name = "duel"', "[director]", *lines])
    return LocalClient(parse_game(text.encode(), "duel.toml", FILES.get), 0, clock=lambda: 1e9)


def latest(director, player="p"):
    name = PlayerName("duel", player)
    return director.run(director.engine.controls.player(name)).encounters[-1]


def parts(director, player="p"):
    met = latest(director, player)
    return {Cause(n).name: x for n, x in parts_of(met.steps, met.opponent_level).items()}


def pin(director, level):
    director.run(director.engine.controls.pin_player(NAME, level, None))


def maybe(*lines):
    return st.sampled_from(["", *lines])


LEVELS = st.floats(0, 1)
GAMES = st.tuples(
    maybe("ally = true", 'ally = true\nally_ladder = "a.json"'),
    maybe('opponent_ladder = "o.json"'),
    maybe("pacing = [0.9, 0.2]", "target_win_rate = 0.999"),
    maybe('content = "equalise"'),
    maybe("help_after = 1"),
    maybe("make_up = true"),
    maybe("max_step = 0.03", "max_step = 0.3"),
    maybe("min_opponent_level = 0.3"),
    maybe("max_opponent_level = 0.55"),
    maybe("", "", "", "opponent_level = 0.42", "adapt = false"),
    st.just(f"{GEAR}\n{BOSS}"),
    maybe("", in_arm("pacing = [], target_win_rate = 0.4"), in_arm("adapt = false")),
)
BRIEFS = st.fixed_dictionaries(
    {"content": st.sampled_from(["", "cave", "cave", "boss"])},
    optional={"teammates": st.just(["q"]), "conditions": st.fixed_dictionaries({"gear": LEVELS})},
)
DEMANDS = st.one_of(
    *[st.just({})] * 3,
    st.fixed_dictionaries({"target_win_rate": st.floats(0.001, 0.999)}),
    *(st.fixed_dictionaries({f"{bound}opponent_level": LEVELS}) for bound in ("", "min_", "max_")),
)
RESULTS = st.sampled_from([Result.WON, Result.LOST, Result.LOST, None])


@settings(max_examples=80, deadline=None)
@given(GAMES, st.lists(st.tuples(BRIEFS, DEMANDS, RESULTS), min_size=5, max_size=12), LEVELS)
def test_the_parts_add_up_to_the_level_that_was_played(lines, turns, pinned):
    director = director_of(*lines)
    for turn, (brief, demands, result) in enumerate(turns):
        if turn in (8, 10):
            pin(director, pinned if turn == 8 else None)
        begun = director.begin_encounter("p", **brief, **demands)
        for player in ("p", *brief.get("teammates", ())):
            # No step takes up a remainder, so the last lands here only if none is missing.
            *_, (_, last) = levels_in(latest(director, player).steps)
            assert last == pytest.approx(begun.opponent_level, abs=ROUNDING / 2)
            added = parts(director, player)
            assert sum(added.values()) == pytest.approx(begun.opponent_level, abs=1e-12)
        for cause in ("HELP", "SHORTFALL", "RETRY", "CEILING", "REQUEST_CEILING"):
            assert added.get(cause, 0) <= ROUNDING
        for cause in ("FLOOR", "REQUEST_FLOOR"):
            assert added.get(cause, 0) >= -ROUNDING
        if result:
            director.end_encounter("p", begun.id, result)


@pytest.mark.parametrize(
    ("cause", "line", "brief"),
    [
        ("ARM_TARGET", in_arm("target_win_rate = 0.9"), {}),
        ("ARM_AS_AUTHORED", in_arm("adapt = false"), {}),
        ("AS_AUTHORED", "adapt = false", {}),
        ("PACING", "pacing = [0.9, 0.5]", {}),
        ("REQUEST_TARGET", "", {"target_win_rate": 0.4}),
        ("FLOOR", "min_opponent_level = 0.8", {}),
        ("CEILING", "max_opponent_level = 0.1", {}),
        ("REQUEST_FLOOR", "", {"min_opponent_level": 0.8}),
        ("REQUEST_CEILING", "", {"max_opponent_level": 0.1}),
        ("FIXED_LEVEL", "opponent_level = 0.9", {}),
        ("REQUEST_LEVEL", "", {"opponent_level": 0.9}),
        ("RUNG", 'opponent_ladder = "o.json"', {}),
        ("ALLY", "ally = true", {"ally_level": 1}),
    ],
)
def test_a_cause_adds_what_the_level_would_lack_without_it(cause, line, brief):
    plain, changed = director_of(), director_of(line)
    without = plain.begin_encounter("p").opponent_level
    added = changed.begin_encounter("p", **brief).opponent_level - without
    assert abs(added) > 0.02
    assert parts(changed) == pytest.approx(parts(plain) | {cause: added}, abs=ROUNDING)


@pytest.mark.parametrize(
    ("cause", "line", "result"),
    [
        ("HELP", "help_after = 1", Result.LOST),
        ("SURPLUS", "make_up = true", Result.LOST),
        ("MAX_STEP", "max_step = 0.01", Result.WON),
    ],
)
def test_so_does_one_that_comes_of_earlier_results(cause, line, result):
    plain, changed = director_of("help_after = false"), director_of(line)
    without, level = (
        script(each, [result], content="cave")[-1].opponent_level for each in (plain, changed)
    )
    assert level < without - 0.02
    assert parts(changed)[cause] == pytest.approx(level - without, abs=ROUNDING)


def test_a_retry_is_held_at_the_level_that_was_lost():
    director = director_of()
    lost = director.begin_encounter("p", target_win_rate=0.7, content="cave")
    director.end_encounter("p", lost.id, Result.LOST)
    script(director, [Result.WON] * 6, content="field")
    assert director.begin_encounter("p", content="cave").opponent_level == lost.opponent_level
    assert parts(director)["RETRY"] < -0.02


def test_skill_is_the_level_for_even_odds_on_a_curve_that_was_learned(learned):
    script(learned, [Result.WON, Result.LOST, Result.WON])
    name = PlayerName(learned.game, "p")
    even = learned.begin_encounter("p", target_win_rate=0.5).opponent_level
    met = learned.run(learned.engine.controls.player(name)).encounters[-1]
    assert parts_of(met.steps, even)[Cause.SKILL] == pytest.approx(even, abs=ROUNDING)


def test_only_an_own_target_or_equalise_offsets_the_content_in_hand():
    director = director_of(BOSS)
    for turn in range(20):
        script(director, [Result.WON], player=str(turn), content="field")
        script(director, [Result.LOST], player=str(turn), content="cave")
    for content in ("cave", "field", "boss"):
        director.begin_encounter(content, content=content)
    assert parts(director, "cave") == parts(director, "field")
    assert set(parts(director, "cave")) - {"FLOOR"} == {"SKILL", "TARGET", "CONTENT_MIX"}
    assert set(parts(director, "boss")) >= {"SKILL", "TARGET", "CONTENT_TARGET", "CONTENT"}
    equalised = director_of('content = "equalise"')
    for turn in range(20):
        script(equalised, [Result.WON], player=str(turn), content="field")
        script(equalised, [Result.LOST], player=str(turn), content="cave")
    for content in ("cave", "field"):
        equalised.begin_encounter(content, content=content)
    assert parts(equalised, "cave")["CONTENT"] < parts(equalised, "field")["CONTENT"] - 0.1


def test_each_member_starts_from_their_own_skill_and_conditions_are_apart():
    director = director_of(GEAR)
    for turn in range(40):
        gear, result = (10, Result.WON) if turn % 2 else (0, Result.LOST)
        begun = director.begin_encounter("p", conditions={"gear": gear})
        director.end_encounter("p", begun.id, result)
    script(director, [Result.LOST] * 4, player="weak")
    alone = parts(director, "weak")["SKILL"]
    seen = {}
    for gear in (0, 10):
        director.begin_encounter("p", teammates=["weak"], conditions={"gear": gear})
        seen[gear] = parts(director)
    assert seen[0]["CONDITIONS"] < -0.01 < 0.01 < seen[10]["CONDITIONS"]
    assert seen[0]["PARTY"] == pytest.approx(seen[10]["PARTY"], abs=ROUNDING)
    teammate = parts(director, "weak")
    assert teammate["SKILL"] == pytest.approx(alone, abs=ROUNDING)
    assert seen[10]["PARTY"] < 0 < teammate["PARTY"]


def test_a_pin_is_named_apart_from_the_rung_that_it_gets():
    director = director_of('opponent_ladder = "o.json"')
    pin(director, 0.37)
    assert director.begin_encounter("p", opponent_level=1).opponent_level == 0.5
    added = parts(director)
    assert list(added) == ["SKILL", "TARGET", "PIN", "RUNG"]
    assert added["RUNG"] == pytest.approx(0.13, abs=ROUNDING)


@settings(max_examples=30, deadline=None)
@given(GAMES, st.lists(RESULTS, min_size=1, max_size=5), maybe("cave"), st.none() | LEVELS)
def test_the_next_level_is_the_one_that_they_then_get(lines, results, content, pinned):
    director = director_of(*lines)
    for result in results:
        begun = director.begin_encounter("p", content=content)
        if result:
            director.end_encounter("p", begun.id, result)
    pin(director, pinned)
    player = director.run(director.engine.controls.player(NAME))
    foreseen = director.run(next_encounter(director.engine.encounters, NAME, player))
    begun = director.begin_encounter("p", content=content and "another")
    assert (foreseen.opponent_level, foreseen.ally_level or 0) == (
        begun.opponent_level,
        begun.ally_level,
    )


def test_the_api_numbers_the_causes_as_they_are_stored():
    ours = {f"CAUSE_{cause.name}": cause.value for cause in Cause}
    assert dict(explanation_pb2.Cause.items()) == {"CAUSE_UNSPECIFIED": 0} | ours
