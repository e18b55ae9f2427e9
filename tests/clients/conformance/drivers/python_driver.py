"""Runs the Python core on the commands that the README lists."""

import json
import locale
import math
import os
import socket
import time

from evenmatch_client.game import (
    Brief,
    Fate,
    FileStorage,
    GameClient,
    Result,
    Settings,
    ThreadTransport,
)

AGENT = ("id", "species", "family", "source", "traits", "choices", "stats")
ENCOUNTER = (
    "id",
    "source",
    "opponent_level",
    "ally_level",
    "win_chance",
    "saturated",
    "knobs",
    "arm",
)


def number(value):
    return math.nan if value == "nan" else value


def brief_of(fields):
    return Brief(**{name: number(value) for name, value in fields.items()})


def fields_of(owner, names):
    return json.loads(json.dumps({name: getattr(owner, name) for name in names}))


class Driver:
    def __init__(self):
        self.client, self.lines, self.ready, self.pending, self.clock_s = None, [], [], set(), 0.0

    def send(self, request, done):
        def finish(response):
            done(response)
            self.pending.remove(finish)

        self.pending.add(finish)
        ThreadTransport().send(request, finish)

    def start(self, settings, storage):
        self.held = []
        self.client = GameClient(
            Settings(**settings),
            FileStorage(storage),
            self,
            self.lines.append,
            lambda: self.clock_s,
        )

    def status(self):
        pass

    def batch(self, commands):
        results, seconds = [], []
        for command in commands:
            started = time.perf_counter()
            results.append(self.run(**command))
            seconds.append(time.perf_counter() - started)
        return {"results": results, "seconds": seconds}

    def hold(self, agent):
        self.held.append(agent)
        return len(self.held) - 1

    def next_agent(self, species):
        return self.hold(self.client.next_agent(species))

    def next_wave(self, budget):
        return list(map(self.hold, self.client.next_wave(number(budget))))

    def agents(self):
        return list(map(self.hold, self.client.agents))

    def agent(self, agent):
        return fields_of(self.held[agent], AGENT)

    def trait(self, agent, name, default):
        return self.held[agent].trait(name, default)

    def choice(self, agent, name, default):
        return self.held[agent].choice(name, default)

    def add_stat(self, agent, name, value):
        self.held[agent].add_stat(name, number(value))

    def set_stat(self, agent, name, value):
        self.held[agent].set_stat(name, number(value))

    def report(self, agent, fate):
        self.client.report(self.held[agent], Fate[fate])

    def begin_encounter(self, brief):
        owner = self.owner = ["alive"]
        self.client.begin_encounter(
            lambda encounter: self.ready.append(encounter.id), brief_of(brief), lambda: bool(owner)
        )

    def destroy_owner(self):
        self.owner.clear()

    def encounter(self):
        return self.client.encounter and fields_of(self.client.encounter, ENCOUNTER)

    def knob(self, name, default):
        return self.client.encounter.knob(name, default)

    def rung(self, axis, sensors, draw):
        rung, brain = (getattr(self.client.encounter, f"{axis}_{n}") for n in ("rung", "brain"))
        action = brain and brain.step(0, sensors, lambda: draw)[1]
        return rung and [rung.index, rung.rung_count, rung.name, action]

    def end_encounter(self, result, margin=None, assisted=False, score=None):
        self.client.end_encounter(Result[result], number(margin), assisted, number(score))

    def checkpoint(self, score, brief=None):
        self.client.checkpoint(number(score), None if brief is None else brief_of(brief))

    def resume(self, text):
        return self.client.resume(text) is not None

    def german(self):
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
        return locale.str(0.5)

    def run(self, do, clock_s=None, **fields):
        self.clock_s = self.clock_s if clock_s is None else clock_s
        return (getattr(self, do, None) or getattr(self.client, do))(**fields)

    def answer(self, command):
        answer = {"result": self.run(**command), "pending": len(self.pending)}
        answer |= {"log": self.lines[:], "ready": self.ready[:]}
        self.lines.clear()
        self.ready.clear()
        names = ("player", "is_offline", "needs_key") if self.client else ()
        return answer | fields_of(self.client, names)


if __name__ == "__main__":
    driver = Driver()
    control = socket.create_connection(("127.0.0.1", int(os.environ["CONTROL_PORT"])))
    for line in control.makefile("rb"):
        control.sendall(f"{json.dumps(driver.answer(json.loads(line)))}\n".encode())
