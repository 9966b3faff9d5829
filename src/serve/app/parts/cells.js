// Boxes in a table that are filled as in a spreadsheet.

import { select } from "../forms/controls.js";
import { inSi, typed } from "../forms/typing.js";
import { refusal } from "../state/api.js";
import { laboratoryUnits, latestSamples } from "../state/book.js";
import { Draft } from "../state/draft.js";
import { textOf } from "../state/tree.js";
import { h } from "../view.js";
import { hint, removeButton } from "../widgets.js";
import { ask } from "./dialogs.js";
import { addToBook, addedInWords, announce } from "./entries.js";

/** @import { SampleRecordInput } from "mixwright" */
/** @import { Props } from "../view.js" */

/** @type {Promise<unknown>} */
let lastEntry = Promise.resolve();
/** @type {Set<string>} What the book doubts of the entries. A notice would be gone with the next one. */
const doubts = new Set();

/**
 * Gives the focus to a box in the row below or above.
 * @param {HTMLElement} box
 * @param {1 | -1} step
 * @param {string} [column] By default its own.
 */
export function moveFrom(box, step, column = box.dataset.column) {
  const row = box.closest("tr")?.[step > 0 ? "nextElementSibling" : "previousElementSibling"];
  const next = row?.querySelector(`[data-column="${column}"]`);
  if (next instanceof HTMLInputElement) next.focus();
}

/**
 * @param {Record<string, string>} typedRow What is typed in its row, by column.
 * @param {string} column
 * @param {(box: HTMLInputElement) => unknown} onEnter
 * @param {Props<HTMLInputElement>} props
 */
export function cell(typedRow, column, onEnter, props) {
  const input = h("input", {
    type: "text",
    autocomplete: "off",
    enterkeyhint: "next",
    "data-column": column,
    value: typedRow[column] ?? "",
    oninput: (_, own) => (typedRow[column] = own.value),
    onfocus: (_, own) => own.select(),
    onkeydown: (event, own) => {
      const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : undefined;
      if (step && !own.list) moveFrom(own, step);
      if (event.key !== "Enter") return undefined;
      // The same stroke must not answer a question that it raises.
      event.preventDefault();
      return onEnter(own);
    },
    ...props,
  });
  return h("div", { class: "field" }, h("span", { class: "box" }, input));
}

/**
 * @param {string | undefined} entry
 * @param {string} what
 */
export function numberIn(entry, what) {
  const value = typed(entry ?? "");
  if (typeof value === "string") throw refusal(`${what}: “${value}” is no number.`);
  return value;
}

/**
 * In MPa, from each specimen's strength between spaces.
 * @param {string} entry
 */
export function strengthsIn(entry) {
  const units = laboratoryUnits();
  // No strength in psi has decimals, so a comma there is that of 4,500.
  const each = (units === "us" ? entry.replace(/,(?=\d{3})/g, "") : entry).split(/[\s;/+]+|,(?!\d)/).filter(Boolean);
  return each.map((own) => Number(inSi(numberIn(own, "Strength") ?? 0, "strength", units).toFixed(4)));
}

/**
 * Enters samples, or their results. Entries go in one after another, while the user types on.
 * @param {SampleRecordInput[]} samples
 * @param {{ what?: string, check?: () => unknown }} options What was entered, for the notice; and what may refuse it in its turn.
 */
export function enterSamples(samples, { what, check }) {
  const enter = async () => {
    await check?.();
    const isUnsaid = !latestSamples().value?.specimen && samples.some((sample) => sample.tests?.length);
    const [form, kinds] = [new Draft(), Object.entries({ cube: "Cubes", cylinder: "Cylinders" })];
    const content = () => [
      hint("A book holds strengths of one kind of specimen."),
      select(form, ["specimen"], kinds, { placeholder: "Choose…" }),
    ];
    const requireOne = () => {
      if (!form.keys.specimen) throw refusal("Choose one.", "specimen");
    };
    if (isUnsaid && !(await ask("What does the laboratory test?", content, ["Go on"], requireOne))) return false;
    const specimen = textOf(form.keys.specimen) || undefined;
    const added = await addToBook({ records: { specimen, units: laboratoryUnits(), samples } });
    if (added) await announce(what && added.entry ? `Entered ${what}.` : addedInWords(added), added.entry);
    for (const doubt of added?.doubts ?? []) doubts.add(doubt);
    return Boolean(added);
  };
  const done = lastEntry.then(enter, enter);
  lastEntry = done;
  return done;
}

export function doubtsOfEntries() {
  const banner = (/** @type {string} */ doubt) =>
    h(
      "div",
      { class: "banner", key: doubt },
      doubt,
      removeButton("this doubt", () => doubts.delete(doubt)),
    );
  return h("div", { class: "doubts", role: "alert" }, [...doubts].map(banner));
}
