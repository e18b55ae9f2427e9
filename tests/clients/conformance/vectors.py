"""Records clients/vectors.json from the Python client. Run it after a change to the numbers:

    uv run python -m tests.clients.conformance.vectors

A session is a seed, a fallback file and a list of moves. Each move ends with what the game saw.
"""

import asyncio
import json
import random
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from tests.clients.conformance.core import Core
from tests.clients.conformance.game import step
from tests.clients.conformance.scene import Scene, fallback_of
from tests.support.replicas import Clock

FILE = Path(__file__).parents[3] / "clients" / "vectors.json"

SPECIES = """
[species.orc]
cost = 3
trade_offs = [["health", "attack"]]
templates = [{ health = 180, element = "ice" }, { attack = 35, caution = 4 }]
traits.health = { range = [40, 200], integer = true, scale = [0.5, 1.5] }
traits.attack = { range = [5, 40], scale = [0.5, 1.5] }
traits.caution = { range = [30, 2] }
traits.element = { choices = ["fire", "ice", "shock"] }
fitness = { damage = 1, misses = -0.5 }
[species.bat]
cost = 1
traits.speed = { range = [2, 9] }
fitness = { damage = 1, misses = -0.5 }
[species.ogre]
cost = 8
max_share = 0.3
traits.health = { range = [300, 900] }
fitness = { damage = 1, misses = -0.5 }
"""
CAMPAIGN = """
contents = "levels.csv"
[director]
pacing = [0.9, 0.7, 0.5]
help_after = 2
max_step = 0.15
knobs.moves = { range = [30, 15], integer = true }
"""
PARTY = """
[species.medic]
follows = "ally"
traits.heal = { range = [1, 5], scale = [0.5, 2] }
fitness = { damage = 1, misses = -0.5 }
[director]
ally = true
content = "equalise"
quits = "ignore"
assisted_wins = "win"
knobs.aim = { range = [0.2, 0.9], follows = "ally" }
conditions.gear = { range = [0, 100], compensate = 0.5 }
conditions.wounds = { range = [5, 0] }
"""
LADDERS = """
[director]
ally = true
assisted_wins = "ignore"
opponent_ladder = "ladder.json"
ally_ladder = "ladder.json"
"""
GATE = {"inputs": [0], "outputs": [31]}
RUNGS = [
    {"name": f"rung {n}", "level": level, "gates": [GATE | {"weights": [n + 1, 3, 3, n + 1]}]}
    for n, level in enumerate([0, 0.15, 0.4, 0.5, 0.8, 1])
]
FILES = {
    "levels.csv": b"content,target_win_rate,moves_easy,moves_hard\n1-1,95%,40,30\nwall,30%,18,12",
    "ladder.json": json.dumps(
        {"format_version": 1, "sensor_count": 1, "motor_count": 1, "rungs": RUNGS}
    ).encode(),
}
LEARNED = {"slope": 11, "threats": [0, 0.1, 0.45, 0.45, 1], "allyWeight": 0.2, "mixMean": 0.3}
LEARNED |= {"mixVariance": 0.5, "practiceGain": 0.08, "effects": {"gear": 0.2, "wounds": 0.1}}


async def see(game, kind, *inputs):
    """Makes a move, and returns what the game sees of it, as a flat list."""
    if kind == "restart":
        await game.restart()
        return []
    if kind == "agent":
        (agent,) = await game.agents(1, inputs[0])
        await game.report(agent, **inputs[1])
        return _values(agent["traits"]) + _values(agent["choices"])
    if kind == "wave":
        wave = await game.wave(inputs[0])
        await game.score(wave, lambda agent: {"damage": inputs[1][agent["species"]]})
        return ["".join(agent["species"][1] for agent in wave)]
    commands = [step("begin_encounter", brief=inputs[0]), step("tick", now_s=0)]
    commands = [step("checkpoint", score=inputs[0])] if kind == "checkpoint" else commands
    commands += [step("rung", axis=axis, sensors=1, draw=0.5) for axis in ("opponent", "ally")]
    ending = [step("end_encounter", **inputs[1])] if kind == "fight" else []
    results = await game.batch([*commands, step("encounter"), *ending])
    opponent, ally, met = results[len(commands) - 2 : len(commands) + 1]
    seen = [met[key] for key in ("opponent_level", "ally_level", "win_chance", "saturated")]
    return seen + _values(met["knobs"]) + (opponent or []) + (ally or [])


