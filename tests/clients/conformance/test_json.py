"""The cores that have a JSON parser of their own, against Python's, on seeded random input."""

import json
import math
import random

import pytest

from tests.clients.conformance.core import cores_with
from tests.clients.conformance.game import step

CHARACTERS = 'ab "\\/\b\f\n\r\t\x01\x1f\x7féß森\u2028\ufffd🐺'
NUMBERS = [0, -0.0, 1, -17, 0.1, 1.25, 1e-7, 1.2e-7, 1e21, 2**53, 1.5e300, 1e-300]


def any_value(rng, depth=0):
    def text():
        return "".join(rng.choices(CHARACTERS, k=rng.randrange(6)))

    makers = [text, lambda: rng.choice([True, False, None, *NUMBERS]), lambda: rng.gauss(0, 1e3)]
    if depth < 4:
        makers.append(lambda: [any_value(rng, depth + 1) for _ in range(rng.randrange(4))])
        makers.append(lambda: {text(): any_value(rng, depth + 1) for _ in range(rng.randrange(4))})
    return rng.choice(makers)()


def mutate(rng, text):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        insert = rng.choice(["", *'{}[]",:\\-+.eE0u tn', "NaN", "\\u12", "01", "\n"])
        text = text[:start] + insert + text[start + rng.randrange(3) :]
    return text


def strictly(text):
    """The value in a list, [] if the text is not JSON, or None if parsers may differ on it."""

    def refuse(name):
        raise ValueError(name)

    try:
        value = json.loads(text, parse_constant=refuse, parse_int=float)
    except ValueError:
        return []
    written = json.dumps(value, ensure_ascii=False)
    has_halves = any("\ud800" <= character <= "\udfff" for character in written)
    return None if has_halves or "Infinity" in written or "\\u0000" in written else [value]


def same(ours, theirs):
    if type(ours) is not type(theirs):
        return False
    if isinstance(ours, dict):
        return ours.keys() == theirs.keys() and all(same(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(ours, float):
        return math.isclose(ours, theirs, rel_tol=1e-12, abs_tol=1e-305)
    return ours == theirs


@pytest.mark.parametrize("core", cores_with("PARSES_JSON"), indirect=True)
async def test_the_parser_is_right_and_survives_anything(scene):
    game, rng, cases, valid_count = scene.launch(), random.Random(1), [], 0
    for _ in range(1500):
        options = {"ensure_ascii": rng.random() < 0.5, "indent": rng.choice([None, 1])}
        text = json.dumps([any_value(rng)], **options)
        cases += [text, mutate(rng, text)]
    answers = await game.batch(step("json", text=case) for case in cases)
    for case, answer in zip(cases, answers, strict=True):
        if (expected := strictly(case)) is not None:
            assert answer["ok"] == bool(expected), case
            assert not expected or same(strictly(answer["text"]), expected), case
            valid_count += bool(expected)
    assert 1500 < valid_count < 2500
    for case in ("[" * 100_000, '{"a":' * 20_000, "[" * 5000 + "]" * 5000, "", '"\\'):
        assert not (await game.do("json", text=case))["ok"]
