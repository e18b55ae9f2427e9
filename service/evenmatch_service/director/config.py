"""Every constant of the director. A designer sets none: they are here to be swept and ablated."""

# ruff: noqa: RUF009 - the defaults that are made by calls are tuples.

import math
from dataclasses import dataclass
from typing import NamedTuple

DAY_S = 86_400.0


class Prior(NamedTuple):
    """What is assumed of one of a game's parameters before any play, and its bounds."""

    mean: float
    sd: float
    least: float
    most: float


class Jumps(NamedTuple):
    """Sudden changes, as of a skill or a patched content."""

    chance: float
    """At each result."""
    logits: float
    """The change that is looked for."""
    sd: float
    """The doubt that each result adds, once a jump is certain."""


def _log_prior(median: float, sd: float, least: float, most: float) -> Prior:
    return Prior(math.log(median), sd, math.log(least), math.log(most))


@dataclass(frozen=True, eq=False)
class DirectorConfig:
    """Skill is in units of the level range. Contents and offsets are in logits."""

    # The game's parameters.
    log_slope: Prior = _log_prior(8.2, 0.5, 1.0, 40.0)
    log_drift_sd: Prior = _log_prior(0.015, 0.45, 0.0025, 0.06)
    log_newcomer_sd: Prior = _log_prior(0.14, 0.35, 0.02, 0.8)
    log_content_sd: Prior = _log_prior(1.0, 0.5, 0.7, 4.0)
    """It stays wide however alike a game's contents are, since the next may be a boss."""
    log_offset_sd: Prior = _log_prior(0.7, 0.5, 0.3, 3.0)
    newcomer_mean: Prior = Prior(0.5, 0.12, -0.5, 1.5)
    practice_gain: Prior = Prior(0.025, 0.13, -0.3, 0.8)
    ally_weight: Prior = Prior(0.4, 0.4, -3.0, 3.0)
    ally_bend: Prior = Prior(0.0, 0.3, -0.95, 0.95)
    margin_trust: Prior = Prior(0.75, 0.35, 0.0, 1.0)
    first_try_cost: Prior = Prior(0.0, 0.3, -1.0, 3.0)
    log_steepness: Prior = Prior(0.0, 0.6, -3.0, 3.0)
    """Of each piece of the curve."""
    curve_smoothness: float = 0.1
    """Pieces this close in level are expected to be about equally steep."""
    slope_ridge: float = 0.05
    """Information about the slope that each lesson is taken to add in favour of the prior.

    Play at one target tells so little of it that any small flaw of the model would carry it off.
    """
    practice_drift_sd: float = 0.015
    """How far the gain from practice may change from one newcomer to the next."""
    least_level_reach: float = 0.03
    """The ridge holds the curve's steepness over at least this far around the usual level."""
    forgetting: float = 5e-6
    """The share of the prior's variance that returns with each lesson, since games get patched."""
    recent_lessons: int = 150
    """Over which levels and names are averaged. A game may change its use of either overnight."""
    few_players: int = 20
    """A game of fewer forgets faster, so that a patch costs each of them no more encounters."""

    # A player's skill.
    practice_encounters: float = 30.0
    """The time constant of a newcomer's improvement."""
    skill_jumps: Jumps = Jumps(chance=0.0008, logits=4.0, sd=0.16)
    largest_skill_sd: float = 0.3
    largest_correction: float = 0.25
    """Sensitivities are linear, so they are not followed further than this."""
    shortest_break_s: float = 0.5 * DAY_S
    """Less counts for nothing, so that the same calls give the same levels at any pace."""
    break_s: float = 21 * DAY_S
    """A break of this length has half of the effect of an endless one."""
    break_sd: float = 0.2
    break_loss: float = 0.13
    quit_discount: float = 0.4
    """What each further quit in a row counts for, beside the one before."""
    least_quit_weight: float = 0.05
    most_begun_ahead: int = 32
    """An encounter that is still open after this many more have begun is presumed lost."""
    least_chance: float = 0.005
    """Of a loss, and of a win, whatever the skill."""

    # Margins.
    margin_sample_size: int = 96
    margin_budget: float = 6.0
    """The most, in wins, that all of a player's margins together can add or take away."""
    margin_distrust: float = 4.0
    """Times the odds of a jump: margins give way when results stop fitting."""

    # Scores.
    dispersion_decay: float = 0.93
    least_error: float = 0.1
    """Added to a player's recent squared errors, so that a few close calls do not settle it."""

    # Conditions and parties.
    effect_sd: float = 0.3
    """Of a condition's whole range. The scales below give a party's features their priors."""
    size_scale: float = 0.4
    exact_size_scale: float = 0.07
    spread_scale: float = 5.0
    usual_encounters: int = 20
    """A condition's usual value is its mean over about this many."""
    least_share: float = 0.1
    """Of an even share of a party's strength. Nobody's result is wholly another's doing."""
    party_offset_sd: float = 0.05
    party_caution: float = 0.5
    """How far below its mean, in sds of its drift, a skill resumes after long in parties."""

    # A player on a content.
    remembered_contents: int = 12
    offset_drift: float = 0.03
    """The share of an offset's lost variance that returns with each try."""
    familiarity_tries: float = 4.0
    """The time constant over which the cost of a first try wears off."""
    sure_win_log_odds: float = -1.8
    sure_loss_log_odds: float = -3.0
    """That a new content cannot be lost, and that it cannot be won."""
    tutorial_log_odds: float = 2.0
    """Added to the first for a newcomer who has not yet lost."""
    tutorial_length: float = 12.0
    """A player who has only won, or only lost, for much longer is at the wrong level."""
    upset_chance: float = 0.001
    """Of the other result, on such a content."""
    largest_streak_evidence: float = 9.0
    neighbour_variance: float = 0.5
    """How far the difficulty around a player may be from that of the contents before."""
    young_precision: float = 4.0
    """A content that is less known than this is blamed for how its players' skills have drifted."""
    drift_decay: float = 0.998

    # A content, and the mix of them.
    content_jumps: Jumps = Jumps(chance=0.002, logits=2.0, sd=0.5)
    largest_departure: float = 3.0
    """In logits: the widest that a content's prior gets, once it has proved unlike others."""
    largest_content_precision: float = 40.0
    least_evidence: float = -9.0
    largest_evidence: float = 5.0
    """No past settles for good whether a content is sure to be won, or lost."""
    due_share: float = 0.1
    due_residual: float = 1.5
    """A content's lessons may wait until they add this share to its precision, or this surprise."""
    largest_evidence_step: float = 1.2
    """So that no one player can make a well-known content look sure."""
    mix_size: int = 64
    mix_players: float = 100.0
    mix_lessons: float = 8000.0
    """The mix forgets over this many newcomers, and over this many lessons."""
    mix_run: float = 6.0
    """After this many in a row on one content, a player's encounters count for less and less."""

    # One player's influence.
    fair_shares: float = 1.25
    least_share_of_lessons: float = 0.04
    """One player may give this many equal shares of the lessons, or this share if it is more."""
    prior_lessons: float = 200.0
    """Added to those that are shared out, so that a new game's first players are heard."""
    pull_sds: float = 4.0
    least_pull_sds: float = 0.6
    """One player may move the parameters by `pull_sds` over the root of the player count, or this.

    An honest player's pull falls in the same way, and is seldom as large.
    """
    pull_lessons: float = 100.0
    """A pull fades while the game's players give this many lessons each."""
    least_recent_share: float = 0.1
    """Likewise of the `recent_lessons`, which few players may be giving."""
    streak_discount: float = 0.4
    """Times a streak's evidence squared: the odder a streak, the less it tells the game."""
    content_reach: float = 0.36
    largest_pull: float = 2.5
    """One slot can move a content by `content_reach` logits, or by this many wins if less."""
    slot_lessons: float = 10.0
    """The most that count from one slot in a row."""
    agreed_jump_odds: float = 0.2
    pull_decay: float = 0.965

    # Anonymous players together.
    anonymous_sds: float = 1.0
    anonymous_practice_sds: float = 3.0
    """Practice acts slowly and each player's results correct it, so a lie about it does little."""
    anonymous_campaign_logits: float = 3.0
    """How far the bound on a content can follow the contents before it."""
    anonymous_forgetting: float = 0.004
    anonymous_mix_players: float = 3.0
    anonymous_margin_sample_size: int = 32

    # The choice of levels.
    help_rate: float = 1.0
    allowed_shortfall: float = 1.5
    shortfall_logits: float = 0.7
    """The easing for each win by which a player's shortfall is more than allowed."""
    make_up_logits: float = 2.5
    """Under `make_up`, how much harder each win's worth of surplus makes the next encounter."""
    largest_surplus: float = 1.5
    """Either way, so that a long stay at the floor or the ceiling is soon forgotten."""
    remembered_losses: int = 4
    """A retry is kept from being harder if it is of one of this many contents last lost."""
    ally_span: float = 0.7
    """The width of the span that ally levels sweep: an sd of 0.2, short of the extremes."""
    ally_period: int = 16
    """Wins for the ally to rise and fall. Fresh draws would make the opponent lurch."""
    evolution_steps: tuple[float, float] = (0.085, 0.3)
    """At the authored enemies, and at the fittest: relief comes soon, and then settles."""
    evolution_slack: float = 1.0
    """Once evolution has given way, it goes on doing so within this many logits of the floor."""


DEFAULT_CONFIG = DirectorConfig()
