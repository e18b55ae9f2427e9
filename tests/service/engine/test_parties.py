"""A party's encounter teaches each member once, whatever fails, and only with their consent."""

import asyncio
import itertools

import pytest

from evenmatch_service.director.encounter import Brief, Result
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.ids import Status
from evenmatch_service.store.contract import Scope, StoreUnavailableError, walk
from tests.support.directors import directed_game
from tests.support.replicas import ADMIN_KEY, RefusedError

MEMBERS = ("ann", "bo.é {x}", "cy", "di")
PARTY = Brief("den", teammates=MEMBERS[1:])


def replica(store, settings=""):
    return Engine(directed_game(settings), store=store, seed=1)


async def counts(engine, members=MEMBERS):
    """Each member's counted encounters, wins and open encounters."""
    players = [await engine.controls.player(PlayerName("duel", name)) for name in members]
    return {(p.skill.encounter_count, p.skill.win_count, len(p.encounters)) for p in players}


async def everything(store, game="duel"):
    keys = [key async for page in walk(store, Scope(game)) for key in page]
    return dict(zip(keys, await store.load(keys), strict=True))


class Dying:
    """The store as a replica sees it that is killed after so many writes to players."""

    def __init__(self, store, write_count):
        self._store, self._left = store, write_count

    def __getattr__(self, name):
        return getattr(self._store, name)

    async def commit(self, writes):
        done, self._left = writes[: self._left], max(self._left - len(writes), 0)
        results = await self._store.commit(done) if done else []
        if len(done) < len(writes):
            raise StoreUnavailableError("killed")
        return results


@pytest.mark.parametrize("write_count", range(4))
async def test_the_repeat_of_a_call_that_died_half_way_teaches_each_once(store, write_count):
    with pytest.raises(RefusalError):
        await replica(Dying(store, write_count)).begin_encounter(
            "duel", "ann", PARTY, request_id="r"
        )
    other = replica(store)
    begun = await other.begin_encounter("duel", "ann", PARTY, request_id="r")
    assert await counts(other) == {(0, 0, 1)}

    ending = "duel", "ann", begun.encounter_id, Result.WON
    with pytest.raises(RefusalError):
        await replica(Dying(store, write_count)).end_encounter(*ending)
    for _ in range(2):
        await other.end_encounter(*ending)
        assert await counts(other) == {(1, 1, 0)}


async def test_a_result_sent_to_several_replicas_at_once_counts_once(store):
    engines = [replica(store) for _ in range(3)]
    for host in range(4):
        names = MEMBERS[host:] + MEMBERS[:host]
        begun = await engines[0].begin_encounter("duel", names[0], Brief(teammates=names[1:]))
        endings = (
            e.end_encounter("duel", names[0], begun.encounter_id, Result.WON) for e in engines
        )
        statuses = [ended.status for ended in await asyncio.gather(*endings)]
        assert statuses.count(Status.RECORDED) == 1
    assert await counts(engines[1]) == {(4, 4, 0)}
    for engine in engines:
        await engine.flush()
    assert (await replica(store).learners.of("duel").model()).knowledge.lesson_count == 4


async def test_an_id_with_its_teammates_changed_or_cut_off_is_unknown():
    engine = replica("memory://")
    whole = (await engine.begin_encounter("duel", "ann", PARTY)).encounter_id
    for changed in (whole.split(".")[0], whole.rpartition(".")[0], whole + ".ZXZl", whole[:-1]):
        ended = await engine.end_encounter("duel", "ann", changed, Result.WON)
        assert ended.status is Status.UNKNOWN_ID
    assert (await engine.end_encounter("duel", "ann", whole, None)).status is Status.INVALID
    assert await counts(engine) == {(0, 0, 1)}


@pytest.mark.parametrize("deleted", ["ann", "cy"])
async def test_a_deleted_member_leaves_no_trace_and_does_not_come_back(store, deleted):
    engine = replica(store)
    begun = await engine.begin_encounter("duel", "ann", PARTY)
    await engine.controls.delete_player(PlayerName("duel", deleted))
    await engine.end_encounter("duel", "ann", begun.encounter_id, Result.WON)
    await engine.flush()
    assert deleted not in {key.owner for key in await everything(store)}
    rest = [name for name in MEMBERS if name != deleted]
    assert await counts(engine, rest) == {(0, 0, 1) if deleted == "ann" else (1, 1, 0)}


async def test_no_record_names_another_member(store):
    engine, names = replica(store), [f"member-number-{n}" for n in range(16)]
    begun = await engine.begin_encounter("duel", names[0], Brief(teammates=names[1:]))
    stored = b"".join(snapshot.data for snapshot in (await everything(store)).values())
    assert await counts(engine, names) == {(0, 0, 1)}
    assert b"member-number" not in stored
    assert begun.encounter_id.split(".")[1].encode() not in stored


