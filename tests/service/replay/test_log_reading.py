import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.replay import log as logs
from evenmatch_service.replay import sheet
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.sheet import Layout

CLEAN = "player,won,level,content,margin\n007,1,0.5,café,0.25\n7,0,0.125,NA,\n"
HEADER = "player,won,level\n"


def read(text, ranges=None, decimal_marks=".,", **layout):
    data = text if isinstance(text, bytes) else text.encode()
    return logs.read_log(sheet.read_sheet(data, Layout(**layout)), ranges or {}, decimal_marks)


def mistake(text, **options):
    with pytest.raises(LogError) as raised:
        read(text, **options)
    return str(raised.value)


def level(cell, **options):
    return read(f'{HEADER}a,1,"{cell}"', **options).levels[0]


SAVED_FORMS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "\ufeffsep=:\r\n" + CLEAN.replace(",", ":"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "titles": 'Playtest; "March"\nplayer,all\n,,,,\n\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "margin to the left": "," + CLEAN.replace("\n", "\n,"),
    "trailing delimiters": CLEAN.replace(",", ";").replace("25\n", "25;;\n"),
    "joined exports": CLEAN.replace("\n7", "\n\ufeffplayer,won,level,content,margin\n7"),
    "typed by a person": (
        'Margin ,Notes,Opponent Level,CONTENT,Won?,Player\n25%,"a,\n""b""",50 %,café,TRUE,"007"\n'
        'n/a,,"12,5%",NA,Loss,7'
    ),
}


@pytest.mark.parametrize("text", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_log_reads_the_same_however_it_was_saved(text):
    log = read(text)
    assert (log.players, log.won, log.levels) == (["007", "7"], [True, False], [0.5, 0.125])
    assert (log.contents, log.margins, log.ally_levels) == (["café", "NA"], [0.25, None], None)


@pytest.mark.parametrize(
    "pair", ["1/0", "1.0/0.0", "1,00/0,00", "TRUE/FALSE", "yes/No", "Win/loss", "WAHR/FALSCH"]
)
def test_results_may_be_spelled_in_many_ways(pair):
    assert read("player;won;level\na;{};1\na;{};1".format(*pair.split("/"))).won == [True, False]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,0.7,0.5,", 'won: found "0.7"; expected 1 or 0'),
        ("a,10,0.5,", 'won: found "10"; expected 1 or 0'),
        ("a,,0.5,", "won: found an empty cell; expected"),
        (",1,0.5,", "player: found an empty cell; expected a name"),
        ("é" * 129 + ",1,0.5,", "expected at most 256 bytes"),
        ("a,1,,", "level: found an empty cell; expected a number"),
        ("a,1,nan,", 'level: found "nan"; expected a number'),
        ("a,1,1e999,", 'level: found "1e999"; expected a number'),
        ("a,1,7,", "--level-range LOW HIGH"),
        ("a,1,101%,", "--level-range LOW HIGH"),
        ("a,1,forest,", "--column content=level"),
        ("a,1,\x1b[2J,", r'found "\u001b[2J"'),
        ("a,1,0.5,40", "--margin-range LOW HIGH"),
        ("a,0,0.5,-0.4", "with no sign for a loss"),
        ("a,1,0.5", "found 3 cells"),
        ("a,1,0.5,,x", "--ragged"),
        ("a,1,0,5,", 'needs quotes, as in "0,5"'),
        ('a,1,0.5,"0.1\nb,1,0.5,0.1', "a quote that is left open"),
        ("x" * 200_000, "limit of 131,072 characters"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_row_is_named_as_the_spreadsheet_numbers_it(row, message):
    text = f'sep=,\nTitle\nplayer,won,level,margin\n"two\nlines",1,0.5,\n\n{row}\n'
    assert mistake(text).startswith("row 5")
    assert message in mistake(text)


@pytest.mark.parametrize("cell", ["", "NaN", "#DIV/0!", "about 0.5", "1.5"])
def test_only_what_could_be_a_stage_is_offered_as_content(cell):
    assert "content" not in mistake(f"{HEADER}a,1,{cell}")


def test_each_columns_first_mistake_is_told_at_once():
    lines = mistake(f"{HEADER}a,x,0.5\na,y?,2\na,1,3").split("\n")
    assert [line.split(":")[0] for line in lines] == ["row 2, column won", "row 3, column level"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "found no header"),
        (HEADER, "found nothing under the header in row 1"),
        ("Title\nuser;won;level\na;1;1", 'row 2: found "user", "won", "level"; expected a header'),
        ("player,won\na,1", "--column level=HEADING"),
        (b"PK\x03\x04\x14\x00", "is a workbook"),
        (CLEAN.encode("cp1252"), "line 2 is not utf-8 text"),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
    ],
)
def test_a_file_that_is_no_log_is_explained(data, message):
    assert message in mistake(data)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_named(encoding):
    assert read(CLEAN.encode(encoding), encoding=encoding) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(encoding):
    assert mistake(CLEAN, encoding=encoding).startswith("--encoding: found")


def test_the_user_chooses_between_duplicate_columns():
    text = "player,won,level,Level\na,1,0.25,0.75"
    assert '--column "level=level#2"' in mistake(text)
    assert read(text, headings={"level": "level#2"}).levels == [0.75]
    assert 'expected "level#3"' in mistake(text, headings={"level": "level#3"})


