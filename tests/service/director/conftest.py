import numpy as np
import pytest

from tests.support.directors import HISTORIES, director_after


@pytest.fixture(params=HISTORIES)
def history(request):
    return request.param


@pytest.fixture
def director(history):
    """Of a fresh game, and of games that have learned from 120 simulated players."""
    return director_after(history)


@pytest.fixture(params=[False, True], ids=["alone", "with ally"])
def either(request, history):
    """Each `director`, and each again in a game with an ally."""
    return director_after(history, ally=request.param)


@pytest.fixture
def learned():
    """Of a game of slope 18 that has learned from 120 simulated players, with margins."""
    return director_after("steep")


@pytest.fixture
def rng():
    return np.random.default_rng(0)
