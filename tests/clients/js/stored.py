"""What a server has stored of a player."""

import json

from tests.support.replicas import ADMIN_KEY, path_of


def call(server, method, **fields):
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {ADMIN_KEY}"}
    body = json.dumps({"game": "forest"} | fields)
    return json.loads(server.request("POST", path_of(method), body, headers)[2])


def stored(server, player, species="wolf"):
    """Their results as they were counted, and how many of their agents were scored."""
    history = call(server, "GetPlayerInsight", player=player).get("encounters", [])
    history.sort(key=lambda each: each["number"])  # It comes by the second in which each began.
    census = call(server, "GetPopulation", species=species, population=player)
    return [each["result"].removeprefix("RESULT_") for each in history], census.get(
        "scoredCount", 0
    )
