"""The benchmark runs, and its work succeeds. Its figures are not judged here."""

import os
import re
import subprocess

import pytest

from evenmatch_lab.bench.load.measure import Measurement
from evenmatch_lab.bench.load.work import WrongAnswerError
from tests.support.processes import EVENMATCH, require


def test_every_kind_of_work_runs_without_an_error_on_both_stores(tmp_path):
    require("redis-server")
    command = [*EVENMATCH, "bench", "service", "--seconds=0.1", "--populations=20"]
    env = os.environ | {"COLUMNS": "200"}
    output = subprocess.check_output(command, cwd=tmp_path, env=env, text=True, encoding="utf-8")
    rows = re.findall(r"  ([\d,]+) +[\d.]+ +[\d.]+ +[\d.]+ +(\d+) *$", output, re.MULTILINE)
    assert len(rows) == (10 + 2) + (9 + 2), output
    assert all(rate != "0" and errors == "0" for rate, errors in rows), output
    minutes = re.findall(r"(By Sync|By separate calls) +(\d+) .* KB", output)
    assert minutes == [("By Sync", "2"), ("By separate calls", "9")], output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("failure", [TimeoutError, ConnectionResetError, EOFError])
async def test_a_json_call_that_gets_no_answer_counts_as_an_error(failure):
    async def work(timed):
        raise failure

    await (result := Measurement()).take_turn(work)
    assert (result.error_count, result.latencies_s) == (1, [])


async def test_a_turn_that_ends_in_a_wrong_answer_is_not_counted_as_work_done():
    async def answer(request, timeout):
        return request

    async def work(timed):
        await timed(answer, None)
        raise WrongAnswerError

    await (result := Measurement()).take_turn(work)
    assert (result.error_count, result.rate) == (1, 0)


def test_the_cost_of_events_and_an_experiment_is_measured_without_an_error(tmp_path):
    command = [*EVENMATCH, "bench", "service", "--events", "--seconds=0.1", "--populations=20"]
    env = os.environ | {"COLUMNS": "200"}
    output = subprocess.check_output(command, cwd=tmp_path, env=env, text=True, encoding="utf-8")
    assert re.findall(r"[+-][\d.]+% +[+-][\d.]+% +(\d+)", output) == ["0"] * 5, output
    assert float(re.search(r"wrote ([\d.]+) MB", output)[1]) > 0
