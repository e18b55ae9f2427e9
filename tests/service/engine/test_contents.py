"""Listing, showing and resetting contents."""

import json

import pytest

from evenmatch_service import ids
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.content import Content, Rating, Tally, tag_of
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.mix import MixEntry
from evenmatch_service.engine.admin import contents
from evenmatch_service.engine.play import learning
from evenmatch_service.records.campaign import Row
from evenmatch_service.records.director import Learned
from evenmatch_service.records.registry import ANONYMOUS_CONTENT, CONTENT, KNOWLEDGE
from evenmatch_sim.players.direction.session import SURE_LOSS, SURE_WIN, Session
from tests.support.campaigns import campaign_of
from tests.support.directors import director_of
from tests.support.games import AWKWARD_IDS, FOREST_TEXT
from tests.support.records import damage, write
from tests.support.replicas import RefusedError

ANONYMOUS = ids.anonymous_id("key")
EQUALISED = FOREST_TEXT.replace("target_win_rate = 0.7", 'content = "equalise"')


@pytest.fixture
def no_waits(monkeypatch):
    """For a lone replica, which the test flushes itself."""
    monkeypatch.setattr(contents, "HAND_OVER_S", 0)
    monkeypatch.setattr(contents, "FRESH_S", 0)
    monkeypatch.setattr(learning, "FRESH_S", -1)


async def play(replica, content, results, player="p"):
    for result in results:
        await replica.play({"W": "WON", "L": "LOST"}[result], player, content=content)
    await replica.engine.flush()


async def start_from(replica, ratings):
    """Gives the game starting knowledge of these contents, the first of which is in its mix."""
    knowledge = Knowledge.new(DEFAULT_CONFIG)
    first, rating = next(iter(ratings.items()))
    knowledge.mix = {tag_of("field"): MixEntry(99.0), tag_of(first): MixEntry(1.0, rating.estimate)}
    known = export_knowledge(knowledge, {name: Content(each) for name, each in ratings.items()})
    text = EQUALISED.replace("[director]", '[director]\nknowledge = "known.json"')
    files = [{"name": "known.json", "text": json.dumps(known)}]
    await replica.call("PutGame", text=text, files=files)


async def listed(replica, page_size=5):
    found, token = [], ""
    while True:
        page = await replica.call("ListContents", page_size=page_size, page_token=token)
        assert len(page["contents"]) <= page_size
        found += page["contents"]
        if not (token := page["next_page_token"]):
            by_name = {each["content"]: each for each in found}
            assert len(by_name) == len(found)
            return by_name


async def summary(replica, content):
    return (await replica.call("GetContent", content=content))["summary"]


async def first_level(replica, player, content):
    return (await replica.call("BeginEncounter", player=player, content=content))["opponent_level"]


async def is_in_mix(replica, content, anonymous=False):
    model = await replica.engine.learners.of("forest", anonymous).model()
    return tag_of(content) in model.shares


@pytest.mark.parametrize("store_url", ["sqlite", "redis", "cluster"], indirect=True)
async def test_pages_give_each_content_once_whoever_knows_it(start_replica, store_url):
    replica = await start_replica(store_url)
    starting = AWKWARD_IDS[:7]
    await start_from(replica, dict.fromkeys([*starting, "unplayed"], Rating(1.0, 5.0)))
    casts = (["p"], [ANONYMOUS], ["p", ANONYMOUS])
    players_of = {name: casts[n % 3] for n, name in enumerate(AWKWARD_IDS)}
    for name, players in players_of.items():
        for player in players:
            await play(replica, name, "LLW", player)
    await play(replica, "", "WL")
    found = await listed(replica)
    unplayed = found.pop("unplayed")
    assert found.keys() == players_of.keys()
    for name, each in found.items():
        count = len(players_of[name])
        assert each["tries"] == {"count": 3 * count, "win_rate": pytest.approx(1 / 3)}
        assert each["first_tries"] == {"count": count, "win_rate": 0}
        assert each["active_time"] == "2027-01-15T08:00:00Z"
        assert each["of_anonymous_players"] == (players_of[name] == [ANONYMOUS])
        assert each["in_starting_knowledge"] == (name in starting)
        assert each == await summary(replica, name)
    assert (unplayed["tries"], unplayed["first_tries"]) == ({"count": 0}, {"count": 0})
    assert {"extra_level", "active_time"} & unplayed.keys() == {"extra_level"}


