"""A bot's encounters follow from the mechanics, and its loop talks as a well-behaved game does."""

from statistics import fmean
from unittest.mock import Mock

import pytest

from evenmatch_client import Encounter, EncounterReceipt, Fate, Result, Status
from evenmatch_lab.experiments.both_loops.careers import TARGET_WIN_RATE
from evenmatch_service.game.parsing import parse_game
from evenmatch_sim.arena import GAME_FILE, SPECIES
from evenmatch_sim.arena.bot_loop import AUTHORED_LEVEL, AUTHORED_PACK, PACK_KNOB, BotLoop
from evenmatch_sim.arena.bots import Bot, Style
from evenmatch_sim.arena.encounter import meet
from evenmatch_sim.arena.link import ReportRefusedError
from evenmatch_sim.arena.rules import ENCOUNTER_RULES
from tests.simulator.random_evolution import GENES, RandomEvolution, fitness_of, traits_of

MIDDLING = traits_of(dict.fromkeys(GENES, 0.5))
DEADLY = MIDDLING | {"attack": 400, "health": 1e6, "speed_mps": 30, "aggressiveness_m": 500}


def scripted(*, status=Status.RECORDED, end_status=Status.RECORDED, knobs=None):
    """Random predators, and a director that always gives the same answer."""
    service = Mock(wraps=RandomEvolution(0, status=status))
    encounter = Encounter("e", 0.9, 0, 0.7, knobs or {PACK_KNOB: 7}, True, {SPECIES: 0.8})
    service.attach_mock(Mock(return_value=encounter), "begin_encounter")
    service.attach_mock(Mock(return_value=EncounterReceipt(end_status, "bad")), "end_encounter")
    return service


def loop_of(service):
    return BotLoop(service, "ann", Bot(0.5, Style.FIGHTER), [0])


@pytest.mark.parametrize("style", Style)
def test_a_seed_decides_an_encounter(style):
    endings = [meet(Bot(0.5, style), [MIDDLING] * 6, seed) for seed in (1, 1, 2)]
    assert endings[0] == endings[1] != endings[2]


@pytest.mark.parametrize("style", Style)
def test_only_the_killing_blow_earns_the_fifty_points(style):
    for seed in range(10):
        ending = meet(Bot(0.3, style), [DEADLY] * 6, seed)
        assert not ending.won
        assert all(ending.survived)
        assert 0 < ending.margin <= 1
        assert sum(stats["damage_dealt"] for stats in ending.stats) == 2 * DEADLY["attack"]
        (killer,) = (stats for stats in ending.stats if stats["player_kills"])
        assert killer["prey_kills"] == 0
        assert fitness_of(killer) - fitness_of(killer | {"player_kills": 0}) == pytest.approx(50)


def test_a_fighter_wins_by_killing_and_a_runner_by_lasting():
    fighter, runner = (meet(Bot(0.5, style), [MIDDLING] * 2, 1) for style in Style)
    assert fighter.survived == [False, False]
    assert runner.survived == [True, True]
    assert runner.stats[0]["time_alive_s"] == ENCOUNTER_RULES.duration_s
    for ending in (fighter, runner):
        damage = sum(stats["damage_dealt"] for stats in ending.stats)
        assert ending.won
        assert ending.margin == pytest.approx(1 - damage / ENCOUNTER_RULES.bot_health)
        assert not any(stats["player_kills"] for stats in ending.stats)


@pytest.mark.parametrize("style", Style)
def test_skill_wins_encounters(style):
    pack = [MIDDLING | {"speed_mps": 14, "attack": 20}] * 7
    weak, average, strong = (
        fmean(meet(Bot(skill, style), pack, seed).won for seed in range(200))
        for skill in (0.35, 0.5, 0.65)
    )
    assert weak < average < strong


@pytest.mark.parametrize("skill", [-0.1, 1.1, float("nan")])
def test_a_skill_is_a_chance(skill):
    with pytest.raises(ValueError, match="skill must be in"):
        Bot(skill, Style.RUNNER)


def test_the_game_file_agrees_with_the_loop():
    game = parse_game(GAME_FILE.read_bytes(), "arena")
    assert game.director.target_win_rate == TARGET_WIN_RATE
    assert game.director.default_level == AUTHORED_LEVEL
    assert game.director.knob_values(AUTHORED_LEVEL, 0) == {PACK_KNOB: AUTHORED_PACK}
    for trait in game.species[SPECIES].traits.values():
        assert trait.value(0.3, AUTHORED_LEVEL) == trait.value(0.3, None)


def test_a_directed_encounter_makes_the_four_calls_and_reports_everyone():
    service = scripted()
    loop, fates, margins = loop_of(service), set(), set()
    for _ in range(20):
        service.reset_mock()
        played = loop.play_directed()
        begin, spawn, report, end = service.method_calls
        assert tuple(begin) == ("begin_encounter", ("ann",), {})
        assert tuple(spawn) == ("spawn", (SPECIES, "ann"), {"count": 7, "level": 0.8})
        assert report.args[:2] == (SPECIES, "ann")
        assert len({outcome.agent_id for outcome in report.args[2]}) == 7
        assert end.args == ("ann", "e", Result.WON if played.won else Result.LOST)
        assert (played.level, played.saturated) == (0.8, True)
        fates |= {outcome.fate for outcome in report.args[2]}
        margins.add(end.kwargs["margin"])
    assert fates == {Fate.DIED, Fate.SURVIVED}
    assert len(margins) > 2
    assert all(0 < margin <= 1 for margin in margins)


def test_evolution_alone_never_calls_the_director():
    service = scripted()
    loop_of(service).play_as_authored()
    assert [call[0] for call in service.method_calls] == ["spawn", "report"]
    assert service.spawn.call_args.kwargs == {"count": AUTHORED_PACK, "level": None}


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ({"status": Status.INVALID}, "as scripted"),
        ({"end_status": Status.INVALID}, "bad"),
        ({"knobs": {"wolf_count": 3}}, PACK_KNOB),
    ],
)
def test_a_service_with_another_game_file_stops_the_loop(script, says):
    with pytest.raises(ReportRefusedError, match=says):
        loop_of(scripted(**script)).play_directed()
