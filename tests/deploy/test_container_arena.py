"""The command behind the `arena` profile."""

import os
import signal
import subprocess
from statistics import fmean

import pytest

from evenmatch_service.cli.game_files import read_game
from evenmatch_service.local import LocalClient
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_sim.arena import GAME, GAME_FILE, crowd
from evenmatch_sim.arena.family_types import FamilyType
from tests.support.processes import EVENMATCH, needs_posix, wait_for

KEY = "an-admin-key-for-tests"


@pytest.fixture
def start_arena(tmp_path):
    processes = []

    def start(server, key=""):
        log = tmp_path / "arena.log"
        command = [*EVENMATCH, "arena", f"--server={server.grpc}", "--pace=20"]
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        environment |= {"EVENMATCH_KEY": key} if key else {}
        with log.open("wb") as file:
            processes.append(subprocess.Popen(command, stdout=file, stderr=file, env=environment))
        return processes[-1], log.read_text

    yield start
    for process in processes:
        process.kill()
        process.wait()


@needs_posix
def test_it_plays_with_a_game_token_outlasts_a_restart_and_stops_with_0(start_server, start_arena):
    options = {"games": [], "env": {"EVENMATCH_ADMIN_KEY": KEY}}
    server = start_server(None, **options)
    arena, log = start_arena(server, Keyring([KEY]).mint(Grant(Role.GAME, GAME)))

    def await_line(text, count):
        wait_for(lambda: arena.poll() is not None or log().count(text) >= count, text)
        assert arena.poll() is None, log()

    await_line("are playing", 1)
    server.kill()
    await_line("Waiting for the service", 1)
    before = log().count("are playing")
    start_server(None, f"--grpc-port={server.grpc.rpartition(':')[2]}", **options)
    await_line("are playing", before + 1)
    arena.send_signal(signal.SIGTERM)
    assert arena.wait(120) == 0, log()


def test_it_ends_with_the_reason_when_waiting_cannot_help(server, start_arena):
    arena, log = start_arena(server)
    assert arena.wait(120) == 1
    assert "GAME_NOT_FOUND" in log()


def test_predators_change_with_the_season_while_players_stay_at_the_target():
    service = LocalClient(read_game(GAME_FILE), seed=1)
    rounds = [crowd.play_turn(service, turn, seed=1) for turn in range(2 * crowd.SEASON_TURNS)]
    fighting, running = (
        rounds[end - crowd.SEASON_TURNS // 3 : end] for end in (crowd.SEASON_TURNS, len(rounds))
    )

    def attack_share(played):
        return fmean(FamilyType.of(family).attacking for one in played for family in one.families)

    assert attack_share(running) - attack_share(fighting) > 0.4
    assert fmean(one.won for one in fighting + running) == pytest.approx(0.7, abs=0.06)
