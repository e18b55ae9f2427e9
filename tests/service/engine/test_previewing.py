"""What CheckGame says that an edit does to simulated players."""

import asyncio

import pytest

from evenmatch_service.engine.admin import previewing
from tests.support.games import FOREST_TEXT

GENTLE = FOREST_TEXT.replace("= 0.7", "= 0.85")


@pytest.fixture(autouse=True)
def _no_rest(monkeypatch):
    monkeypatch.setattr(previewing, "_REST_S", 0)


def with_arms(name, targets):
    share = 1 / len(targets)
    arms = (f"{arm} = {{ share = {share}, target_win_rate = {t} }}" for arm, t in targets.items())
    return f'{FOREST_TEXT}[experiment]\nname = "{name}"\n[experiment.arms]\n' + "\n".join(arms)


async def preview_of(replica, text):
    return (await replica.call("CheckGame", text=text, simulate=True))["preview"]


def column(players, field="win_rate"):
    return [each[field] for each in players]


async def test_a_new_target_moves_every_kind_of_player_and_changes_nothing(start_replica):
    replica = await start_replica()
    preview = await preview_of(replica, GENTLE)
    (arm,) = preview["arms"]
    assert column(arm["before"]) == pytest.approx([0.7] * 3, abs=0.04)
    assert column(arm["after"]) == pytest.approx([0.85] * 3, abs=0.04)
    before, after = (column(arm[when], "opponent_level") for when in ("before", "after"))
    assert before == sorted(before)
    assert all(new < old for old, new in zip(before, after, strict=True))
    assert preview["unsimulated_changes"] == []
    assert await preview_of(replica, GENTLE) == preview
    assert (await replica.call("ListPlayers"))["players"] == []
    assert "preview" not in await replica.call("CheckGame", text=GENTLE)


async def test_players_beyond_the_range_have_a_remedy(start_replica):
    text = FOREST_TEXT.replace("[director]", "[director]\nmin_opponent_level = 0.45")
    (arm,) = (await preview_of(await start_replica(), text))["arms"]
    weak, _, strong = arm["after"]
    assert (weak["too_hard"], weak["remedy"]) == (True, "lower min_opponent_level")
    assert (weak["opponent_level"], strong["remedy"]) == (0.45, "")


async def test_the_players_follow_what_the_game_has_learned(start_replica):
    replica = await start_replica()
    (assumed,) = (await preview_of(replica, GENTLE))["arms"]
    for n in range(60):
        await replica.play("LOST", f"player-{n % 20}")
    await replica.engine.flush()
    preview = await preview_of(replica, GENTLE)
    assert preview["learned_encounter_count"] > 0
    levels = [arm["after"][1]["opponent_level"] for arm in (preview["arms"][0], assumed)]
    assert levels[0] < levels[1] - 0.1


async def test_the_overviews_curve_agrees_with_it_beside_a_broken_content(start_replica):
    replica = await start_replica("memory://")
    for player in map(str, range(20)):
        for turn in range(5):
            await replica.play("WON" if turn else "LOST", player, content=f"level {turn // 2}")
        for _ in range(3):
            await replica.play("LOST", player, content="broken")
    await replica.engine.flush()
    curve = (await replica.call("GetGameInsight"))["director"]["curve"]
    even = min(curve, key=lambda point: abs(point["win_chance"] - 0.5))["opponent_level"]
    fixed = FOREST_TEXT.replace("[director]", f"[director]\nopponent_level = {even}")
    (arm,) = (await preview_of(replica, fixed))["arms"]
    assert arm["after"][1]["win_rate"] == pytest.approx(0.5, abs=0.05)


async def test_it_names_the_changes_that_it_cannot_simulate(start_replica):
    replica = await start_replica()
    preview = await preview_of(replica, GENTLE.replace("[3, 12]", "[3, 30]"))
    change = {"name": "director.knobs.wolf_count.range", "before": "[3, 12]", "after": "[3, 30]"}
    assert preview["unsimulated_changes"] == [change]
    assert (await preview_of(replica, FOREST_TEXT.partition("[director]")[0]))["arms"] == []
    (arm,) = (await preview_of(replica, 'name = "new"\ndirector.ally = true'))["arms"]
    assert (arm["before"], "ally_level" in arm["after"][0]) == ([], True)


async def test_an_edit_of_traits_shows_at_the_levels_that_players_get(start_replica):
    text = FOREST_TEXT.replace("[5, 40], scale = [0.5,", "[5, 40], scale = [0.2,")
    (arm,) = (await preview_of(await start_replica(), text.replace("caution_m", "fur")))["arms"]
    attack, caution, fur = arm["traits"]
    levels = column(arm["after"], "opponent_level")
    assert (attack["species"], attack["trait"]) == ("wolf", "attack")
    assert attack["before"] == pytest.approx([22.5 * (0.5 + level) for level in levels])
    assert attack["after"] == pytest.approx([22.5 * (0.2 + 1.3 * level) for level in levels])
    assert (caution["after"], fur["before"], fur["after"]) == ([], [], [16] * 3)


async def test_each_arm_is_tried_as_an_experiment_begins_and_ends(start_replica):
    replica, text = await start_replica(), with_arms("launch", {"hard": 0.5, "usual": 0.7})
    hard, usual = (await preview_of(replica, text))["arms"]
    assert hard["before"] == usual["before"] == usual["after"]
    assert column(hard["after"]) == pytest.approx([0.5] * 3, abs=0.04)
    await replica.call("PutGame", text=text)
    ended, _ = (await preview_of(replica, FOREST_TEXT))["arms"]
    assert (ended["arm"], ended["before"], ended["after"]) == (
        "hard",
        hard["after"],
        hard["before"],
    )


async def test_the_largest_preview_is_bounded_and_gives_way_after_each_player(
    start_replica, monkeypatch
):
    old, new = (with_arms("x", {f"a{n}": low + n / 64 for n in range(16)}) for low in (0.25, 0.5))
    replica, play = await start_replica(games=[old]), previewing.play
    steps = []

    def noted(*arguments):
        steps.append("a simulated player")
        asyncio.get_running_loop().call_soon(steps.append, "other work")
        return play(*arguments)

    monkeypatch.setattr(previewing, "play", noted)
    assert len((await preview_of(replica, new))["arms"]) == 16
    assert steps == ["a simulated player", "other work"] * 96
