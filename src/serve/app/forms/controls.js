// Controls that are bound to a key of a draft. They turn text into values, and compute nothing.

import { h } from "../dom.js";
import { workspace } from "../workspace.js";
import { describe, inWords } from "./labels.js";

/** @import { Draft, Path } from "../draft.js" */

/**
 * @typedef {object} Options
 * @property {string} [label]
 * @property {string[]} [units] In SI and in US units.
 * @property {string} [placeholder] What an empty control stands for.
 * @property {string} [help]
 * @property {number} [keep] How many keys deep tables stay when they are emptied.
 * @property {boolean} [isText] Digits are kept as text, as in an item code.
 * @property {boolean} [inTable] Its label is the column's header, and so is only spoken.
 * @property {boolean} [wide]
 * @property {(value: any) => string} [show]
 * @property {(text: string) => unknown} [read]
 * @property {(value: any) => void} [after] Runs when the key is set, before others are told.
 */

/** @typedef {string | [string, string]} Choice A value, or a value and its label. */

/**
 * A plain number, or else the text: the server reads `1,5`, `3/4 in` and the rest.
 * @param {string} entry
 */
export function typed(entry) {
  const trimmed = entry.trim();
  if (trimmed === "") return undefined;
  return /^-?(\d{1,15}\.?\d*|\.\d+)$/.test(trimmed) ? Number(trimmed) : trimmed;
}

/**
 * The items of a list, as it may be written in a spec or typed.
 * @param {unknown} value
 * @returns {string[]}
 */
export function itemsOf(value) {
  const items = Array.isArray(value) ? value.map(String) : String(value ?? "").split(/[,;+]/);
  return items.map((item) => item.trim()).filter(Boolean);
}

/**
 * @param {Draft} draft
 * @param {Path} path
 * @param {Options} options
 * @param {unknown} value
 */
function store(draft, path, options, value) {
  draft.set(path, value, options.keep);
  options.after?.(value);
  workspace.changed();
}

/**
 * Puts a label and room for a fault around a control.
 * @param {Path} path
 * @param {Options} options
 * @param {HTMLElement} control
 */
export function labelled(path, options, control) {
  const label = options.label ?? describe(path).label;
  const isGroup = control.querySelectorAll("input").length > 1 || control.matches(".chips, .segments");
  if (!isGroup) (control.querySelector("input") ?? control).setAttribute("aria-label", label);
  const caption = h("span", { class: options.inTable ? "spoken" : "label", title: options.help }, label);
  const content = isGroup
    ? h("div", { role: "group", "aria-label": label }, caption, control)
    : h("label", {}, caption, control);
  return h("div", { class: options.wide ? "field wide" : "field", "data-key": path.join(".") }, content);
}

/**
 * @param {Draft} draft
 * @param {Path} path
 * @param {Options} options
 */
function textBox(draft, path, options) {
  const value = draft.get(path);
  const show = options.show ?? ((own) => (Array.isArray(own) ? own.join(", ") : String(own)));
  const read = options.read ?? (options.isText ? (entry) => entry.trim() || undefined : typed);
  const input = h("input", {
    type: "text",
    autocomplete: "off",
    spellcheck: "false",
    placeholder: options.placeholder,
  });
  input.value = value === undefined ? "" : show(value);
  const units = options.units ?? describe(path).units;
  const system = path[0] === "materials" ? workspace.plantUnits : workspace.job.units;
  const unit = units && h("span", { class: "unit", "aria-hidden": "true" }, units[system === "us" ? 1 : 0]);
  input.setAttribute("aria-description", [unit?.textContent, options.help].filter(Boolean).join(". "));
  // A value that brings its own unit is not in this one, and a density under 10 is a specific gravity.
  const mark = () =>
    unit?.toggleAttribute(
      "hidden",
      /[^\d\s.,/+-]/.test(input.value) || (path.at(-1) === "density" && parseFloat(input.value) < 10),
    );
  mark();
  input.addEventListener("input", () => {
    mark();
    store(draft, path, options, read(input.value));
  });
  return { input, box: h("span", { class: options.isText || options.read ? "box" : "box numeric" }, input, unit) };
}

/**
 * @param {Draft} draft
 * @param {Path} path
 * @param {Options} [options]
 */
export function text(draft, path, options = {}) {
  return labelled(path, options, textBox(draft, path, options).box);
}

/**
 * A slider over some steps, beside a box that takes any value.
 * @param {Draft} draft
 * @param {Path} path
 * @param {(string | number)[]} steps
 * @param {Options & { start?: number }} [options] `start` is the step of an empty box.
 */
