"""What happens to a player who keeps losing, and to encounters that are never ended."""

from itertools import pairwise

import numpy as np
import pytest

from evenmatch_client import Result, Status
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.game.parsing import GameFileError
from evenmatch_service.local import LocalClient
from tests.support.directors import directed_game, director_of, play_contents, script, settle

WON, LOST, QUIT, CANCELLED = Result.WON, Result.LOST, Result.QUIT, Result.CANCELLED
ALLIES = {
    "helps": lambda level: 0.6 * level,
    "harms": lambda level: -0.6 * level,
    "helps most in the middle": lambda level: -2 * (level - 0.5) ** 2,
    "is erratic": lambda level: 0.1 * np.sin(20 * level),
}


def state(director, player="p"):
    return director.run(director.engine.controls.player(PlayerName("duel", player)))


def levels_on_a_known_boss(settings, results):
    director = director_of(settings)
    play_contents(director, {"cave": 0, "boss": 2}, np.random.default_rng(0), 10, 40)
    play_contents(director, {"cave": 0}, np.random.default_rng(0), 1, 2)
    return np.array([met.opponent_level for met in script(director, results, "0", content="boss")])


@pytest.mark.parametrize(
    ("settings", "count"), [("", 3), ("help_after = 1", 1), ("help_after = 5", 5)]
)
def test_help_starts_after_so_many_losses_and_ends_with_a_win(settings, count):
    results = [WON, *[LOST] * (count + 1), WON]
    eased = levels_on_a_known_boss("help_after = false", results)
    eased -= levels_on_a_known_boss(settings, results)
    # The two games have different pasts, so only changes are compared.
    steps = np.diff(eased)[1:]
    assert np.abs(steps[: count - 1]).max(initial=0) < 0.03
    assert steps[count - 1 : count + 1].min() > 0.06
    assert abs(eased[-1] - eased[1]) < 0.05


def test_help_is_for_that_content_and_player_alone(rng):
    director = director_of()
    play_contents(director, {"cave": 0, "boss": 2}, rng, 10, 40)
    newcomer = director.begin_encounter("new", content="boss")
    helped = script(director, [LOST] * 5, "0", content="boss")[-1]
    assert (
        director.begin_encounter("0", content="cave").opponent_level > helped.opponent_level + 0.2
    )
    later = director.begin_encounter("newer", content="boss")
    assert later.opponent_level == pytest.approx(newcomer.opponent_level, abs=0.03)


@pytest.mark.parametrize("value", ["0", "true", "2.5", '"never"', "1001"])
def test_a_bad_help_after_is_explained(value):
    with pytest.raises(GameFileError, match=r"help_after.*or false"):
        directed_game(f"help_after = {value}")


@pytest.mark.parametrize("ally", ALLIES)
@pytest.mark.parametrize("settings", ["", 'content = "equalise"', "max_step = 0.05"])
def test_a_loss_never_makes_the_next_try_harder_whatever_the_ally_does(ally, settings, rng):
    director, retry_count = director_of(f"ally = true\n{settings}"), 0
    for player, skill in enumerate(rng.uniform(0, 0.8, 10)):
        for content, extra in [("", 0), ("cave", 0), ("boss", 3)] * 4:
            logits = []
            while len(logits) < 8:
                met = director.begin_encounter(str(player), content=content)
                logits.append(10 * (skill + ALLIES[ally](met.ally_level) - met.opponent_level))
                hidden = logits[-1] - extra + rng.logistic()
                result, margin = WON if hidden > 0 else LOST, np.tanh(abs(hidden) / 3)
                director.end_encounter(str(player), met.id, result, margin=margin)
                if result is WON:
                    break
            assert all(later >= earlier for earlier, later in pairwise(logits))
            retry_count += len(logits) - 1
    assert retry_count > 25


@pytest.mark.parametrize("settings", ["", 'content = "equalise"', "ally = true"])
def test_a_retry_is_no_harder_though_the_loss_was_never_reported(settings):
    director, tries = director_of(settings), []
    for other in map(str, range(8)):
        tries.append(director.begin_encounter("p", content="boss"))
        script(director, [WON, WON, WON, LOST, WON, WON], other, content="boss")
    assert np.diff([met.opponent_level for met in tries]).max() <= 0
    assert len({met.ally_level for met in tries}) == 1
    newcomer = director.begin_encounter("new", content="boss", ally_level=tries[0].ally_level)
    assert newcomer.opponent_level > tries[0].opponent_level + 0.03


def test_a_queue_of_encounters_on_one_content_still_follows_the_player():
    director = director_of()
    queue = [director.begin_encounter("p", content="arena") for _ in range(20)]
    for turn in range(40):
        director.end_encounter("p", queue[turn].id, WON)
        queue.append(director.begin_encounter("p", content="arena"))
    assert queue[-1].opponent_level > queue[0].opponent_level + 0.3


def test_pacing_may_ask_for_a_harder_retry():
    first, second = script(director_of("pacing = [0.9, 0.1]"), [LOST], content="boss")
    assert second.opponent_level > first.opponent_level + 0.1


def test_an_ally_that_does_harm_is_learned(rng):
    director = director_of("ally = true")
    for player in [*map(str, range(20))] * 200:
        met = director.begin_encounter(player)
        settle(director, player, met, 10 * (0.8 - 0.5 * met.ally_level - met.opponent_level), rng)
    assert director.model().ally_weight == pytest.approx(-0.5, abs=0.2)


