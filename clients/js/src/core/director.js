// A small director for one player, which carries on from whatever the service last said.

import { between, clip, shareOf, sum } from "./arithmetic.js";
import { asRecord, byName, child, children, filled, number, numbers, table, text, texts } from "./documents.js";
import { valueOf } from "./plan.js";
import { nearestRow, USUAL_LEAD } from "./version-1.js";

/** @typedef {ReturnType<Director["outlook"]>} Outlook */

const MOST_CONTENTS = 128;
const USUAL_SLOPE = 8.2;
const NEWCOMER_VARIANCE = 0.02;
const LARGEST_VARIANCE = 0.09;
const PRACTICE_ENCOUNTERS = 30;
const USUAL_ENCOUNTERS = 20;
const SURPRISE_DECAY = 0.85;
const USUAL_SURPRISE = 1.4;
const JUMP_SD = 0.04;
const DISPERSION_DECAY = 0.93;
const EVOLUTION_STEP = 0.2;
const LARGEST_SURPLUS = 1.5;

export class Director {
  #plan;
  #standing;
  /** The most recently played last. @type {Map<string, Doc>} */
  #contents = new Map();
  #memory;

  /** @param {Plan} plan @param {Doc} saved */
  constructor(plan, saved) {
    this.#plan = plan;
    this.#standing = filled(saved.standing) ?? { ...child(plan.fallback.standing) };
    this.#memory = child(saved.memory);
    const contents = child(saved.contents);
    for (const name of texts(saved.contentOrder ?? Object.keys(contents))) this.#keep(name, child(contents[name]));
  }

