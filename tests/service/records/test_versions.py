"""Schemas change only with their versions, and replicas of two versions share a store."""

import json
import re
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from msgspec import Struct

from evenmatch_service.records import registry
from evenmatch_service.records.kind import Kind
from evenmatch_service.store.contract import Key, Scope, Snapshot, UnreadableRecordError, Write
from scripts.record_schemas import FILE, fields_of
from tests.support.records import listed
from tests.support.replicas import export, import_

NOTED = json.loads(FILE.read_bytes())
HEADER_BYTES = 9


@pytest.mark.parametrize("kind", registry.KINDS.values(), ids=list(registry.KINDS))
def test_a_schema_changes_only_with_its_version(kind):
    versions = NOTED[kind.name.removeprefix("anonymous-")]
    advice = "raise the kind's version, and run scripts/record_schemas.py"
    now = fields_of(kind.schema)
    assert versions.get(str(kind.version)) == now, advice
    for version in range(kind.compatible_since, kind.version):
        advice = f"version {version} cannot read this: raise compatible_since, and add a migration"
        for struct, before in versions[str(version)].items():
            assert before.items() <= now[struct].items(), advice
            for added in now[struct].keys() - before:
                assert "default: " in now[struct][added], advice
                assert not re.search(r"description: .* \[", now[struct][added]), "it is an array"


async def raw(store, key):
    (snapshot,) = await store.load([key])
    return msgspec.msgpack.decode(snapshot.data[HEADER_BYTES:])


async def rewrite(store, key, change, newer_by=0, breaks=False):
    """As a release with other fields would write it."""
    (snapshot,), fields = await store.load([key]), await raw(store, key)
    change(fields)
    kind = registry.KINDS[key.kind]
    version = kind.version + newer_by
    writer = Kind(kind.name, dict, version, version if breaks else kind.compatible_since)
    assert await store.commit([Write(key, snapshot.version, Snapshot.new(writer.encode(fields)))])


def mark_structs(kind, fields):
    """Gives each struct in a record a field that this release does not know."""
    known = [set(names) for names in fields_of(kind.schema).values()]
    count = 0
    for value in [fields, *(v for each in fields.values() for v in _listed(each))]:
        if (
            isinstance(value, dict)
            and (value or value is fields)
            and any(set(value) <= fields_ for fields_ in known)
        ):
            value["from_the_future"], count = [1, 2], count + 1
    return count


def _listed(value):
    return value if isinstance(value, list) else [value]


async def play_everything(replica, player):
    await replica.evolve(player["player"], wave_count=13)
    await replica.play("WON", player["player"], player["token"], content="den")
    await replica.play("LOST", "named", content="den")
    await replica.call("SignIn", player["player_key"])
    await replica.call("CreatePublicKey")
    await replica.engine.flush()


async def test_the_fields_of_a_newer_release_are_read_past_and_kept(start_replica, clock, tmp_path):
    replica = await start_replica(keys=["the-admin-key-of-this-test"])
    player = await replica.call("SignIn")
    await replica.call("BeginEncounter", player="named")
    await play_everything(replica, player)
    keys, counts = await listed(replica.store, Scope("forest")), {}
    for key in keys:

        def mark(fields, key=key):
            counts[key] = mark_structs(registry.KINDS[key.kind], fields)

        await rewrite(replica.store, key, mark, newer_by=1)
    assert counts[registry.PLAYER.key("forest", "named")] >= 3, "nested and listed ones too"
    before = await replica.store.load(keys)

    clock.now += 3599
    await replica.call("SignIn")
    await play_everything(replica, player)
    rewritten = {
        k.kind
        for k, a, b in zip(keys, before, await replica.store.load(keys), strict=True)
        if a != b
    }
    assert len(rewritten) >= 11
    other = await start_replica(f"sqlite:///{tmp_path / 'other.db'}", games=())
    await import_(other, await export(replica))
    for key in keys:
        assert repr(await raw(other.store, key)).count("from_the_future") == counts[key], key


def test_a_field_that_an_older_replica_never_saw_takes_its_default():
    class Old(Struct):
        wins: int

    class New(Struct):
        wins: int
        draws: int = 0

    old = Kind("score", Old, version=3, compatible_since=3)
    new = replace(old, schema=New, version=4)
    assert new.decode(old.encode(Old(1))) == New(1, 0)
    stored = new.encode(New(1, 5))
    for wins in (2, 3):
        stored = old.encode(Old(wins), stored)
    assert new.decode(stored) == New(3, 5)
    with pytest.raises(UnreadableRecordError, match="newer release"):
        old.decode(replace(new, compatible_since=4).encode(New(1)))


def arrays_in(fields, path=()):
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from arrays_in(value, (*path, name))
        elif isinstance(value, bytes) and value and name not in ("secret", "batch_ids"):
            yield (*path, name)


async def test_no_array_of_another_shape_is_read(start_replica):
    replica = await start_replica()
    await replica.evolve(wave_count=13)
    await replica.spawn()
    await replica.spawn(species="wolf")
    await replica.engine.flush()
    tried = 0
    for key in await listed(replica.store, Scope("forest")):
        kind = registry.KINDS[key.kind]
        for *path, name in (
            arrays_in(await raw(replica.store, key)) if key.kind in ("population", "shared") else ()
        ):
            holder = fields = await raw(replica.store, key)
            for step in path:
                holder = holder[step]
            holder[name] = np.tile(np.frombuffer(holder[name], "u1"), 2).tobytes()
            with pytest.raises(UnreadableRecordError, match="shape"):
                kind.decode(replace(kind, from_state=dict).encode(fields))
            tried += 1
    assert tried >= 18


@pytest.mark.parametrize(
    "damage",
    [
        {"change": lambda fields: fields.pop("secret")},
        {"change": lambda fields: fields.update(active_at=2**62)},
        {"change": lambda fields: fields.update(begin_count=-1, scored_count=-1)},
        {"change": lambda fields: None, "newer_by": 1, "breaks": True},
    ],
)
async def test_one_unreadable_record_breaks_no_listing_deletion_or_sweep(
    start_replica, clock, damage
):
    replica = await start_replica()
    for owner in ("bad", "good"):
        await replica.play("WON", owner)
        await replica.spawn(owner)
    await replica.engine.flush()
    for key in (
        registry.PLAYER.key("forest", "bad"),
        registry.POPULATION.key("forest", "bad", "crow"),
    ):
        await rewrite(replica.store, key, **damage)
    unknown = Key("forest", "bad", "a kind from the future", "")
    await replica.store.commit([Write(unknown, None, Snapshot.new(b"?"))])
    for method, field in (("ListPlayers", "players"), ("ListPopulations", "populations")):
        assert sorted(each["unreadable"] for each in (await replica.call(method))[field]) == [
            False,
            True,
        ]
    clock.now += 2 * 86400
    assert await replica.engine.sweeper.sweep_if_due(1) == 2
    assert (await replica.call("DeletePlayer", player="bad"))["record_count"] == 3
    assert not [key for key in await listed(replica.store, Scope("forest")) if key.owner]
