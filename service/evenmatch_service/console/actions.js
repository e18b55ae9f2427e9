// Buttons that change something: asking first, and saying how it went.

import { Refusal } from "./api.js";
import { h, patch } from "./dom.js";

const UNSURE = "The service did not confirm this, so the change may not have been made.";

/** Resolves to whether they agreed. Cancel has the focus, so that a stray Enter does no harm. */
export function ask(title, body, verb) {
  const buttons = [
    h("button", { autofocus: true }, "Cancel"),
    h("button.danger", { value: "yes" }, verb),
  ];
  const dialog = h(
    "dialog",
    { "aria-labelledby": "question" },
    h("h2", { id: "question" }, title),
    h("div", body),
    h("form.row", { method: "dialog" }, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

/**
 * `run` takes a task that resolves to what to say, or to nothing if it was called off. It takes no
 * other until the page shows the result. Give `trigger` each element whose press calls `run`, so
 * that it looks disabled meanwhile. `button` does both.
 *
 * At each refresh, give `about` the facts that the tasks change. What was said is taken back as
 * soon as they differ, whoever changed them.
 */
export function actions(refresh) {
  const outcome = h("p.outcome", { role: "status", tabindex: -1 });
  const triggers = [];
  let isBusy = false;
  let facts;

  function trigger(element) {
    triggers.push(element);
    return element;
  }

  function setBusy(value) {
    isBusy = value;
    // Unlike `disabled`, this lets a button keep the keyboard's focus.
    for (const element of triggers) element.ariaDisabled = isBusy || null;
  }

  function about(...latest) {
    const known = facts;
    facts = JSON.stringify(latest);
    if (facts !== known) patch(outcome);
  }

  async function run(task) {
    if (isBusy) return;
    setBusy(true);
    patch(outcome);
    const before = facts;
    let words, isUnsure;
    try {
      const done = await task();
      words = done && h("span.done", done);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      isUnsure = ["NO_ANSWER", "STORE_UNAVAILABLE"].includes(error.reason);
      words = h("span.problem", isUnsure ? UNSURE : error.message);
    } finally {
      await refresh();
      setBusy(false);
    }
    // Only the answer was lost, and the page now shows the change.
    if (isUnsure && facts !== before) return;
    patch(outcome, words);
    // A button such as Reset is hidden by its own effect, which would drop the keyboard's place.
    const focused = document.activeElement;
    if (words && (focused === document.body || !focused.checkVisibility()))
      outcome.focus({ preventScroll: true });
  }

  const button = (selector, label, task) =>
    trigger(h(selector, { type: "button", click: () => run(task) }, label));
  return { outcome, run, trigger, button, about };
}
