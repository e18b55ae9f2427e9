"""The manual's examples run, and its tables match the code."""

import asyncio
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from evenmatch_service.cli.main import app
from evenmatch_service.errors import Reason
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.server.statuses import grpc_code, http_status
from tests.support.processes import EVENMATCH, require
from tests.support.replicas import ADMIN_KEY

ROOT = Path(__file__).parents[2]
PAGES = {p: p.read_text(encoding="utf-8") for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(language, text):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_whole_game_files_are_valid():
    games = [b for text in PAGES.values() for b in blocks("toml", text) if b.startswith("name")]
    (sheet,) = blocks("csv", PAGES[ROOT / "docs/contents.md"])
    names = {parse_game(game.encode(), "example", lambda _: sheet.encode()).name for game in games}
    assert names == {"forest", "jewels"}


@pytest.mark.parametrize(
    ("page", "prints"), [("README.md", "RECORDED"), ("docs/api.md", "8 wolves")]
)
def test_python_examples_run_against_the_readmes_game(start_server, tmp_path, page, prints):
    game = tmp_path / "forest.toml"
    game.write_text(blocks("toml", PAGES[ROOT / "README.md"])[0])
    address = start_server(None, games=[game]).grpc
    script = "\n".join(blocks("python", PAGES[ROOT / page]))
    script = re.sub(r'Client\("forest"[^)]*\)', f'Client("forest", "{address}")', script)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert prints in result.stdout


def test_the_waves_example_runs(start_server, tmp_path):
    page, game = PAGES[ROOT / "docs/waves.md"], tmp_path / "forest.toml"
    game.write_text(blocks("toml", page)[0])
    client = f'Client("forest", "{start_server(None, games=[game]).grpc}", timeout_s=60)'
    script = blocks("python", page)[0].replace('Client("forest")', client)
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert {line.split()[0] for line in lines} == {"bat", "wolf", "ogre"}


def test_the_examples_without_a_server_run(tmp_path):
    (tmp_path / "forest.toml").write_text(blocks("toml", PAGES[ROOT / "README.md"])[0])
    command = [sys.executable, "-c", "\n".join(blocks("python", PAGES[ROOT / "docs/engine.md"]))]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert (lines[0], lines[-1]) == ("RECORDED", "player-2 LOST")


def test_the_architecture_page_names_files_that_exist():
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", PAGES[ROOT / "docs/architecture.md"])
    folders = (ROOT, ROOT / "service/evenmatch_service")
    assert len(paths) > 10
    assert [path for path in paths if not any((f / path).exists() for f in folders)] == []


def test_the_tutorial_does_what_it_says(start_server, tmp_path):
    page, game = PAGES[ROOT / "docs/tutorial.md"], tmp_path / "forest.toml"
    game.write_text(blocks("toml", page)[0])
    address = start_server(None, "--seed=1", games=[game]).grpc
    script = "\n".join(blocks("python", page))
    script = script.replace('Client("forest")', f'Client("forest", "{address}", timeout_s=60)')
    levels = []
    for health in (150, 300):
        command = [sys.executable, "-c", script.replace("damage < 150", f"damage < {health}")]
        output = subprocess.check_output(command, text=True)
        ice_count, win_percent, level = re.search(
            r"100: (\d+)\nWon (\d+)%.* (\S+)", output
        ).groups()
        assert (50 < int(ice_count) < 100, 60 <= int(win_percent) <= 80) == (True, True), output
        levels.append(float(level))
    assert levels[1] > levels[0] + 0.1

    game.write_text(game.read_text().replace("0.7", "0.5"))
    env = os.environ | {"EVENMATCH_SERVER": address}
    for line in blocks("sh", page)[0].splitlines()[:1] + blocks("sh", page)[1].splitlines():
        arguments = shlex.split(line, comments=True)[3:]
        output = subprocess.check_output([*EVENMATCH, *arguments], cwd=tmp_path, env=env, text=True)
    assert re.search(r"forest +2 +an edit .* defaults", output)


def test_the_replay_example_scores_the_pages_own_log(tmp_path):
    page = PAGES[ROOT / "docs/replay.md"]
    (tmp_path / "rounds.csv").write_text(blocks("csv", page)[0])
    command = [sys.executable, "-c", "\n".join(blocks("python", page))]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert (lines[0].split(":")[0], lines[-1], len(lines)) == ("Evenmatch", "A coin: 0.6931", 5)
    assert (tmp_path / "replay.png").read_bytes().startswith(b"\x89PNG")


def test_every_error_is_listed_with_its_codes():
    for reason in Reason:
        row = f"| `{reason.name}` | `{grpc_code(reason).name}` | {http_status(reason)} |"
        assert row in PAGES[ROOT / "docs/api.md"]


def test_the_metrics_listed_are_the_metrics_served(server):
    served = re.findall(
        r"# TYPE (?!evenmatch_process)(\w+)", server.request("GET", "/metrics")[2].decode()
    )
    assert set(
        re.findall(r"`(evenmatch_\w+)`", PAGES[ROOT / "docs/operations.md"].split("## Metrics")[1])
    ) == set(served)


def test_every_setting_of_serve_is_on_the_operations_page():
    page = (ROOT / "docs" / "operations.md").read_text()
    for option in typer.main.get_command(app).commands["serve"].params:
        assert f"| `{option.opts[0]}` | `{option.envvar}` |" in page


async def test_the_curl_page_runs_from_sign_in_to_result(start_replica):
    for program in ("curl", "jq"):
        require(program)
    (game,) = blocks("toml", PAGES[ROOT / "README.md"])
    replica = await start_replica(games=[game], keys=[ADMIN_KEY])
    public_key = (await replica.call("CreatePublicKey"))["public_key"]
    env = {"EVENMATCH_URL": f"http://{replica.http}", "PUBLIC_KEY": public_key, "no_proxy": "*"}
    script = "".join(blocks("sh", PAGES[ROOT / "docs" / "protocol.md"]))
    output = await asyncio.to_thread(
        subprocess.check_output, [require("sh"), "-ec", script], env=os.environ | env, text=True
    )
    assert output.splitlines()[2:] == [*["STATUS_RECORDED"] * 3, "SPECIES_NOT_FOUND"]
    assert '"name":"health"' in output


def test_every_relative_link_leads_somewhere():
    for page in [*PAGES, *ROOT.glob("clients/*/README.md")]:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text("utf-8"))
        for target, heading in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            if heading:
                titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                assert heading in slugs, (page, target, heading)


@pytest.mark.parametrize("page", ["docs/parties.md", "docs/conditions-and-scores.md"])
async def test_a_guides_example_runs(start_replica, page):
    text = PAGES[ROOT / page]
    replica = await start_replica(games=blocks("toml", text + PAGES[ROOT / "README.md"])[:1])
    client = f'Client("forest", "{replica.grpc}", timeout_s=60)'
    script = "\n".join(blocks("python", text)).replace('Client("forest")', client)
    output = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", script])
    assert b"RECORDED" in output
