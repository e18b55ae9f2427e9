"""The options of `evenmatch replay` that its errors name."""

RANGE_OPTIONS = {
    "level": "--level-range",
    "ally_level": "--ally-range",
    "margin": "--margin-range",
    "score": "--score-range",
}
