import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.game.level_sheets import MAX_SHEET_BYTES
from evenmatch_service.game.parsing import GameFileError, parse_game

DIRECTOR = """
[director]
ally = true
[director.knobs]
moves = { range = [30, 10], integer = true }
speed = { range = [1, 2] }
heal = { range = [0, 8], follows = "ally" }
"""
TEXT = f'name = "jewels"\ncontents = "levels.csv"\n{DIRECTOR}'
HEADER = "content,target_win_rate,moves_easy,moves_hard,speed_easy,speed_hard\n"
CLEAN = f"{HEADER}1-3,0.35,18,12,0.5,1.125\nCafé 2,,,20,,\n007,0.9,,,,\n"
TABLES = """
[contents.1-3]
target_win_rate = 0.35
knobs = { moves.range = [18, 12], speed.range = [0.5, 1.125] }
[contents."Café 2"]
knobs.moves.range = [30, 20]
[contents.007]
target_win_rate = 0.9
"""


def read(sheet, text=TEXT):
    data = sheet if isinstance(sheet, bytes) else sheet.encode()
    return parse_game(text.encode(), "game.toml", {"levels.csv": data}.__getitem__)


def mistake(sheet, text=TEXT):
    with pytest.raises(GameFileError) as raised:
        read(sheet, text)
    return str(raised.value).removeprefix('game.toml: contents: "levels.csv": ')


SAVED_FORMS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "utf-16 and tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "spaces and accents": CLEAN.replace("é ", "e\u0301\u00a0").replace(",", "\u00a0, "),
    "titles": "Level,plan\n\n" + CLEAN.replace("007", "World 2\n007"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "an index to the left": "," + CLEAN.replace("\n", "\n1,"),
    "short rows": CLEAN.replace(",,,,\n", "\n").replace(",,\n", "\n"),
    "trailing delimiters": HEADER + CLEAN.removeprefix(HEADER).replace("\n", ",\n"),
    "typed by a person": (
        "Notes,Hardest speed,Level,Win rate %,Moves (easy),MOVES-HARD,knobs.speed.easy,#Owner\n"
        '"a,\n""b""",1.125,1-3,35,18.0,12,50%,me\n,,Café 2,n/a,-,20,,\n,,"007",90 %,,,,\nlater,,,,'
    ),
}


