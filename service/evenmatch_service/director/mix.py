"""The mix of content that a game's players meet, over which `preserve` meets the target.

It holds a fixed number of contents, each at its latest difficulty, so it follows what is learned
of them at once. In a game of more, they are a fair sample, by the unbiased space-saving algorithm.
"""

from collections import defaultdict
from dataclasses import dataclass

from evenmatch_service.director.lesson import ContentLesson
from evenmatch_service.director.maths import clip, evenly_spread, logit, sigmoid

UNNAMED = -1
"""The tag of the encounters that name no content, which are ordinary by definition."""
_NEWTON_STEPS = 5
_CLOSE_ENOUGH = 0.02
"""In chance. The step that is taken from there leaves about a hundredth of it."""


@dataclass(slots=True)
class MixEntry:
    weight: float
    difficulty: float = 0.0
    contested: float = 1.0
    unfamiliarity: float = 0.0
    """The mean, over those who play it."""


Mix = dict[int, MixEntry]
"""By the content's tag."""
Bands = list[tuple[float, float]]
"""The share and the mean difficulty of the contents in each band of one logit."""


def add(mix: Mix, content: ContentLesson, weight: float, turn: int, size: int) -> None:
    if content.tag not in mix:
        if not weight:
            return
        inherited = 0.0
        if len(mix) >= size:
            lightest = min(mix, key=lambda tag: mix[tag].weight)
            inherited = mix[lightest].weight
            if evenly_spread(turn) * (inherited + weight) >= weight:
                mix[lightest].weight += weight
                return
            del mix[lightest]
        mix[content.tag] = MixEntry(inherited, unfamiliarity=content.unfamiliarity)
    entry = mix[content.tag]
    entry.difficulty, entry.contested = content.difficulty, content.contested
    if weight:
        entry.weight += weight
        entry.unfamiliarity += weight / entry.weight * (content.unfamiliarity - entry.unfamiliarity)


def shares(mix: Mix, named_share: float) -> dict[int, float]:
    """Each content's share of the play whose result is in doubt."""
    scale = named_share / (sum(entry.weight for entry in mix.values()) or 1.0)
    weights = {tag: scale * entry.weight * entry.contested**2 for tag, entry in mix.items()}
    weights[UNNAMED] = 1.0 - named_share
    total = sum(weights.values())
    return {tag: weight / total for tag, weight in weights.items() if weight}


def bands(mix: Mix, share_of: dict[int, float], first_try_cost: float) -> Bands:
    sums: defaultdict[int, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for tag, share in share_of.items():
        entry = mix.get(tag)
        difficulty = entry.difficulty + first_try_cost * entry.unfamiliarity if entry else 0.0
        band = sums[round(difficulty)]
        band[0] += share
        band[1] += share * difficulty
    return [(share, moment / share) for share, moment in sums.values() if share] or [(1.0, 0.0)]


def lead_for(mix: Bands, target: float, attenuation: float) -> float:
    """The lead over ordinary content, in logits, at which the mean chance is the target."""
    lead = logit(target) / attenuation + sum(share * difficulty for share, difficulty in mix)
    for _ in range(_NEWTON_STEPS if len(mix) > 1 else 0):
        mean, rise = 0.0, 1e-9
        for share, difficulty in mix:
            chance = sigmoid(attenuation * (lead - difficulty))
            mean += share * chance
            rise += share * chance * (1.0 - chance)
        lead += clip((target - mean) / rise, -1.0, 1.0) / attenuation
        if abs(target - mean) < _CLOSE_ENOUGH:
            break
    return lead
