"""Waves that are bought with a budget."""

from collections import Counter

from tests.clients.conformance.scene import fallback_of

COSTS = {"bat": 1, "wolf": 3, "ogre": 8}
HORDE = 'name = "horde"\n[species.medic]\ntraits.aim = { range = [0, 1] }\nfitness.healed = 1\n'
for _name, _cost in COSTS.items():
    HORDE += f"[species.{_name}]\ncost = {_cost}\ntraits.speed = {{ range = [2, 9] }}\n"
    HORDE += "fitness.damage = 1\n"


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


async def test_a_budget_that_makes_no_sense_gives_an_empty_wave_and_one_line(scene):
    game = await scene.start_alone(fallback_of(HORDE))
    for budget in (0.5, -3, "nan", 257, 1e300):
        assert await game.wave(budget) == []
    assert ["budget" in line for line in game.log] == [True]
