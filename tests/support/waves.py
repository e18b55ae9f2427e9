"""Games whose species have costs."""

from evenmatch_service.game.parsing import parse_game


def horde_text(name="forest", more="", **species):
    """Each species is given as its cost, or as its cost and its `max_share`."""
    lines = [f'name = "{name}"']
    for key, price in species.items():
        cost, max_share = price if isinstance(price, tuple) else (price, None)
        lines += [f"[species.{key}]", "fitness = { score = 1 }"]
        lines += ["traits = { speed = { range = [1, 9], scale = [1, 2] } }"]
        lines += [f"cost = {cost}"] * (cost is not None)
        lines += [f"max_share = {max_share}"] * (max_share is not None)
    return "\n".join([*lines, more])


def horde(**arguments):
    return parse_game(horde_text(**arguments).encode(), "horde.toml")
