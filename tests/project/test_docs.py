"""The reference's examples run, and its tables match the code."""

import asyncio
import os
import re
import subprocess
import sys

import typer

from evenmatch_service.cli.main import app
from evenmatch_service.errors import Reason
from evenmatch_service.server.statuses import grpc_code, http_status
from tests.support.pages import PAGES, ROOT, blocks
from tests.support.processes import require
from tests.support.replicas import ADMIN_KEY


def test_the_apis_example_runs(start_server, tmp_path):
    game = tmp_path / "forest.toml"
    game.write_text(blocks("toml", "README.md")[0])
    client = f'Client("forest", "{start_server(None, games=[game]).grpc}", timeout_s=60)'
    (script,) = blocks("python", "docs/reference/api.md")
    command = [sys.executable, "-c", script.replace('Client("forest")', client)]
    assert subprocess.check_output(command, text=True) == "RECORDED\n"


def test_the_examples_without_a_server_run(tmp_path):
    (tmp_path / "forest.toml").write_text(blocks("toml", "README.md")[0])
    command = [sys.executable, "-c", "\n".join(blocks("python", "docs/reference/python-engine.md"))]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert (lines[0], lines[-1]) == ("RECORDED", "player-2 LOST")


def test_the_contributors_page_names_files_that_exist():
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", PAGES["CONTRIBUTING.md"])
    folders = (ROOT, ROOT / "service/evenmatch_service")
    assert len(paths) > 10
    assert [path for path in paths if not any((f / path).exists() for f in folders)] == []


def test_the_replay_example_scores_the_pages_own_log(tmp_path):
    page = "docs/reference/replay.md"
    (tmp_path / "rounds.csv").write_text(blocks("csv", page)[0])
    command = [sys.executable, "-c", "\n".join(blocks("python", page))]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert (lines[0].split(":")[0], lines[-1], len(lines)) == ("Evenmatch", "A coin: 0.6931", 5)
    assert (tmp_path / "replay.png").read_bytes().startswith(b"\x89PNG")


def test_every_error_is_listed_with_its_codes():
    for reason in Reason:
        row = f"| `{reason.name}` | `{grpc_code(reason).name}` | {http_status(reason)} |"
        assert row in PAGES["docs/reference/api.md"]


def test_the_metrics_listed_are_the_metrics_served(server):
    served = re.findall(
        r"# TYPE (?!evenmatch_process)(\w+)", server.request("GET", "/metrics")[2].decode()
    )
    assert set(
        re.findall(r"`(evenmatch_\w+)`", PAGES["docs/guides/monitoring.md"].split("## Metrics")[1])
    ) == set(served)


def test_every_setting_of_serve_is_in_the_reference():
    page = PAGES["docs/reference/service.md"]
    for option in typer.main.get_command(app).commands["serve"].params:
        assert f"| `{option.opts[0]}` | `{option.envvar}` |" in page


async def test_the_curl_page_runs_from_sign_in_to_result(start_replica):
    for program in ("curl", "jq"):
        require(program)
    (game,) = blocks("toml", "README.md")
    replica = await start_replica(games=[game], keys=[ADMIN_KEY])
    public_key = (await replica.call("CreatePublicKey"))["public_key"]
    env = {"EVENMATCH_URL": f"http://{replica.http}", "PUBLIC_KEY": public_key, "no_proxy": "*"}
    script = "".join(blocks("sh", "docs/reference/api.md"))
    output = await asyncio.to_thread(
        subprocess.check_output, [require("sh"), "-ec", script], env=os.environ | env, text=True
    )
    assert output.splitlines()[2:] == [*["STATUS_RECORDED"] * 3, "SPECIES_NOT_FOUND"]
    assert '"name":"health"' in output


def test_every_relative_link_leads_somewhere():
    for name, text in PAGES.items():
        page, prose = ROOT / name, re.sub(r"(?s)```.*?```|`[^`]*`", "", text)
        for target, heading in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            if heading:
                titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                assert heading in slugs, (page, target, heading)
