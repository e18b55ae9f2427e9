"""The administration commands, against `evenmatch serve` with a key and TLS."""

import json
import re
import ssl
import subprocess
import urllib.request
from itertools import product

import pytest
from typer.testing import CliRunner

from evenmatch_client import Client, EvenmatchError, Result
from evenmatch_service.cli.main import app
from tests.support.games import FOREST_TEXT
from tests.support.processes import Server, require
from tests.support.replicas import ADMIN_KEY

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("production")
    command = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([require("openssl"), *command.split(), *names], cwd=folder, check=True)
    (folder / "admin-key").write_text(f"\ufeff{ADMIN_KEY}\r\n", "utf-8")
    return folder


@pytest.fixture(scope="module")
def production(folder):
    tls = "--tls-cert=cert.pem", "--tls-key=key.pem"
    server = Server(folder, None, *tls, "--seed=1", env={"EVENMATCH_ADMIN_KEY_FILE": "admin-key"})
    yield server
    server.kill()


@pytest.fixture
def run(production, folder):
    def invoke(*arguments, code=0, answer=None, **env):
        env = {"EVENMATCH_SERVER": production.grpc, "EVENMATCH_ADMIN_KEY": ADMIN_KEY} | env
        env = {"EVENMATCH_CA_FILE": str(folder / "cert.pem")} | env
        result = CliRunner().invoke(app, list(map(str, arguments)), answer, env)
        assert result.exit_code == code, result.output
        assert isinstance(result.exception, SystemExit | None), result.exception
        return result.output if code else result.stdout

    return invoke


@pytest.fixture
def connect(production, folder):
    def open_client(key):
        return Client("forest", production.grpc, key=key, ca_file=folder / "cert.pem", timeout_s=60)

    return open_client


def test_both_ports_speak_only_tls(production, folder, run):
    context = ssl.create_default_context(cafile=folder / "cert.pem")
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    assert opener.open(f"https://{production.http}/healthz").status == 200
    with pytest.raises(OSError):  # noqa: PT011
        production.request("GET", "/healthz")
    plain = {"EVENMATCH_SERVER": production.grpc.removeprefix("grpcs://"), "EVENMATCH_CA_FILE": ""}
    assert "need grpcs://" in run("games", "list", code=1, **plain)
    assert "EVENMATCH_CA_FILE" in run("games", "list", code=1, EVENMATCH_CA_FILE="")
    assert "is a URL" in run("games", "list", f"--server=https://{production.http}", code=1)


def test_tokens_work_in_the_client_and_stay_out_of_the_log(production, run, connect):
    token = run("token", "player", "--game=forest", "--player=p", "--days=0.5").strip()
    reader, public_key = run("token", "reader").strip(), run("public-keys", "create", "forest")
    with connect(token) as client:
        assert client.spawn("wolf", "p")
        with pytest.raises(EvenmatchError, match="NOT_ALLOWED"):
            client.spawn("wolf", "q")
    assert "forest" in run("games", "list", EVENMATCH_KEY=reader)
    assert "NOT_ALLOWED" in run(
        "games", "switch", "forest", "defaults", code=1, EVENMATCH_KEY=reader
    )
    assert "needs a key" in run("games", "list", code=1, EVENMATCH_ADMIN_KEY="")
    assert run("public-keys", "list", "forest") == public_key
    run("public-keys", "delete", "forest", public_key.strip(), "--yes")
    assert run("public-keys", "list", "forest") == ""
    run("players", "pin", "forest", 'two\nlines"', "--opponent-level=0.5")
    events = [json.loads(line) for line in production.log.splitlines()]
    assert {"message": "PinPlayer was called", "player": 'two\nlines"'}.items() <= events[
        -1
    ].items()
    for credential in (ADMIN_KEY, token, reader, public_key.strip()):
        assert credential not in production.log


def test_a_game_is_put_read_and_switched(run, tmp_path):
    file = tmp_path / "meadow.toml"
    text = FOREST_TEXT.replace('"forest"', '"meadow"').replace("\n", "\r\n")
    file.write_text(text, "utf-8-sig", newline="")
    assert "Nothing was stored" in run("games", "put", file, "--dry-run")
    assert "at revision 1" in run("games", "put", file)
    assert run("games", "get", "meadow").lstrip("\ufeff").splitlines() == text.splitlines()
    file.write_text(text.replace("0.7", "0.6"))
    assert "Nothing was stored" in run("games", "put", file, "--dry-run", "--base-revision=1")
    assert "at revision 1" in run("games", "put", file, "--dry-run", "--base-revision=0", code=1)
    assert "defaults" in run("games", "switch", "meadow", "defaults")
    listed = json.loads(run("games", "list", "--json"))["games"]
    assert {game["game"]: game["useDefaults"] for game in listed} == {
        "forest": False,
        "meadow": True,
    }
    file.write_text(text.replace("0.7", "7"))
    assert "meadow.toml: director.target_win_rate: found 7" in run("games", "put", file, code=1)


