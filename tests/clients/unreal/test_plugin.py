"""The adapter, the README's code and the fuzzer, on a fake engine."""

import asyncio
import json
import os

import pytest

from tests.clients.conformance.scene import fallback_of
from tests.clients.unreal.building import (
    EXAMPLE,
    HERE,
    MODULE,
    NO_LEAK_CHECK,
    build,
    compile_with,
)
from tests.clients.unreal.engine_headers import ENGINE_HEADERS
from tests.support.processes import require
from tests.support.replicas import ADMIN_KEY

ADAPTER = sorted((MODULE / "Private").glob("*.cpp"))
GAME = """
name = "forest"

[species.wolf]
cost = 1
traits.health = { range = [40, 200] }
traits.element = { choices = ["fire", "ice"] }
fitness.damage_dealt = 1

[director]
knobs.wolf_count = { range = [3, 12], integer = true }
conditions.rain = { range = [-1, 1] }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The README's code, and a stand-in for each header of the engine and of its header tool."""
    require("curl-config")
    made = tmp_path_factory.mktemp("plugin")
    (made / "Den.h").write_text(EXAMPLE)
    reflected = [*(MODULE / "Public").iterdir(), made / "Den.h"]
    for name in [*ENGINE_HEADERS, *(f"{header.stem}.generated.h" for header in reflected)]:
        (made / name).parent.mkdir(exist_ok=True)
        (made / name).write_text('#include "FakeEngine.h"\n')
    return made


def includes(folder):
    return [f"-I{path}" for path in (folder, HERE, MODULE / "Public")]


@pytest.fixture(scope="module")
def program(folder):
    sources = [*ADAPTER, folder / "Den.h", HERE / "Fuzz.cpp", HERE / "Lifecycle.cpp"]
    # Unreal has MSVC use fast floating-point maths.
    flags = "-std=c++20", "-DWITH_EDITOR=1", "-ffast-math", "-lcurl"
    return build(folder, [HERE / "FakeEngine.h", *sources], *includes(folder), *flags)


@pytest.fixture
async def service(start_replica):
    return await start_replica(games=[GAME], keys=[ADMIN_KEY])


@pytest.fixture
async def run(program, service, tmp_path):
    """Gives a scenario's lines: what it printed, and then the warnings in the engine's log."""
    (tmp_path / "Evenmatch").mkdir()
    (tmp_path / "Evenmatch" / "Fallback.json").write_text(fallback_of(GAME))
    keys = (await service.call("CreatePublicKey"))["public_key"], await service.token("game")

    async def scenario(name, *, checks_leaks=False):
        env = os.environ | ({} if checks_leaks else NO_LEAK_CHECK)
        pipe, url = asyncio.subprocess.PIPE, f"http://{service.http}"
        process = await asyncio.create_subprocess_exec(
            program, name, url, *keys, cwd=tmp_path, env=env, stdout=pipe, stderr=pipe
        )
        output, errors = await process.communicate()
        assert process.returncode == 0, errors.decode(errors="replace")
        return [line.decode() for line in output.splitlines()]

    return scenario


async def counts(service, player):
    """Wolves scored, and encounters counted."""
    summary = (await service.call("GetPlayer", player=player))["summary"]
    census = await service.census(player, "wolf")
    return census["scored_count"], summary["counted_encounter_count"]


async def history(service, player):
    return (await service.call("GetPlayerInsight", player=player))["encounters"]


def test_each_file_compiles_alone_as_cpp17_without_the_editor(folder):
    flags = "-fsyntax-only", "-std=c++17", "-DWITH_EDITOR=0"
    compile_with(*flags, *includes(folder), *ADAPTER)


async def test_the_readmes_quick_start(run, service):
    (player,) = await run("QuickStart")
    assert await counts(service, player) == (1, 1)


async def test_the_node_fires_once_for_a_living_owner_and_is_never_leaked(run, service):
    (player,) = await run("BlueprintNode")
    assert [each["result"] for each in await history(service, player)] == ["RESULT_QUIT"]


async def test_the_last_requests_outlive_the_subsystem(run, service):
    (player,) = await run("StopInFlight", checks_leaks=True)
    assert (await service.census(player, "wolf"))["scored_count"] == 1


async def test_a_fight_outlives_its_owner_and_the_game_and_counts_once(run, service):
    (player,) = await run("SaveAndContinue")
    assert await counts(service, player) == (1, 1)
    assert [each["result"] for each in await history(service, player)] == ["RESULT_WON"]


async def test_with_no_server_waves_grow_and_brains_run(run, tmp_path):
    gate = {"inputs": [0], "outputs": [31], "weights": [1, 0, 0, 1]}
    rungs = [
        {"name": "echo" if n == 10 else "idle", "level": n / 10, "gates": [gate] * (n == 10)}
        for n in range(11)
    ]
    ladder = {"format_version": 1, "sensor_count": 1, "motor_count": 1, "rungs": rungs}
    game = GAME + 'opponent_ladder = "ladder.json"'
    fallback = fallback_of(game, {"ladder.json": json.dumps(ladder).encode()})
    (tmp_path / "Evenmatch" / "Fallback.json").write_text(fallback)
    assert await run("NoServer") == []


async def test_brains_follow_the_vectors(run, tmp_path):
    text = (MODULE.parents[3] / "brain-vectors.json").read_text()
    (tmp_path / "brain-vectors.json").write_text(text)
    steps = [step for case in json.loads(text)["cases"] for step in case["steps"]]
    assert await run("BrainVectors") == [f"{step['state']} {step['action']}" for step in steps]


async def test_a_scored_encounter_counts_for_a_teammate(run, service):
    (guest,) = await run("Party")
    (played,) = await history(service, guest)
    assert played["result"] == "RESULT_SCORED"


async def test_a_failed_request_is_no_answer_whatever_its_response_says(run):
    (line,) = await run("FailedRequests")
    assert "no answer from" in line


async def test_each_window_and_slot_keeps_its_own_player_through_a_crash(run):
    assert await run("Players") == []


async def test_a_dedicated_server_tells_apart_players_who_differ_only_in_case(run, service):
    assert await run("DedicatedServer") == ["../Zoë 🐺", "../zoë 🐺"]
    for player in ("../Zoë 🐺", "../zoë 🐺"):
        assert await counts(service, player) == (1, 1)


async def test_bad_settings_and_late_calls_give_one_line_or_a_sane_value(run):
    lines = await run("BadSettings")
    numbers = [line.split("`")[1] for line in lines if "must be a number" in line]
    assert sorted(numbers[:3]) == ["PoolSize", "TimeoutSeconds", "WaitSeconds"]
    url, game, _, closed, node = (line for line in lines if "must be a number" not in line)
    assert "the client is closed" in closed
    assert "must start with http:// or https://" in url
    assert "name no game" in game
    assert "needs a running game" in node


async def test_whatever_bytes_the_parser_accepts_are_written_as_valid_json(run):
    written = [json.loads(line) for line in await run("FuzzParser")]
    assert 5000 < len(written) < 15000
    assert any("\ufffd" in str(value) for value in written)


async def test_the_client_survives_mutated_answers_and_files(run):
    assert await run("FuzzClient", checks_leaks=True) == []
