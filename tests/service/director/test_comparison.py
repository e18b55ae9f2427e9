"""A content's stated doubt covers the truth, and its verdict points the right way."""

import numpy as np
import pytest

from evenmatch_service.director.insight import beside_ordinary
from tests.support.directors import director_of, settle


def compared(extras, slope, mode, seed):
    rng, director = np.random.default_rng(seed), director_of(f'content = "{mode}"')
    skills = rng.normal(0.6, 0.12, 60)
    for _ in range(40):
        for player, skill in enumerate(skills):
            name = str(rng.choice(list(extras)))
            encounter = director.begin_encounter(str(player), content=name)
            logit = slope * (skill - encounter.opponent_level - extras[name])
            settle(director, str(player), encounter, logit, rng)
    model = director.model()
    return {name: beside_ordinary(director.content(name).rating, model) for name in extras if name}


@pytest.mark.parametrize("mode", ["preserve", "equalise"])
def test_the_truth_is_usually_within_two_deviations(mode):
    extras = {"tutorial": -0.2, "cave": -0.05, "field": 0, "boss": 0.25}
    found = [compared(extras, slope, mode, seed=slope) for slope in (5, 10, 18)]
    misses = [abs(x.level - extras[name]) / x.sd for each in found for name, x in each.items()]
    assert np.mean(np.less(misses, 2)) > 0.8
    assert all(each["boss"].level > 3 * each["boss"].sd for each in found)
    assert all(abs(each["field"].level) < 3 * each["field"].sd for each in found)


def test_a_games_only_content_is_average_unless_others_go_unnamed():
    assert compared({"boss": 0.2}, 10, "preserve", seed=1)["boss"].level == pytest.approx(
        0, abs=0.005
    )
    among_unnamed = compared({"boss": 0.2, "": 0}, 10, "preserve", seed=1)
    assert among_unnamed["boss"].level == pytest.approx(0.1, abs=0.05)
