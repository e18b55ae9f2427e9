"""The games that this replica answers for just now."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from evenmatch_service import ids
from evenmatch_service.director.config import DEFAULT_CONFIG, DirectorConfig
from evenmatch_service.director.exchange import StartingKnowledge
from evenmatch_service.engine.limits import check_id
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution import population
from evenmatch_service.experiment.allocation import Allocation, Assignment, Schedule, rescheduled
from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.wording import show, suggest


def warm_up(game: Game) -> None:
    """Compiles what the game needs. The first time on a machine, that takes some seconds."""
    for species in {s.selection: s for s in game.species.values()}.values():
        population.warm_up(species)


def not_served(game: str, known: Collection[str]) -> RefusalError:
    message = f"game {show(game)} is not served here. {suggest(game, known)}"
    return RefusalError(Reason.GAME_NOT_FOUND, message)


class Games:
    def __init__(
        self, games: Iterable[Game] = (), director: DirectorConfig = DEFAULT_CONFIG
    ) -> None:
        self.director_config = director
        self._games: dict[str, Game] = {}
        self._starts: dict[str, StartingKnowledge] = {}
        self._on_defaults: set[str] = set()
        self._schedules: dict[str, dict[str, Schedule]] = {}
        self._allocations: dict[str, Allocation] = {}
        self._arms: dict[str, dict[str, Game]] = {}
        self._targets_digests: dict[str, int] = {}
        for game in games:
            self.serve(game)

    def __iter__(self) -> Iterator[Game]:
        return iter(self._games.values())

    def serve(
        self, game: Game, *, use_defaults: bool = False, schedules: Mapping[str, Schedule] = {}
    ) -> None:
        """Adds the game, or replaces the one of its name."""
        knowledge = game.director.knowledge if game.director else None
        self._starts[game.name] = StartingKnowledge(knowledge, self.director_config)
        self._games[game.name] = game
        (self._on_defaults.add if use_defaults else self._on_defaults.discard)(game.name)
        self._schedules[game.name] = rescheduled(schedules, game.experiment, 0)
        self._allocations.pop(game.name, None)
        if experiment := game.experiment:
            self._arms[game.name] = arms = {arm: game.under(arm) for arm in experiment.arms}
            schedule = self._schedules[game.name][experiment.name]
            adapts = {arm: each.adapts for arm, each in arms.items()}
            self._allocations[game.name] = Allocation(experiment.name, schedule, adapts)
        played = self._arms[game.name].values() if experiment else [game]
        targets = [(each.director.targets, each.adapts) for each in played if each.director]
        own = [(name, rate) for name in game.contents if (rate := game.content_target(name))]
        self._targets_digests[game.name] = ids.digest([targets, sorted(own)])

    def targets_digest(self, game: str) -> int:
        """It changes with the targets of the game, its arms or its contents, and with `adapt`."""
        return self._targets_digests[game]

    def uses_defaults(self, game: str) -> bool:
        return game in self._on_defaults

    def evolves(self, game: str, arm: str = "") -> bool:
        """If not, its agents are the designer's defaults, and their scores teach nothing."""
        return self.game(game, arm).adapts and not self.uses_defaults(game)

    def schedules(self, game: str) -> Mapping[str, Schedule]:
        return self._schedules[game]

    def allocation(self, game: str) -> Allocation | None:
        return self._allocations.get(game)

    def arm_of(self, game: str, player: str) -> str:
        """It is "" in a game without an experiment."""
        return allocation.arm_of(player) if (allocation := self._allocations.get(game)) else ""

    def assign(self, game: str, party: Sequence[str]) -> dict[str, Assignment]:
        return allocation.assign(party) if (allocation := self._allocations.get(game)) else {}

    def start(self, game: str) -> StartingKnowledge:
        return self._starts[game]

    def find(self, name: str) -> Game | None:
        return self._games.get(name)

    def game(self, name: str, arm: str = "") -> Game:
        """As an arm plays it, if one is named."""
        if name not in self._games:
            check_id("game", name)
            raise not_served(name, self._games)
        return self._arms[name][arm] if arm else self._games[name]

    def species(self, game: str, name: str) -> Species:
        known = self.game(game).species
        check_id("species", name)
        if name not in known:
            message = f"species {show(name)} is not in game {show(game)}. {suggest(name, known)}"
            raise RefusalError(Reason.SPECIES_NOT_FOUND, message)
        return known[name]

    def direction(self, game: str, arm: str = "") -> Direction:
        if (direction := self.game(game, arm).director) is None:
            message = f"game {show(game)} has no encounters; add a [director] table to its file"
            raise RefusalError(Reason.NO_DIRECTOR, message)
        return direction