def _values(named):
    return [named[name] for name in sorted(named)]


def _sessions(rng):
    """By name: the game, what its players have taught the director, and the moves."""

    def fights(count, win_rate, *briefs):
        for _ in range(count):
            ending = {"result": "WON" if rng.random() < win_rate else "LOST"}
            if rng.random() < 0.2:
                ending |= rng.choice([{"assisted": True}, {"result": "QUIT"}])
            yield ["fight", rng.choice(briefs or [{}]), ending]

    def agents(count, species="orc"):
        for _ in range(count):
            yield ["agent", species, {"damage": rng.randrange(9), "misses": rng.randrange(3)}]

    def waves(*budgets):
        for budget in budgets:
            yield ["wave", budget, {name: rng.randrange(12) for name in ("orc", "bat", "ogre")}]

    def checkpoints(count):
        return (["checkpoint", round(rng.uniform(0.5, 0.9), 2)] for _ in range(count))

    def making_up():
        yield from [*fights(8, 1), again, *fights(7, 0), *fights(3, 1)]
        yield from [["begin", {}], *checkpoints(8)]

    again = ["restart"]
    narrowed = {"min_opponent_level": 0.7}, {"max_opponent_level": 0.2}, {"opponent_level": 0.6}
    plain = [*fights(12, 0.95), again, *fights(12, 0.1), *fights(8, 0.7, {}, *narrowed)]
    stages = [{"content": name} for name in ("1-1", "wall", "cave", "boss")]
    campaign = [*fights(20, 0.9, *stages), again, *fights(6, 0, stages[3]), *fights(3, 1, *stages)]
    parties = [
        {"teammates": ["t"] * size, "conditions": {"gear": gear, "wounds": size}, "content": name}
        for size, gear, name in ((0, 10, ""), (0, 140, "cave"), (1, 60, "cave"), (3, 0, ""))
    ]
    party = [*fights(18, 0.7, *parties, {"ally_level": 0.9}), again, *fights(4, 0.7, *parties)]
    endless = [["begin", {"target_win_rate": 0.6}], *checkpoints(12), again, *checkpoints(4)]
    giving_way = [*agents(3), *fights(7, 0), *agents(6), *waves(30), *fights(4, 1), *agents(4)]
    odd_costs = SPECIES.replace("cost = 3", "cost = 2.91").replace("cost = 1", "cost = 1.37")
    return {
        "levels": ("[director]", {}, plain),
        "a campaign": (CAMPAIGN, LEARNED, campaign),
        "parties": (PARTY, LEARNED, [*party, *agents(3, "medic")]),
        "endless play": ("[director]", LEARNED, endless),
        "ladders": (LADDERS, {}, fights(14, 0.7, {}, {}, {"ally_level": 0.1}, *narrowed)),
        "breeding": (SPECIES, {}, [*agents(24), again, *agents(8), *waves(9, 48, 48, 11.5, 100)]),
        "giving way": (SPECIES + "[director]\nmin_opponent_level = 0.45", {}, giving_way),
        "odd costs": (odd_costs + "[director]", {}, [*waves(20, 20, 7), again, *waves(55.5, 20)]),
        "making up": ("[director]\nmake_up = true\npacing = [0.8, 0.6]", LEARNED, making_up()),
    }


def _line(value):
    return json.dumps(value, separators=(",", ":"))


async def _record(folder):
    core, written = Core("python", folder), []
    async with AsyncExitStack() as stack:
        scene = Scene(core, folder, Clock(), stack)
        game = scene.launch()
        for seed, (name, (text, model, moves)) in enumerate(_sessions(random.Random(1)).items(), 1):
            fallback = json.loads(fallback_of(f'name = "vectors"\n{text}', FILES))
            fallback |= {"model": fallback["model"] | model} if model else {}
            await scene.start_alone(_line(fallback), game, seed=seed**9)
            lines = []
            for move in moves:
                seen = await see(game, *move)
                lines.append(_line([*move, [round(x, 7) if type(x) is float else x for x in seen]]))
            head = _line({"name": name, "seed": seed**9, "fallback": fallback})[:-1]
            written.append(f'{head},"moves":[\n' + ",\n".join(lines) + "\n]}")
    core.finish()
    assert not game.log, game.log
    FILE.write_text("[\n" + ",\n".join(written) + "\n]\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(_record(Path(scratch)))
