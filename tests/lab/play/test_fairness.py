"""The shipped game file, as simulated players meet it on a new install."""

import json
from statistics import fmean

import pytest

from evenmatch_client import Result
from evenmatch_client.game import FileStorage, GameClient, Settings
from evenmatch_service.cli.game_files import read_game
from evenmatch_service.local import LocalClient
from evenmatch_service.server.fallback import fallback_document
from evenmatch_sim.swarm import shipped
from evenmatch_sim.swarm.browser_game import GAME_FILE
from evenmatch_sim.swarm.players import SKILLS
from evenmatch_sim.swarm.rounds import play_round

GAME = read_game(GAME_FILE)


def rungs_of(encounter):
    return encounter.opponent_rung.index, encounter.ally_rung.index


def test_a_novice_wins_the_first_round_about_as_often_as_it_says_online_or_not(tmp_path):
    first = LocalClient(GAME).begin_encounter("ada")
    predator, swarm = rungs_of(first)
    brains = shipped.ladder("predator")[predator].brain, shipped.ladder("swarm")[swarm].brain
    won = fmean(play_round(seed, *brains, SKILLS["novice"]).won for seed in range(150))
    assert won == pytest.approx(first.win_chance, abs=0.12)
    assert won == pytest.approx(0.7, abs=0.12)

    settings = Settings("swarm", url="", fallback=json.dumps(fallback_document(GAME)))
    with GameClient(settings, FileStorage(tmp_path / "saved.json")) as offline:
        offline.begin_encounter()
        offline.tick()
        assert rungs_of(offline.encounter) == (predator, swarm)


def test_results_move_only_the_predator_and_a_loss_never_raises_it():
    service, predators = LocalClient(GAME), []
    for result in [Result.WON] * 10 + [Result.LOST] * 20:
        encounter = service.begin_encounter("ada")
        service.end_encounter("ada", encounter.id, result)
        assert encounter.ally_rung.index == 0
        predators.append(encounter.opponent_rung.index)
    assert predators[10:] == sorted(predators[10:], reverse=True)
    assert (predators[10], predators[-1]) == (7, 0)