@pytest.mark.parametrize("sheet", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_sheet_reads_as_tables_do_however_it_was_saved(sheet):
    assert dict(read(sheet).contents) == read("", f'name = "jewels"{DIRECTOR}{TABLES}').contents


def test_a_content_has_its_own_target_and_ranges_and_the_games_for_the_rest():
    game = read(CLEAN)
    targets = [game.content_target(name) for name in ("1-3", "Café 2", "7", "")]
    assert targets == [0.35, None, None, None]
    assert game.knob_values("1-3", 0.3, 0.5) == {"moves": 16, "speed": 0.6875, "heal": 4}
    assert game.knob_values("Cafe\u0301 2", 1, 0) == {"moves": 20, "speed": 2, "heal": 0}
    assert game.knob_values("other", 0.3, 1) == game.director.knob_values(0.3, 1)


def test_the_easy_end_of_an_allys_knob_is_the_strongest_ally():
    game = read("content,heal_easy,heal_hard\nboss,20,5")
    assert [game.knob_values("boss", 0, level)["heal"] for level in (0, 1)] == [5, 20]


def test_a_knobs_bare_name_fixes_it():
    game = read("content,moves\nboss,7")
    assert {game.knob_values("boss", level, 0)["moves"] for level in (0, 0.5, 1)} == {7}


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("b,30,,,,", 'B ("target_win_rate"): found "30"; expected a rate above 0 and below 1'),
        ("b,100%,,,,", 'B ("target_win_rate"): found "100%"'),
        ("b,0,,,,", 'B ("target_win_rate"): found "0"'),
        ("b,,nan,,,", 'C ("moves_easy"): found "nan"; expected one number'),
        ("b,,,1e999,,", 'D ("moves_hard"): found "1e999"'),
        ("b,,,,#DIV/0!,", 'E ("speed_easy"): found "#DIV/0!"'),
        ("b,,,,,\x1b[2J", r'F ("speed_hard"): found "\u001b[2J"'),
        ("b,,12.2,12.8,,", 'C ("moves_easy"): found 12.2 to 12.8 for an integer'),
        ("\u200ba,,,,,", 'A ("content"): found "a", as in row 3; expected each content once'),
        (",0.5,,,,", 'A ("content"): found an empty cell'),
        ("é" * 129, 'A ("content"): found "ééé'),
        ("Total,,9,9,,", 'A ("content"): found "Total" in the last row'),
        ("b,,,,1,5,2", 'G: found "2" under no heading'),
        ("b,,,,1,5,", "G: found 7 cells in a sheet of 6 columns"),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_a_mistake_names_its_row_and_column(row, says):
    assert mistake(f"Title\n{HEADER}a,0.5,,,,\n\n{row}\n").startswith(f"row 5, column {says}")


def test_each_columns_first_mistake_is_told_at_once():
    first, second = mistake(f"{HEADER}a,2,1\nb,3,x\nc,4,y").split("\n")
    assert "row 2, column B" in first
    assert "row 3, column C" in second


@pytest.mark.parametrize(
    ("header", "says"),
    [
        ("content,tagret_win_rate", 'unknown column. Did you mean "target_win_rate"?'),
        ("content,move_easy", 'Did you mean "moves_easy"?'),
        ("levle,target", 'column A ("levle"): unknown column. Did you mean "level"?'),
        ("content,bombs_hard", "must also be under [director.knobs]"),
        ("content,Max moves", 'which end is the easy one; expected "moves_easy" and "moves_hard"'),
        ("level,name,target", 'column B ("name"): gives the same as column A ("level")'),
        ("content,moves,moves_hard", 'gives the same as column B ("moves")'),
        ("content,notes", 'found "content", "notes"; expected a header'),
        ("target,moves_easy", 'with a column "content"'),
    ],
)
def test_a_wrong_header_is_explained(header, says):
    told = mistake(f"{header}\n1,0.5\n")
    assert told.startswith("row 1")
    assert says in told


@pytest.mark.parametrize(
    ("sheet", "value"),
    [
        ("content,speed\na,1.250", 1.25),
        ("content;speed\na;1.250\nb;0,5", 1250),
        ("content;speed\na;1.250\nb;0.5", 1.25),
        ('content,speed\na,"1,250"\nb,"0,5"', 1.25),
        ("content;speed\na;1\u202f250", 1250),
    ],
)
def test_the_rest_of_the_sheet_settles_a_number_with_two_readings(sheet, value):
    assert read(sheet).knob_values("a", 0, 0)["speed"] == value


@pytest.mark.parametrize(
    ("sheet", "says"),
    [
        ("content;speed\na;1.250", "could be 1.25 or 1250. Write 1.2500 or 1250"),
        ("content;speed\na;1.250\nb;0,5\nc;0.5", "could be 1.25 or 1250"),
        ("content,moves_easy\na,1.250", "could be 1.25 or 1250"),
        ("content,target %\na,0.3", "could be 0.3% or 30%"),
        ("", "is empty; expected a header"),
        (HEADER, "found nothing under the header in row 1"),
        (b"PK\x03\x04", "is a workbook"),
        (CLEAN.encode("cp1252"), 'line 3 is not UTF-8 text. Save the file as "CSV UTF-8"'),
        (f'{HEADER}"a,0.5\nb,0.5', "row 2: found a quote that is left open"),
    ],
)
def test_what_could_be_misread_is_refused(sheet, says):
    assert says in mistake(sheet)


def test_limits_are_held():
    full = HEADER + "".join(f"{n},0.5\n" for n in range(10_000))
    assert len(read(full + "\n,,,\n").contents) == 10_000
    assert mistake(full + "more,0.5") == "row 10002: is past the limit of 10,000 contents"
    assert "limit of 100,000 rows" in mistake(HEADER + "\n" * 100_001)
    assert "limit of 8,388,608 bytes" in mistake(b" " * (MAX_SHEET_BYTES + 1))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('name = "a"\ncontents = "levels.csv"', "species: missing"),
        (f'name = "a"{DIRECTOR}contents = "levels.csv"', "move it to the top of the file"),
        ('name = "a"\n[director]\ncontents = "equalise"', 'Did you mean "content"?'),
        ('name = "a"\ncontents = 3\n[director]', "or a level sheet's name"),
    ],
)
def test_a_sheet_that_is_named_wrongly_is_explained(text, says):
    assert says in mistake(CLEAN, text)


def test_a_games_meaning_follows_the_numbers_of_its_sheet_and_not_their_spelling():
    clean, respelled, changed = (
        read(sheet).model_dump_json(exclude_defaults=True)
        for sheet in (CLEAN, SAVED_FORMS["typed by a person"], CLEAN.replace("18", "19"))
    )
    assert clean == respelled != changed
    without = read("", 'name = "a"\n[director]').model_dump_json(exclude_defaults=True)
    assert without == '{"name":"a","director":{}}'


@given(st.lists(st.text(',;"\n\r\t .%-e015\x00', max_size=5), min_size=6, max_size=6))
def test_any_row_is_either_read_or_explained(cells):
    try:
        game = read(HEADER + ",".join(cells))
    except GameFileError:
        return
    for name in game.contents:
        assert 0 < (game.content_target(name) or 0.5) < 1
        assert game.knob_values(name, 0.5, 0.5)["moves"] % 1 == 0


@given(st.lists(st.floats(-1e15, 1e15), min_size=2, max_size=2), st.sampled_from(",;\t"))
def test_numbers_arrive_exactly(ends, delimiter):
    file = io.StringIO()
    rows = [["content", "target", "speed_easy", "speed_hard"], ["a", 0.5, *ends]]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    assert read(file.getvalue()).contents["a"].knobs["speed"].range == ends
