// The form of a sweep: keys to vary, and named scenarios.

import { askText } from "../parts/dialogs.js";
import { folder } from "../state/folder.js";
import { isTable, listOf, tableOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { actions, button, card, grid, hint, removeButton, row } from "../widgets.js";
import { adder, fields, segments, text } from "./controls.js";
import { nameOf } from "./labels.js";
import { keysAt } from "./schema.js";
import { typed, typedList } from "./typing.js";

/** @import { Path, Table, Value } from "../state/tree.js" */

/**
 * The keys that a study can set, each with its name.
 * @param {string[]} taken
 */
function variables(taken) {
  const keys = [
    ...Object.keys(keysAt(["concrete"])).flatMap((key) => (key === "second_strength" ? [] : `concrete.${key}`)),
    "objective.carbon_price",
    ...["price", "max"].flatMap((key) => folder.materials.map(({ id }) => `materials.${id}.${key}`)),
    ...folder.choices.limits.flatMap(({ name }) => [`limits.${name}.max`, `limits.${name}.min`]),
  ];
  return keys.filter((key) => !taken.includes(key)).map((key) => [key, nameOf(key)]);
}

/** @param {string} word */
function valueOf(word) {
  return ["true", "false"].includes(word.trim()) ? word.trim() === "true" : typed(word);
}

/** @param {Value} value */
function show(value) {
  return Array.isArray(value) ? value.join(" + ") : isTable(value) ? JSON.stringify(value) : textOf(value);
}

/** @param {string} key */
function variable(key) {
  const [{ job }, path, name] = [folder, ["study", "vary", key], nameOf(key)];
  const isRange = isTable(job.get(path));
  const list = text(job, path, {
    label: `Values of ${name}`,
    inTable: true,
    wide: true,
    placeholder: "Values, such as 12; 14.5; 17",
    show: (values) => listOf(values).map(show).join("; "),
    read: (own) => typedList(own).map(valueOf),
  });
  const range = ["from", "to", "step"].map((part) => text(job, [...path, part], { keep: 3 }));
  const ways = segments(`Values of ${name} as`, ["list", "range"], isRange ? "range" : "list", (way) =>
    job.set(path, way === "list" ? [] : {}),
  );
  const remove = removeButton(name, () => job.set(path, undefined, 2));
  return h(
    "div",
    { class: "entry", key, "data-key": isRange && path.join(".") },
    actions(h("strong", {}, name), ways, remove),
    isRange ? h("div", { class: "three" }, range) : fields(list),
  );
}

/**
 * The paths to the values in a table, where a list is one value.
 * @param {Table} table
 * @returns {string[][]}
 */
function pathsIn(table) {
  return Object.entries(table).flatMap(([key, value]) =>
    isTable(value) ? pathsIn(value).map((path) => [key, ...path]) : [[key]],
  );
}

/**
 * @param {string} name
 * @param {Path} top
 */
function scenario(name, top) {
  const { job } = folder;
  const paths = pathsIn(tableOf(job.get(top))).filter((path) => path.join() !== "name");
  const changeRow = (/** @type {string[]} */ path) => {
    const label = nameOf(path.join("."));
    const value = text(job, [...top, ...path], {
      label: `${label} in ${name}`,
      inTable: true,
      show,
      read: (word) => valueOf(word) ?? "",
    });
    value.props["data-key"] = `study.scenarios.${name}.${path.join(".")}`;
    return row([label, value, removeButton(label, () => job.set([...top, ...path], undefined, top.length))], {
      key: label,
    });
  };
  const remove = removeButton(name, () => job.set(top, undefined, 1));
  return h(
    "div",
    { class: "entry", "data-key": `study.scenarios.${name}` },
    actions(h("strong", {}, name), remove),
    paths.length > 0 && grid(["Change", "To", ""], paths.map(changeRow)),
    adder("Add a change", variables(paths.map((path) => path.join("."))), (key) => job.set([...top, key], "")),
  );
}

function scenariosCard() {
  const [{ job }, path] = [folder, ["study", "scenarios"]];
  const given = job.get(path);
  const entries = Array.isArray(given)
    ? given.map((own, index) => scenario(textOf(tableOf(own).name ?? index), [...path, index]))
    : Object.keys(tableOf(given)).map((name) => scenario(name, [...path, name]));
  const add = async () => {
    const name = await askText("Add a scenario", "Name", entries.length > 0 ? "" : "today", "Add");
    if (name && Array.isArray(given)) job.set([...path, given.length], { name });
    else if (name) job.set([...path, name], job.get([...path, name]) ?? {});
  };
  const purpose = hint("Named cases, each with its own changes. Each runs with all the values that vary.");
  return card("Scenarios", entries.length > 0 ? entries : purpose, button("Add a scenario", add));
}

export function sweepForm() {
  const { job } = folder;
  const keys = Object.keys(tableOf(job.get(["study", "vary"])));
  const add = (/** @type {string} */ key) => job.set(["study", "vary", key], key.endsWith("price") ? {} : []);
  return [
    card(
      "Vary",
      keys.map(variable),
      adder("Add something to vary", variables(keys), add),
      hint("Every combination is designed."),
    ),
    scenariosCard(),
  ];
}