async def test_ten_thousand_contents_are_listed(start_replica):
    replica, names = await start_replica(), [f"map-{n}" for n in range(10_000)]
    data = CONTENT.encode(Learned(Content(Rating(1.0, 5.0), tries=Tally(4, 1))))
    keys = [CONTENT.key("forest", name=name) for name in names[:6000]]
    keys += [ANONYMOUS_CONTENT.key("forest", name=name) for name in names[4000:]]
    rows = [Row(name, tries=(number, 0.0)) for number, name in enumerate(names)]
    await replica.store.commit([write(data, key=key) for key in keys] + campaign_of("forest", rows))
    found = await listed(replica, 1000)
    assert [found[name]["tries"]["count"] for name in names] == list(range(10_000))
    of_anonymous = [found[name]["of_anonymous_players"] for name in names]
    assert of_anonymous == [False] * 6000 + [True] * 4000


@pytest.mark.parametrize(
    ("method", "fields", "complaint"),
    [
        ("ListContents", {"page_token": "nonsense"}, "FIELD_INVALID: page_token"),
        ("ListContents", {"page_token": "0.é"}, "FIELD_INVALID: page_token"),
        ("ListContents", {"page_token": "9" * 30 + "."}, "FIELD_INVALID: page_token"),
        ("ListContents", {"page_size": 1001}, "LIMIT_EXCEEDED: page_size"),
        ("ListContents", {"game": "forrest"}, "GAME_NOT_FOUND"),
        ("GetContent", {"content": "cave"}, "RECORD_NOT_FOUND"),
        ("GetContent", {"content": "x" * 257}, "LIMIT_EXCEEDED: content"),
        ("ResetContent", {}, "content is required"),
    ],
)
async def test_a_mistaken_call_is_refused(start_replica, method, fields, complaint):
    with pytest.raises(RefusedError, match=complaint):
        await (await start_replica()).call(method, **fields)


