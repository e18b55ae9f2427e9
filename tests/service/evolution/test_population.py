import math
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.evolution.population import MAX_OPEN_AGENTS, SELECTIONS
from evenmatch_service.ids import Status
from evenmatch_service.records import registry
from tests.support.games import WOLF, any_species, assert_valid, plain_species, species_of
from tests.support.populations import Pen, died, progress

LARGEST = sys.float_info.max


@pytest.fixture(params=SELECTIONS)
def selection(request):
    return request.param


@pytest.fixture
def pen(selection):
    return Pen(WOLF.model_copy(update={"selection": selection}))


def assert_sound(pen):
    summary = pen.summary()
    assert sum(family.probability for family in summary.families) == pytest.approx(1)
    assert sum(family.open_count for family in summary.families) == summary.open_count
    assert len(pen.families()) == len(summary.families)
    assert math.isfinite(summary.growth_rate)
    for family in summary.families:
        assert family.probability >= 0
        assert math.isfinite(family.mean_fitness)
        assert 0 <= family.delta < math.inf
    assert_valid(pen.species.layout, pen.population.open_agents.genomes)


@pytest.mark.parametrize(
    "scores",
    [[0], [7], [-1, 1, -2, 2], [1e300], [LARGEST], [LARGEST, -LARGEST], [5e-324, 1e300], [-5]],
    ids=str,
)
@pytest.mark.parametrize("tell", [died, progress])
def test_odds_stay_valid_whatever_the_fitness(pen, scores, tell):
    for turn in range(6):
        agents = pen.spawn(8)
        pen.report(*(tell(a, scores[(n + turn) % len(scores)]) for n, a in enumerate(agents)))
        assert_sound(pen)


@pytest.mark.parametrize(("low", "high"), [(-2, -1), (-1, 1), (1e299, 1e300), (-1e300, 1e300)])
def test_higher_is_still_better(selection, low, high):
    pen = Pen(species_of({"kind": {"choices": ["good", "bad", "poor"]}}, selection=selection))
    kinds = []
    for _ in range(400):
        (agent,) = pen.spawn()
        kinds.append(agent.choices["kind"])
        pen.report(died(agent, high if kinds[-1] == "good" else low))
    assert kinds.count("good") > max(kinds.count("bad"), kinds.count("poor"))


def test_what_was_learned_outlives_every_living_agent(pen):
    for _ in range(5):
        pen.report(*(died(a, 1000 * (a.choices["element"] == "ice")) for a in pen.spawn(30)))
    assert pen.summary().open_count == 0
    assert sum(agent.choices["element"] == "ice" for agent in pen.spawn(60)) > 36


def test_abandoned_agents_expire_unscored_and_never_block_spawns(pen):
    abandoned = pen.spawn(50)
    pen.spawn(MAX_OPEN_AGENTS - 50)
    assert pen.report(progress(abandoned[0], 1))[0].status is Status.RECORDED
    newest = pen.spawn(50)
    before = registry.POPULATION.encode(pen.population)
    assert {r.status for r in pen.report(*map(died, abandoned))} == {Status.ALREADY_CLOSED}
    assert registry.POPULATION.encode(pen.population) == before
    assert pen.summary()[1:3] == (MAX_OPEN_AGENTS, 0)
    assert pen.report(died(newest[0]))[0].status is Status.RECORDED
    assert_sound(pen)


def test_an_agent_abandoned_mid_fight_does_not_sway_evolution_for_long(pen):
    abandoned = next(agent for agent in pen.spawn(20) if agent.choices["element"] != "ice")
    pen.report(progress(abandoned, 500))
    elements = []
    for _ in range(600):
        (agent,) = pen.spawn()
        elements.append(agent.choices["element"])
        pen.report(died(agent, 101 if elements[-1] == "ice" else 1))
    assert elements[300:].count("ice") > 180
    assert pen.report(died(abandoned))[0].status is Status.RECORDED


def test_a_report_counts_however_many_have_come_and_gone_since(pen):
    (sleeper,) = pen.spawn()
    for _ in range(12):
        pen.report(*map(died, pen.spawn(100)))
    assert pen.report(died(sleeper))[0].status is Status.RECORDED


def test_a_death_sent_twice_counts_once(pen):
    (agent,) = pen.spawn()
    first, again = pen.report(died(agent, 5), died(agent, 5))
    before = registry.POPULATION.encode(pen.population)
    later = pen.report(died(agent, 999), progress(agent, 999), died(agent, math.nan))
    assert (first.status, first.fitness) == (Status.RECORDED, 5)
    assert {r.status for r in (again, *later)} == {Status.ALREADY_CLOSED}
    assert registry.POPULATION.encode(pen.population) == before
    assert pen.summary().scored_count == 1


