// The form of a sweep: keys to vary, and named scenarios.

import { button, card, grid, h, hint, removeButton, row } from "../dom.js";
import { Draft, isTable } from "../draft.js";
import { askText } from "../parts/dialogs.js";
import { workspace } from "../workspace.js";
import { fields, labelled, picker, segments, text, typed } from "./controls.js";
import { describe, inWords } from "./labels.js";
import { keysAt } from "./schema.js";

/** @import { Keys } from "../api.js" */
/** @import { Choice } from "./controls.js" */

/**
 * The keys that a study can set, each in words.
 * @returns {[string, string][]}
 */
function variables() {
  const ofConcrete = Object.keys(keysAt(["concrete"])).filter(
    (key) => Object.keys(keysAt(["concrete", key])).length === 0,
  );
  const pair = (/** @type {string} */ key, /** @type {string} */ label) =>
    /** @type {[string, string]} */ ([key, label]);
  return [
    ...ofConcrete.map((key) => pair(`concrete.${key}`, key === "slump" ? "Slump" : describe(["concrete", key]).label)),
    pair("objective.carbon_price", "Price of a tonne of CO2e"),
    ...workspace.materials.map(([id, own]) => pair(`materials.${id}.price`, `Price of ${own.name ?? id}`)),
    ...workspace.materials.map(([id, own]) => pair(`materials.${id}.max`, `Most of ${own.name ?? id}`)),
    ...workspace.choices.limits.flatMap((/** @type {Keys} */ { name, label }) => [
      pair(`limits.${name}.max`, `Most ${label}`),
      pair(`limits.${name}.min`, `Least ${label}`),
    ]),
  ];
}

/** @param {string} key */
function nameOf(key) {
  return variables().find(([own]) => own === key)?.[1] ?? inWords(key);
}

/**
 * @param {string} label
 * @param {string[]} taken
 * @param {(key: string) => void} add
 */
function adder(label, taken, add) {
  /** @type {Choice[]} */
  const choices = [["", `${label}…`], ...variables().filter(([key]) => !taken.includes(key))];
  const pick = (/** @type {string} */ key) => [add(key), workspace.rebuild()];
  return labelled([label], { label, inTable: true }, picker(choices, "", pick));
}

/** @param {string} word */
function valueOf(word) {
  return ["true", "false"].includes(word.trim()) ? word.trim() === "true" : typed(word);
}

/** @param {unknown} value */
function shown(value) {
  return Array.isArray(value) ? value.join(" + ") : isTable(value) ? JSON.stringify(value) : String(value);
}

/** @param {string} key */
function variable(key) {
  const { job } = workspace;
  const path = ["study", "vary", key];
  const isRange = isTable(job.get(path));
  const change = (/** @type {unknown} */ value) => {
    job.set(path, value, 2);
    workspace.rebuild();
  };
  const list = () =>
    text(job, path, {
      label: `Values of ${nameOf(key)}`,
      inTable: true,
      wide: true,
      placeholder: "Values, between commas",
      show: (values) => [values].flat().map(shown).join(", "),
      // With semicolons between them, numbers may have decimal commas.
      read: (own) => own.split(own.includes(";") ? ";" : ",").flatMap((word) => valueOf(word) ?? []),
    });
  const range = () => ["from", "to", "step"].map((part) => text(job, [...path, part], { keep: 3 }));
  const ways = segments(`Values of ${nameOf(key)} as`, ["list", "range"], isRange ? "range" : "list", (way) =>
    change(way === "list" ? [] : {}),
  );
  const title = h(
    "div",
    { class: "actions" },
    h("strong", {}, nameOf(key)),
    ways,
    removeButton(nameOf(key), () => change(undefined)),
  );
  return h(
    "div",
    { class: "entry", "data-key": isRange && path.join(".") },
    title,
    isRange ? h("div", { class: "three" }, range()) : fields(list()),
  );
}

/**
 * The paths to every value in a table.
 * @param {Keys} table
 * @returns {string[][]}
 */
function leaves(table) {
  return Object.entries(table).flatMap(([key, value]) =>
    isTable(value) ? leaves(value).map((path) => [key, ...path]) : [[key]],
  );
}

/**
 * @param {string} name
 * @param {Keys} changes
 * @param {() => void} remove
 */
function scenario(name, changes, remove) {
  const own = new Draft({ name, keys: changes });
  const paths = leaves(changes).filter((path) => path.join() !== "name");
  const changeRow = (/** @type {string[]} */ path) => {
    const label = nameOf(path.join("."));
    const value = text(own, path, {
      label: `${label} in ${name}`,
      inTable: true,
      show: shown,
      read: (word) => valueOf(word) ?? "",
    });
    value.dataset.key = `study.scenarios.${name}.${path.join(".")}`;
    return row(
      label,
      value,
      removeButton(label, () => [own.set(path, undefined), workspace.rebuild()]),
    );
  };
  return h(
    "div",
    { class: "entry", "data-key": `study.scenarios.${name}` },
    h(
      "div",
      { class: "actions" },
      h("strong", {}, name),
      removeButton(name, () => [remove(), workspace.rebuild()]),
    ),
    paths.length > 0 && grid(["Change", "To", ""], paths.map(changeRow)),
    adder(
      "Add a change",
      paths.map((path) => path.join(".")),
      (key) => own.set([key], ""),
    ),
  );
}

function scenariosCard() {
  const { job } = workspace;
  const path = ["study", "scenarios"];
  const given = job.get(path) ?? {};
  const isList = Array.isArray(given);
  const entries = Object.entries(given).map(([key, changes]) =>
    scenario(isList ? (changes.name ?? key) : key, changes, () =>
      isList ? given.splice(Number(key), 1) : job.set([...path, key], undefined, 1),
    ),
  );
  const add = async () => {
    const name = await askText("Add a scenario", "Name", entries.length > 0 ? "" : "today", "Add");
    if (name && isList) given.push({ name });
    else if (name) job.set([...path, name], job.get([...path, name]) ?? {});
    workspace.rebuild();
  };
  return card(
    "Scenarios",
    entries,
    entries.length === 0 && hint("Named cases, each with its own changes. Each runs with all the values that vary."),
    button("Add a scenario", add),
  );
}

export function sweepForm() {
  const { job } = workspace;
  const keys = Object.keys(job.get(["study", "vary"]) ?? {});
  const add = (/** @type {string} */ key) => job.set(["study", "vary", key], key.endsWith("price") ? {} : []);
  return [
    card("Vary", keys.map(variable), adder("Add something to vary", keys, add), hint("Every combination is designed.")),
    scenariosCard(),
  ];
}
