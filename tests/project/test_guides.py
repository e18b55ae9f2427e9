"""The README, the tutorial and each guide do what they say, against one real server."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support.pages import PAGES, blocks
from tests.support.processes import EVENMATCH, Server

TUTORIAL = "docs/tutorial.md"
GENRES = ("campaign", "roguelike", "endless-play", "co-op", "match-3")


def guide(name):
    return f"docs/guides/{name}.md"


class Reader:
    """Follows pages in a folder that has their files, with a server of their games."""

    def __init__(self, folder, pages):
        self.folder, games = folder, []
        (folder / "levels.csv").write_text(blocks("csv", guide("match-3"))[0])
        for text in (blocks("toml", page)[0] for page in pages):
            games.append(folder / (re.match(r'name = "(\w+)"', text)[1] + ".toml"))
            games[-1].write_text(text)
        self.server = Server(folder, None, "--seed=1", games=games)

    def run_code(self, page, *edit):
        """The lines that it prints. The client logs its problems to stderr."""
        (script,) = blocks("python", page)
        address = f'url="http://{self.server.http}", wait_s=60'
        script = re.sub(r'(Settings\("\w+")(?!, url)', rf"\1, {address}", script)
        command = [sys.executable, "-c", script.replace(*edit) if edit else script]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.splitlines()

    def run_commands(self, page, block=0):
        """What each prints. Any question is answered with yes."""
        env, outputs = os.environ | {"EVENMATCH_SERVER": self.server.grpc}, []
        for line in blocks("sh", page)[block].splitlines():
            _, *arguments = shlex.split(line, comments=True)
            if arguments[0] != "serve":
                options = {"cwd": self.folder, "env": env, "input": "y\n", "text": True}
                outputs.append(subprocess.check_output([*EVENMATCH, *arguments], **options))
        return outputs


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    started = Reader(tmp_path_factory.mktemp("guides"), [TUTORIAL, *map(guide, GENRES)])
    yield started
    started.server.kill()


@pytest.fixture
def own_reader(tmp_path):
    """For a page that edits the tutorial's game."""
    started = Reader(tmp_path, [TUTORIAL])
    yield started
    started.server.kill()


def levels_in(lines):
    return [float(line.split()[-1]) for line in lines]


def test_the_readme(reader):
    assert blocks("toml", "README.md")[0].startswith('name = "forest"')
    (line,) = reader.run_code("README.md")
    assert line.startswith("service {'health'")


def test_the_tutorial(own_reader):
    def last_figures(*edit):
        line = own_reader.run_code(TUTORIAL, *edit)[-1]
        return map(float, re.fullmatch(r"Won (\d+)%, ice (\d+)%, level (\S+)", line).groups())

    own_reader.run_commands(TUTORIAL)
    won, ice, level = last_figures()
    assert (60 <= won <= 80, 50 < ice < 100) == (True, True), (won, ice)
    won, _, higher = last_figures("HERO_HEALTH = 150", "HERO_HEALTH = 300")
    assert (60 <= won <= 80, higher > level + 0.1) == (True, True), (won, level, higher)

    game = own_reader.folder / "forest.toml"
    game.write_text(game.read_text().replace("rate = 0.7", "rate = 0.5"))
    _, switched, _ = own_reader.run_commands(TUTORIAL, 1)
    assert re.search(r"forest +2 +an edit .* defaults", switched)


@pytest.mark.parametrize("name", GENRES)
def test_a_guide_says_to_save_and_serve_its_game(name):
    page = guide(name)
    file = re.match(r'name = "(\w+)"', blocks("toml", page)[0])[1] + ".toml"
    prose = " ".join(PAGES[page].split())
    assert f"Save this as `{file}`" in prose
    assert f"`evenmatch serve --game {file}`" in prose


def test_a_campaign(reader):
    dragon = levels_in(reader.run_code(guide("campaign")))[2:]
    assert dragon == sorted(dragon, reverse=True)
    assert dragon[-1] < dragon[0] - 0.2
    assert "Authored curve" in reader.run_commands(guide("campaign"))[0]


def test_a_roguelike(reader):
    assert len(levels_in(reader.run_code(guide("roguelike")))) == 4
    assert reader.server.metric("evenmatch_results_total", game="dungeon", result="won") >= 3


def test_endless_play(reader):
    waves = reader.run_code(guide("endless-play"))
    assert [line.partition(": ")[2] for line in waves] == ["bat ogre"] * 3


def test_co_op(reader):
    (line,) = reader.run_code(guide("co-op"))
    assert line.endswith("drones for two, from the service")


def test_a_match_3(reader):
    first, second, wall = levels_in(reader.run_code(guide("match-3")))
    assert 12 <= wall <= 18 < 20 <= second <= 30 <= first <= 40
    assert "wall" in reader.run_commands(guide("match-3"))[1]


def test_no_server(reader):
    reader.run_commands(guide("no-server"))
    lines = reader.run_code(guide("no-server"))
    first, second, third = levels_in(lines)
    assert (first > second > third, lines[0].split()[0]) == (True, "fallback")


def test_saves(reader):
    assert reader.run_code(guide("saves")) == ["Loaded {'damage_dealt': 35.0}"]


def test_a_safe_launch(own_reader):
    game = own_reader.folder / "forest.toml"
    game.write_text(game.read_text() + blocks("toml", guide("safe-launch"))[0])
    _, readout, _, adopted = own_reader.run_commands(guide("safe-launch"))
    assert "too early" in readout.lower()
    assert ("target_win_rate = 0.8" in adopted, "[experiment" in adopted) == (True, False)


def test_backup_and_restore(own_reader):
    own_reader.run_code(guide("saves"))
    exported, restored = own_reader.run_commands(guide("backup"))
    assert ("forest.export" in exported, "forest" in restored) == (True, True)


def test_each_term_is_defined_once():
    terms = re.findall(r"^- \*\*(.*?)\.\*\*", PAGES["docs/glossary.md"], re.MULTILINE)
    assert terms == sorted(set(terms), key=str.lower)
    assert len(terms) > 30
