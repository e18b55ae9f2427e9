"""Games whose levels are the rungs of ladders."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_client import Brain, Client, EvenmatchError, Gate, Result
from evenmatch_service.game.parsing import GameFileError, parse_game
from evenmatch_service.local import LocalClient
from tests.support.directors import script, settle

BOTH = 'ally = true\nopponent_ladder = "o.json"\nally_ladder = "a.json"\n'
OPPONENTS, ALLIES = (0, 0.15, 0.5, 0.6, 1), (0, 0.3, 1)


def ladder(levels, **keys):
    rungs = [
        {
            "name": f"rung {n}",
            "level": level,
            "skip_chance": 1 - level,
            "gates": [{"inputs": [0], "outputs": [31], "weights": [1, 0, 0, len(levels)]}],
        }
        for n, level in enumerate(levels)
    ]
    document = {"format_version": 1, "sensor_count": 4, "motor_count": 1, "rungs": rungs}
    return json.dumps(document | keys).encode()


def game(settings=BOTH, opponents=None):
    files = {"o.json": opponents or ladder(OPPONENTS), "a.json": ladder(ALLIES)}
    return parse_game(f'name = "duel"\n[director]\n{settings}'.encode(), "duel.toml", files.get)


@pytest.mark.parametrize(
    "settings", [BOTH, 'opponent_ladder = "o.json"', 'ally = true\nally_ladder = "a.json"']
)
def test_players_between_rungs_still_meet_the_target(settings):
    director, rng = LocalClient(game(settings), 0), np.random.default_rng(1)
    chances = {skill: [] for skill in np.linspace(0.3, 0.9, 12)}
    for _ in range(150):
        for skill, record in chances.items():
            met = director.begin_encounter(str(skill))
            for rung, level, levels in (
                (met.opponent_rung, met.opponent_level, OPPONENTS),
                (met.ally_rung, met.ally_level, ALLIES),
            ):
                assert rung is None or levels[rung.index] == level
            support = 0.4 * (met.ally_level - 0.5) if "ally" in settings else 0
            record.append(
                settle(director, str(skill), met, 10 * (skill + support - met.opponent_level), rng)
            )
    means = np.array([np.mean(record[40:]) for record in chances.values()])
    assert means.mean() == pytest.approx(0.7, abs=0.03)
    assert np.abs(means - 0.7).max() < 0.1


LEVELS = st.none() | st.floats(0, 1)


@given(
    LEVELS, LEVELS, st.floats(0, 1), st.floats(0, 1), st.lists(st.sampled_from(Result), max_size=6)
)
def test_only_rungs_are_given_and_the_brief_holds_where_it_can(fixed, ally, one, other, results):
    low, high = sorted((one, other))
    brief = {"opponent_level": fixed, "ally_level": ally}
    brief |= {"min_opponent_level": low, "max_opponent_level": high}
    for met in script(LocalClient(game(f"{BOTH}max_step = 0.01"), 0), results, **brief):
        assert (met.opponent_level in OPPONENTS, met.ally_level in ALLIES) == (True, True)
        for asked, given_, levels in (
            (fixed, met.opponent_level, OPPONENTS),
            (ally, met.ally_level, ALLIES),
        ):
            assert asked is None or abs(given_ - asked) == min(abs(x - asked) for x in levels)
        if fixed is None and any(low <= level <= high for level in OPPONENTS):
            assert low <= met.opponent_level <= high


def test_a_small_max_step_climbs_one_rung_at_a_time():
    director = LocalClient(game('opponent_ladder = "o.json"\nmax_step = 0.01'), 0)
    met = script(director, [Result.LOST] * 10 + [Result.WON] * 80)
    indexes = [each.opponent_rung.index for each in met]
    assert (min(indexes), indexes[-1], np.abs(np.diff(indexes)).max()) == (0, 4, 1)


def test_a_served_encounter_names_its_rungs_and_their_brains_can_be_fetched(start_server, tmp_path):
    (tmp_path / "o.json").write_bytes(b"\xef\xbb\xbf" + ladder(OPPONENTS))
    (tmp_path / "a.json").write_bytes(ladder(ALLIES))
    (tmp_path / "duel.toml").write_text(f'name = "duel"\n[director]\n{BOTH}')
    server = start_server(None, games=[tmp_path / "duel.toml"])
    with Client("duel", server.grpc, timeout_s=60) as client:
        met = client.begin_encounter("p", opponent_level=0.58, ally_level=0.9, request_id="r")
        assert met == client.begin_encounter(
            "p", opponent_level=0.58, ally_level=0.9, request_id="r"
        )
        rung = met.opponent_rung
        assert (met.opponent_level, rung.index, rung.rung_count, rung.name) == (0.6, 3, 5, "rung 3")
        assert client.get_brain(rung.brain_id) == Brain(4, 1, 0.4, [Gate([0], [31], [1, 0, 0, 5])])
        assert client.get_brain(met.ally_rung.brain_id).gates[0].weights == [1, 0, 0, 3]
        with pytest.raises(EvenmatchError, match="is on no ladder"):
            client.get_brain("0" * 24)


def test_a_brains_id_follows_its_behaviour_alone():
    def ids(data):
        return game(opponents=data).director.opponent_ladder.brain_ids

    usual = ids(ladder(OPPONENTS))
    assert len(set(usual)) == 5
    assert ids(ladder(OPPONENTS).replace(b"rung ", b"step ")) == usual
    assert not set(ids(ladder(OPPONENTS, sensor_count=5))) & set(usual)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (ladder(OPPONENTS)[:-5], "is not valid JSON"),
        (b"[1]", "expected a JSON object"),
        (ladder(OPPONENTS, format_version=2, novelty=1), "format_version: found 2"),
        (ladder((0.5, 0.5)), "found level 0.5 after 0.5"),
        (ladder((), made_by="x"), "expected 1 to 64 rungs"),
        (ladder(OPPONENTS, sensor_count=32), "at most 32 with sensor_count"),
        (ladder(OPPONENTS).replace(b"[1, 0, 0, 5]", b"[1, 0, 0]"), "expected 2 rows of 2"),
        (ladder(OPPONENTS).replace(b"[1, 0, 0, 5]", b"[0, 0, 0, 5]"), "a row of zeros"),
        (ladder(OPPONENTS).replace(b"[31]", b"[32]"), "found 32; expected 1 to 4 bit numbers"),
        (ladder(OPPONENTS).replace(b"skip_chance", b"skipchance"), 'Did you mean "skip_chance"'),
    ],
)
def test_a_mistake_in_a_ladder_is_explained(data, complaint):
    with pytest.raises(GameFileError, match='director.opponent_ladder: "o.json"') as caught:  # noqa: RUF043
        game(opponents=data)
    assert complaint in str(caught.value)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ('ally_ladder = "a.json"', "expected ally = true"),
        ("opponent_ladder = 3", "expected the name of a ladder file"),
        (f"{BOTH}min_opponent_level = 0.2\nmax_opponent_level = 0.4", "has no rung from"),
    ],
)
def test_a_ladder_that_cannot_be_used_is_refused(settings, complaint):
    with pytest.raises(GameFileError, match=complaint):
        game(settings)
