// A game's file, to read or to edit.

import { actions, ask } from "../actions.js";
import { Refusal, admin } from "../api.js";
import { h, named, patch } from "../dom.js";
import { time } from "../format.js";
import { go } from "../routes.js";
import { field, heading, options } from "../widgets.js";
import { conflictNotice } from "./conflict.js";
import { Draft } from "./draft.js";
import { preview, warningList } from "./preview.js";
import { textBox } from "./text_box.js";

const CHECK_DELAY_MS = 400;
const KEPT_REVISIONS = 20;
const OVERTAKEN = "someone saved first. Look, and save again";

const notSaved = (why) => new Refusal("NOT_SAVED", why ? `Not saved: ${why}.` : "Not saved.");

function stateOf(draft, isAdmin) {
  const { summary, files } = draft.latest;
  const origin =
    summary.origin === "ORIGIN_FILE" ? "came from the service's game file" : "was saved as an edit";
  const older = `This is an older revision.${isAdmin ? " Save to put it back." : ""} `;
  return [
    draft.isChange && h("b", draft.isOlder ? older : "Unsaved changes. "),
    `Revision ${summary.revision} ${origin}, ${time(summary.createTime)}.`,
    isAdmin && " Saving takes effect for all players at once.",
    files.length > 0 && [
      " It also uses ",
      named(files.map(({ name }) => name).join(", ")),
      ". To change such a file, run evenmatch games put.",
    ],
    draft.ownFiles.length > 0 && [
      " The older revision has another ",
      named(draft.ownFiles.join(", ")),
      ", which would come back with it.",
    ],
  ];
}

class Definition {
  title = "Definition";
  #game;
  #isAdmin;
  #actions;
  #box;
  #draft;
  #preview;
  #conflict;
  #seed = 0;
  #timer;
  /** The `#question` that the preview answers. */
  #answered;
  #isChecking = false;
  #listed;
  #state = h("p.note");
  #saved = h("p.outcome.done", { role: "status" });
  #revisions = h("select");

