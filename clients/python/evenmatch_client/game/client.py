"""What a game calls."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from typing import NamedTuple, Self

from evenmatch_client.game.agent import Agent
from evenmatch_client.game.documents import Document, parse, write
from evenmatch_client.game.encounter import Brief, Encounter
from evenmatch_client.game.link import Link
from evenmatch_client.game.log import Log
from evenmatch_client.game.plan import Plan
from evenmatch_client.game.play import Play
from evenmatch_client.game.saving import Saving
from evenmatch_client.game.settings import Settings
from evenmatch_client.game.storage import Storage
from evenmatch_client.game.transport import ThreadTransport, Transport
from evenmatch_client.model import Fate, Result

SAVE_INTERVAL_S = 5.0
SUSPENDED_VERSION = 1
_WAITING_TICK_S = 0.002
_LOGGER = logging.getLogger("evenmatch")


class _Waiting(NamedTuple):
    """An encounter that has been asked for, and is not ready."""

    brief: Document
    deadline: float
    on_ready: Callable[[Encounter], None] | None
    is_alive: Callable[[], bool] | None


class GameClient:
    """One player's client. Use it from one thread, and call `tick` every frame."""

    def __init__(
        self,
        settings: Settings,
        storage: Storage,
        transport: Transport | None = None,
        log: Callable[[str], None] = _LOGGER.warning,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._log = Log(log)
        self._clock = clock
        self._settings = settings = settings.checked(self._log)
        self._link = link = Link(settings, transport or ThreadTransport(), clock, self._log)
        self._plan = plan = Plan(settings.fallback, settings.game, self._log)
        self._saving = Saving(storage, settings.game, self._log)
        self._waiting: _Waiting | None = None
        self._save_at = SAVE_INTERVAL_S
        self._is_closed = False
        saved = self._saving.load(bool(plan.rules))
        if link.is_anonymous and saved.text("playerKey"):
            link.player, link.player_key = saved.text("player"), saved.text("playerKey")
        elif saved.text("player") != link.player:
            saved = Document()
        if saved.text("fallbackVersion") == plan.fallback_version:  # Or a new build knows better.
            plan.follow(saved)
        self._play = Play(settings, plan, saved, clock, self._log)

    @property
    def player(self) -> str:
        """Empty until an anonymous player's first sign-in. Show it where support can ask for it."""
        return self._link.player

    @property
    def is_offline(self) -> bool:
        return self._link.is_offline

    @property
    def needs_key(self) -> bool:
        """The token from your back end was refused: fetch another, and call `set_key`."""
        return self._link.needs_key

    @property
    def encounter(self) -> Encounter | None:
        """The one that is ready and has not ended, even if an earlier run began it."""
        return self._play.encounter

    @property
    def agents(self) -> list[Agent]:
        """Those in play, oldest first. After a load, match them to your enemies by id."""
        return list(self._play.agents.values())

    def set_key(self, key: str) -> None:
        self._link.set_key(key)

    def ticket_for(self, holder: str) -> str:
        """This player's consent to be that one's teammate. It is empty until it has come."""
        return self._link.ticket_for(str(holder))

    def next_agent(self, species: str) -> Agent:
        return self._play.next_agent(str(species))

    def next_wave(self, budget: float) -> list[Agent]:
        return self._play.next_wave(budget)

    def report(self, agent: Agent | None, fate: Fate = Fate.DIED) -> None:
        """Closes the agent with its stats. Only an agent's first report counts."""
        if not isinstance(fate, Fate) or fate is Fate.ALIVE:
            self._log.once("fate", "a fate must be Fate.DIED, Fate.SURVIVED or Fate.UNUSED.")
        elif agent:
            self._play.report(agent, fate)

    def begin_encounter(
        self,
        on_ready: Callable[[Encounter], None] | None = None,
        brief: Brief | None = None,
        is_alive: Callable[[], bool] | None = None,
    ) -> None:
        """Calls back once, from `tick`, after one round trip on a kept connection.

        An encounter that is still open ends as a quit. If `is_alive` turns false first, there is
        no callback.
        """
        if self._is_closed:
            self._log.once("closed", "the client is closed, so begin_encounter does nothing.")
            return
        self._play.abandon()
        deadline = self._link.now + self._settings.wait_s
        self._waiting = _Waiting((brief or Brief()).write(), deadline, on_ready, is_alive)
        self._link.hurry()

    def begin_and_wait(self, brief: Brief | None = None) -> Encounter | None:
        """For a script or a turn-based game. It blocks for `wait_s` at most. None if closed."""
        self.begin_encounter(brief=brief)
        while self._waiting:
            time.sleep(_WAITING_TICK_S)
            self.tick()
        return None if self._is_closed else self.encounter

    def end_encounter(
        self,
        result: Result,
        margin: float | None = None,
        assisted: bool = False,
        score: float | None = None,
    ) -> None:
        """Also reports every agent in play. One that was not ready yet is only dropped."""
        self._waiting = None
        if self._play.encounter:
            measure = score if result is Result.SCORED else margin
            self._play.clear(self._play.count(result, measure, assisted))
            self._link.is_urgent = True
            self._save()

    def checkpoint(self, score: float, brief: Brief | None = None) -> Encounter | None:
        """Ends one slice of endless play, and begins the next at once. Agents stay in play.

        The next has the same brief unless you give another.
        """
        if not (last := self._play.encounter):
            self._log.once("checkpoint", "checkpoint needs an encounter that is ready.")
            return None
        self._play.count(Result.SCORED, score)
        self._link.is_urgent = True
        self._play.begin(brief.write() if brief else last.brief, Document())
        self._save()
        return self._play.encounter

    def suspend(self) -> str:
        """The encounter and its agents as text, for a save slot. Play may go on."""
        header = {"format_version": SUSPENDED_VERSION, "game": self._settings.game}
        suspended = write(header | self._play.suspend())
        self._save()
        return suspended

    def resume(self, suspended: str) -> Encounter | None:
        """Puts back what `suspend` gave. However often it is loaded, it counts once."""
        document = parse(str(suspended))
        version, game = document.number("format_version"), document.text("game")
        if (version, game) != (SUSPENDED_VERSION, self._settings.game):
            self._log.once("resume", "resume needs a text that suspend gave, in this game.")
            return None
        self._waiting = None
        self._play.abandon()
        self._play.restore(document)
        self._play.suspend()
        self._save()
        return self._play.encounter

    def tick(self, now_s: float | None = None) -> None:
        """`now_s` is real time, on any clock that pausing and slow motion do not touch."""
        if self._is_closed:
            return
        if self._waiting and self._waiting.is_alive and not self._waiting.is_alive():
            self._waiting = None
        player, waiting = self.player, self._waiting
        brief = waiting.brief if waiting else None
        answer = self._link.tick(time.monotonic() if now_s is None else now_s)
        quoted = self._link.take(self._play, answer, brief) if answer else Document()
        if player and not self.player:  # They were deleted, so what was saved of them goes too.
            met = self._play.encounter
            kept = Document(encounter=met.document, suspended={met.id: True}) if met else Document()
            self._play = Play(self._settings, self._plan, kept, self._clock, self._log)
        is_ready = waiting is not None and (answer is not None or self._cannot_wait(waiting))
        if waiting and is_ready:
            self._waiting = None
            self._play.begin(waiting.brief, quoted)
        if self._link.is_due(self._play):
            self._send()
        elif is_ready or player != self.player or self._link.now >= self._save_at:
            self._save()
        # Last, so that the callback may do anything, even raise.
        if waiting and is_ready and waiting.on_ready and self._play.encounter:
            waiting.on_ready(self._play.encounter)

    def flush(self) -> None:
        """Saves now, and sends what is waiting. Call it when the game may be suspended."""
        if self._is_closed:
            return
        if len(self._play.outbox) and not (self.is_offline or self._link.must_sign_in):
            self._link.hurry()
            if self._link.can_send:
                self._send()
        self._save()

    def close(self) -> None:
        """An open encounter stays open for the next run. What is not sent goes then, too."""
        self._waiting = None
        if not self._play.encounter:
            self._play.clear(are_scored=True)
        self.flush()
        self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _cannot_wait(self, waiting: _Waiting) -> bool:
        """With no rules at all, a second try is worth waiting for."""
        is_pausing = not (self._link.is_calling or self._link.can_send)
        is_hopeless = self.is_offline or (is_pausing and bool(self._plan.rules))
        return is_hopeless or self._link.now >= waiting.deadline

    def _send(self) -> None:
        """Saved first, or a kill would let an event be made again under another number."""
        self._save()
        current = self._waiting or self._play.encounter
        self._link.send(self._play, current.brief if current else None)

    def _save(self) -> None:
        if self._is_closed:  # Another client may have the storage by now.
            return
        self._save_at = self._link.now + SAVE_INTERVAL_S
        state = Document(player=self.player, playerKey=self._link.player_key, **self._play.saved())
        state["fallbackVersion"] = self._plan.fallback_version
        self._saving.save(state, self._plan.saved() | {"outbox": self._play.outbox.saved()})
