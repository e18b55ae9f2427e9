import signal
import socket
import subprocess
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from evenmatch_client import Result
from evenmatch_service.cli.main import app
from evenmatch_service.local import LocalClient
from evenmatch_sim.swarm.browser_game import GAME_FILE, KNOWLEDGE_FILE, PAGE_FOLDER, SDK_FOLDER
from tests.support.processes import free_port, needs_posix, require, wait_for

ROOT = Path(__file__).parents[3]


@needs_posix
def test_it_opens_the_browser_stops_cleanly_and_remembers_the_player(start_playing, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> "{opened}"\n')
    browser.chmod(0o755)
    port, options = free_port(), {"folder": tmp_path, "env": {"BROWSER": str(browser)}}

    first = start_playing(f"--port={port}", **options)
    assert first.url == f"http://127.0.0.1:{port}/play/"
    wait_for(lambda: opened.exists() and opened.read_text(), "the browser")
    begun = first.call("BeginEncounter", player="ada")
    first.call("EndEncounter", player="ada", encounterId=begun["encounterId"], result="RESULT_WON")
    first.process.send_signal(signal.SIGINT)
    assert first.process.wait(120) == 0
    assert first.process.stdout.read().endswith("Ctrl-C stops it.\n")

    with socket.create_server(("127.0.0.1", port)):
        second = start_playing(f"--port={port}", "--no-browser", **options)
    assert second.url != first.url
    assert second.results("ada") == ["WON"]
    assert opened.read_text() == f"{first.url}\n"


def test_the_shipped_knowledge_replaces_what_fewer_players_taught(start_playing, tmp_path):
    store = f"sqlite:///{tmp_path / 'play.db'}"
    (tmp_path / "swarm.toml").write_text('name = "swarm"\n[director]')
    with LocalClient(tmp_path / "swarm.toml", store=store) as earlier:
        earlier.end_encounter("ada", earlier.begin_encounter("ada").id, Result.LOST)
    playing = start_playing("--no-browser", "--port=0", f"--store={store}")
    with LocalClient(GAME_FILE) as new_install:
        chance = new_install.begin_encounter("bo").win_chance
    assert playing.call("BeginEncounter", player="bo")["winChance"] == pytest.approx(chance, 1e-3)
    assert playing.results("ada") == ["LOST"]


def test_a_player_that_the_service_would_refuse_is_refused_at_once():
    result = CliRunner().invoke(app, ["play", "--player=", "--store=none", "--no-browser"])
    assert result.exit_code == 1
    assert "--player" in result.output


def test_the_wheel_has_the_page_and_the_clients_own_source(tmp_path):
    command = [require("uv"), "build", "--quiet", "--wheel", f"--out-dir={tmp_path}", ROOT]
    subprocess.run(command, check=True, timeout=300)
    swarm = zipfile.Path(next(tmp_path.glob("*.whl")), "evenmatch_sim/swarm/")
    assert SDK_FOLDER == ROOT / "clients/js/src"
    assert (swarm / GAME_FILE.name).exists()
    assert (swarm / KNOWLEDGE_FILE.name).exists()
    for folder, name in ((PAGE_FOLDER, "page"), (SDK_FOLDER, "sdk")):
        for file in folder.rglob("*.*"):
            packed = swarm / name / file.relative_to(folder).as_posix()
            assert packed.read_bytes() == file.read_bytes()
