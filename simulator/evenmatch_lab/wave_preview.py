"""The waves of `evenmatch simulate`: the mix that a game's costs give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from evenmatch_service.cli.terminal import fail_on, out, print_table
from evenmatch_service.engine.limits import MAX_SPAWN_COUNT
from evenmatch_service.engine.play.waves import check_budget
from evenmatch_service.errors import RefusalError
from evenmatch_service.evolution.waves.mix import Mix, Price, prices_of
from evenmatch_service.evolution.waves.scores import Tally
from evenmatch_service.evolution.waves.spending import Purse, exactly
from evenmatch_service.game.definition import Game
from evenmatch_service.game.wording import show

_WAVE_COUNT = 60
_DEAREST_IN_BUDGET = 6
_MOST_TRIED = 16
"""Species that are tried as the best, since each takes a run of its own."""
_ROUNDING = 0.02


class _Run(NamedTuple):
    first: dict[str, int]
    shares: dict[str, float]


def run(game: Game, budget: float | None) -> None:
    """Prints nothing for a game without costs, unless it is given a budget."""
    if not (prices := prices_of(game)) and budget is None:
        return
    budget = _usual_budget(prices) if budget is None else budget
    with fail_on(RefusalError):
        check_budget(game.name, prices, budget)
    alike = _play(prices, budget, None)
    tried = list(prices)[:_MOST_TRIED] if game.adapts else []
    runs = {name: _play(prices, budget, name) for name in tried}

    def row(name: str, price: Price) -> list[str]:
        others = [run.shares[name] for best, run in runs.items() if best != name]
        shares = [price.max_share, alike.shares[name]]
        if name in runs:
            shares += [runs[name].shares[name], *sorted(others)[:1]]
        first_count = alike.first.get(name, 0)
        return [name, f"{price.cost:g}", str(first_count), *(f"{share:.0%}" for share in shares)]

    out.print(f"Waves in {show(game.name)}, with a budget of {budget:g}", style="bold")
    headings = ["Species", "Cost", "In wave 1", "max_share", "All alike"]
    print_table(headings + ["If best", "If not"] * bool(runs), map(row, prices, prices.values()))
    out.print(
        f"\nShares of the budget over {_WAVE_COUNT} simulated waves, in which all species do "
        "alike for their cost, or one does twice as well. Try another size with --budget."
    )
    for note in _notes(prices, budget, [alike, *runs.values()]):
        out.print(note)
    out.print()


def _usual_budget(prices: Mapping[str, Price]) -> float:
    costs = [exactly(price.cost) for price in prices.values()]
    return float(min(_DEAREST_IN_BUDGET * max(costs), MAX_SPAWN_COUNT * min(costs)))


def _play(prices: Mapping[str, Price], budget: float, best: str | None) -> _Run:
    mix, tallies, waves = Mix(), dict.fromkeys(prices, Tally()), []
    counts: Counter[str] = Counter()
    for _ in range(_WAVE_COUNT):
        mix.learn(tallies)
        waves.append(mix.choose(prices, budget, lean=1))
        counts.update(waves[-1])
        for name, count in waves[-1].items():
            total = count * prices[name].cost * (2 if name == best else 1)
            tallies[name] = Tally(0, counts[name], count, total)
    whole = _WAVE_COUNT * budget
    return _Run(waves[0], {name: counts[name] * p.cost / whole for name, p in prices.items()})


def _notes(prices: Mapping[str, Price], budget: float, runs: list[_Run]) -> Iterator[str]:
    purse = Purse([price.cost for price in prices.values()], budget)
    for index, (name, price) in enumerate(prices.items()):
        most = max(run.shares[name] for run in runs)
        if price.cost > budget:
            yield f"{show(name)} never appears, since it costs more than the budget."
        elif not purse.can_buy(index):
            yield f"{show(name)} never appears, since other mixes spend more of this budget."
        elif len(prices) > 1 and most > price.max_share + _ROUNDING:
            yield f"{show(name)} passes its max_share, since the budget is always spent fully."
