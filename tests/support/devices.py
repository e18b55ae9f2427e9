"""A game client's outbox, by hand, over JSON."""

import json

GENES = {"crow": {"speed": 0.5, "sight": 0.3, "stealth": 0.2}, "wolf": {"health": 1, "attack": 0}}


class Device:
    def __init__(self, replica, clock, player="p", key="", name="d"):
        self._replica, self._clock, self._key = replica, clock, key
        self._names = {"game": "forest", "player": player, "device": name}
        self.outbox, self.number, self.skew_s, self.rules_version = [], 0, 0, ""
        self.run = ""

    def add(self, **event):
        self.number += 1
        self.outbox.append({"number": self.number, "run": self.run, **event})

    def play(self, result, level=0.5, brief=None, age_s=0, **fields):
        played = {"id": f"{self._names['device']} {self.number}", "brief": brief or {}}
        played |= {"beganAtS": self._clock() + self.skew_s - age_s, "opponentLevel": level}
        self.add(encounter=played | {"result": f"RESULT_{result}"} | fields)

    def score(self, species="crow", **fields):
        agent = {"species": species, "genome": {"genes": GENES.get(species, {})}}
        self.add(agent=agent | {"fate": "FATE_DIED", "stats": {"score": self.number}} | fields)

    async def send(self, replica, **fields):
        """The status, headers and answer. The outbox stays, as when a reply is lost."""
        body = {"nowS": self._clock() + self.skew_s, "rulesVersion": self.rules_version}
        body |= self._names | {"events": self.outbox[:128]} | fields
        status, headers, text = await replica.post("Sync", self._key, body)
        return status, headers, json.loads(text)

    async def sync(self, **fields):
        status, _, answer = await self.send(self._replica, **fields)
        assert status == 200, answer
        self.outbox = [each for each in self.outbox if each["number"] > answer["acknowledged"]]
        self.rules_version = answer.get("rules", {}).get("version", self.rules_version)
        return answer
