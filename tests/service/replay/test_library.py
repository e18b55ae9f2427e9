"""Replay as a notebook calls it: it prints nothing, and a mistake is a LogError."""

import pytest

from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.evaluation import evaluate
from evenmatch_service.replay.log import load_log


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("player,won,level,unused\na,1,0.2,x\nb,0,0.9,x\na,0,0.7,x\n")
    return path


def test_it_scores_from_a_players_first_encounter_and_prints_nothing(path, capsys):
    log = load_log(str(path))
    evaluation = evaluate(log, log.index_of_player("b"))
    assert {len(losses) for losses in evaluation.losses.values()} == {2}
    assert len(evaluation.replayed.win_chances) == 3
    assert log.notes == ['Columns not used: "unused"']
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"headings": {"playr": "id"}}, 'Did you mean "player"'),
        ({"ranges": {"levl": (1, 10)}}, 'Did you mean "level"'),
        ({"ranges": {"level": (1, 10)}}, "log.csv: row 2, column level"),
    ],
)
def test_a_mistake_in_reading_is_raised(path, options, says):
    with pytest.raises(LogError, match=says):
        load_log(path, **options)


@pytest.mark.parametrize("first_scored", [-1, 3])
def test_scoring_must_start_inside_the_log(path, first_scored):
    with pytest.raises(LogError, match="expected 0 to 2"):
        evaluate(load_log(path), first_scored)
