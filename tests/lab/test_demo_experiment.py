import asyncio

import pytest

from evenmatch_lab import demo_experiment
from tests.support.processes import run_command


def test_it_goes_from_too_early_to_a_verdict_and_says_that_it_is_invented(monkeypatch, capsys):
    monkeypatch.setattr(demo_experiment, "DAY_COUNT", 13)
    asyncio.run(demo_experiment.run(seed=2))
    lines = capsys.readouterr().out.splitlines()
    days = [line for line in lines if line.startswith("Day ")]
    assert all("Too early" in line for line in days[:7])
    assert days[-1].startswith('Day 13, 1,950 players. "usual" brings more players back')
    assert any(line.startswith("Better: of 100 players") for line in lines)
    assert "no evidence about people" in lines[0]
    assert lines[-1] == lines[0]


@pytest.mark.parametrize("option", ["--store=sqlite:///mine.db", "--server=unused"])
def test_the_fast_clock_is_kept_from_a_users_records(tmp_path, option):
    result = run_command(tmp_path, "demo", "--experiment", option)
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "--experiment takes no --store or --server" in result.stderr
