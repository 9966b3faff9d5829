// Questions, notices, printable sheets and downloads.

import { Fault } from "../api.js";
import { button, fill, fixture, h } from "../dom.js";
import { workspace } from "../workspace.js";

/** @import { Child } from "../dom.js" */

const NOTICE_MILLISECONDS = 7000;

/**
 * Asks, and gives the answer's label, or undefined if the user cancels. Enter gives the first answer.
 * @param {string} title
 * @param {Child[]} content
 * @param {string[]} answers
 * @returns {Promise<string | undefined>}
 */
export function ask(title, content, answers) {
  const buttons = answers.map((answer, index) =>
    h("button", { value: answer, class: index === 0 ? "primary" : "" }, answer),
  );
  const actions = h(
    "div",
    { class: "actions" },
    buttons,
    button("Cancel", () => dialog.close()),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("form", { method: "dialog" }, h("h2", {}, title), content, actions),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue || undefined);
    });
  });
}

/**
 * A labelled box for a dialog.
 * @param {string} label
 * @param {string} value
 */
export function question(label, value) {
  const input = h("input", { type: "text", value, required: true, autocomplete: "off", onfocus: () => input.select() });
  const element = h(
    "div",
    { class: "field" },
    h("label", {}, h("span", { class: "label" }, label), h("span", { class: "box" }, input)),
  );
  return { input, element };
}

/**
 * @param {string} title
 * @param {string} label
 * @param {string} value
 * @param {string} answer
 */
export async function askText(title, label, value, answer) {
  const { input, element } = question(label, value);
  return (await ask(title, [element], [answer])) && input.value.trim();
}

/**
 * Says something for a while. A fault stays until it is closed.
 * @param {string} message
 * @param {{ undo?: () => void, isFault?: boolean }} [options]
 */
export function notify(message, { undo, isFault } = {}) {
  const close = () => notice.remove();
  const undoing = undo && button("Undo", () => [undo(), close()]);
  /** @type {HTMLElement} */
  const notice = h(
    "div",
    { class: isFault ? "notice bad" : "notice" },
    h("span", {}, message),
    undoing,
    button("×", close, { "aria-label": "Close" }),
  );
  fill(fixture("#notices"), notice);
  // Undoing after a later change would take that back too.
  if (undo) workspace.addEventListener("change", close, { once: true });
  if (!isFault) setTimeout(close, NOTICE_MILLISECONDS);
}

/**
 * Makes an action tell the server's refusal, where no field could.
 * @template {unknown[]} Arguments
 * @param {(...given: Arguments) => Promise<unknown>} action
 */
export function telling(action) {
  return (/** @type {Arguments} */ ...given) =>
    action(...given).catch((fault) => {
      if (!(fault instanceof Fault)) throw fault;
      notify(fault.message, { isFault: true });
    });
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Shows a page as it will be printed.
 * @param {string} title
 * @param {Blob} page
 * @param {string} name Of its download.
 */
export async function showSheet(title, page, name) {
  const frame = h("iframe", { title, sandbox: "allow-same-origin allow-modals", srcdoc: await page.text() });
  const actions = h(
    "div",
    { class: "actions" },
    h("h2", {}, title),
    button("Print", () => frame.contentWindow?.print(), { class: "primary" }),
    button("Download", () => download(page, name)),
    button("Close", () => dialog.close()),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: "sheet", "aria-label": title, onclose: () => dialog.remove() }, actions, frame);
  document.body.append(dialog);
  dialog.showModal();
}
