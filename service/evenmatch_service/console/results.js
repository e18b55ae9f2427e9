// How to speak of a game's results, which are wins and losses in some games and scores in others.

const WINS = {
  title: "Win rate",
  figure: "win rate",
  series: "Won",
  expected: "chance to win",
  expectedTitle: "Chance to win",
  got: "won",
  of: "of",
  above: "win too often",
  below: "win too rarely",
  tooHard: (s) => `lose${s} too often`,
  tooEasy: (s) => `win${s} too often`,
};

const SCORES = {
  title: "Mean score",
  figure: "mean score",
  series: "Scored",
  expected: "expected score",
  expectedTitle: "Expected score",
  got: "averaged",
  of: "in",
  above: "score too high",
  below: "score too low",
  tooHard: (s) => `score${s} too low`,
  tooEasy: (s) => `score${s} too high`,
};

/** A game with a few draws is still one of wins and losses. */
export const termsFor = ({ scoredShare }) => (scoredShare > 0.5 ? SCORES : WINS);
