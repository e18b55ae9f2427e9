import pytest

from evenmatch_service.game.adoption import with_arm_adopted
from evenmatch_service.game.parsing import GameFileError, parse_game

GAME = """name = "g"  # Ours.
[director]
target_win_rate = 0.6  # Tense.
max_opponent_level = 0.9
knobs.count = { range = [3, 12], integer = true }
conditions.gear = { range = [0, 100] }
"""


def text_of(keys, share="share = 0.5", game=GAME):
    arms = f"control = {{ share = 0.5, adapt = false }}\nb = {{ {share}{keys and ', '}{keys} }}\n"
    return f'{game}[experiment]\nname = "e"\n[experiment.arms]\n{arms}'


def parse(text):
    return parse_game(text.encode(), "game.toml")


def test_an_arm_overrides_only_what_it_names():
    game = parse(text_of("target_win_rate = 0.7, knobs.count = { range = [1, 5] }"))
    own = game.under("b").director
    assert (own.target_win_rate, own.max_opponent_level, own.adapt) == (0.7, 0.9, True)
    assert own.knob_values(0.4, 0) == {"count": 3}
    assert (game.under("control").adapts, game.under("control").director.target(0)) == (False, 0.6)


def test_an_override_at_its_default_is_a_change_of_the_file():
    games = parse(text_of("target_win_rate = 0.7")), parse(text_of(""))
    assert len({game.model_dump_json(exclude_defaults=True) for game in games}) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (text_of("", "share = 0.4"), "experiment.arms: the shares add up to 0.9 (0.5 + 0.4)"),
        (text_of("", "share = 50"), "arms.b.share: found 50; expected a share of the players from"),
        (text_of("", "adapt = true"), "arms.b.share: missing"),
        (text_of("", "share = 0.00001"), "at least 0.0001"),
        (text_of("target_win = 0.8"), 'b.target_win: unknown key. Did you mean "target_win_rate"?'),
        (text_of("target_win_rate = 80"), "b.target_win_rate: found 80; expected a rate"),
        (text_of("min_opponent_level = 0.95"), "b.min_opponent_level: found 0.95; expected at"),
        (text_of("ally = true"), "b.ally: found in an arm; expected it under [director]"),
        (text_of("ally_level = 0.5"), "b.ally_level: found an ally, but the game has none"),
        (text_of("knobs.cuont = { range = [1, 2] }"), 'Did you mean "count"?'),
        (text_of("knobs.count = { range = [1.2, 1.4] }"), "arms.b.knobs.count"),
        (text_of("conditions.gear = { range = [0, 9] }"), "gear.range: found [0.0, 9.0]"),
        (text_of("target_win_rate = 0.8", game=GAME + "pacing = [0.5]\n"), "beside pacing"),
        (GAME + '[experiment]\nname = "e"\narms.a = { share = 1 }', "expected 2 to 16 arms"),
        (text_of("").replace('name = "e"', ""), "experiment.name: missing"),
    ],
)
def test_a_mistake_is_explained(text, words):
    with pytest.raises(GameFileError) as raised:
        parse(text)
    assert words in str(raised.value)


def test_an_experiment_needs_a_director():
    game = 'name = "g"\n[species.a]\ntraits.x = { range = [0, 1] }\nfitness = { s = 1 }\n'
    with pytest.raises(GameFileError, match=r"expected a table \[director\] too"):
        parse(text_of("", game=game))


@pytest.mark.parametrize(
    ("arms", "control"),
    [
        ("a.share = 0.5\ncontrol.share = 0.5", "control"),
        ("a.share = 0.5\nb = { share = 0.5, adapt = false }", "b"),
        ("a.share = 0.5\nControl.share = 0.5", "Control"),
        ("b.share = 0.5\na.share = 0.5", "b"),
    ],
)
def test_which_arm_is_the_control(arms, control):
    game = parse(f'{GAME}[experiment]\nname = "e"\n[experiment.arms]\n{arms}')
    assert game.experiment.control == control


KEYS = "target_win_rate = 0.8\nhelp_after = false\nknobs.count.range = [1, 5]\n"
ARMS = f'[experiment]\nname = "e"\narms.a.share = 0\n[experiment.arms.b]\nshare = 1\n{KEYS}'
INLINE = 'name = "g"  # Ours.\ndirector = { knobs = { count = { range = [3, 12] } } }\n'
DOTTED = 'name = "g"  # Ours.\ndirector.knobs.count.range = [3, 12]\n'
HEADED = 'name = "g"  # Ours.\n[director.knobs.count]\nrange = [3, 12]\n'
APART = f"{HEADED}{ARMS}[contents.x]\n[director.conditions]\ngear.range = [0, 1]\n"


@pytest.mark.parametrize(
    "text",
    [
        *(game + ARMS for game in (GAME, INLINE, DOTTED, HEADED)),
        APART,
        "\ufeff" + (GAME + ARMS).replace("\n", "\r\n"),
        text_of("conditions.gear = { range = [0, 100], compensate = 0.5 }, pacing = [0.9, 0.5]"),
        text_of(""),
    ],
)
def test_adopting_an_arm_gives_its_game_however_the_file_is_written(text):
    adopted = with_arm_adopted(text, "b")
    assert parse(adopted).model_dump() == parse(text).under("b").model_dump()
    assert "# Ours." in adopted
    assert ("# Tense." in adopted) == ("# Tense." in text)