export function slider(draft, path, steps, options = {}) {
  const { input, box } = textBox(draft, path, options);
  const label = options.label ?? describe(path).label;
  const range = h("input", { type: "range", min: 0, max: steps.length - 1, "aria-label": `${label} slider` });
  input.setAttribute("aria-label", label);
  const follow = () => {
    const value = draft.get(path);
    const place = steps.findIndex((step) => (typeof step === "number" ? step >= value : step === value));
    range.value = String(place < 0 ? (typeof value === "number" ? steps.length : (options.start ?? 0)) : place);
    range.setAttribute("aria-valuetext", input.value);
  };
  follow();
  input.addEventListener("input", follow);
  range.addEventListener("input", () => {
    input.value = String(steps[Number(range.value)]);
    input.dispatchEvent(new Event("input"));
  });
  return labelled(path, { wide: true, ...options }, h("span", { class: "slider" }, range, box));
}

/**
 * A list to pick from, which keeps a value that is not among the choices.
 * @param {Choice[]} choices
 * @param {string} current
 * @param {(value: string) => unknown} onPick
 */
export function picker(choices, current, onPick) {
  const pairs = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  const known = pairs.find(([value]) => value.toLowerCase() === current.toLowerCase());
  const options = [...pairs, ...(known ? [] : [[current, current]])].map(([value, label]) =>
    h("option", { value }, label),
  );
  const element = h("select", { onchange: () => onPick(element.value) }, options);
  element.value = known?.[0] ?? current;
  return element;
}

/**
 * Without a `placeholder`, the key cannot be left out.
 * @param {Draft} draft
 * @param {Path} path
 * @param {Choice[]} choices
 * @param {Options} [options]
 */
export function select(draft, path, choices, options = {}) {
  /** @type {Choice[]} */
  const empty = options.placeholder === undefined ? [] : [["", options.placeholder]];
  const read = options.read ?? ((own) => (own === "true" || own === "false" ? own === "true" : own));
  const pick = (/** @type {string} */ value) => store(draft, path, options, value === "" ? undefined : read(value));
  return labelled(path, options, picker([...empty, ...choices], String(draft.get(path) ?? ""), pick));
}

/**
 * Any number of some choices.
 * @param {Draft} draft
 * @param {Path} path
 * @param {Choice[]} choices
 * @param {Options} [options]
 */
export function chips(draft, path, choices, options = {}) {
  const pairs = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  const chosen = itemsOf(draft.get(path));
  const isSame = (/** @type {string} */ one) => (/** @type {string} */ other) =>
    one.toLowerCase() === other.toLowerCase();
  const strays = chosen.filter((own) => !pairs.map(([value]) => value).some(isSame(own))).map((own) => [own, own]);
  const chip = (/** @type {string[]} */ [value, label]) =>
    h("label", {}, h("input", { type: "checkbox", value, checked: chosen.some(isSame(value)) }), h("span", {}, label));
  const element = h("div", { class: "chips" }, [...pairs, ...strays].map(chip));
  element.addEventListener("change", () => {
    const values = [...element.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
    store(draft, path, options, values.length > 0 ? values : undefined);
  });
  return labelled(path, { wide: true, ...options }, element);
}

/**
 * One of a few choices, all in view.
 * @param {string} name
 * @param {Choice[]} choices
 * @param {string} current
 * @param {(value: string) => unknown} onPick
 */
export function segments(name, choices, current, onPick) {
  const segment = (/** @type {Choice} */ choice) => {
    const [value, label] = typeof choice === "string" ? [choice, inWords(choice)] : choice;
    const radio = h("input", { type: "radio", name, value, checked: value === current, onchange: () => onPick(value) });
    return h("label", {}, radio, h("span", {}, label));
  };
  return h("div", { class: "segments", role: "radiogroup", "aria-label": name }, choices.map(segment));
}

/**
 * One of the folder's files, as the path that the job needs for it.
 * @param {Path} path
 * @param {string} kind
 * @param {Options} options
 * @param {Choice[]} [others]
 */
export function fileChoice(path, kind, options, others = []) {
  const { job } = workspace;
  const files = workspace.named(kind).map((name) => /** @type {Choice} */ ([job.pathTo(name), name]));
  return select(job, path, [...others, ...files], options);
}

/** @param {...(import("../dom.js").Child | import("../dom.js").Child[])} children */
export function fields(...children) {
  return h("div", { class: "fields" }, ...children);
}
