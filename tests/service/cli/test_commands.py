import json
import socket
import subprocess
import sys
from importlib.resources import files

import pytest
from typer.testing import CliRunner

from evenmatch_client import Client
from evenmatch_service.cli.main import app
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_sim.arena import GAME_FILE
from tests.support.games import FOREST_FILE, FOREST_TEXT
from tests.support.processes import free_port, run_command

pytestmark = pytest.mark.slow


def check(path):
    result = CliRunner().invoke(app, ["check", str(path)])
    return result.exit_code, " ".join(result.output.split())


def test_check_shows_extremes_samples_and_free_traits():
    code, output = check(FOREST_FILE)
    assert code == 0
    assert "health 40 to 200 20 to 300 attack" in output
    assert "caution_m 2 to 30 2 to 30" in output
    assert "wolf_count opponent 3 8 12" in output
    assert "1 is of the family Cor" in output
    assert output.count("In no trade-off") == 1
    assert "In no trade-off: caution_m, element Evolution" in output


def test_check_explains_a_mistake(tmp_path):
    path = tmp_path / "game.toml"
    assert check(path) == (1, f"{path}: No such file or directory")
    path.write_text(FOREST_TEXT.replace("integer", "interger", 1))
    key = "species.wolf.traits.health.interger"
    assert check(path) == (1, f'{path}: {key}: unknown key. Did you mean "integer"?')


def test_check_prints_names_as_text(tmp_path):
    path = tmp_path / "game.toml"
    path.write_text(FOREST_TEXT.replace("caution_m", '"[/red]:smile:"'))
    code, output = check(path)
    assert code == 0
    assert "[/red]:smile: 2 to 30" in output


def test_check_sums_up_costs_conditions_and_a_sheet_and_fallback_takes_them(tmp_path):
    text = FOREST_TEXT.replace("[species.wolf]", "[species.wolf]\ncost = 5")
    game = tmp_path / "game.toml"
    game.write_text(
        f'contents = "levels.csv"\n{text}\n[director.conditions]\n'
        "gear = { range = [0, 100], compensate = 0.5 }"
    )
    rows = "".join(f"{n},{20 + n % 8 * 10}%,,{n + 9}\n" for n in range(500))
    header = "level,target,wolf_count_easy,wolf_count_hard"
    (tmp_path / "levels.csv").write_text(f"{header}\n{rows}3-Jan,,9,4")
    code, output = check(game)
    assert code == 0
    assert "wolf 5 60% With no cost, and so in no wave: crow" in output
    assert "gear 0 to 100 50%" in output
    assert '501 contents, from "0" to "3-Jan"' in output
    assert "target_win_rate 500 20% to 90% wolf_count 501 3 to 9 4 to 508" in output
    assert 'into dates: "3-Jan" "wolf_count" runs the other way' in output
    shipped = CliRunner().invoke(app, ["fallback", str(game), f"--out={tmp_path / 'out.json'}"])
    assert shipped.exit_code == 0


def test_check_works_in_a_terminal_that_cannot_show_a_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (tmp_path / "game.toml").write_bytes(FOREST_TEXT.replace("fire", "火\u200d").encode())
    result = run_command(tmp_path, "check", "game.toml")
    assert result.returncode == 0
    assert r"\u706b" in result.stdout


NO_NUMBA = """
import sys
from typer.main import get_command
from evenmatch_service.cli.main import app

def paths(command, *path):
    yield path
    for name, child in getattr(command, "commands", {}).items():
        yield from paths(child, *path, name)

runs = [[*path, "--help"] for path in paths(get_command(app))]
assert ["games", "put", "--help"] in runs
for file in sys.argv[2:]:
    runs += [["check", file], ["games", "put", file, "--dry-run", "--server", sys.argv[1]]]
for arguments in runs:
    assert not app(arguments, standalone_mode=False), arguments
    assert "numba" not in sys.modules, arguments
"""


def test_help_check_and_put_do_not_load_numba(server, tmp_path):
    (tmp_path / "known.json").write_text(
        json.dumps(export_knowledge(Knowledge.new(DEFAULT_CONFIG), {}))
    )
    (tmp_path / "known.toml").write_text('name = "known"\ndirector.knowledge = "known.json"')
    with_ladders = files("evenmatch_sim") / "swarm" / "swarm.toml"
    games = [GAME_FILE, with_ladders, tmp_path / "known.toml"]
    assert subprocess.run([sys.executable, "-c", NO_NUMBA, server.grpc, *games]).returncode == 0


def test_serve_defaults_to_the_arena_in_a_file_in_the_working_folder(start_server, tmp_path):
    with Client("arena", start_server(None, games=()).grpc, timeout_s=60) as client:
        assert len(client.spawn("predator", "p")[0].traits) == 10
    assert (tmp_path / "evenmatch.db").exists()


def test_serve_takes_its_settings_from_the_environment(start_server, tmp_path):
    env = {"EVENMATCH_GAME": str(FOREST_FILE), "EVENMATCH_STORE": "sqlite:///mine.db"}
    with Client("forest", start_server(None, games=(), env=env).grpc, timeout_s=60) as client:
        client.spawn("wolf", "p")
    assert (tmp_path / "mine.db").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_serve_stops_cleanly_when_terminated(start_server):
    server = start_server(None, games=(FOREST_FILE, GAME_FILE))
    server.process.terminate()
    assert server.process.wait(60) == 0
    assert [json.loads(line)["message"] for line in server.log.splitlines()[1:]] == ["Stopping"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--grpc-port", "{busy}"], "for gRPC"),
        (["--http-port", "{busy}"], "for HTTP"),
        (["--host", "0.0.0.0"], "loopback only"),
        (["--store", "postgres://db"], "expected sqlite:///PATH"),
        (["--store", "sqlite:///missing/folder.db"], "unable to open"),
        (["--store", "redis://:hunter2@127.0.0.1:{free}"], "--store: Redis"),
        (["--game", FOREST_FILE, "--game", FOREST_FILE], "also uses"),
    ],
)
def test_serve_says_why_it_cannot_start(tmp_path, arguments, says):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        ports = {"busy": busy.getsockname()[1], "free": free_port()}
        arguments = [str(argument).format(**ports) for argument in arguments]
        result = run_command(tmp_path, "serve", "--grpc-port=0", "--http-port=0", *arguments)
    assert result.returncode == 1
    assert says in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert "hunter2" not in result.stderr


def test_a_key_file_as_windows_powershell_writes_it_is_explained(tmp_path):
    (tmp_path / "key").write_text("0123456789abcdef\r\n", "utf-16")
    env = {"EVENMATCH_ADMIN_KEY_FILE": str(tmp_path / "key")}
    result = CliRunner().invoke(app, ["serve", "--grpc-port=0", "--http-port=0"], env=env)
    assert result.exit_code == 1
    assert "is not UTF-8 text" in result.output
