"""When the director has no easier level to give, evolution gives way, and then comes back."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_client import Fate, Outcome, Result
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from tests.support.games import any_species, assert_valid

GAME = """name = "g"
[species.orc]
selection = "{selection}"
traits.power = {{ range = [0, 1] }}
fitness.damage = 1
[species.medic]
follows = "ally"
traits.power = {{ range = [0, 1] }}
fitness.damage = 1
[director]
ally = true
ally_level = 0.5
"""


class Dungeon:
    """At level 0, a player of skill 0 wins 0.75 against average orcs and 0.25 against the best."""

    def __init__(self, seed, selection="adaptive"):
        game = parse_game(GAME.format(selection=selection).encode(), "")
        self.client, self.rng = LocalClient(game, seed), np.random.default_rng(seed)

    def power(self, species="orc"):
        agents = self.client.spawn(species, "p", count=8)
        outcomes = [Outcome(a.id, Fate.DIED, {"damage": a.traits["power"]}) for a in agents]
        self.client.report(species, "p", outcomes)
        return np.mean([agent.traits["power"] for agent in agents])

    def evolve(self, species="orc"):
        return np.mean([self.power(species) for _ in range(60)][30:])

    def play(self, count, skill, **brief):
        """The mean true chance, and the orcs' mean power, over the later half."""
        seen = []
        for _ in range(count):
            encounter, power = self.client.begin_encounter("p", **brief), self.power()
            edge = 10 * (skill - encounter.opponent_level) + math.log(3) * (3 - 4 * power)
            chance = 1 / (1 + math.exp(-edge))
            result = Result.WON if self.rng.random() < chance else Result.LOST
            self.client.end_encounter("p", encounter.id, result)
            seen.append((chance, power))
        return np.mean(seen[count // 2 :], axis=0)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    ("skill", "brief"),
    [(0, {}), (0.5, {"opponent_level": 0.5}), (0.3, {"min_opponent_level": 0.3})],
)
def test_a_player_at_the_floor_can_win_and_meets_the_fittest_again_once_better(seed, skill, brief):
    dungeon = Dungeon(seed)
    assert dungeon.evolve() > 0.75
    chance, _ = dungeon.play(300, skill, **brief)
    assert chance >= 0.6
    _, power = dungeon.play(80, skill + 0.6, **brief)
    assert power > 0.75


@pytest.mark.parametrize("selection", ["adaptive", "thesis"])
def test_what_was_learned_is_kept_and_allies_stay_as_they_are(selection):
    dungeon = Dungeon(1, selection)
    orcs, medics = dungeon.evolve(), dungeon.evolve("medic")
    dungeon.play(200, skill=-1)
    assert dungeon.power() == 0.5
    assert dungeon.evolve("medic") > medics - 0.1
    client = dungeon.client
    client.run(client.engine.controls.reset_player(PlayerName("g", "p")))
    unreported = client.spawn("orc", "p", count=200)
    assert np.mean([agent.traits["power"] for agent in unreported]) > max(orcs - 0.1, 0.6)


@given(any_species(), st.floats(0, 1), st.integers(0, 1000))
def test_a_blend_is_a_valid_genome(species, share, seed):
    layout, rng = species.layout, np.random.default_rng(seed)
    authored, bred = species.defaults(0, 8), layout.random_genomes(8, rng)
    assert_valid(layout, layout.blend(authored, bred, share, rng))
    assert (layout.blend(authored, bred, 0, rng) == authored).all()
