// What can move an opponent level, in a designer's words. `explanation.proto` defines each.

/** The kinds that a designer asks about, so that those which added nothing can be named too. */
export const KINDS = ["content", "party", "conditions", "help", "arm", "limits"];

const cause = (title, kind, words, key) => ({ title, kind, words, key });

const CAUSES = {
  SKILL: cause("Skill", "", "Alone, they would win half of the time at this level."),
  PARTY: cause("Party", "party", "Their teammates' skills, and the party's size."),
  CONDITIONS: cause(
    "Conditions",
    "conditions",
    "Offsets how much better or worse off than usual they were.",
    "compensate",
  ),
  TARGET: cause(
    "The game's target",
    "",
    "From even odds to the win rate that the game wants.",
    "target_win_rate",
  ),
  ARM_TARGET: cause("The arm's target", "arm", "The experiment gives this arm another win rate."),
  PACING: cause("Pacing", "", "This turn has its own win rate.", "pacing"),
  CONTENT_TARGET: cause("The content's target", "content", "It has its own win rate."),
  REQUEST_TARGET: cause("The call's target", "", "The game's code asked for another win rate."),
  CONTENT: cause("Content", "content", "Offsets how hard or easy this content is for them."),
  CONTENT_MIX: cause(
    "Content",
    "content",
    "Offsets the game's contents as a whole. A hard one stays harder than an easy one.",
    "content",
  ),
  SHORTFALL: cause(
    "Harder contents lately",
    "content",
    "Their chances have been under the target.",
  ),
  HELP: cause("Help", "help", "They kept losing this content.", "help_after"),
  SURPLUS: cause("Making up", "", "Their results so far are over or under the target.", "make_up"),
  ALLY: cause("Ally", "", "Balances an ally who is stronger or weaker than the middle."),
  FLOOR: cause("Floor", "limits", "The game has no easier level.", "min_opponent_level"),
  CEILING: cause("Ceiling", "limits", "The game has no harder level.", "max_opponent_level"),
  REQUEST_FLOOR: cause("The call's floor", "limits", "The game's code allowed nothing easier."),
  REQUEST_CEILING: cause("The call's ceiling", "limits", "The game's code allowed nothing harder."),
  PIN: cause("Pin", "", "An admin's level replaces the director's."),
  REQUEST_LEVEL: cause("The call's level", "", "The game's code chose the level itself."),
  FIXED_LEVEL: cause("Fixed level", "", "The game file sets the level.", "opponent_level"),
  OFF_SWITCH: cause("Defaults", "", "The game is switched to its defaults.", "default_level"),
  AS_AUTHORED: cause("As authored", "", "The game does not adapt.", "adapt"),
  ARM_AS_AUTHORED: cause("The arm plays as authored", "arm", "It does not adapt.", "default_level"),
  MAX_STEP: cause("Largest step", "limits", "A level moves only so far at once.", "max_step"),
  RETRY: cause("Retry", "limits", "It is never harder than the try that was lost."),
  RUNG: cause("Ladder", "limits", "Only its rungs can be played.", "opponent_ladder"),
  OFFLINE: cause(
    "The device's choice",
    "",
    "It chooses offline, and at every checkpoint. The rows above are what the service would have given when the result arrived.",
  ),
  EARLIER_PLAN: cause(
    "Chosen earlier",
    "",
    "The game fetched the level before play. The rows above are from when the result arrived.",
  ),
};

/** With pacing, `target_win_rate` has no effect. */
const PACED_TARGET = cause(
  "The game's target",
  "",
  "From even odds to the mean of the game's targets.",
  "pacing",
);

/** A newer replica may have written a cause that this one has no name for. */
export const causeOf = (part, hasPacing) =>
  (hasPacing && part.cause === "CAUSE_TARGET" ? PACED_TARGET : undefined) ??
  CAUSES[String(part.cause).replace("CAUSE_", "")] ??
  cause("Another cause", "", "A newer version of the service noted it.");

export const hasCause = ({ explanation }, name) =>
  Boolean(explanation?.parts.some((part) => part.cause === `CAUSE_${name}`));
