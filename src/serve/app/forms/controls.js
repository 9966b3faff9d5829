// Controls that are bound to a key of a form. They turn text into values, and compute nothing.

import { folder } from "../state/folder.js";
import { areSame, listOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { describe, inWords } from "./labels.js";
import { namesOf, typed } from "./typing.js";

/** @import { Purpose } from "mixwright" */
/** @import { Form } from "../state/draft.js" */
/** @import { Path, Value } from "../state/tree.js" */
/** @import { Child, Children, Props } from "../view.js" */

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
 * @property {(value: Value) => string} [show]
 * @property {(text: string) => Value} [read]
 * @property {(value: Value) => unknown} [after] Runs when the key is set.
 * @property {Props<HTMLInputElement>} [input] More for a box's own element.
 */

/** @typedef {string | string[]} Choice A value, or a value and its label. */

/** Under this, a density is a specific gravity. */
export const LARGEST_GRAVITY = 10;

/** @param {Choice} choice */
function pairOf(choice) {
  return typeof choice === "string" ? [choice, choice] : choice;
}

/**
 * @param {string} one
 * @param {string} other
 */
function areAlike(one, other) {
  return one.toLowerCase() === other.toLowerCase();
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Options} options
 * @param {Value} value
 */
function store(form, path, options, value) {
  form.set(path, value, options.keep);
  return options.after?.(value);
}

/**
 * @param {Path} path
 * @param {Options} options
 */
function labelOf(path, options) {
  return options.label ?? describe(path).label;
}

/**
 * Puts a label and room for a fault around a control.
 * @param {Path} path
 * @param {Options & { isGroup?: boolean }} options
 * @param {Child} control
 */
export function labelled(path, options, control) {
  const label = labelOf(path, options);
  const caption = h("span", { class: options.inTable ? "spoken" : "label", title: options.help }, label);
  const content = options.isGroup
    ? h("div", { role: "group", "aria-label": label }, caption, control)
    : h("label", {}, caption, control);
  return h("div", { class: options.wide ? "field wide" : "field", "data-key": path.join(".") }, content);
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Options} options
 */
function textBox(form, path, options) {
  const [value, described] = [form.get(path), describe(path)];
  const show = options.show ?? ((own) => listOf(own).map(textOf).join(", "));
  const read = options.read ?? (options.isText ? (entry) => entry.trim() || undefined : typed);
  const system = path[0] === "materials" ? folder.plantUnits : form.units;
  const entry = value === undefined ? "" : show(value);
  // A value that brings its own unit is not in this one.
  const hasOwnUnit = /[^\d\s.,/+-]/.test(entry) || (path.at(-1) === "density" && parseFloat(entry) < LARGEST_GRAVITY);
  const unit = !hasOwnUnit && (options.units ?? described.units)?.[system === "us" ? 1 : 0];
  const input = h("input", {
    type: "text",
    autocomplete: "off",
    spellcheck: "false",
    placeholder: options.placeholder ?? described.usual,
    "aria-label": labelOf(path, options),
    "aria-description": [unit, options.help].filter(Boolean).join(". "),
    value: entry,
    keeps: (element) => element === document.activeElement && areSame(read(element.value), value),
    oninput: (_, element) => store(form, path, options, read(element.value)),
    ...options.input,
  });
  const marked = unit && h("span", { class: "unit", "aria-hidden": "true" }, unit);
  return h("span", { class: options.isText || options.read ? "box" : "box numeric" }, input, marked);
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {Options} [options]
 */
export function text(form, path, options = {}) {
  return labelled(path, options, textBox(form, path, options));
}

/**
 * A slider over some steps, beside a box that takes any value.
 * @param {Form} form
 * @param {Path} path
 * @param {(string | number)[]} steps
 * @param {Options & { start?: number }} [options] `start` is the step of an empty box.
 */
export function slider(form, path, steps, options = {}) {
  const value = form.get(path);
  const place = steps.findIndex((step) => (typeof value === "number" ? Number(step) >= value : step === value));
  const range = h("input", {
    type: "range",
    max: Math.max(steps.length - 1, 0),
    disabled: steps.length === 0,
    "aria-label": `${labelOf(path, options)} slider`,
    "aria-valuetext": textOf(value),
    value: String(place < 0 ? (typeof value === "number" ? steps.length - 1 : (options.start ?? 0)) : place),
    oninput: (_, element) => store(form, path, options, steps[Number(element.value)]),
  });
  const both = h("span", { class: "slider" }, range, textBox(form, path, options));
  return labelled(path, { wide: true, isGroup: true, ...options }, both);
}

/**
 * A list to pick from, which keeps a value that is not among the choices.
 * @param {string} label
 * @param {Choice[]} choices
 * @param {string} current
 * @param {(value: string) => unknown} onPick
 */
export function picker(label, choices, current, onPick) {
  const pairs = choices.map(pairOf);
  const known = pairs.find(([value]) => value === current) ?? pairs.find(([value]) => areAlike(value, current));
  const options = (known ? pairs : [...pairs, pairOf(current)]).map(([value, name]) =>
    h("option", { value, key: value }, name),
  );
  return h(
    "select",
    { "aria-label": label, value: known?.[0] ?? current, onchange: (_, own) => onPick(own.value) },
    options,
  );
}

/**
 * A list whose choices are each added to something.
 * @param {string} label
 * @param {Choice[]} choices
 * @param {(value: string) => unknown} add
 */
export function adder(label, choices, add) {
  return labelled([label], { label, inTable: true }, picker(label, [["", `${label}…`], ...choices], "", add));
}

/**
 * Without a `placeholder`, the key cannot be left out.
 * @param {Form} form
 * @param {Path} path
 * @param {Choice[]} choices
 * @param {Options} [options]
 */
export function select(form, path, choices, options = {}) {
  const all = options.placeholder === undefined ? choices : [["", options.placeholder], ...choices];
  const read = options.read ?? ((own) => (own === "true" || own === "false" ? own === "true" : own));
  const pick = (/** @type {string} */ value) => store(form, path, options, value === "" ? undefined : read(value));
  return labelled(path, options, picker(labelOf(path, options), all, textOf(form.get(path)), pick));
}

/**
 * Any number of some choices.
 * @param {Form} form
 * @param {Path} path
 * @param {Choice[]} choices
 * @param {Options} [options]
 */
export function chips(form, path, choices, options = {}) {
  const [known, chosen] = [choices.map(pairOf), namesOf(form.get(path))];
  const pairs = [...known, ...chosen.filter((own) => !known.some(([value]) => areAlike(value, own))).map(pairOf)];
  const isChosen = (/** @type {string} */ value) => chosen.some((own) => areAlike(value, own));
  const toggle = (/** @type {string} */ toggled) => {
    const values = pairs.map(([value]) => value).filter((value) => isChosen(value) !== (value === toggled));
    return store(form, path, options, values.length > 0 ? values : undefined);
  };
  const chip = (/** @type {string[]} */ [value, label]) => {
    const box = h("input", { type: "checkbox", checked: isChosen(value), onchange: () => toggle(value) });
    return h("label", { key: value }, box, h("span", {}, label));
  };
  return labelled(path, { wide: true, isGroup: true, ...options }, h("div", { class: "chips" }, pairs.map(chip)));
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
    const radio = h("input", { type: "radio", name, checked: value === current, onchange: () => onPick(value) });
    return h("label", { key: value }, radio, h("span", {}, label));
  };
  return h("div", { class: "segments", key: name, role: "radiogroup", "aria-label": name }, choices.map(segment));
}

/**
 * One of the folder's files, as the path that the form needs for it.
 * @param {Form} form
 * @param {Path} path
 * @param {Purpose} kind
 * @param {Options} options
 * @param {Choice[]} [others]
 */
export function fileChoice(form, path, kind, options, others = []) {
  return select(form, path, [...others, ...folder.named(kind).map((name) => [form.pathTo(name), name])], options);
}

/** @param {Children} children */
export function fields(...children) {
  return h("div", { class: "fields" }, children);
}

/**
 * Where the faults of a key are shown, if no field inside has a nearer one.
 * @param {Path} path
 * @param {Children} children
 */
export function placeOf(path, ...children) {
  return h("div", { class: "wide", "data-key": path.join(".") }, children);
}
