import json
import os
import signal
import subprocess
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.processes import EVENMATCH, needs_posix, wait_for
from tests.support.replicas import path_of


@needs_posix
def test_it_opens_the_console_and_plays_until_ctrl_c(tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.part" && mv "{opened}.part" "{opened}"\n')
    browser.chmod(0o755)
    fetch = build_opener(ProxyHandler({})).open
    process = subprocess.Popen(
        [*EVENMATCH, "demo", "--watch"],
        cwd=tmp_path,
        env=os.environ | {"BROWSER": str(browser)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        wait_for(opened.exists, "the browser")
        url = opened.read_text().strip()
        assert b"<title>Evenmatch" in fetch(url).read()
        headers = {"Content-Type": "application/json"}
        call = Request(url[:-1] + path_of("GetGameInsight"), b'{"game": "arena"}', headers)
        wait_for(lambda: json.load(fetch(call))["director"]["periods"], "encounters")
    finally:
        os.killpg(process.pid, signal.SIGINT)  # A terminal signals the server too.
        _, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors) == (0, False)
    with pytest.raises(OSError, match="refused"):
        fetch(url)
