import pytest

from evenmatch_service.engine.games.sources import losses
from evenmatch_service.engine.limits import MAX_ID_BYTES
from evenmatch_service.game.contents import MAX_CONTENT_BYTES
from evenmatch_service.game.parsing import GameFileError, parse_game

BAT = "[species.bat]\ntraits.hp.range = [1, 9]\nfitness.hits = 1\n"
MOVES = "[director.knobs]\nmoves = { range = [30, 10], integer = true }\n"
WALL = f"{MOVES}[contents.wall]\n"


def read(text):
    return parse_game(f'name = "a"\n{text}'.encode(), "a.toml", lambda _: b"content,target\na,0.5")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f"{BAT}cost = 0", "species.bat.cost: found 0; expected a number above 0"),
        (f"{BAT}cost = inf", "species.bat.cost: found inf"),
        (f"{BAT}cost = 1\nmax_share = 60", "species.bat.max_share: found 60"),
        (f"{BAT}max_share = 0.6", "species.bat.max_share: found no cost beside it"),
        (f'{BAT}cost = 1\nfollows = "ally"\n[director]\nally = true', "only opponents in waves"),
        ("[director.conditions]\ngear.range = [1, 1]", "gear.range: found [1.0, 1.0]; expected"),
        ("[director.conditions]\ngear = [0, 9]", "such as { range = [0, 9] }"),
        ("[director.conditions.gear]\nrange = [0, 1]\ncompensate = 2", "compensate: found 2"),
        (
            "[director.conditions]\n" + "".join(f"c{n}.range = [0, 1]\n" for n in range(17)),
            "found 17 entries; expected up to 16",
        ),
        (f"{BAT}[contents.wall]", "contents: found contents, but no director"),
        (f'contents = "levels.csv"\n{BAT}', "contents: found contents, but no director"),
        (f"{WALL}target_win_rate = 30", "contents.wall.target_win_rate: found 30; expected a rate"),
        (f"{WALL}target_winrate = 0.3", 'Did you mean "target_win_rate"?'),
        (f"{WALL}knobs.moves = [18, 12]", "such as { range = [18, 12] }"),
        (f"{WALL}knobs.move.range = [18, 12]", 'no such knob. Did you mean "moves"?'),
        (f"{WALL}knobs.moves.range = [1.2, 1.8]", "contents.wall.knobs.moves.range: found [1.2"),
        (f'{WALL}knobs.moves = {{ range = [1, 2], follows = "ally" }}', "the game has none"),
        (WALL + "".join(f"knobs.k{n}.range = [0, 1]\n" for n in range(64)), "64 in a whole game"),
        (f'{MOVES}[contents.""]', "expected a content's name"),
        (MOVES + "".join(f"[contents.{n}]\n" for n in range(1001)), "or a level sheet's name"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_is_explained(text, says):
    with pytest.raises(GameFileError) as raised:
        read(text)
    assert says in str(raised.value)


@pytest.mark.parametrize(
    ("ends", "shares"), [([0, 100], [0, 0.25, 1]), ([100, 0], [1, 0.75, 0])], ids=str
)
def test_a_conditions_share_is_its_place_in_the_range(ends, shares):
    gear = read(f"[director.conditions]\ngear.range = {ends}").director.conditions["gear"]
    assert [gear.share(value) for value in (-1e308, 25, 1e308)] == shares


@pytest.mark.parametrize(
    ("knob", "values"),
    [
        ("moves.range = [18, 12]", {"moves": 16}),
        ("moves = { range = [18, 12], integer = false }", {"moves": 16.5}),
        ('moves = { range = [18, 12], follows = "ally" }', {"moves": 12}),
        ("bombs.range = [0, 2]", {"moves": 25, "bombs": 0.5}),
    ],
)
def test_a_contents_knob_keeps_what_it_leaves_out(knob, values):
    game = read(f"[director]\nally = true\n{WALL}knobs.{knob}")
    assert game.knob_values("wall", 0.25, 1) == values
    assert game.knob_values("other", 0.25, 1) == {"moves": 25}


def test_any_content_that_a_call_can_name_can_have_settings():
    name = "é" * (MAX_ID_BYTES // 2)
    assert MAX_CONTENT_BYTES == MAX_ID_BYTES
    assert read(f'{MOVES}[contents."{name}"]\ntarget_win_rate = 0.3').content_target(name) == 0.3


def test_an_edit_warns_of_the_cost_condition_and_own_knob_that_it_removes():
    old = f"{BAT}cost = 1\n[director.conditions]\ngear.range = [0, 1]\n"
    old += f"{WALL}knobs.bombs.range = [0, 2]"
    assert losses(read(old), read(old)) == []
    assert losses(read(old), read(BAT + WALL)) == [
        '"bat" has no cost, so it is in no more waves.',
        'Knob "bombs" is gone.',
        'Condition "gear" is gone: a build that sends it is refused.',
    ]
