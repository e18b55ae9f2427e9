"""Every kind of record. Each comment gives the parts of its key: game, owner and name.

A record with an owner is that player's or population's, and is deleted with them.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.player import Player
from evenmatch_service.evolution.adaptive.sharing import Shared
from evenmatch_service.evolution.history import History
from evenmatch_service.evolution.population import Population
from evenmatch_service.evolution.waves.mix import Mix
from evenmatch_service.game.genes import Layout
from evenmatch_service.records import (
    activity,
    campaign,
    director,
    evolution,
    format_2,
    games,
    history,
)
from evenmatch_service.records.director import Learned
from evenmatch_service.records.experiments import Bucket
from evenmatch_service.records.kind import Kind, Retention
from evenmatch_service.store.contract import Key

# No parts: one for the whole store.
CATALOGUE = Kind[games.StoredCatalogue](
    "catalogue", games.StoredCatalogue, 3, 3, format_2.catalogue
)
SWEEP = Kind[games.Sweep]("sweep", games.Sweep, 3, 3, format_2.sweep)
# A number as the owner, which picks a shard.
CANARY = Kind[games.Canary]("canary", games.Canary, 3, 3)

# A game.
SETTINGS = Kind[games.Settings]("settings", games.Settings, 3, 3, format_2.settings)
SIGN_INS = Kind[games.SignIns]("sign-ins", games.SignIns, 3, 3, format_2.sign_ins)
DELETIONS = Kind[games.Deletions]("deletions", games.Deletions, 3, 3)
KNOWLEDGE = Kind[Learned[Knowledge]](
    "knowledge",
    director.StoredKnowledge,
    version=3,
    compatible_since=3,
    migrate=format_2.knowledge,
    to_state=director.to_knowledge,
    from_state=director.from_knowledge,
)
# A game, and a revision's source id.
SOURCE = Kind[games.Source]("source", games.Source, 3, 3, format_2.source)
# A game, and a species or, for the director, no name.
ACTIVITY = Kind[activity.Activity]("pulse", activity.Activity, 3, 3, format_2.activity)
# A game, and a species.
SHARED = Kind[tuple[Layout, Shared]](
    "shared",
    evolution.StoredShared,
    version=3,
    compatible_since=3,
    migrate=format_2.shared,
    to_state=evolution.to_shared,
    from_state=evolution.from_shared,
)
# A game, and a content.
CONTENT = Kind[Learned[Content]](
    "content",
    director.StoredContent,
    version=3,
    compatible_since=3,
    migrate=format_2.content,
    to_state=director.to_content,
    from_state=director.from_content,
    retention=Retention.WHEN_IDLE,
)
# A game, and an experiment's name with a bucket's number.
PARTICIPANTS = Kind[Bucket]("participants", Bucket, 3, 3)
# A game, and a bucket's number.
CAMPAIGN = Kind[campaign.Bucket]("campaign", campaign.Bucket, 3, 3)
# A game, and a digest of an anonymous player's id.
TOMBSTONE = Kind[games.Tombstone]("tombstone", games.Tombstone, 3, 3)
# A game, and a list's number.
DEVICE_CONTENTS = Kind[games.DeviceContents](
    "device-contents", games.DeviceContents, 3, 3, format_2.device_contents
)

# A game, and a player as the owner.
IDENTITY = Kind[games.Identity](
    "identity", games.Identity, 3, 3, format_2.identity, retention=Retention.WITH_OWNER
)
PLAYER_HISTORY = Kind[history.PlayerHistory](
    "player-history",
    history.StoredPlayerHistory,
    version=3,
    compatible_since=3,
    migrate=format_2.player_history,
    to_state=history.to_player_history,
    from_state=history.from_player_history,
)
PLAYER = Kind[Player](
    "player",
    director.StoredPlayer,
    version=3,
    compatible_since=3,
    migrate=format_2.player,
    to_state=director.to_player,
    from_state=director.from_player,
    retention=Retention.WITH_OWNER,
    history=PLAYER_HISTORY,
)

# A game, a population as the owner, and a species.
POPULATION_HISTORY = Kind[History](
    "population-history",
    history.StoredPopulationHistory,
    version=3,
    compatible_since=3,
    migrate=format_2.population_history,
    to_state=history.to_population_history,
    from_state=history.from_population_history,
)
POPULATION = Kind[Population](
    "population",
    evolution.StoredPopulation,
    version=3,
    compatible_since=3,
    migrate=format_2.population,
    to_state=evolution.to_population,
    from_state=evolution.from_population,
    retention=Retention.WITH_OWNER,
    history=POPULATION_HISTORY,
)
# A game, and a population as the owner.
MIX = Kind[Mix](
    "mix",
    evolution.StoredMix,
    version=3,
    compatible_since=3,
    to_state=evolution.to_mix,
    from_state=evolution.from_mix,
    retention=Retention.WITH_OWNER,
)

# Anonymous players teach records of their own, since anyone can make any number of them.
ANONYMOUS_SHARED = replace(SHARED, name="anonymous-shared")
ANONYMOUS_KNOWLEDGE = replace(KNOWLEDGE, name="anonymous-knowledge")
ANONYMOUS_CONTENT = replace(CONTENT, name="anonymous-content")
ANONYMOUS_DEVICE_CONTENTS = replace(DEVICE_CONTENTS, name="anonymous-device-contents")

KINDS: dict[str, Kind[Any]] = {
    each.name: each for each in list(globals().values()) if isinstance(each, Kind)
}
"""By name. A store may also hold kinds of a newer release, which are exported and deleted too."""
HISTORY_KINDS = {kind.history.name for kind in KINDS.values() if kind.history}


def history_keys(keys: Iterable[Key]) -> list[Key]:
    """Of those records that have a history."""
    kinds = ((key, KINDS.get(key.kind)) for key in keys)
    return [key._replace(kind=kind.history.name) for key, kind in kinds if kind and kind.history]
