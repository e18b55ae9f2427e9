import re
import tomllib

import pytest
from typer.testing import CliRunner

from evenmatch_client import Fate, Outcome
from evenmatch_service.cli.game_files import read_game
from evenmatch_service.cli.main import app
from evenmatch_service.game.expression import express
from evenmatch_sim.arena import GAME_FILE, TEMPLATES_FILE
from tests.support.games import FOREST_TEXT


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def templates(*arguments):
    return CliRunner().invoke(app, ["templates", *arguments])


def from_wolves(server, player, *arguments):
    names = ["--game=forest", "--species=wolf", f"--population={player}"]
    return templates("--server", server.grpc, *names, *arguments)


def follow_the_advice(result, game_text, species, folder):
    """The founders of a game to which the printed line was added."""
    assert result.exit_code == 0, result.output
    table, line = f"[species.{species}]", result.stdout.splitlines()[-1]
    assert table in result.stdout
    (folder / "game.toml").write_text(game_text.replace(table, f"{table}\n{line}"), "utf-8")
    loaded = read_game(folder / "game.toml").species[species]
    return express(loaded, loaded.founders())


def test_the_arenas_survivors_are_printed_and_become_founders(tmp_path):
    result = templates("--trials=1")
    founders = follow_the_advice(result, GAME_FILE.read_text("utf-8"), "predator", tmp_path)
    passive, aggressive = result.stdout.split("against aggressive prey")
    assert re.search("\n1 +Attack", passive)
    assert re.search("\n1 +Health", aggressive)
    text = (tmp_path / "arena.templates.toml").read_text()
    named = [line[2:].split(":")[0] for line in text.splitlines() if line.startswith("#")]
    assert [founder.family for founder in founders] == named
    assert len(set(named)) == len(named)
    assert [name[:5] for name in named[:2]] == ["CorAt", "CorHe"]


def test_the_bundled_templates_are_even_and_the_bundled_game_names_none():
    bundled = tomllib.loads(TEMPLATES_FILE.read_text())["templates"]
    assert 0.4 <= sum(template["attack"] > 14 for template in bundled) / len(bundled) <= 0.6
    assert not read_game(GAME_FILE).species["predator"].templates


def test_a_file_is_replaced_only_by_force(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("mine")
    result = templates("--out=mine.toml")
    assert (result.exit_code, path.read_text()) == (1, "mine")
    assert "--force" in result.stderr
    assert templates("--out=mine.toml", "--force", "--trials=1").exit_code == 0
    assert path.read_text().startswith("format_version")


def test_a_trained_populations_likeliest_families_become_founders(server, client, player, tmp_path):
    for _ in range(5):
        wolves = client.spawn("wolf", player, count=20, level=1)
        deaths = [Outcome(w.id, Fate.DIED, {"score": w.traits["attack"]}) for w in wolves]
        client.report("wolf", player, deaths)
    result = from_wolves(server, player, "--count=3")
    founders = follow_the_advice(result, FOREST_TEXT, "wolf", tmp_path)
    likeliest = client.get_population("wolf", player).families[:3]
    for founder, family in zip(founders, likeliest, strict=True):
        assert founder.family == family.name
        assert founder.choices == family.representative.choices
        assert founder.traits == pytest.approx(dict(family.representative.traits), abs=0.6)
    assert (tmp_path / "wolf.templates.toml").exists()


def test_a_population_must_have_been_trained(server, client, player, tmp_path):
    assert "is empty" in from_wolves(server, player).stderr
    client.spawn("wolf", player)
    result = from_wolves(server, player)
    assert result.exit_code == 1
    assert "has no scores yet" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("argument", "says"),
    [
        ("--game=desert", "GAME_NOT_FOUND"),
        ("--species=wolve", "SPECIES_NOT_FOUND"),
        ("--count=0", "expected 1 to 24"),
        ("--count=25", "expected 1 to 24"),
        ("--seed=0", "are for the arena"),
        ("--out=missing/folder.toml", "a folder that exists"),
    ],
)
def test_mistakes_are_explained(server, player, argument, says):
    result = from_wolves(server, player, argument)
    assert result.exit_code == 1
    assert says in result.stderr


def test_half_of_a_populations_name_does_not_run_the_arena():
    result = templates("--game=forest")
    assert result.exit_code == 1
    assert "also give --server, --species, --population" in result.stderr
