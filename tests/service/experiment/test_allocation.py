from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.experiment.allocation import (
    SLOT_COUNT,
    Allocation,
    Phase,
    arms_by_slot,
    arms_of,
)

PLAYERS = [f"player-{number}" for number in range(5000)]


def dealt(*all_shares, name="launch"):
    schedule = [Phase(time, shares) for time, shares in enumerate(all_shares)]
    allocation = Allocation(name, schedule, dict.fromkeys(all_shares[-1], True))
    return [allocation.arm_of(player) for player in PLAYERS]


@st.composite
def any_shares(draw):
    others = draw(st.lists(st.sampled_from("abcde"), min_size=1, unique=True))
    cuts = draw(st.lists(st.integers(0, SLOT_COUNT), min_size=len(others), max_size=len(others)))
    counts = np.diff([0, *sorted(cuts), SLOT_COUNT])
    return dict(zip(["control", *others], counts / SLOT_COUNT, strict=True))


@given(st.lists(any_shares(), min_size=2, max_size=5))
def test_each_arm_has_its_share_and_only_one_that_shrinks_loses_players(all_shares):
    schedule = [Phase(time, shares) for time, shares in enumerate(all_shares)]
    table = np.array(arms_of(schedule))[arms_by_slot(schedule)]
    for before, after, shares in zip(table, table[1:], all_shares[1:], strict=False):
        for arm, share in shares.items():
            count = round(share * SLOT_COUNT)
            assert (after == arm).sum() == count
            assert ((before == arm) & (after == arm)).sum() == min((before == arm).sum(), count)


def test_players_fall_into_arms_by_their_shares():
    counts = Counter(dealt({"control": 0.1, "usual": 0.45, "gentle": 0.45}))
    assert counts["control"] == pytest.approx(500, abs=70)
    assert counts["usual"] == pytest.approx(2250, abs=110)


def test_a_rollout_keeps_its_players_even_in_a_store_that_never_saw_the_old_shares():
    small = dealt({"control": 0.8, "a": 0.1, "b": 0.1})
    large = dealt({"control": 0.2, "b": 0.3, "a": 0.5})
    assert all(was in ("control", now) for was, now in zip(small, large, strict=True))


def test_a_pause_moves_nobody():
    shares = {"control": 0.3, "a": 0.7}
    assert dealt(shares, {}, shares) == dealt(shares)


def test_a_new_name_deals_afresh():
    halves = {"control": 0.5, "a": 0.5}
    same = np.equal(dealt(halves), dealt(halves, name="second"))
    assert same.mean() == pytest.approx(0.5, abs=0.03)


def test_the_hash_never_changes():
    """A new one would deal every running experiment afresh."""
    arms = dealt({"control": 0.4, "a": 0.3, "b": 0.3})[:24]
    assert "".join(arm[0] for arm in arms) == "aabacbbcbbbcbbacbacaccab"
