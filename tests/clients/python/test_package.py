"""The client installs alone, and its quick start works there."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from evenmatch_client.game import FileStorage, GameClient, Request, Settings, ThreadTransport
from tests.clients.conformance.scene import FALLBACK
from tests.support.pages import blocks
from tests.support.processes import require, wait_for

FOLDER = Path(__file__).parents[3] / "clients" / "python"
(QUICK_START,) = blocks("python", "clients/python/README.md")


def test_the_quick_start_runs_without_the_servers_dependencies(start_server, tmp_path):
    uv, server, venv = require("uv"), start_server(None), tmp_path / "venv"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, venv], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", venv, FOLDER], check=True, cwd=tmp_path)
    assert not list(venv.rglob("numpy")) + list(venv.rglob("evenmatch_service"))
    script = QUICK_START.replace(
        'Settings("forest")', f'Settings("forest", "http://{server.http}")'
    )
    python = shutil.which("python", path=venv / ("Scripts" if sys.platform == "win32" else "bin"))
    run = subprocess.run([python, "-I", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout.split()[0], run.stderr) == ("service", "")
    wait_for(lambda: server.metric("evenmatch_results_total", result="won") == 1, "the result")
    wait_for(lambda: server.metric("evenmatch_outcomes_total", fate="died") == 1, "the report")


def test_begin_and_wait_gives_up_on_a_silent_service_and_on_a_closed_client(tmp_path):
    silent = SimpleNamespace(send=lambda request, done: None)
    settings = Settings("forest", wait_s=0.05, fallback=FALLBACK)
    with GameClient(settings, FileStorage(tmp_path / "state.json"), silent) as client:
        assert client.begin_and_wait().source == "fallback"
    assert client.begin_and_wait() is None


def test_a_storage_that_loads_none_is_a_first_run():
    saved, log = [], []
    storage = SimpleNamespace(load=lambda: None, save=saved.append)
    with GameClient(Settings("forest", "", fallback=FALLBACK), storage, log=log.append) as client:
        assert client.next_agent("wolf").source == "fallback"
    assert (len(saved), log) == (1, [])


def test_the_saved_state_is_private(tmp_path):
    storage = FileStorage(tmp_path / "new folder" / "state.json")
    storage.save("zoë")
    assert storage.load() == "zoë"
    assert (
        sys.platform == "win32" or (tmp_path / "new folder/state.json").stat().st_mode & 0o77 == 0
    )


def test_a_url_that_is_not_http_is_no_answer():
    for url in ("localhost:7611/x", f"file://{__file__}", "http://[", ""):
        answers = []
        ThreadTransport().send(Request(url, {}, "{}", 5), answers.append)
        assert wait_for(lambda: answers, "an answer")[0].status == 0  # noqa: B023