  /** An object puts a name such as "12" first, so the order is kept beside it. */
  saved() {
    const contentOrder = [...this.#contents.keys()];
    return { standing: this.#standing, contents: asRecord(this.#contents), contentOrder, memory: this.#memory };
  }

  get evolutionShare() {
    return clip(number(this.#standing.evolutionShare, 1));
  }

  /** @param {Doc} answer @param {string} name The content's. @param {boolean} isCurrent It has heard of every result. */
  follow(answer, name, isCurrent) {
    const [standing, content] = [filled(answer.standing), filled(answer.content)];
    const skills = { ...child(this.#standing.skills), ...child(standing?.skills) };
    if (standing && isCurrent) this.#standing = { ...standing, skills };
    if (content && (isCurrent || !this.#contents.has(name))) this.#keep(name, content);
  }

  /** What is known of such an encounter, at any level. @param {Doc} brief */
  outlook(brief) {
    const { director: rules, model } = this.#plan;
    const [name, size] = [text(brief.content), 1 + texts(brief.teammates).length];
    const [content, skills] = [this.#content(name), child(this.#standing.skills)];
    const usualSkill = number(child(skills[1]).mean, number(rules.defaultLevel) + USUAL_LEAD);
    const { mean, variance } = belief(skills[size], usualSkill, NEWCOMER_VARIANCE);
    const skill = { mean: clip(mean, -2, 3), variance: Math.min(variance, LARGEST_VARIANCE) };
    const known = belief(content.difficulty, number(model.mixMean), number(model.contentVariance, 1.5));
    const difficulty = name ? known : { mean: 0, variance: 0 };
    const targets = numbers(rules.targets);
    const paced = targets[Math.floor(Math.abs(number(this.#standing.encounterCount)) % targets.length)];
    const target = clip(first(brief.targetWinRate, content.targetWinRate, paced, 0.7), 0.01, 0.99);
    const [low, high] = spanOf(brief).map((level) => clip(level, ...spanOf(rules)));
    const [slope, conditions] = [Math.max(number(model.slope, USUAL_SLOPE), 1), this.#conditions(brief)];
    const effect = sum(conditions.map((each) => each.effect));
    return { name, size, content, skill, difficulty, target, low, high, slope, conditions, effect };
  }

  /** Levels, as the service would give them. @param {Doc} brief */
  choose(brief) {
    const { director: rules, model, isDirected, adapts } = this.#plan;
    const { pinnedOpponentLevel, pinnedAllyLevel } = this.#standing;
    const [outlook, threats] = [this.outlook(brief), numbers(model.threats)];
    const lastAlly = first(adapts && this.#memory.allyLevel, rules.defaultLevel, 0);
    const allyLevel = rules.ally === true ? first(pinnedAllyLevel, brief.allyLevel, rules.allyLevel, lastAlly) : 0;
    const threat = this.#threatFor(outlook) + number(model.allyWeight) * (allyLevel - 0.5);
    let level = shareOf(threats, threat);
    const [last, step] = [number(this.#memory.opponentLevel, level), number(rules.maxStep, 1)];
    level = isDirected && adapts ? clip(level, last - step, last + step) : number(rules.defaultLevel, 0.5);
    level = first(
      pinnedOpponentLevel,
      brief.opponentLevel,
      rules.opponentLevel,
      clip(level, outlook.low, outlook.high),
    );
    const winChance = isDirected ? this.#predict(outlook, level, allyLevel).chance : 0;
    const isOutOfReach = threat < between(threats, outlook.low) || threat > between(threats, outlook.high);
    return { opponentLevel: level, allyLevel, winChance, saturated: isDirected && isOutOfReach };
  }

  /** @param {string} content @param {number} opponentLevel @param {number} allyLevel */
  knobs(content, opponentLevel, allyLevel) {
    const usual = children(this.#plan.director.knobs);
    const values = [...usual, ...children(this.#content(content).knobs)].map((given) => {
      /** @type {Doc} */
      const knob = { integer: usual.find((each) => each.name === given.name)?.integer, ...given };
      const level = knob.follows === "ally" ? allyLevel : opponentLevel;
      return [knob.name, number(nearestRow(knob, level)?.value, valueOf(knob, level))];
    });
    return Object.fromEntries(values);
  }

  /** @param {Doc} played A PlayedEncounter. */
  learn(played) {
    const score = scoreOf(played, this.#plan.director);
    if (score === undefined) return;
    const [outlook, model, standing] = [this.outlook(child(played.brief)), this.#plan.model, this.#standing];
    const { name, size, content, skill, difficulty, target, low, slope, conditions, effect } = outlook;
    const [opponentLevel, allyLevel] = [number(played.opponentLevel), number(played.allyLevel)];
    const { chance, k } = this.#predict(outlook, opponentLevel, allyLevel);
    const worth = this.#worth(score, chance, 1 - k * k);
    const [residual, information] = [worth * (score - chance), worth * chance * (1 - chance)];
    if (score > target || opponentLevel <= low) {
      standing.evolutionShare = clip(this.evolutionShare + EVOLUTION_STEP * (score - target));
    }
    if (number(this.#plan.director.makeUpLogits)) {
      standing.surplus = clip(number(standing.surplus) + score - target, -LARGEST_SURPLUS, LARGEST_SURPLUS);
    }

    difficulty.mean -= k * difficulty.variance * residual;
    difficulty.variance -= (k * difficulty.variance) ** 2 * information;
    if (name) this.#keep(name, { ...content, difficulty, lossesInARow: score ? 0 : number(content.lossesInARow) + 1 });

    const [count, gain] = [number(standing.encounterCount), k * slope * skill.variance];
    const practice = Math.exp(-count / PRACTICE_ENCOUNTERS) / PRACTICE_ENCOUNTERS;
    const surprise = SURPRISE_DECAY * number(this.#memory.surprise) + score - chance;
    skill.mean += gain * residual + practice * number(model.practiceGain) + effect / USUAL_ENCOUNTERS;
    skill.variance += number(model.driftVariance, 2e-4) - gain ** 2 * information;
    skill.variance += (JUMP_SD * Math.max(Math.abs(surprise) - USUAL_SURPRISE, 0)) ** 2;
    standing.skills = { ...child(standing.skills), [size]: skill };
    standing.usuals = { ...child(standing.usuals), ...asRecord(conditions.map((each) => [each.name, each.nextUsual])) };
    standing.encounterCount = count + 1;
    this.#memory.surprise = surprise;
    if (!setsOpponentLevel(child(played.brief))) this.#memory.opponentLevel = opponentLevel;
    if (!("allyLevel" in child(played.brief))) this.#memory.allyLevel = allyLevel;
  }

  /** @param {string} name @returns {Doc} */
  #content(name) {
    const [shipped, kept] = [child(child(this.#plan.fallback.contents)[name]), filled(this.#contents.get(name))];
    if (!kept || this.#plan.source === "saved") return kept ?? shipped;
    return { ...shipped, difficulty: kept.difficulty, lossesInARow: kept.lossesInARow };
  }

  /** @param {string} name @param {Doc} content */
  #keep(name, content) {
    this.#contents.delete(name);
    this.#contents.set(name, content);
    const [oldest] = this.#contents.keys();
    if (this.#contents.size > MOST_CONTENTS) this.#contents.delete(oldest);
  }

  /** What each adds to skill, and where it moves the usual. @param {Doc} brief */
  #conditions(brief) {
    return [...table(brief.conditions)].flatMap(([name, value]) => {
      const rules = byName(this.#plan.director.conditions).get(name);
      if (!rules) return [];
      const share = shareOf(numbers(rules.range), value);
      const usual = number(child(this.#standing.usuals)[name], share);
      const effect = number(child(this.#plan.model.effects)[name]) * (share - usual);
      const nextUsual = usual + (share - usual) / USUAL_ENCOUNTERS;
      return [{ name, effect, compensated: number(rules.compensate) * effect, nextUsual }];
    });
  }

  /** The one that meets the target, beside a middling ally. @param {Outlook} outlook */
  #threatFor({ name, content, skill, difficulty, target, slope, conditions }) {
    const { director: rules, model } = this.#plan;
    const isEqualised = !name || rules.equalises === true || "targetWinRate" in content;
    const aim = isEqualised
      ? difficulty
      : { mean: number(model.mixMean), variance: Math.abs(number(model.mixVariance)) };
    const k = attenuation(slope ** 2 * skill.variance + aim.variance);
    const helpAfter = first(content.helpAfter, rules.helpAfter, 0);
    const steps = helpAfter ? Math.max(number(content.lossesInARow) + 1 - helpAfter, 0) : 0;
    const lead = Math.log(target / (1 - target)) / k + aim.mean - steps * Math.log(1 - target);
    const makeUp = number(rules.makeUpLogits) * number(this.#standing.surplus);
    return skill.mean + sum(conditions.map((each) => each.compensated)) - (lead - makeUp) / slope;
  }

  /** The chance of a win, and how far doubt has flattened it. @param {Outlook} outlook @param {number} level @param {number} allyLevel */
  #predict({ skill, difficulty, slope, effect }, level, allyLevel) {
    const { allyWeight, threats } = this.#plan.model;
    const strength = skill.mean + effect + number(allyWeight) * (allyLevel - 0.5);
    const k = attenuation(slope ** 2 * skill.variance + difficulty.variance);
    const logOdds = k * (slope * (strength - between(numbers(threats), level)) - difficulty.mean);
    return { chance: 0.5 + 0.5 * Math.tanh(0.5 * logOdds), k };
  }

  /** In wins or losses. @param {number} score @param {number} chance @param {number} doubt */
  #worth(score, chance, doubt) {
    const [error, partiality] = [Math.abs(number(this.#memory.error)), Math.abs(number(this.#memory.partiality))];
    const noise = (error + 0.1) / (error + 0.1 + partiality);
    this.#memory.error = DISPERSION_DECAY * error + (score - chance) ** 2;
    this.#memory.partiality = DISPERSION_DECAY * partiality + score * (1 - score);
    return 1 / (noise + ((1 - noise) * doubt * chance * (1 - chance) * 8) / Math.PI);
  }
}

/** @param {Doc} brief */
export const setsOpponentLevel = (brief) =>
  ["opponentLevel", "minOpponentLevel", "maxOpponentLevel"].some((key) => key in brief);

/** Of a brief, or of the rules. @param {Doc} doc */
export const spanOf = (doc) => [number(doc.minOpponentLevel), number(doc.maxOpponentLevel, 1)];

/** The first that is a number. @param {unknown[]} values */
const first = (...values) => numbers(values)[0];

/** @param {number} variance */
const attenuation = (variance) => 1 / Math.sqrt(1 + (Math.PI / 8) * variance);

/** @param {unknown} known @param {number} mean @param {number} variance What to believe otherwise. */
function belief(known, mean, variance) {
  return { mean: number(child(known).mean, mean), variance: Math.max(number(child(known).variance, variance), 0) };
}

/** Undefined if it does not count. @param {Doc} played @param {Doc} rules */
function scoreOf({ result, score, assisted }, { quits, assistedWins }) {
  if (result === "RESULT_QUIT") return quits === "ignore" ? undefined : 0;
  if (assisted && result !== "RESULT_LOST" && assistedWins !== "win") return assistedWins === "ignore" ? undefined : 0;
  return number(score, Number(result === "RESULT_WON"));
}