def test_columns_can_be_renamed_or_left_out():
    headings = {"player": "user_id", "content": "level", "margin": ""}
    log = read("User ID,won,level,margin\na,1,1-2,big", headings=headings)
    assert (log.players, log.contents, log.levels, log.margins) == (["a"], ["1-2"], None, None)
    assert log.notes == ['Columns not used: "margin"']


def test_ragged_rows_are_read_when_allowed():
    log = read("player,won,level,margin\na,1,0.5\na,1,0.5,0.25,x", ragged=True)
    assert log.margins == [None, 0.25]


def test_a_column_with_nothing_in_it_is_not_used():
    log = read("player,won,level,content,ally_level\na,1,,cave,")
    assert (log.levels, log.ally_levels, log.contents) == (None, None, ["cave"])


def test_content_may_be_empty_only_beside_a_level():
    assert read("player,won,level,content\na,1,1,\na,1,1,x").contents == ["", "x"]
    assert "row 2, column content" in mistake("player,won,content\na,1,\na,1,x")


@pytest.mark.parametrize(
    ("cell", "ends", "expected"),
    [
        ("3", (1, 5), 0.5),
        ("2", (5, 1), 0.75),
        ("−1", (-2, 2), 0.25),
        ("75%", (50, 150), 0.25),
        ("1,250.0", (0, 5000), 0.25),
        ("1 250", (0, 5000), 0.25),
        ("2.5E-01", (0, 1), 0.25),
    ],
)
def test_a_range_rescales_levels(cell, ends, expected):
    assert level(cell, ranges={"level": ends}) == expected


def test_a_number_with_two_readings_needs_the_decimal_mark():
    ranges = {"level": (0, 5000)}
    assert "could be 1.25 or 1250" in mistake(f"{HEADER}a,1,1.250", ranges=ranges)
    assert level("1.250", ranges=ranges, decimal_marks=",") == 0.25
    assert level("1.250", ranges=ranges, decimal_marks=".") == 0.00025


def test_a_range_must_fit_its_column():
    ranges = {"level": (0, 100)}
    assert "from 0 to 100" in mistake(f"{HEADER}a,1,101", ranges=ranges)
    assert "in every row or in none" in mistake(f"{HEADER}a,1,50%\na,1,0.5", ranges=ranges)
    assert "no level column" in mistake("player,won,content\na,1,x", ranges=ranges)


def test_ids_that_a_spreadsheet_rounded_are_pointed_out():
    assert "Row 3" in read(f"{HEADER}a,1,1\n7.65612E+16,1,1").notes[0]


def test_limits_are_held(monkeypatch):
    text = f"{HEADER}a,1,1\nb,1,1\nc,1,1\n"
    monkeypatch.setattr(sheet, "MAX_ROWS", 3)
    assert len(read(text).rows) == 3
    assert "limit of 3 rows" in mistake(text + "d,1,1")
    monkeypatch.setitem(logs.MAX_NAMES, "player", 2)
    assert 'row 4, column player: found "c"; expected at most 2' in mistake(text)
    monkeypatch.setattr(sheet, "MAX_FILE_BYTES", 10)
    assert "limit of 10 bytes" in mistake(text)


@given(st.lists(st.text(',;"\n\r\t .%-e015\x00', max_size=5), min_size=3, max_size=3))
def test_any_row_is_either_read_or_explained(cells):
    try:
        log = read(HEADER + ",".join(cells))
    except LogError:
        return
    assert all(0 <= value <= 1 for value in log.levels)


def test_the_command_loads_nothing_slow_until_it_runs():
    script = "import sys, evenmatch_service.cli.replay; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "matplotlib"} & set(loaded)


ZOES = ["Zo\u00eb K", "Zoe\u0308 K", "Zo\u00eb\u00a0K", "\u200eZo\u00eb\u202fK\u200b\0"]


def test_names_that_look_the_same_are_one():
    log = read("player,won,content\n" + "".join(f"{name},1,{name}\n" for name in ZOES))
    assert (log.players, log.contents, log.notes) == (ZOES[:1] * 4, ZOES[:1] * 4, [])
    assert "expected a name or an id" in mistake(f"{HEADER}\u200b,1,0")


def test_names_that_differ_by_case_stay_apart_with_a_note():
    log = read("player,won,content\nAda,1,a  b\nbo,1,c\nada,1,a b")
    assert len(set(log.players)) == len(set(log.contents)) == 3
    assert re.match('"Ada" in row 2 and "ada" in row 4 .* two players', log.notes[0])
    assert re.match('"a  b" in row 2 and "a b" in row 4 .* two contents', log.notes[1])


@pytest.mark.parametrize(
    ("heading", "choice"),
    [
        ("user_id", "player=user_id"),
        ("player_id", "player=player_id"),
        ("User ID", '"player=User ID"'),
        ("who", "player=HEADING"),
    ],
)
def test_a_missing_player_column_suggests_the_likely_one(heading, choice):
    assert mistake(f"match_id,{heading},won,level\n1,a,1,0").endswith(f"--column {choice}")


@pytest.mark.parametrize(("before", "row"), [("", 1), (HEADER, 2)])
def test_a_row_wider_than_any_spreadsheet_is_refused(before, row):
    assert f"row {row}: has more than the limit of 16,384" in mistake(before + "," * 16_384)