@pytest.mark.parametrize(
    ("brief", "reason", "words"),
    [
        (Brief(teammates=["cy", "di", "cy"]), Reason.FIELD_INVALID, r"teammates\[2\].*twice"),
        (Brief(teammates=["ann"]), Reason.FIELD_INVALID, r"teammates\[0\].*hosts"),
        (Brief(teammates=["cy", ""]), Reason.FIELD_REQUIRED, r"teammates\[1\]"),
        (Brief(teammates=["x" * 257]), Reason.LIMIT_EXCEEDED, r"teammates\[0\]"),
        (Brief(teammates=list(map(str, range(16)))), Reason.LIMIT_EXCEEDED, "teammates.*15"),
        (Brief(teammates=["anonymous." + "0" * 32]), Reason.RECORD_NOT_FOUND, r"teammates\[0\]"),
        (Brief(conditions={"gaer": 1}, teammates=["cy"]), Reason.FIELD_INVALID, "conditions.*gear"),
        (Brief(conditions={"gear": float("nan")}), Reason.FIELD_INVALID, "conditions.*finite"),
        (Brief(conditions={"gear": float("-inf")}), Reason.FIELD_INVALID, "conditions.*finite"),
    ],
)
async def test_a_bad_brief_names_its_field_and_changes_nothing(brief, reason, words):
    engine = replica("memory://", "conditions.gear.range = [0, 100]")
    with pytest.raises(RefusalError, match=words) as caught:
        await engine.begin_encounter("duel", "ann", brief)
    assert caught.value.reason is reason
    assert await everything(engine.store) == {}


async def test_losses_that_the_host_never_ends_count_for_every_member():
    engine = replica("memory://")
    for is_ended in (False, True, False):
        begun = await engine.begin_encounter("duel", "ann", PARTY)
        if is_ended:
            await engine.end_encounter("duel", "ann", begun.encounter_id, Result.WON)
    assert {(count, wins) for count, wins, _ in await counts(engine)} == {(2, 1)}


async def test_a_party_does_not_drag_the_solo_level_along_under_max_step():
    engine = replica("memory://", "max_step = 0.05")
    alone = (await engine.begin_encounter("duel", "ann")).encounter.opponent_level
    for _ in range(15):
        begun = await engine.begin_encounter("duel", "ann", Brief(teammates=["cy"]))
        await engine.end_encounter("duel", "ann", begun.encounter_id, Result.WON)
    assert begun.encounter.opponent_level > alone + 0.3
    assert (await engine.begin_encounter("duel", "ann")).encounter.opponent_level <= alone + 0.0501


async def test_a_device_needs_a_teammates_ticket(start_replica, clock):
    service = await start_replica(keys=[ADMIN_KEY])
    ann, bo, eve = [await service.token("player", player=name) for name in ("ann", "bo", "eve")]

    async def ticket():
        made = await service.call("CreateTicket", bo, player="bo", holder="ann", lifetime_s=60)
        return made["ticket"]

    async def refusals(key, player, text):
        """Of naming a teammate, and of each call on their population."""
        calls = (
            service.call("BeginEncounter", key, player=player, teammates=[text]),
            service.call("Spawn", key, species="crow", population=text),
            service.call("Report", key, species="crow", population=text),
            service.call("GetPopulation", key, species="crow", population=text),
        )
        answers = await asyncio.gather(*calls, return_exceptions=True)
        return [str(a).split(":")[0] if isinstance(a, RefusedError) else "" for a in answers]

    good, refused = await ticket(), ["TICKET_INVALID"] * 4
    assert await refusals(ann, "ann", "bo") == ["TICKET_INVALID", *["NOT_ALLOWED"] * 3]
    assert await refusals(eve, "eve", good) == refused
    for forged in (good[:-2] + "eve", good.replace("_18", "_19", 1)):
        assert await refusals(ann, "ann", forged) == refused
    with pytest.raises(RefusedError, match="NOT_ALLOWED"):
        await service.call("CreateTicket", eve, player="bo", holder="eve")
    assert {key.owner for key in await everything(service.store, "forest")} <= {"", "bo"}

    assert await refusals(ann, "ann", good) == [""] * 4
    assert (await service.census("bo"))["open_count"] == 1
    await service.play("WON", "ann", ann, teammates=[good])
    assert (await service.engine.controls.player(PlayerName("forest", "bo"))).skill.win_count == 1

    clock.now += 60
    assert await refusals(ann, "ann", good) == refused
    fresh = await ticket()
    await service.call("DeletePlayer", player="bo")
    assert await refusals(ann, "ann", fresh) == refused


async def test_conditions_and_scores_pass_through_both_ports(start_replica):
    game = 'name = "forest"\n[director.conditions]\ngear.range = [0, 100]'
    service = await start_replica(games=[game])
    gear = [{"name": "gear", "value": 30}]
    with pytest.raises(RefusedError, match='FIELD_INVALID: conditions has "gear" twice'):
        await service.call("BeginEncounter", player="p", conditions=gear * 2)
    begun = await service.call("BeginEncounter", player="p", conditions=gear)
    ending = {"game": "forest", "player": "p", "encounter_id": begun["encounter_id"]}
    for result, score in itertools.product(("SCORED", "WON"), (-0.1, 1.5, "NaN", None, 0.5)):
        if (result, score) not in (("SCORED", 0.5), ("WON", None)):
            ended = await service.call(
                "EndEncounter", **ending, result=f"RESULT_{result}", score=score
            )
            assert (ended["status"], ended["message"][:5]) == ("STATUS_INVALID", "score")
    *_, body = await service.post(
        "EndEncounter", "", ending | {"result": "RESULT_SCORED", "score": 0.25}
    )
    assert b"STATUS_RECORDED" in body
    skill = (await service.engine.controls.player(PlayerName("forest", "p"))).skill
    assert (skill.win_count, skill.usuals["gear"].mean) == (0.25, 0.3)
