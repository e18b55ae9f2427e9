"""A simulated game, which plays one client through a driver."""

import asyncio

import pytest

from tests.clients.conformance.core import PATIENCE_S


def step(do, **fields):
    return {"do": do, **fields}


def sources(agents):
    return [agent["source"] for agent in agents]


def level_of(agent):
    return pytest.approx(agent["traits"]["might"] / 100)


class Game:
    def __init__(self, scene, driver):
        self._scene, self.driver = scene, driver
        self.now_s, self.log, self.ready = 1000.0, [], []
        self.clock_error_s = 0.0

    async def do(self, do, **fields):
        clock_s = self._scene.clock.now + self.clock_error_s
        answer = await self.driver.ask(step(do, clock_s=clock_s, **fields))
        self.log += answer.pop("log")
        self.ready += answer.pop("ready")
        result = answer.pop("result", None)
        vars(self).update(answer)
        return result

    async def batch(self, commands):
        return (await self.do("batch", commands=list(commands)))["results"]

    async def start(self, settings, storage):
        self.settings, self.storage = settings, storage
        await self.do("start", settings=settings, storage=str(storage))

    async def restart(self, **changes):
        """The client is dropped as by a kill, and another is made on its saved state."""
        await self.settle()
        await self.start(self.settings | changes, self.storage)

    async def settle(self):
        """Waits, in real time, for every request that the proxy is not holding."""
        async with asyncio.timeout(PATIENCE_S):
            while self.pending > self._scene.proxy.held_count:
                await asyncio.sleep(0.002)
                await self.do("status")

    async def tick(self, step_s):
        self.now_s += step_s
        self._scene.clock.now += max(step_s, 0)
        self._scene.proxy.pass_time(step_s)
        await self.settle()
        await self.do("tick", now_s=self.now_s)
        await self.settle()

    async def play(self, seconds, step_s=0.25):
        for _ in range(round(seconds / step_s)):
            await self.tick(step_s)

    async def wait_out_a_pause(self):
        """The longest between two tries, and a few calls more."""
        await self.play(35, 1)

    async def begin(self, **brief):
        """The encounter, with how long it took to be ready, in steps of 1/16 s."""
        count, started_s = len(self.ready), self.now_s
        await self.do("begin_encounter", brief=brief)
        assert len(self.ready) == count, "a callback comes only from a tick"
        while len(self.ready) == count:
            assert self.now_s - started_s < 10, "no callback came"
            await self.tick(1 / 16)
        encounter = await self.do("encounter")
        assert self.ready[count:] == [encounter["id"]]
        return encounter | {"waited_s": self.now_s - started_s}

    async def end(self, result, **fields):
        await self.do("end_encounter", result=result, **fields)

    async def fight(self, result="WON", **brief):
        """An encounter in which one wolf dies with a fitness of 1.5."""
        encounter = await self.begin(**brief)
        await self.report(*await self.agents(1), damage=1.5)
        await self.end(result)
        return encounter

    async def rush(self, results, gap_s=60.0, **brief):
        """Encounters, each `gap_s` long, for a client that does not wait for a service."""
        commands, clock = [], self._scene.clock
        for result in results:
            commands += [step("begin_encounter", brief=brief), step("tick", now_s=self.now_s)]
            commands.append(step("encounter"))
            clock.now += gap_s
            ended_at = clock.now + self.clock_error_s
            commands.append(step("end_encounter", result=result, clock_s=ended_at))
        clock.now -= gap_s * len(results)
        encounters = (await self.batch(commands))[2::4]
        clock.now += gap_s * len(results)
        await self.settle()
        return encounters

    async def describe(self, handles):
        agents = await self.batch(step("agent", agent=handle) for handle in handles)
        return [agent | {"handle": handle} for agent, handle in zip(agents, handles, strict=True)]

    async def agents(self, count, species="wolf"):
        return await self.describe(await self.batch([step("next_agent", species=species)] * count))

    async def wave(self, budget):
        return await self.describe(await self.do("next_wave", budget=budget))

    async def in_play(self):
        return await self.describe(await self.do("agents"))

    async def hurt(self, agent, **stats):
        await self.batch(_stats(agent, stats))

    async def report(self, *agents, fate="DIED", **stats):
        await self.score(agents, lambda agent: stats, fate)

    async def score(self, agents, stats_of, fate="DIED"):
        commands = []
        for agent in agents:
            commands += _stats(agent, stats_of(agent))
            commands.append(step("report", agent=agent["handle"], fate=fate))
        await self.batch(commands)


def _stats(agent, stats):
    return [step("add_stat", agent=agent["handle"], name=n, value=v) for n, v in stats.items()]