def test_late_progress_never_overwrites_newer_totals(pen):
    (agent,) = pen.spawn()
    pen.report(progress(agent, 30, sequence=3))
    before = registry.POPULATION.encode(pen.population)
    assert pen.report(progress(agent, 20, sequence=2))[0].fitness == 30
    assert registry.POPULATION.encode(pen.population) == before
    assert pen.report(died(agent, 40))[0].fitness == 40


@pytest.mark.parametrize(
    ("fate", "open_count", "scored_count"),
    [(Fate.ALIVE, 1, 0), (Fate.DIED, 0, 1), (Fate.SURVIVED, 0, 1), (Fate.UNUSED, 0, 0)],
)
def test_each_fate_closes_and_scores_as_documented(pen, fate, open_count, scored_count):
    pen.report(Outcome(pen.spawn()[0].id, fate, [("score", 9)]))
    assert pen.summary()[1:3] == (open_count, scored_count)


@pytest.mark.parametrize(
    ("fault", "field"),
    [
        ({"fate": None}, "fate"),
        ({"sequence": -1}, "sequence"),
        ({"stats": [("score", math.nan)]}, "score"),
        ({"stats": [("player_kills", 1e308)]}, "player_kills"),
        ({"stats": [("damageDealt", 1)]}, "damage_dealt"),
    ],
)
def test_an_invalid_outcome_stays_open_and_spares_the_rest(pen, fault, field):
    bad, good = pen.spawn(2)
    refused, recorded = pen.report(died(bad)._replace(**fault), died(good))
    assert (refused.status, recorded.status) == (Status.INVALID, Status.RECORDED)
    assert field in refused.message
    assert pen.report(died(bad))[0].status is Status.RECORDED


def test_ids_that_were_not_issued_here_are_unknown(pen):
    (closed, _) = pen.spawn(2)
    pen.report(died(closed))
    strangers = [agent.id for agent in Pen(WOLF, secret=b"other").spawn(3)]
    strangers += [
        "",
        "0",
        "0" + closed.id,
        closed.id[:-1],
        closed.id + "\n",
        "9" * 5000,
        "\u0660-é",
    ]
    before = registry.POPULATION.encode(pen.population)
    receipts = pen.report(*(Outcome(text, Fate.DIED) for text in strangers))
    assert {receipt.status for receipt in receipts} == {Status.UNKNOWN_ID}
    assert registry.POPULATION.encode(pen.population) == before


def test_after_a_rollback_a_lost_agent_is_not_taken_for_its_successor(pen):
    pen.spawn()
    saved = registry.POPULATION.encode(pen.population)
    (lost,) = pen.spawn()
    pen.population = registry.POPULATION.decode(saved)
    assert pen.report(died(lost))[0].status is Status.UNKNOWN_ID
    pen.spawn(nonce=8)
    assert pen.report(died(lost))[0].status is not Status.RECORDED
    assert pen.summary().open_count == 2


def test_the_record_stops_growing(selection):
    pen, sizes = Pen(plain_species(20, selection=selection)), []
    for _ in range(4):
        for _ in range(50):
            pen.report(*(died(a, a.traits["trait_0"]) for a in pen.spawn(20)))
        sizes.append(len(registry.POPULATION.encode(pen.population)))
    assert sizes[-1] <= sizes[1] * 1.05
    assert len(registry.POPULATION.encode(pen.population)) * 1.05 < 20_000


@given(data=st.data())
@pytest.mark.parametrize("rule", SELECTIONS)
def test_any_play_and_any_edit_keep_a_population_sound(rule, data):
    pen, agents = Pen(data.draw(any_species(rule))), []
    scores = st.floats(allow_nan=False, allow_infinity=False)
    for _ in range(4):
        agents += pen.spawn(data.draw(st.integers(1, 6)), data.draw(st.none() | st.floats(0, 1)))
        if data.draw(st.booleans()):
            pen.species = data.draw(any_species(data.draw(st.sampled_from(list(SELECTIONS)))))
            pen.population.follow(pen.species)
        for agent in data.draw(st.lists(st.sampled_from(agents), max_size=5)):
            outcome = Outcome(
                agent.id, data.draw(st.sampled_from(Fate)), [("score", data.draw(scores))]
            )
            assert pen.report(outcome)[0].status in (Status.RECORDED, Status.ALREADY_CLOSED)
        summary = pen.summary()
        pen.population = registry.POPULATION.decode(registry.POPULATION.encode(pen.population))
        assert pen.summary() == summary
        assert_sound(pen)