  constructor({ game, isAdmin, refresh, signal }) {
    [this.#game, this.#isAdmin, this.#actions] = [game, isAdmin, actions(refresh)];
    const { outcome, button } = this.#actions;
    this.#box = textBox({ isReadOnly: !isAdmin, onInput: () => this.#edited() });
    this.#draft = new Draft(this.#box);
    this.#preview = preview({
      game,
      goTo: this.#box.goTo,
      reroll: () => (this.#seed++, this.#keepChecked()),
    });
    this.#conflict = conflictNotice([
      button("button", "Keep mine", () => this.#resolve("mine")),
      button("button", "Take theirs", () => this.#resolve("theirs")),
    ]);
    const show = button("button", "Show", () => this.#open(Number(this.#revisions.value)));
    const save = button("button.primary", "Save", () => this.#save());
    const side = h(
      "section.card.side",
      isAdmin && h("div.row", save),
      [this.#state, this.#saved, outcome],
      isAdmin && [this.#conflict.node, this.#preview.node],
    );
    const top = heading("", this.title, h("div.row", field("Revision", this.#revisions), show));
    this.node = h("div", top, h("div.editor", this.#box.node, side));
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  isUnsaved() {
    return this.#draft.isUnsaved;
  }

  async refresh() {
    if (this.#game.summary.revision > (this.#draft.latest?.summary.revision ?? 0))
      await this.#receive();
    this.#showState();
    if (this.#timer) return;
    const checking = this.#keepChecked();
    // The first answer is part of the view. Later ones must not hold up the rest of the page.
    if (!this.node.isConnected) await checking;
  }

  async #receive(revision = 0) {
    this.#draft.receive(await admin("GetGame", { game: this.#game.name, revision }));
  }

  #showState() {
    const draft = this.#draft;
    const { revision } = draft.latest.summary;
    const isSaved = draft.saved?.summary.revision === revision && !draft.isChange;
    patch(this.#state, stateOf(draft, this.#isAdmin));
    patch(this.#saved, isSaved && `Saved as revision ${revision}.`);
    this.#conflict.show(draft);
    // In a conflict, the text is not yet what would be saved.
    this.#preview.node.hidden = draft.base !== draft.latest;
    this.#actions.about(revision, draft.base.summary.revision, this.#box.text);
    this.#listRevisions(revision, draft.shown.summary.revision);
  }

  #listRevisions(latest, shown) {
    if (this.#listed === `${latest} ${shown}`) return;
    this.#listed = `${latest} ${shown}`;
    const numbers = Array.from(
      { length: Math.min(latest, KEPT_REVISIONS) },
      (_, back) => latest - back,
    );
    patch(
      this.#revisions,
      options(numbers.map((each) => [each, each === latest ? `${each} (current)` : `${each}`])),
    );
    this.#revisions.value = shown;
  }

  #edited() {
    this.#draft.mergeIfClear();
    this.#showState();
    this.#preview.showOutdated();
    this.#answered = undefined;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#keepChecked();
    }, CHECK_DELAY_MS);
  }

  /** All that a check's answer depends on. */
  get #question() {
    const { revision, useDefaults } = this.#game.summary;
    return JSON.stringify([this.#draft.request, this.#seed, revision, useDefaults]);
  }

  async #check(request) {
    const checked = await admin("CheckGame", { ...request, seed: this.#seed });
    if (checked.mistakes.length || checked.game === this.#game.name) return checked;
    const { games } = await admin("ListGames");
    if (!games.some(({ game }) => game === checked.game)) return checked;
    const line = request.text.split("\n").findIndex((it) => /^\s*["']?name["']?\s*=/.test(it)) + 1;
    return { mistakes: [{ line, message: "name: another game has this name" }] };
  }

  /** One at a time, so that typing cannot pile up simulations. */
  async #keepChecked() {
    const question = this.#question;
    if (!this.#isAdmin || this.#isChecking || question === this.#answered) return;
    this.#isChecking = true;
    this.#preview.showOutdated();
    try {
      const checked = await this.#check({ ...this.#draft.request, simulate: this.#draft.isChange });
      if (question === this.#question) this.#showChecked(checked);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.#preview.showFailure(error.message);
    } finally {
      this.#isChecking = false;
    }
    if (!this.#timer) await this.#keepChecked();
  }

  #showChecked(checked) {
    this.#answered = this.#question;
    this.#box.mark(checked.mistakes);
    this.#preview.show(checked);
  }

  #resolve(side) {
    if (this.#draft.conflict) this.#draft.resolve(side);
    return this.#draft.isChange ? "Merged, and not saved yet." : "This is now their revision.";
  }

  async #open(revision) {
    const effect = h("p", "Your edit will be lost.");
    if (this.isUnsaved() && !(await ask(`Show revision ${revision}?`, effect, "Discard my edit")))
      return;
    const game = this.#game.name;
    const wanted = await admin("GetGame", { game, revision });
    const latest = await admin("GetGame", { game });
    this.#draft.open(latest, latest.summary.revision === revision ? latest : wanted);
  }

  async #save() {
    const draft = this.#draft;
    const known = draft.latest;
    await this.#receive();
    if (draft.isOlder && draft.latest !== known) throw notSaved(OVERTAKEN);
    if (draft.conflict) throw notSaved("first choose whose change stays");
    if (!draft.isChange) return "There is nothing new to save.";
    const request = { ...draft.request, baseRevision: draft.base.summary.revision };
    const { mistakes, game, warnings } = await this.#check(draft.request);
    if (mistakes.length) throw notSaved();
    if (game !== this.#game.name) return this.#saveAsNew(game, request);
    const title = "Save, in spite of this?";
    if (warnings.length && !(await ask(title, warningList(warnings), "Save anyway"))) return;
    draft.noteSent(request);
    const { summary } = await this.#put(request, OVERTAKEN);
    await this.#receive(summary.revision);
  }

  async #saveAsNew(game, request) {
    const effect = h(
      "p",
      "A new name makes a separate game, which starts afresh and cannot be removed. ",
      named(this.#game.name),
      " stays as it is.",
    );
    if (!(await ask(["Create the game ", named(game), "?"], effect, "Create game"))) return;
    await this.#put({ ...request, baseRevision: 0 }, "another game has that name");
    this.#draft.open(this.#draft.latest);
    go("definition", { game });
  }

  #put(request, ifStale) {
    return admin("PutGame", request).catch((error) => {
      throw error.reason === "STALE_REVISION" ? notSaved(ifStale) : error;
    });
  }
}

export const definitionView = (context) => new Definition(context);
