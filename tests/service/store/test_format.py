import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.store.evolution_format import decode_population, encode_population
from evenmatch_service.store.format import (
    FORMAT_VERSION,
    UnreadableRecordError,
)
from tests.support.games import WOLF
from tests.support.populations import Pen, died


def played():
    pen = Pen(WOLF)
    pen.report(*(died(agent, n) for n, agent in enumerate(pen.spawn(30)[:10])))
    return pen


RECORD = encode_population(played().population)


def test_a_stored_population_goes_on_exactly_as_the_original():
    original, restored = played(), Pen(WOLF)
    restored.population = decode_population(RECORD)
    assert restored.spawn(40) == original.spawn(40)


def test_a_record_from_a_newer_release_is_refused_by_version():
    assert RECORD[0] == FORMAT_VERSION
    with pytest.raises(UnreadableRecordError, match=f"format version {FORMAT_VERSION + 1}"):
        decode_population(bytes([FORMAT_VERSION + 1]) + RECORD[1:])


@given(st.integers(0, len(RECORD) - 1), st.integers(1, 255))
def test_any_damage_is_noticed(position, flip):
    changed = bytearray(RECORD)
    changed[position] ^= flip
    for damaged in (bytes(changed), RECORD[:position]):
        with pytest.raises(UnreadableRecordError):
            decode_population(damaged)