@pytest.mark.parametrize("limit", ["max_opponent_level", "min_opponent_level", "pin"])
def test_one_limited_encounter_leaves_the_next_level_where_it_was(limit):
    director, name = director_of("max_step = 0.05"), PlayerName("duel", "p")
    before = director.begin_encounter("p").opponent_level
    level = 0.95 if limit == "min_opponent_level" else 0.05
    if limit == "pin":
        director.run(director.engine.controls.pin_player(name, level, None))
    brief = {} if limit == "pin" else {limit: level}
    assert director.begin_encounter("p", **brief).opponent_level == level
    director.run(director.engine.controls.pin_player(name, None, None))
    assert director.begin_encounter("p").opponent_level == pytest.approx(before)


def test_under_a_lasting_cap_the_level_still_moves_by_steps():
    met = script(director_of("max_step = 0.05"), [WON] * 10 + [LOST] * 25, max_opponent_level=0.3)
    levels = [each.opponent_level for each in met]
    assert (max(levels), levels[-1]) == (0.3, 0)
    assert np.abs(np.diff(levels)).max() == pytest.approx(0.05)


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "in reverse"])
def test_encounters_that_are_begun_ahead_are_not_presumed_lost(order):
    director = director_of()
    begun = [director.begin_encounter("p") for _ in range(20)]
    assert len({met.opponent_level for met in begun}) == 1
    for met in begun[::order]:
        director.end_encounter("p", met.id, WON)
    assert director.begin_encounter("p").opponent_level > begun[0].opponent_level
    assert (state(director).skill.encounter_count, state(director).skill.win_count) == (20, 20)


@pytest.mark.parametrize("result", [WON, LOST, CANCELLED])
def test_a_late_ending_replaces_the_presumed_loss(result):
    def play(is_late):
        director = director_of()
        for met in script(director, [WON, WON, LOST] * 5)[-1:]:
            if not is_late:
                director.end_encounter("p", met.id, result)
        last = script(director, [WON, LOST])[-1]
        director.end_encounter("p", last.id, CANCELLED)
        status = director.end_encounter("p", met.id, result).status
        assert status is (Status.RECORDED if is_late else Status.ALREADY_CLOSED)
        assert director.end_encounter("p", met.id, result).status is Status.ALREADY_CLOSED
        return director.begin_encounter("p").opponent_level, state(director).skill.encounter_count

    # One result moves the level by about 0.05 here.
    assert play(is_late=True) == pytest.approx(play(is_late=False), abs=0.025)


def test_a_player_who_never_wins_and_never_ends_is_relieved_at_last():
    director = director_of()
    assert [director.begin_encounter("p").opponent_level for _ in range(45)][-1] < 0.1


@pytest.mark.parametrize(("days", "least", "most"), [(0.2, 0, 0), (2, 0, 0.01), (60, 0.1, 0.3)])
def test_only_a_long_break_eases_the_first_level(days, least, most):
    now = [1e9]
    director = LocalClient(directed_game(), 0, clock=lambda: now[0])
    before = script(director, [WON, WON, LOST] * 10 + [WON])[-1]
    now[0] += days * 86_400
    assert least <= before.opponent_level - director.begin_encounter("p").opponent_level <= most


def test_evolution_gives_way_only_at_the_floor_and_comes_back_without_oscillating(rng):
    director = director_of()

    def shares(player, skill, count):
        met_shares = [1.0]
        for _ in range(count):
            met = director.begin_encounter(player)
            met_shares.append(state(director, player).steering.evolution_share)
            logit = 10 * (skill - met.opponent_level) + 1.1 - 2.2 * met_shares[-1]
            settle(director, player, met, logit, rng)
        return np.array(met_shares[1:])

    assert shares("strong", 0.8, 200).min() == 1
    weak = shares("weak", 0.0, 400)[50:]
    assert weak.reshape(7, 50).mean(axis=1).max() < 0.45
    improved = shares("weak", 0.7, 200)
    assert improved[100:].min() == 1
    assert np.diff(improved[30:]).min() >= 0


@pytest.mark.parametrize("content", ["cave", "new"])
def test_deliberate_losses_on_one_content_are_soon_forgotten(content, rng):
    director = director_of()
    play_contents(director, {"cave": 0, "swamp": 0, "field": 0}, rng, 20, 30)
    assert script(director, [LOST] * 30 + [WON] * 20, content=content)[-1].opponent_level > 0.35


def test_a_loss_can_be_presumed_on_a_content_that_has_no_record_yet():
    director = director_of()
    director.begin_encounter("p", content="boss")
    script(director, [WON])
    assert director.content("boss").tries == (1, 0)


def test_a_cap_that_does_not_bind_leaves_a_retrys_ally_where_it_was():
    director = director_of("ally = true")
    lost = script(director, [LOST] * 8, content="boss")[-2]
    retry = director.begin_encounter("p", content="boss", max_opponent_level=0.9)
    assert retry.ally_level == lost.ally_level


GEAR = "conditions.gear.range = [0, 100]"


def test_a_retry_is_no_harder_though_a_condition_varies_a_little(rng):
    director, levels = director_of(GEAR), []
    for other in map(str, range(8)):
        conditions = {"gear": 50 + rng.random() / 1000}
        levels.append(script(director, [LOST], conditions=conditions)[0].opponent_level)
        script(director, [WON] * 6, other, conditions={"gear": 50})
    assert np.diff(levels).max() < 0.001


def test_a_win_in_other_conditions_frees_the_level_from_an_old_loss():
    director = director_of(GEAR)
    lost = script(director, [LOST], conditions={"gear": 50})[0]
    script(director, [WON] * 20, conditions={"gear": 51})
    later = director.begin_encounter("p", conditions={"gear": 50})
    assert later.opponent_level > lost.opponent_level + 0.2