def test_players_and_populations_are_steered_and_deleted(run, connect):
    player = "\x1b[31m[red]zoë"
    with connect(ADMIN_KEY) as client:
        for name in (player, "a", "b"):
            client.spawn("crow", name)
            client.end_encounter(name, client.begin_encounter(name).id, Result.WON)
        assert "0.25 pinned" in run("players", "pin", "forest", player, "--opponent-level=0.25")
        assert client.begin_encounter(player).opponent_level == 0.25
    assert "\\x1b[31m[red]zoë" in run("players", "get", "forest", player)
    run("players", "pin", "forest", "long." * 40, "--opponent-level=0")
    assert "long." * 40 in run("players", "list", "forest")
    assert "pinned" not in run("players", "unpin", "forest", player)
    for group, name in (("players", [player]), ("populations", ["crow", player])):
        assert "frozen" in run(group, "freeze", "forest", *name)
        assert "frozen" not in run(group, "thaw", "forest", *name)
    assert re.search("on average: [a-z]", run("populations", "show", "forest", "crow", player))
    listing = "populations", "list", "forest", "--species=crow", "--page-size=2"
    option = run(*listing).split()[-1]
    assert len(json.loads(run(*listing, option, "--json"))["populations"]) == 1
    run("players", "delete", "forest", player, answer="n\n", code=1)
    assert "deleted: 2" in run("players", "delete", "forest", player, answer="y\n")
    assert "newcomer" in run("players", "reset", "forest", "a", "--yes")
    assert "starts again" in run("populations", "reset", "forest", "crow", "a", "--yes")
    assert "nothing was reset" in run(
        "populations", "reset", "forest", "crow", "a", "--yes", code=1
    )


def test_contents_are_listed_shown_and_reset(run, connect, production):
    content = "\x1b[31m[red]zoë\nforged"
    with connect(ADMIN_KEY) as client:
        for player, name in product("xyz", (content, "cave")):
            for result in [Result.LOST] * 10 + [Result.WON] * (name == content):
                client.end_encounter(
                    player, client.begin_encounter(player, content=name).id, result
                )
    listing = "contents", "list", "forest", "--page-size=1"
    first = json.loads(run(*listing, "--json"))
    second = json.loads(run(*listing, f"--page-token={first['nextPageToken']}", "--json"))
    assert {page["contents"][0]["content"] for page in (first, second)} == {content, "cave"}
    assert "\\x1b[31m[red]zoë\\nforged" in run("contents", "get", "forest", content)

    run("contents", "reset", "forest", content, answer="n\n", code=1)
    assert "Players keep" in run("contents", "reset", "forest", content, answer="y\n")
    audit = json.loads(production.log.splitlines()[-1])
    assert (audit["message"], audit["content"]) == ("ResetContent was called", content)
    assert "RECORD_NOT_FOUND" in run("contents", "get", "forest", content, code=1)
    assert "nothing was reset" in run("contents", "reset", "forest", content, "--yes", code=1)
    # The reset has also waited for the last lessons of the other content.
    row = r"cave +30 +0% +3 +0% +70% +3 +0 +\+\d\.\d\d ± 0\.\d\d +\d{4}-.* UTC +seems unwinnable"
    assert re.search(row, run("contents", "list", "forest"))


def test_a_level_sheet_larger_than_a_message_is_put_and_shown(run, tmp_path):
    sheet = "level,target,notes\n" + "".join(f"{n},35%,{'note ' * 25}\n" for n in range(10_000))
    (tmp_path / "levels.csv").write_text(sheet, "utf-16", newline="")
    (tmp_path / "game.toml").write_text('name = "jewels"\ncontents = "levels.csv"\n[director]')
    run("games", "put", tmp_path / "game.toml")
    assert run("games", "get", "jewels", "--file=levels.csv") == sheet
    assert re.search(r"(?s)Own target.*\n9999 +35% +0 ", run("contents", "get", "jewels", "9999"))


def test_a_game_moves_between_a_service_and_a_bare_store(run, connect, tmp_path, redis_server):
    with connect(ADMIN_KEY) as client:
        client.spawn("wolf", "mover", count=7)
        run("export", "forest", tmp_path / "first")
        run("import", tmp_path / "first", "--store", redis_server.url)
        run("export", "forest", tmp_path / "second", "--store", redis_server.url)
        client.spawn("wolf", "mover")
        assert "GAME_NOT_EMPTY" in run("import", tmp_path / "second", code=1)
        run("import", tmp_path / "second", "--replace")
        assert client.get_population("wolf", "mover").open_count == 7


def test_a_failed_export_spoils_no_file(run, tmp_path):
    run("export", "forest", tmp_path / "backup")
    (tmp_path / "forest.toml").write_text(FOREST_TEXT)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "GAME_NOT_FOUND" in run("export", "forrest", tmp_path / "backup", code=1)
    assert "is not an export" in run("export", "forest", tmp_path / "forest.toml", code=1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "env", "complaint"),
    [
        ([], {"EVENMATCH_ADMIN_KEY": "short"}, "EVENMATCH_ADMIN_KEY: an admin key must be"),
        ([], {"EVENMATCH_ADMIN_KEY_FILE": "missing"}, "missing: No such file"),
        ([], {"EVENMATCH_OLD_ADMIN_KEY": ADMIN_KEY}, "needs EVENMATCH_ADMIN_KEY"),
        (["--allow-origin=*"], {}, "* needs an admin key"),
        (["--allow-origin=example.com"], {}, "expected a scheme and host"),
        (["--tls-cert=cert.pem"], {}, "go together"),
        (["--retention-days=0"], {}, "above 0"),
        (["--player-rate=nan"], {}, "above 0"),
    ],
)
def test_a_mistaken_setting_stops_the_start(arguments, env, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["serve", *arguments], env=env)
    assert result.exit_code
    assert complaint in result.output
    assert not list(tmp_path.iterdir())
