// Questions and notices.

import { text } from "../forms/controls.js";
import { faultInWords, placeFault } from "../forms/faults.js";
import { asFault } from "../state/api.js";
import { Draft } from "../state/draft.js";
import { textOf } from "../state/tree.js";
import { h, redraw } from "../view.js";
import { actions, button } from "../widgets.js";

/** @import { Fault } from "../state/api.js" */
/** @import { Child, Part } from "../view.js" */

const NOTICE_MILLISECONDS = 9000;

/** @type {Set<() => Part>} */
const open = new Set();
let opened = 0;
/** @type {{ message: string, undo?: () => unknown, isFault?: boolean } | undefined} */
let notice;

/**
 * Shows something until it is closed, and gives what it was closed with.
 * @param {string} title
 * @param {(close: (answer?: string) => void) => Child} content
 * @param {string} [look]
 * @returns {Promise<string | undefined>}
 */
export function showDialog(title, content, look) {
  return new Promise((resolve) => {
    const id = `dialog-${++opened}`;
    const end = (/** @type {string} */ answer) => [open.delete(dialog), resolve(answer || undefined)];
    const close = (answer = "") => {
      // Closing it gives the focus back, which removing it would not.
      /** @type {HTMLDialogElement | null} */ (document.getElementById(id))?.close();
      end(answer);
    };
    const dialog = () =>
      h(
        "dialog",
        { id, key: id, class: look, "aria-label": title, mounted: (own) => own.showModal(), onclose: () => end("") },
        content(close),
      );
    open.add(dialog);
    redraw();
  });
}

/**
 * Asks, and gives the answer's label, or undefined if the user cancels. Enter gives the first answer.
 * @param {string} title
 * @param {() => Child} content
 * @param {string[]} answers
 * @param {(answer: string) => unknown} [work] Does what was answered. The dialog stays open to show its fault.
 */
export function ask(title, content, answers, work) {
  /** @type {Fault | undefined} */
  let fault;
  return showDialog(title, (close) => {
    const submit = async (/** @type {SubmitEvent} */ event) => {
      const answer = event.submitter?.textContent ?? answers[0];
      try {
        await work?.(answer);
        close(answer);
      } catch (error) {
        fault = asFault(error);
      }
    };
    const parts = content();
    const unplaced = !placeFault(parts, fault) && fault && h("p", { class: "fault" }, faultInWords(fault));
    const buttons = answers.map((answer, index) => h("button", { class: index === 0 && "primary" }, answer));
    return h(
      "form",
      { onsubmit: submit },
      h("h2", {}, title),
      parts,
      unplaced,
      actions(buttons, button(answers.length > 0 ? "Cancel" : "Close", close)),
    );
  });
}

/**
 * @param {string} title
 * @param {string} caution
 * @param {string} answer
 */
export function confirm(title, caution, answer) {
  return ask(title, () => h("p", {}, caution), [answer]);
}

/**
 * A box of a dialog that must be filled.
 * @param {Draft} form
 * @param {string} key
 * @param {string} label
 */
export function required(form, key, label) {
  return text(form, [key], { label, isText: true, input: { required: true, onfocus: (_, own) => own.select() } });
}

/**
 * @param {string} title
 * @param {string} label
 * @param {string} value
 * @param {string} answer
 */
export async function askText(title, label, value, answer) {
  const form = new Draft({ keys: { text: value } });
  return (await ask(title, () => required(form, "text", label), [answer])) && textOf(form.keys.text);
}

/**
 * Says something for a while. A fault stays until it is closed, or something else is said.
 * @param {string} message
 * @param {{ undo?: () => unknown, isFault?: boolean }} [options]
 */
export function notify(message, options = {}) {
  const own = (notice = { message, ...options });
  const expire = () => {
    if (notice === own) notice = undefined;
    redraw();
  };
  if (!options.isFault) setTimeout(expire, NOTICE_MILLISECONDS);
  redraw();
}

/** @param {unknown} error */
export function tell(error) {
  notify(faultInWords(asFault(error)), { isFault: true });
}

export function overlays() {
  const { message, undo, isFault } = notice ?? {};
  const close = () => (notice = undefined);
  const undoing = undo && button("Undo", () => close() ?? undo(), { key: message });
  const said = h(
    "div",
    { class: isFault ? "notice bad" : "notice" },
    h("span", {}, message),
    undoing,
    button("×", close, { "aria-label": "Close" }),
  );
  return [
    h("div", { id: "notices", key: "notices", role: "status" }, notice && said),
    [...open].map((dialog) => dialog()),
  ];
}
