"""The records of evolution: a population, and what a species' populations share."""

from __future__ import annotations

from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import astuple

from evenmatch_service.evolution.adaptive import terms
from evenmatch_service.evolution.adaptive.rule import Adaptive
from evenmatch_service.evolution.adaptive.sharing import Shared
from evenmatch_service.evolution.agents import ROW, Agents
from evenmatch_service.evolution.editions import Edition
from evenmatch_service.evolution.population import Population
from evenmatch_service.evolution.thesis.rule import Thesis
from evenmatch_service.evolution.waves.mix import Account, Mix, Wave
from evenmatch_service.evolution.waves.scores import Scores
from evenmatch_service.game.genes import Layout
from evenmatch_service.records.arrays import pack, shape, unpack
from evenmatch_service.records.fields import Count, Time

Amount = Annotated[float, Meta(ge=-1e300, le=1e300)]


class StoredLayout(Struct, frozen=True):
    """A record names its own traits, which is how it follows an edited game."""

    trade_offs: tuple[tuple[str, ...], ...]
    free: tuple[str, ...]
    choices: tuple[tuple[str, tuple[str, ...]], ...]


class StoredAgents(Struct):
    rows: Annotated[bytearray, shape(ROW, "agents")]
    genomes: Annotated[bytearray, shape("<f4", "agents", "traits")]


class StoredAdaptive(Struct, tag="adaptive"):
    fitness: Annotated[bytearray, shape("<f8", "window")]
    codes: Annotated[bytearray, shape("u1", "columns", "window")]
    model: Annotated[bytearray, shape("<f4", 4, "terms")]
    representatives: Annotated[bytearray, shape("<f4", 24, "traits")]
    weights: Annotated[bytearray, shape("<f4", 24)]
    idle: Annotated[bytearray, shape("<i4", 24)]
    rng_state: Count
    in_play: float
    prior_strength: float
    pace: float
    last_spawn: Count
    streak: Count
    wave: float


class StoredThesis(Struct, tag="thesis"):
    representatives: Annotated[bytearray, shape("<f4", "families", "traits")]
    best_fitness: Annotated[bytearray, shape("<f8", "families")]
    latest_fitness: Annotated[bytearray, shape("<f8", "families", 3)]
    delta: Annotated[bytearray, shape("<f8", "families")]
    spawned_last: Annotated[bytearray, shape("?", "families")]
    previous_total: Annotated[bytearray, shape("<f8", 1)]


class StoredPopulation(Struct):
    secret: bytes
    layout: StoredLayout
    selection: StoredAdaptive | StoredThesis
    open_agents: StoredAgents
    spawn_count: Count
    scored_count: Count
    active_at: Time = 0
    frozen_with: StoredAgents | None = None
    evolution_share: Annotated[float, Meta(ge=0, le=1)] = 1.0
    recent_count: Count = 0
    recent_total: Amount = 0.0
    pool_count: Count = 0
    device_spawn_count: Count = 0
    last_numbers: dict[int, Count] = {}
    agent_marks: bytes = b""
    pool_end: Count = 0
    editions: list[tuple[Count, tuple[int, ...]]] = []


class StoredShared(Struct):
    layout: StoredLayout
    tags: Annotated[bytearray, shape("<u8", "populations")]
    contribution_counts: Annotated[bytearray, shape("u1", "populations")]
    coefficients: Annotated[bytearray, shape("<f2", "populations", "gene terms")]


class StoredScores(Struct):
    tag: Count
    scored_count: Count
    waves: list[tuple[Count, Amount]]


class StoredAccount(Struct):
    species: str
    scores: StoredScores
    owed: Amount
    room: Amount


class StoredWave(Struct):
    number: Count
    request: Count
    budget: float
    level: float | None
    counts: dict[str, Annotated[int, Meta(ge=1, le=256)]]


class StoredMix(Struct):
    wave_count: Count
    accounts: list[StoredAccount]
    recent: list[StoredWave]
    active_at: Time


def from_population(population: Population) -> StoredPopulation:
    selection, frozen_with = population.selection, population.frozen_with
    is_adaptive = isinstance(selection, Adaptive)
    return pack(
        StoredPopulation,
        population,
        layout=from_layout(population.layout),
        selection=pack(StoredAdaptive, selection) if is_adaptive else pack(StoredThesis, selection),
        open_agents=pack(StoredAgents, population.open_agents),
        frozen_with=None if frozen_with is None else pack(StoredAgents, frozen_with),
    )


def to_population(stored: StoredPopulation) -> Population:
    sizes = _sizes(layout := to_layout(stored.layout))
    rule = Adaptive if isinstance(stored.selection, StoredAdaptive) else Thesis
    fields = unpack(
        stored,
        layout=layout,
        selection=rule(**unpack(stored.selection, sizes)),
        open_agents=Agents(**unpack(stored.open_agents, sizes)),
        frozen_with=Agents(**unpack(stored.frozen_with, sizes)) if stored.frozen_with else None,
        editions=list(map(Edition._make, stored.editions)),
    )
    return Population(**fields)


def from_shared(state: tuple[Layout, Shared]) -> StoredShared:
    return pack(StoredShared, state[1], layout=from_layout(state[0]))


def to_shared(stored: StoredShared) -> tuple[Layout, Shared]:
    layout = to_layout(stored.layout)
    fields = unpack(stored, _sizes(layout))
    del fields["layout"]
    return layout, Shared(**fields)


def from_mix(mix: Mix) -> StoredMix:
    accounts = [
        StoredAccount(name, pack(StoredScores, account.scores), account.owed, account.room)
        for name, account in mix.accounts.items()
    ]
    recent = [StoredWave(*wave) for wave in mix.recent]
    return StoredMix(mix.wave_count, accounts, recent, mix.active_at)


def to_mix(stored: StoredMix) -> Mix:
    accounts = {
        account.species: Account(Scores(*astuple(account.scores)), account.owed, account.room)
        for account in stored.accounts
    }
    recent = [Wave(*astuple(wave)) for wave in stored.recent]
    return Mix(stored.wave_count, accounts, recent, stored.active_at)


def from_layout(layout: Layout) -> StoredLayout:
    return StoredLayout(layout.trade_offs, layout.free, layout.choices)


@lru_cache(maxsize=1024)  # A species' populations all hold the same one.
def to_layout(stored: StoredLayout) -> Layout:
    return Layout(stored.trade_offs, stored.free, stored.choices)


@lru_cache(maxsize=1024)
def _sizes(layout: Layout) -> dict[str, Any]:
    return {
        "traits": layout.width,
        "columns": layout.width + terms.LEVEL_COLUMNS,
        "terms": int(terms.design_of(layout)[terms.TERM, -1]),
        "gene terms": terms.gene_term_count(layout),
    }
