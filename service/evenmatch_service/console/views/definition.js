// A game's file, to read or to edit.

import { actions, ask } from "../actions.js";
import { Refusal, admin } from "../api.js";
import { h, named, patch } from "../dom.js";
import { time } from "../format.js";
import { linkTo } from "../routes.js";
import { field, heading, options } from "../widgets.js";
import { conflictNotice } from "./conflict.js";
import { differing, gzipped } from "./named_files.js";
import { preview, warningList } from "./preview.js";
import { textBox } from "./text_box.js";

const CHECK_DELAY_MS = 400;
const KEPT_REVISIONS = 20;

/** A text area has only one kind of line end. */
const plain = (text) => text.replace(/\r\n?/g, "\n");
const nameLine = (text) => text.match(/^\s*name\s*=.*/m)?.[0].trim();

class Definition {
  title = "Definition";
  #game;
  #isAdmin;
  /** Answers of GetGame: the revision that is being edited, and a later one if someone saved it. */
  #base;
  #theirs;
  #loadedText;
  /** The files of the older revision on show, where they differ from the current ones. */
  #olderFiles = [];
  #seed = 0;
  #timer;
  #isChecked = false;
  #box;
  #preview;
  #conflict;
  #state = h("p.note");
  #revisions = h("select");

  constructor({ game, isAdmin, refresh, signal }) {
    [this.#game, this.#isAdmin] = [game, isAdmin];
    const { outcome, run, button } = actions(refresh);
    this.#box = textBox({ isReadOnly: !isAdmin, onInput: () => (patch(outcome), this.#edited()) });
    this.#preview = preview({
      goTo: this.#box.goTo,
      reroll: () => (this.#seed++, this.#checkQuietly()),
    });
    this.#conflict = conflictNotice([
      button("button", "Save mine over theirs", () => this.#save(this.#theirs)),
      button("button", "Discard mine…", () => this.#open(this.#theirs.summary.revision)),
    ]);
    const show = button("button", "Show", () => this.#open(Number(this.#revisions.value)));
    const save =
      isAdmin &&
      h(
        "div.row",
        button("button.primary", "Save", () => this.#save(this.#base)),
      );
    const side = h(
      "section.card.side",
      save,
      this.#state,
      outcome,
      isAdmin && [this.#conflict.node, this.#preview.node],
    );
    const top = heading("", this.title, h("div.row", field("Revision", this.#revisions), show));
    this.node = h("div", top, h("div.editor", this.#box.node, side));
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  isUnsaved() {
    return this.#box.text !== this.#loadedText;
  }

  async refresh() {
    const { revision } = this.#game.summary;
    if (revision > ((this.#theirs ?? this.#base)?.summary.revision ?? 0)) {
      const latest = await admin("GetGame", { game: this.#game.name });
      if (!this.#base || this.#isSameAs(this.#base) || this.#isSameAs(latest)) this.#adopt(latest);
      else this.#theirs = latest;
    }
    this.#showState();
    if (!this.#isChecked && !this.#timer) await this.#checkQuietly();
  }

  #isSameAs({ text }) {
    return this.#box.text === plain(text) && !this.#olderFiles.length;
  }

  #adopt(base, { text, files, summary } = base) {
    this.#olderFiles = differing(files, base.files);
    [this.#base, this.#theirs, this.#loadedText, this.#isChecked] = [
      base,
      undefined,
      plain(text),
      false,
    ];
    if (this.isUnsaved()) this.#box.text = text;
    this.#listRevisions(summary.revision);
  }

  #listRevisions(chosen) {
    const latest = this.#base.summary.revision;
    const numbers = Array.from(
      { length: Math.min(latest, KEPT_REVISIONS) },
      (_, back) => latest - back,
    );
    patch(
      this.#revisions,
      options(numbers.map((each) => [each, each === latest ? `${each} (current)` : `${each}`])),
    );
    this.#revisions.value = chosen;
  }

  #showState() {
    const { summary, files } = this.#base;
    const origin =
      summary.origin === "ORIGIN_FILE"
        ? "came from the service's game file"
        : "was saved as an edit";
    patch(this.#state, [
      !this.#isSameAs(this.#base) &&
        h(
          "b",
          this.isUnsaved()
            ? "Unsaved changes. "
            : `This is an older revision.${this.#isAdmin ? " Save to put it back." : ""} `,
        ),
      `Revision ${summary.revision} ${origin}, ${time(summary.createTime)}.`,
      this.#isAdmin && " Saving takes effect for all players at once.",
      files.length > 0 && [
        " It also uses ",
        named(files.map(({ name }) => name).join(", ")),
        ", which saving keeps. To change such a file, run evenmatch games put.",
      ],
      this.#olderFiles.length > 0 && [
        " The older revision has another ",
        named(this.#olderFiles.map(({ name }) => name).join(", ")),
        ", which would come back with it.",
      ],
    ]);
    this.#conflict.show(this.#base, this.#theirs);
  }

  #edited() {
    this.#isChecked = false;
    this.#showState();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => ((this.#timer = undefined), this.#checkQuietly()),
      CHECK_DELAY_MS,
    );
  }

  /** A file that is left out comes from the game's current revision. A renamed game has none. */
  #filesFor(text) {
    const isRenamed = nameLine(text) !== nameLine(this.#base.text);
    return gzipped([...(isRenamed ? this.#base.files : []), ...this.#olderFiles]);
  }

  async #check(text) {
    const files = await this.#filesFor(text);
    const checked = await admin("CheckGame", { text, files, seed: this.#seed });
    if (text === this.#box.text) {
      this.#isChecked = true;
      this.#box.mark(checked.mistakes);
      this.#preview.show(checked);
    }
    return checked;
  }

  async #checkQuietly() {
    if (!this.#isAdmin) return;
    await this.#check(this.#box.text).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      this.#preview.showFailure(error.message);
    });
  }

  async #open(revision) {
    if (
      this.isUnsaved() &&
      !(await ask(
        `Show revision ${revision}?`,
        h("p", "Your edit will be lost."),
        "Discard my edit",
      ))
    )
      return;
    const game = this.#game.name;
    const [latest, wanted] = await Promise.all([
      admin("GetGame", { game }),
      admin("GetGame", { game, revision }),
    ]);
    this.#adopt(latest, wanted);
  }

  async #save(over) {
    const text = this.#box.text;
    if (this.#isSameAs(over)) return "There is nothing new to save.";
    const { mistakes, game, warnings } = await this.#check(text);
    if (mistakes.length) throw new Refusal("GAME_INVALID", "Not saved.");
    if (game !== this.#game.name) return this.#saveAsNew(game, text);
    if (
      warnings.length &&
      !(await ask("Save, and affect builds in play?", warningList(warnings), "Save anyway"))
    )
      return;
    const { summary } = await this.#put(
      text,
      over.summary.revision,
      "Not saved: the game has a newer revision.",
    );
    const { files } = await admin("GetGame", { game, revision: summary.revision });
    // What was typed while it was being saved stays, as a new edit.
    [this.#base, this.#theirs, this.#loadedText, this.#olderFiles, this.#isChecked] = [
      { summary, text, files },
      undefined,
      text,
      [],
      false,
    ];
    this.#listRevisions(summary.revision);
    return `Saved as revision ${summary.revision}.`;
  }

  async #saveAsNew(game, text) {
    const effect = h(
      "p",
      "A new name makes a separate game, which starts afresh and cannot be removed. ",
      named(this.#game.name),
      " stays as it is.",
    );
    if (!(await ask(["Create the game ", named(game), "?"], effect, "Create game"))) return;
    await this.#put(text, 0, "Not saved: another game has that name.");
    this.#loadedText = text;
    location.hash = linkTo("definition", { game });
  }

  async #put(text, baseRevision, ifStale) {
    const files = await this.#filesFor(text);
    return admin("PutGame", { text, files, baseRevision }).catch((error) => {
      throw error.reason === "STALE_REVISION" ? new Refusal(error.reason, ifStale) : error;
    });
  }
}

export const definitionView = (context) => new Definition(context);
