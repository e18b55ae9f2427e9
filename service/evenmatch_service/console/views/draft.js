// An edit of a game file, which keeps up with what others save. A revision is an answer of GetGame.

import { merge } from "../merging.js";

/** A text area has only one kind of line end. */
export const plain = (text) => text.replace(/\r\n?/g, "\n");

/** The names of one revision's files that the other lacks, or has another text for. */
export const differingFiles = ({ files }, other) =>
  files
    .filter(({ name, text }) => !other.files.some((it) => it.name === name && it.text === text))
    .map(({ name }) => name);

export class Draft {
  /** The newest revision that is known. */
  latest;
  /** The newest that the edit takes in. It is behind `latest` only in a conflict. */
  base;
  /** The newest when the editor last opened or saved one. Later ones are someone else's. */
  seen;
  /** The revision that was put in the box. */
  shown;
  /** The last that was saved from here. */
  saved;
  /** The revision whose files the edit uses. */
  #filesFrom;
  /** What was last sent to be saved, since the answer may be lost. */
  #sent;
  #box;

  constructor(box) {
    this.#box = box;
  }

  get isUnsaved() {
    return Boolean(this.shown) && this.#box.text !== plain(this.shown.text);
  }

  /** Whether the box has an older revision, as it was. */
  get isOlder() {
    return this.shown !== this.base && !this.isUnsaved;
  }

  /** Whether saving would make a new revision. */
  get isChange() {
    return this.#box.text !== plain(this.latest.text) || this.ownFiles.length > 0;
  }

  /** The names of the files that it brings from an older revision. */
  get ownFiles() {
    return differingFiles(this.#filesFrom, this.base).filter((it) => this.#box.text.includes(it));
  }

  /** For CheckGame and PutGame. The file keeps its own line ends. */
  get request() {
    const { game, revision } = this.#filesFrom.summary;
    const lineEnd = this.shown.text.includes("\r\n") ? "\r\n" : "\n";
    const text = this.isUnsaved ? this.#box.text.replaceAll("\n", lineEnd) : this.shown.text;
    return { text, filesFrom: { game, revision } };
  }

  /** What `merge` says of the edit and the latest revision, with the files that both changed. */
  get conflict() {
    if (this.base === this.latest) return undefined;
    const merged = merge(this.#box.text, plain(this.base.text), plain(this.latest.text));
    const areFilesAtOdds = this.ownFiles.length && differingFiles(this.latest, this.base).length;
    return { ...merged, files: areFilesAtOdds ? differingFiles(this.#filesFrom, this.latest) : [] };
  }

  open(latest, shown = latest) {
    this.latest = this.base = this.seen = latest;
    this.shown = this.#filesFrom = shown;
    this.#sent = undefined;
    this.#box.text = plain(shown.text);
  }

  noteSent({ text }) {
    this.#sent = text;
  }

  receive(latest) {
    if (!this.latest) return this.open(latest);
    if (latest.summary.revision <= this.latest.summary.revision) return;
    this.latest = latest;
    if (latest.text === this.#sent) this.#noteSaved();
    else if (this.isOlder) this.base = latest;
    else this.mergeIfClear();
  }

  /** What was typed while it was being saved stays, as a new edit. */
  #noteSaved() {
    this.base = this.seen = this.shown = this.saved = this.#filesFrom = this.latest;
    this.#sent = undefined;
  }

  mergeIfClear() {
    const { conflict } = this;
    if (conflict && !conflict.conflicts.length && !conflict.files.length) this.resolve("mine");
  }

  /** Takes in the latest revision. Where both changed the same thing, "mine" or "theirs" stays. */
  resolve(side) {
    const { conflict, latest } = this;
    const areTheirsNew = differingFiles(latest, this.base).length > 0;
    const keepsFiles = conflict.files.length ? side === "mine" : !areTheirsNew;
    if (!keepsFiles || !differingFiles(this.#filesFrom, latest).length) this.#filesFrom = latest;
    this.base = this.shown = latest;
    this.#box.revise(conflict[side]);
  }
}
