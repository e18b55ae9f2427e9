"""However a device plays, its records stay within the bound that the manual states."""

import re

from evenmatch_service.store.contract import Scope
from tests.support.games import FOREST_TEXT
from tests.support.pages import PAGES
from tests.support.records import listed

STATED = re.search(
    r"at most (\d+) KB, plus (\d+) KB for each species, plus (\d+) KB for each of its traits",
    " ".join(PAGES["docs/reference/service.md"].split()),
)
WIDE = "[species.wide]\nfitness.score = 1\n[species.wide.traits]\n" + "".join(
    f"trait_{n} = {{ range = [0, 1] }}\n" for n in range(64)
)


async def test_the_greediest_anonymous_player_stays_within_the_bound(start_replica):
    replica = await start_replica(games=[FOREST_TEXT + WIDE])
    player = (await replica.call("SignIn"))["player"]
    all_species = replica.engine.games.game("forest").species
    for name, species in all_species.items():
        for _ in range(2):
            agents = await replica.spawn(player, name, count=256)
            await replica.report(agents, player, name, next(iter(species.fitness)))
        for n in range(8):
            await replica.spawn(player, name, count=256, level=0.5, request_id=str(n))
        assert (await replica.census(player, name))["open_count"] == 512
    brief = {"target_win_rate": 0.5, "opponent_level": 0.5, "ally_level": 0.5}
    brief |= {"min_opponent_level": 0.1, "max_opponent_level": 0.9}
    for n in range(150):
        await replica.play("WON", player, content=f"{n:0256}")
    for n in range(70):
        await replica.call("BeginEncounter", player=player, content=f"{n:0256}", **brief)

    await replica.engine.flush()
    snapshots = await replica.store.load(await listed(replica.store, Scope("forest", player)))
    base, per_species, per_trait = map(int, STATED.groups())
    bound = base + sum(per_species + per_trait * len(s.traits) for s in all_species.values())
    assert 0.7 * bound < sum(len(snapshot.data) for snapshot in snapshots) / 1000 <= bound
