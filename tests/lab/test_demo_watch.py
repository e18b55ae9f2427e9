import json
import os
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.processes import EVENMATCH, needs_posix, wait_for
from tests.support.replicas import path_of

fetch = build_opener(ProxyHandler({})).open


def call(url, method, **fields):
    headers = {"Content-Type": "application/json"}
    request = Request(urljoin(url, path_of(method)), json.dumps(fields).encode(), headers)
    return json.load(fetch(request))


@contextmanager
def watching(folder, *options):
    """Gives the address that the demo opens, and checks that Ctrl-C stops it cleanly."""
    opened, browser = folder / "opened", folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.part" && mv "{opened}.part" "{opened}"\n')
    browser.chmod(0o755)
    process = subprocess.Popen(
        [*EVENMATCH, "demo", "--watch", *options],
        cwd=folder,
        env=os.environ | {"BROWSER": str(browser)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        wait_for(opened.exists, "the browser")
        url = opened.read_text().strip()
        assert b"<title>Evenmatch" in fetch(url).read()
        yield url
    finally:
        os.killpg(process.pid, signal.SIGINT)  # A terminal signals the server too.
        _, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors) == (0, False)
    with pytest.raises(OSError, match="refused"):
        fetch(url)


@needs_posix
def test_it_opens_the_console_and_plays_until_ctrl_c(tmp_path):
    with watching(tmp_path) as url:
        wait_for(lambda: call(url, "GetGameInsight", game="arena")["director"]["periods"], "play")


@needs_posix
def test_the_console_says_that_an_experiments_leaving_is_invented(tmp_path):
    with watching(tmp_path, "--experiment") as url:
        readout = call(url, "GetReadout", game="simulated-players")
    assert readout["experiment"] == "Invented leaving, which is no evidence about people"
    assert [arm["name"] for arm in readout["arms"]] == ["control", "usual", "easy"]
    assert {path.name for path in tmp_path.iterdir()} == {"browser", "opened"}
