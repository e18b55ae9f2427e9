"""Measures a core's slowest calls, as its driver times them:

uv run python -m tests.clients.conformance.frames godot
"""

import asyncio
import json
import sys
import tempfile
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

from tests.clients.conformance.core import Core
from tests.clients.conformance.game import step
from tests.clients.conformance.proxy import answer_with
from tests.clients.conformance.scene import GAME, Scene
from tests.support.replicas import Clock

WAVE = 200
FULL_OUTBOX = 8192
ROUNDS = 7


async def _measure(scene):
    milliseconds = defaultdict(list)

    async def timed(name, *commands):
        """Notes the slowest, and returns the last one's result."""
        answers = []
        for command in commands:
            answers.append(await game.do("batch", commands=[command]))
            await game.settle()
        milliseconds[name].append(1000 * max(answer["seconds"][0] for answer in answers))
        return answers[-1]["results"][0]

    def ticks():
        """Enough for a save, and for a few calls."""
        game.now_s += 6
        return [step("tick", now_s=game.now_s - ago_s) for ago_s in reversed(range(6))]

    await scene.serve(GAME.replace("[species.wolf.t", "[species.wolf]\ncost = 1\n[species.wolf.t"))
    game = await scene.start(pool_size=256, species=["wolf"])
    for state in ("online", "with a full outbox"):
        for _ in range(ROUNDS):
            await game.begin()
            handles = await timed(f"A wave of {WAVE}, {state}", step("next_wave", budget=WAVE))
            await game.batch(step("add_stat", agent=n, name="damage", value=n) for n in handles)
            await timed(f"The worst tick in its encounter, {state}", *ticks())
            await timed(f"Ending it, {state}", step("end_encounter", result="WON"))
            await timed(f"The worst tick after it, {state}", *ticks())
        if state == "online":
            await _fill_outbox(scene, game)
    print(f"The saved state ends at {game.storage.stat().st_size:,} bytes.")
    print(f"The least of {ROUNDS} rounds, which other work disturbs least, and their median:")
    for name, values in milliseconds.items():
        print(f"{min(values):8.1f} {median(values):8.1f} ms  {name}")


async def _fill_outbox(scene, game):
    """A quarter of it is results."""
    scene.proxy.spoil(answer_with(503, b""))
    await game.fight()
    state = json.loads(game.storage.read_text())
    *_, agent, result = sorted(state["outbox"], key=lambda event: "encounter" in event)
    events = [result, agent, agent, agent] * (FULL_OUTBOX // 4)
    state["outbox"] = [event | {"number": result["number"] + n} for n, event in enumerate(events)]
    game.storage.write_text(json.dumps(state))
    await game.restart()
    await game.play(2)


async def _main(name, folder):
    core = Core(name, folder, is_timed=True)
    async with AsyncExitStack() as stack:
        await _measure(Scene(core, folder, Clock(), stack))
    core.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(_main(sys.argv[1], Path(scratch)))
