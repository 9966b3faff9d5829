// A report as the server laid it out, with every value escaped there.

import { reveal } from "../forms/faults.js";
import { nameOf, valueInWords, withoutHash, withoutKeys } from "../forms/labels.js";
import { apply, editsOf } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { h } from "../view.js";
import { button } from "../widgets.js";
import { confirm, notify } from "./dialogs.js";

/** @import { Figure } from "mixwright" */
/** @import { Edit } from "../state/edits.js" */
/** @import { Child, Part } from "../view.js" */
/** @typedef {{ html: string, figures?: Figure[] }} Report */

/** @type {Record<string, [string, string]>} A status in words, and how good it is. */
const VERDICTS = {
  optimal: ["Proven best", "good"],
  feasible: ["Not proven best", "doubtful"],
  infeasible: ["No recipe", "bad"],
  trial: ["Trial recipe only", "doubtful"],
  unknown: ["No recipe found", "doubtful"],
  pass: ["Passes", "good"],
  unproven: ["Unproven", "doubtful"],
  fail: ["Fails", "bad"],
  conforming: ["Conforms", "good"],
  nonconforming: ["Does not conform", "bad"],
  open: ["Needs your answer", "doubtful"],
  read: ["Read", "good"],
};

/** @type {WeakMap<Report, Part>} */
const laidOut = new WeakMap();

/** @param {string} status */
export function verdict(status) {
  const [words, grade] = VERDICTS[status] ?? [];
  return words && h("span", { class: `verdict ${grade}` }, words);
}

/** @param {Edit[]} edits */
export function editsInWords(edits) {
  return edits.map(({ path, was, now }) => `${nameOf(path)}: ${valueInWords(was)} → ${valueInWords(now)}.`).join("\n");
}

/** @param {object} keys */
async function applyRemedy(keys) {
  const edits = editsOf(keys);
  const caution = `${editsInWords(edits)}\nOnce the plant is saved, that holds for all its jobs.`;
  const altersPlant = edits.some(({ draft }) => draft !== folder.job);
  if (altersPlant && !(await confirm("This changes the plant", caution, "Change the plant"))) return;
  notify(editsInWords(edits), { undo: apply(edits) });
  reveal(edits[0].path);
}

/**
 * Only what holds a fold or a remedy is taken apart, so that a fold stays open as the report changes.
 * @param {Element} element
 * @returns {Part}
 */
function partOf(element) {
  const props = Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value]));
  const [tag, keys] = [/** @type {"div"} */ (element.localName), element.getAttribute("data-set")];
  if (keys)
    return h(
      "li",
      {},
      h("span", {}, element.textContent),
      button("Apply", () => applyRemedy(JSON.parse(keys))),
    );
  if (!element.matches("details, :has(details, [data-set])")) return h(tag, { ...props, html: element.innerHTML });
  return h(tag, { ...props, key: element.querySelector("summary")?.textContent }, [...element.children].map(partOf));
}

/** @param {Figure} shown */
function figure({ label, value, unit }) {
  return h("div", {}, h("span", { class: "label" }, label), h("strong", {}, value), h("span", { class: "unit" }, unit));
}

/**
 * @param {Report} view
 * @param {string} [status]
 * @param {string} [without] The heading of a section that the screen says in its own way.
 * @returns {Child}
 */
export function report(view, status = "", without = undefined) {
  if (!laidOut.has(view)) {
    const { content } = Object.assign(document.createElement("template"), { innerHTML: view.html });
    for (const prose of content.querySelectorAll("section :is(p, li, li > span, dd, td:not(.number))"))
      if (prose.childElementCount === 0) prose.textContent = withoutKeys(prose.textContent);
    for (const table of content.querySelectorAll(".table:has(.wide)")) table.setAttribute("tabindex", "0");
    const [header, ...sections] = content.children;
    for (const line of header.children) line.textContent = withoutHash(line.textContent);
    const [title, subtitle] = [...header.children].map(partOf);
    const kept = sections.filter((section) => !without || section.querySelector("h2")?.textContent !== without);
    const figures = h("div", { class: "figures" }, view.figures?.map(figure));
    laidOut.set(
      view,
      h("article", { class: "report" }, h("header", {}, title, verdict(status), subtitle), figures, kept.map(partOf)),
    );
  }
  return laidOut.get(view);
}
