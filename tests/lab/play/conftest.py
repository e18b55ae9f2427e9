"""`evenmatch play` in a process of its own."""

import json
import os
import re
import subprocess
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.lab.play.tab import Tab
from tests.support.processes import EVENMATCH
from tests.support.replicas import path_of


class Playing:
    """The folder is its home, so that is where its store is."""

    def __init__(self, folder, *arguments, env=None):
        home = {name: str(folder) for name in ("HOME", "XDG_CONFIG_HOME", "APPDATA")}
        self.process = subprocess.Popen(
            [*EVENMATCH, "play", *arguments],
            env=os.environ | home | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        line = self.process.stdout.readline()
        found = re.fullmatch(r"Play at ((http://127\.0\.0\.1:\d+)/play/)\n", line)
        assert found, line + self.kill()
        self.url, self.origin = found.groups()

    def call(self, method, **fields):
        body = json.dumps({"game": "swarm"} | fields).encode()
        request = Request(self.origin + path_of(method), body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as answer:
            return json.load(answer)

    def results(self, player):
        history = self.call("GetPlayerInsight", player=player)["encounters"]
        return [each["result"].removeprefix("RESULT_") for each in history]

    def kill(self):
        """Returns the rest of what it printed."""
        self.process.kill()
        return "" if self.process.stdout.closed else self.process.communicate()[0]


@pytest.fixture(scope="module")
def start_playing(tmp_path_factory):
    started = []

    def start(*arguments, folder=None, env=None):
        folder = folder or tmp_path_factory.mktemp("home")
        started.append(Playing(folder, *arguments, env=env))
        return started[-1]

    yield start
    for playing in started:
        playing.kill()


@pytest.fixture(scope="module")
def playing(start_playing):
    return start_playing("--no-browser", "--port=0")


@pytest.fixture
def tab(tabs, playing, player):
    opened = Tab(tabs, playing, player)
    yield opened
    assert opened.console == []
