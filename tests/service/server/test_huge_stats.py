"""Any finite fitness is valid, and must leave every figure finite."""

import json
import math
import re
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

LARGEST = sys.float_info.max


async def report(replica, species, agents, fate, scores):
    outcomes = [
        {"agent_id": agent["id"], "fate": fate, "stats": [{"name": "score", "value": score}]}
        for agent, score in zip(agents, scores, strict=True)
    ]
    answer = await replica.call("Report", species=species, population="p", outcomes=outcomes)
    assert [receipt["fitness"] for receipt in answer["receipts"]] == scores


async def metrics(replica):
    page = (await replica.request("GET", "/metrics"))[2].decode()
    return [sample for family in text_string_to_metric_families(page) for sample in family.samples]


@pytest.mark.parametrize("species", ["wolf", "crow"])
@pytest.mark.parametrize("pair", [[LARGEST] * 2, [-LARGEST] * 2, [LARGEST, -LARGEST]])
async def test_huge_scores_leave_metrics_and_answers_finite(start_replica, species, pair):
    async def fitness_sum():
        return sum(s.value for s in await metrics(replica) if s.name == "evenmatch_fitness_sum")

    replica = await start_replica()
    for fate, scores in [("DIED", pair), ("ALIVE", pair), ("DIED", [5e-324, 0])] * 3:
        agents = await replica.spawn(species=species, count=8)
        await report(replica, species, agents, f"FATE_{fate}", scores * 4)
        answers = [
            await replica.census(species=species),
            await replica.call("GetPopulationInsight", species=species, population="p"),
            await replica.call("GetGameInsight"),
        ]
        assert not re.search("Infinity|NaN", json.dumps(answers))
    assert all(math.isfinite(sample.value) for sample in await metrics(replica))

    before = await fitness_sum()
    await report(replica, species, await replica.spawn(species=species), "FATE_DIED", [5])
    assert await fitness_sum() == before + 5
