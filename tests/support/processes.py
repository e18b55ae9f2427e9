"""Real Redis and Evenmatch servers, each in a process of its own."""

import asyncio
import http.client
import inspect
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import cycle
from urllib.parse import quote

import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families

from tests.support.games import FOREST_FILE

EVENMATCH = [sys.executable, "-m", "evenmatch_service"]
_FIRST_PORT = 10_000 + os.getpid() % 100 * 200
_PORTS = cycle(range(_FIRST_PORT, _FIRST_PORT + 200))

needs_posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX signals, file owners or a shell"
)


def require(program):
    """The program's path. Without it a test is skipped, except in CI, where it fails."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {program}")
    return path


def free_port():
    """Below those that the system hands out, so that no other worker's connection takes it."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


async def until(condition, what):
    """`wait_for` that lets the event loop run. The condition may give something to await."""
    deadline = time.monotonic() + 120
    while not (await result if inspect.isawaitable(result := condition()) else result):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        await asyncio.sleep(0.02)


class RedisServer:
    def __init__(self, folder, *options, password=""):
        self.port = free_port()
        self.login = f":{quote(password, safe='')}@" if password else ""
        self.url = f"redis://{self.login}127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        self._command = [require("redis-server"), "--port", str(self.port), "--dir", str(folder)]
        self._command += ["--bind", "127.0.0.1", "--save", "", "--appendonly", "yes"]
        self._command += ["--requirepass", password, "--masterauth", password, *options]
        self.start()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_for(self._answers, "Redis")

    def stop(self):
        self.client.close()
        self._process.terminate()
        self._process.wait()

    def configure(self, name, value):
        """For now, and after a restart."""
        self.client.config_set(name, value)
        self._command += [f"--{name}", str(value)]

    def kill(self):
        self._process.kill()
        self.stop()

    @contextmanager
    def stalled(self):
        """Its connections stay open, and it answers nothing."""
        if sys.platform == "win32":
            pytest.skip("needs SIGSTOP")
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def _answers(self):
        assert self._process.poll() is None, "Redis did not start"
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


class Server:
    """`evenmatch serve`, on free ports."""

    def __init__(self, folder, store, *arguments, games=(FOREST_FILE,), env=None):
        self._log = folder / f"server-{time.monotonic_ns()}.log"
        command = [*EVENMATCH, "serve", "--grpc-port=0", "--http-port=0"]
        command += [f"--store={store}"] if store else []
        command += [*(f"--game={game}" for game in games), *arguments]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, stderr=log, env=os.environ | (env or {})
            )
        self.grpc, self.http = wait_for(self._addresses, "the server").groups()

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def kill(self):
        """SIGKILL: the process gets no chance to save anything."""
        self.process.kill()
        self.process.wait()

    def request(self, verb, path, body=None, headers=()):
        """The status, headers and body of an HTTP response."""
        connection = http.client.HTTPConnection(self.http, timeout=60)
        try:
            connection.request(verb, path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def post(self, method, body):
        """The status and JSON of a call. The body is a dict, or text to send as it is."""
        text = json.dumps(body) if isinstance(body, dict) else body
        status, _, answer = self.request(
            "POST",
            f"/evenmatch.v1.DifficultyService/{method}",
            text.encode() if isinstance(text, str) else text,
            {"Content-Type": "application/json"},
        )
        return status, json.loads(answer)

    def samples(self):
        page = self.request("GET", "/metrics")[2].decode()
        return [s for family in text_string_to_metric_families(page) for s in family.samples]

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        found = (s for s in self.samples() if s.name == name)
        return sum(s.value for s in found if labels.items() <= s.labels.items())

    def _addresses(self):
        assert self.process.poll() is None, self.log
        return re.search(r"gRPC at (\S+), HTTP at https?://(\S+)\s", self.log)


def run_command(folder, *arguments):
    command = [*EVENMATCH, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
