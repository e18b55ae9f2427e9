import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.records import registry
from evenmatch_service.records.kind import FORMAT
from evenmatch_service.store.contract import UnreadableRecordError
from tests.support.games import WOLF
from tests.support.populations import Pen, died


def played():
    pen = Pen(WOLF)
    pen.report(*(died(agent, n) for n, agent in enumerate(pen.spawn(30)[:10])))
    return pen


RECORD = registry.POPULATION.encode(played().population)


def test_a_stored_population_goes_on_exactly_as_the_original():
    original, restored = played(), Pen(WOLF)
    restored.population = registry.POPULATION.decode(RECORD)
    assert restored.spawn(40) == original.spawn(40)


def test_a_record_from_a_newer_release_is_refused_by_version():
    assert RECORD[0] == FORMAT
    with pytest.raises(UnreadableRecordError, match=f"format version {FORMAT + 1}"):
        registry.POPULATION.decode(bytes([FORMAT + 1]) + RECORD[1:])


@given(st.integers(0, len(RECORD) - 1), st.integers(1, 255))
def test_any_damage_is_noticed(position, flip):
    changed = bytearray(RECORD)
    changed[position] ^= flip
    for damaged in (bytes(changed), RECORD[:position]):
        with pytest.raises(UnreadableRecordError):
            registry.POPULATION.decode(damaged)
