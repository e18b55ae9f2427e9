"""Waves that are bought with a budget."""

from collections import Counter

from pytest import approx  # noqa: PT013

from tests.clients.conformance.scene import fallback_of

COSTS = {"bat": 1, "wolf": 3, "ogre": 8}


def game_of(costs):
    """The medic has no cost."""
    usual = "traits.speed = { range = [2, 9] }\nfitness.damage = 1\n"
    priced = (f"[species.{name}]\ncost = {cost}\n{usual}" for name, cost in costs.items())
    return f'name = "horde"\n[species.medic]\n{usual}{"".join(priced)}'


HORDE = game_of(COSTS)


def cost_of(wave):
    return sum(COSTS[agent["species"]] for agent in wave)


async def test_a_first_wave_of_200_all_counts(scene):
    await scene.serve(HORDE)
    game = await scene.start()
    await game.begin()
    wave = await game.wave(256)
    wave += await game.agents(200 - len(wave), "bat")
    assert len({agent["id"] for agent in wave}) == 200
    assert len({agent["traits"]["speed"] for agent in wave}) > 150, "they are not copies"
    await game.report(*wave[::2], damage=1)
    for agent in wave[1::2]:
        await game.hurt(agent, damage=2)
    await game.end("WON")
    await game.play(3)
    scored = {name: await scene.scored(name) for name in COSTS}
    assert (scored, game.log) == (Counter(agent["species"] for agent in wave), [])


async def test_waves_spend_their_budget_and_lean_to_what_works(scene):
    game = await scene.start_alone(fallback_of(HORDE))
    for budget in range(41, 53):
        wave = await game.wave(budget + 0.5)
        assert cost_of(wave) == budget
        await game.score(wave, lambda agent: {"damage": 1 + 9 * (agent["species"] == "wolf")})
    await game.do("close")
    await game.restart()
    wave = await game.wave(240)
    assert 0.5 < cost_of(agent for agent in wave if agent["species"] == "wolf") / 240 < 0.65
    assert ({agent["species"] for agent in wave}, game.log) == (set(COSTS), [])


async def test_what_the_costs_force_on_one_species_is_taken_from_the_others_in_proportion(scene):
    """Only a mix with one 9 spends 21."""
    costs, spent = {"best": 2, "a": 4, "b": 6, "odd": 9}, Counter()
    game, worths = await scene.start_alone(fallback_of(game_of(costs))), costs | {"best": 4}
    for _ in range(60):
        wave = await game.wave(21)
        await game.score(wave, lambda agent: {"damage": worths[agent["species"]]})
        spent.update(agent["species"] for agent in wave)
    shares = [spent[name] * cost / 21 / 60 for name, cost in costs.items()]
    assert shares == approx([0.4, 0.086, 0.086, 0.43], abs=0.02)


async def test_a_budget_that_makes_no_sense_gives_an_empty_wave_and_one_line(scene):
    game = await scene.start_alone(fallback_of(HORDE))
    for budget in (0.5, -3, "nan", 257, 1e300):
        assert await game.wave(budget) == []
    assert ["budget" in line for line in game.log] == [True]
