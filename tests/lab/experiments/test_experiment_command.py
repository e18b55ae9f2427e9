import csv
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from evenmatch_lab.experiments.thesis.study import arena_game
from evenmatch_service.cli.main import app

CHARTS = ("families", "types", "mean-fitness", "total-fitness")


def experiment(folder, name, *arguments):
    command = ["experiment", name, "--deaths=200", "--seeds=1", f"--out={folder}", *arguments]
    return CliRunner().invoke(app, command)


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_swap_writes_each_seed_a_summary_and_the_first_seeds_charts(tmp_path):
    result = experiment(tmp_path, "swap", "--seeds=2", "--seed=7")
    assert result.exit_code == 0, result.output
    assert "of 2 runs" in result.stdout
    assert "Health leads once" in result.stdout
    stem = "swap-small-adaptive"
    charts = [tmp_path / f"{stem}-seed7-{chart}.png" for chart in CHARTS]
    assert all(chart.read_bytes().startswith(b"\x89PNG") for chart in charts)
    assert len(list(tmp_path.iterdir())) == 7
    summaries = read_rows(tmp_path / f"{stem}.csv")
    assert [(row["format_version"], row["seed"]) for row in summaries] == [("1", "7"), ("1", "8")]
    assert (summaries[0]["first_expected"], summaries[0]["second_expected"]) == ("Attack", "Health")

    # A seed's run owes nothing to the runs before it.
    experiment(tmp_path / "alone", "swap", "--seed=8")
    deaths = read_rows(tmp_path / f"{stem}-seed8.csv")
    assert deaths == read_rows(tmp_path / "alone" / f"{stem}-seed8.csv")
    assert deaths != read_rows(tmp_path / f"{stem}-seed7.csv")


def test_the_large_size_has_200_predators_and_100_prey(tmp_path):
    result = experiment(tmp_path, "aggressive", "--size=large", "--selection=thesis")
    assert result.exit_code == 0, result.output
    assert "prey changed" not in result.stdout
    rows = read_rows(tmp_path / "aggressive-large-thesis-seed1.csv")
    assert [row["death"] for row in rows] == [str(death) for death in range(200)]
    for row in rows:
        assert (row["format_version"], row["aggressive_prey_count"]) == ("1", "100")
        assert sum(int(row[f"{kind}_count"]) for kind in ("atkT", "atk", "def", "defT")) == 200


def test_a_run_starts_from_the_templates_that_it_is_given(tmp_path):
    path = tmp_path / "tanks.toml"
    path.write_text("format_version = 1\n[[templates]]\nhealth = 260\nhunger = 280\n")
    assert arena_game("thesis", path).species["predator"].templates == [
        {"health": 260, "hunger": 280}
    ]
    runs = []
    for arguments in ([], [f"--templates={path}"]):
        assert experiment(tmp_path, "passive", *arguments).exit_code == 0
        runs.append(read_rows(tmp_path / "passive-small-adaptive-seed1.csv"))
    assert runs[0] != runs[1]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[[templates]", "is not valid TOML"),
        ("format_version = 1\n[[templates]]\nhelth = 20", 'Did you mean "health"?'),
    ],
)
def test_bad_templates_are_explained_before_anything_is_written(tmp_path, text, says):
    (tmp_path / "bad.toml").write_text(text)
    result = experiment(tmp_path / "out", "swap", f"--templates={tmp_path / 'bad.toml'}")
    assert result.exit_code == 1
    assert says in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    result = experiment(tmp_path / "file" / "out", "swap")
    assert result.exit_code == 1
    assert result.stderr.startswith(str(tmp_path / "file"))


def test_listing_the_commands_loads_nothing_slow():
    script = "import sys, evenmatch_service.cli.main\n"
    script += "assert not {'numba', 'matplotlib'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
