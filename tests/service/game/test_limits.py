"""Files that are far too large in some way are refused, without the work that they ask for."""

import json
import tracemalloc

import pytest

from evenmatch_service.engine.games.sources import define
from evenmatch_service.game.parsing import GameFileError, name_in, parse_game
from evenmatch_service.game.places import lines_of
from tests.support.games import FOREST, FOREST_TEXT

SPECIES = "traits.t.range = [0, 1]\nfitness.f = 1\n"
NAMING = {
    "templates": f'name = "g"\n[species.s]\n{SPECIES}templates = "file"',
    "knowledge": 'name = "g"\ndirector.knowledge = "file"',
    "ladder": 'name = "g"\ndirector.opponent_ladder = "file"',
}
PAST_A_LIMIT = {
    "dotted key": ("a" + ".a" * 2000 + " = 1", "16 dotted parts"),
    "quoted parts": ("'=' . " * 16 + '"," = 1', "16 dotted parts"),
    "heading": ("[" + "a." * 16 + "a]", "16 dotted parts"),
    "after strings": ('a = {b = """\\""""", c = "#", ' + "a." * 16 + "a = 1}", "16 dotted parts"),
    "tables": ("a = " + "{a = " * 17, "nested more than 16"),
    "number": ("name = 0x" + "f" * 5000, "1000 characters"),
    "arrays": ("a = [" + "[]," * 250_001, "250,000 arrays"),
}


def refusal(text, file=""):
    with pytest.raises(GameFileError) as raised:
        define(text.encode(), "game", lambda _: file.encode())
    return raised.value


@pytest.mark.parametrize(("line", "says"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_each_reader_of_toml_names_the_limit_and_the_line(line, says):
    text = f"x = '''\n'''\n{line}"
    ((number, mistake),) = refusal(text).placed_in(text)
    assert (number, says in mistake) == (3, True)
    assert says in str(refusal(NAMING["templates"], text))
    with pytest.raises(GameFileError, match=says):
        name_in(text.encode(), "game")


@pytest.mark.parametrize("kind", ["knowledge", "ladder"])
def test_json_has_the_same_limits(kind):
    assert "nested more than 16" in str(refusal(NAMING[kind], "[" * 300 + "]" * 300))


def test_comments_and_strings_count_toward_no_limit():
    name = ".[{" * 20
    text = f"# it's {name} {'x' * 2000}\n" + FOREST_TEXT.replace("forest", name)
    assert parse_game(text.encode(), "game") == FOREST.model_copy(update={"name": name})


def ladder(gate, gate_count):
    rung = {"name": "r", "level": 0, "gates": [gate] * gate_count}
    return json.dumps({"format_version": 1, "sensor_count": 1, "motor_count": 1, "rungs": [rung]})


KEYS = "".join(f"k{n} = []\n" for n in range(10_000))
MANY_MISTAKES = {
    "keys": (KEYS, ""),
    "species": (f"[species]\n{KEYS}", ""),
    "escapes": ('a = """' + "\\n" * 30_000, ""),
    "trade-offs": (f"[species.s]\ntrade_offs = [{'1,' * 30_000}]", ""),
    "weights": (NAMING["ladder"], ladder({"weights": [-1] * 256}, 256)),
    "a shared file": (
        "".join(f'[species.s{n}]\n{SPECIES}templates = "file"\n' for n in range(64)),
        f"format_version = 1\n[[templates]]\n{KEYS}",
    ),
}


@pytest.mark.parametrize(("text", "file"), MANY_MISTAKES.values(), ids=MANY_MISTAKES)
def test_many_mistakes_take_no_more_memory_than_their_text_does(text, file):
    tracemalloc.start()
    try:
        assert len(str(refusal(text, file))) < 5000
        assert tracemalloc.get_traced_memory()[1] < 100 * len(text + file)
    finally:
        tracemalloc.stop()


def test_a_file_that_many_species_name_is_read_once():
    reads = []

    def read(name):
        reads.append(name)
        return b"format_version = 1\ntemplates = [{ t = 1 }]"

    species = "".join(f'[species.s{n}]\n{SPECIES}templates = "file"\n' for n in range(9))
    game = parse_game(f'name = "g"\n{species}'.encode(), "game", read)
    assert (reads, game.species["s8"].templates) == (["file"], [{"t": 1}])


def test_placing_mistakes_passes_over_a_long_key_inside_a_string():
    assert lines_of(f"x = '''\n{'a.' * 400}a = 1\n'''\na = 1", [["a"]]) == [4]


def test_a_key_that_reads_like_a_place_is_not_taken_for_one():
    assert "line 2" in str(refusal('["at line 99"]\n["at line 99"]'))