@pytest.mark.parametrize("is_anonymous", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_difficulties_and_sure_results_are_near_the_truth(seed, is_anonymous):
    session = Session(None, 10, seed)
    game = session.director = director_of(seed=seed)
    game.engine.insight.listen(game.engine.events)
    for number, person in enumerate(session.people(60)):
        person.name = ids.anonymous_id(person.name) if is_anonymous else person.name
        session.play(person, SURE_WIN, content="tutorial")
        session.ordinary(person, 18)
        session.play(person, -1.0, content="easy")
        session.retry(person, "boss", 2.0)
        for _ in range(3):
            session.play(person, SURE_LOSS, content="broken")
            session.play(person, SURE_LOSS if number >= 35 else 0.0, content="patched")
    game.run(game.engine.flush())
    found, _ = game.run(game.engine.contents.page("duel", 0, ""))
    sure = {name: each.sure_result for name, each in found.items() if each.sure_result is not None}
    assert sure == {"tutorial": True, "broken": False, "patched": False}
    for name, truth in {"map-0": 0.0, "easy": -0.1, "boss": 0.2}.items():
        level, sd = found[name].extra
        assert abs(level - truth) < 4 * sd < 0.6
    assert found["easy"].extra.level < 0.0 < found["boss"].extra.level - 0.05


async def test_one_players_run_does_not_make_a_content_sure(start_replica):
    replica = await start_replica()
    await play(replica, "cave", "L" * 30)
    assert (await summary(replica, "cave"))["sure_result"] == "SURE_RESULT_UNSPECIFIED"


async def test_a_reset_reaches_what_another_replica_holds(start_replica, store_url):
    here, there = [await start_replica(store_url, games=[EQUALISED]) for _ in range(2)]
    for player in ("p", "q", ANONYMOUS):
        await play(there, "cave", "WLWL", player)
        await play(there, "boss", "LWLLLL", player)
    assert await first_level(there, "a", "boss") < await first_level(there, "b", "new")
    assert [await is_in_mix(there, "boss", each) for each in (False, True)] == [True, True]
    # In a game of this age, lessons wait for their batch.
    await there.engine.records.decide(KNOWLEDGE.key("forest"), KNOWLEDGE, make_mature)
    await there.engine.flush()
    there.engine.learners.of("forest")._seen.clear()
    await there.play("LOST", "r", content="boss")
    assert there.engine.learners.of("forest")._waiting

    assert (await here.call("ResetContent", content="boss"))["existed"]
    await there.engine.flush()
    for replica in (here, there):
        assert list(await listed(replica)) == ["cave"]
        for newcomer in (replica.grpc, ids.anonymous_id(replica.grpc)):
            level = await first_level(replica, newcomer, "boss")
            other = ids.anonymous_id(newcomer) if ids.is_anonymous(newcomer) else f"{newcomer}+"
            assert level == await first_level(replica, other, "new")
            assert not await is_in_mix(replica, "boss", ids.is_anonymous(newcomer))
        shown = (await replica.call("GetGameInsight"))["director"]["contents"]
        assert [each["name"] for each in shown] == ["cave"]
    assert await is_in_mix(there, "cave")
    assert (await here.call("GetPlayer", player="p"))["summary"]["counted_encounter_count"] == 10


def make_mature(record):
    record.state.state.lesson_count = 20_000
    record.save(record.state)


@pytest.mark.parametrize("store_url", ["memory", "sqlite"], indirect=True)
async def test_a_reset_sets_starting_knowledge_aside(start_replica, store_url, no_waits):
    replica = await start_replica(store_url)
    await start_from(replica, {"boss": Rating(2.0, 30.0), "cave": Rating(-1.0, 30.0)})
    assert (await summary(replica, "boss"))["extra_level"] == pytest.approx(0.22, abs=0.03)
    assert await is_in_mix(replica, "boss")
    assert (await replica.call("ResetContent", content="boss"))["existed"]
    assert await first_level(replica, "a", "boss") == await first_level(replica, "b", "new")
    assert not await is_in_mix(replica, "boss")
    found = await listed(replica)
    assert ("extra_level" in found["boss"], "extra_level" in found["cave"]) == (False, True)

    await play(replica, "boss", "W")
    assert (await summary(replica, "boss"))["first_tries"] == {"count": 1, "win_rate": 1}
    assert await is_in_mix(replica, "boss")
    await replica.call("ResetContent", content="boss")
    assert not await is_in_mix(replica, "boss")


@pytest.mark.parametrize("kind", [CONTENT, ANONYMOUS_CONTENT], ids=lambda kind: kind.name)
async def test_a_damaged_content_is_listed_and_can_be_reset(start_replica, kind, no_waits):
    replica = await start_replica()
    for player in ("p", ANONYMOUS):
        await play(replica, "boss", "LW", player)
    await damage(replica.store, kind.key("forest", name="boss"))
    await damage(replica.store, KNOWLEDGE.key("forest"))
    assert (await listed(replica))["boss"]["unreadable"]
    assert (await summary(replica, "boss"))["unreadable"]
    assert (await replica.call("ResetContent", content="boss"))["existed"]
    assert not (await replica.call("ResetContent", content="boss"))["existed"]
    await play(replica, "boss", "W")
    assert (await summary(replica, "boss"))["tries"] == {"count": 1, "win_rate": 1}
