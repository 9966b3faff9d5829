// Which table of results is in use, and what its reader is told. Results and control share it.

import { card, fold, h, removeButton } from "../dom.js";
import { Draft } from "../draft.js";
import { uploader } from "../parts/uploads.js";
import { workspace } from "../workspace.js";
import { fields, select, text } from "./controls.js";

/** These options are lists, which answers add to. */
const LISTS = ["column", "units", "keep", "where"];

/** @type {Draft | undefined} */
let kept;

function place() {
  return `mixwright.tables.${workspace.folder}`;
}

/** The table in use, and the settings of each under `of`. The browser keeps them from day to day. */
function lab() {
  if (!kept) {
    const own = new Draft({ name: "", keys: JSON.parse(localStorage.getItem(place()) ?? "{}") });
    for (const event of ["change", "rebuild"]) {
      workspace.addEventListener(event, () => localStorage.setItem(place(), JSON.stringify(own.keys)));
    }
    kept = own;
  }
  if (!workspace.named("table").includes(kept.keys.table)) delete kept.keys.table;
  return kept;
}

/** The settings of the table in use, as the keys of a request. */
export function settings() {
  const path = ["of", lab().keys.table ?? ""];
  lab().set(path, lab().get(path) ?? {});
  return new Draft({ name: "", keys: lab().get(path) });
}

/** @returns {string | undefined} */
export function tableName() {
  return lab().keys.table;
}

/**
 * A request about the table in use.
 * @param {...string} more Further settings to send.
 */
export function tableRequest(...more) {
  const { keys } = settings();
  const { job, plant } = workspace;
  const prices = job.keys.prices && job.resolve(job.keys.prices);
  const materials = { materials: plant.keys.materials, units: workspace.plantUnits, prices };
  const own = Object.fromEntries(["options", "recipes", ...more].map((key) => [key, keys[key]]));
  return {
    body: structuredClone({ table: tableName(), ...own, plant: keys.by_plant === false ? undefined : materials }),
    query: {},
  };
}

/**
 * Gives an option a value. What was said of the same column before is dropped.
 * @param {string} option
 * @param {string} value
 */
export function answer(option, value) {
  const subject = (/** @type {string} */ own) => (option === "column" ? own.slice(0, own.lastIndexOf("=")) : own);
  /** @type {string[]} */
  const before = LISTS.includes(option) ? (settings().get(["options", option]) ?? []) : [];
  const others = before.filter((own) => subject(own) !== subject(value));
  settings().set(["options", option], LISTS.includes(option) ? [...others, value] : value);
  workspace.rebuild();
}

/** Every answer that was given, each with a way to take it back. */
function answers() {
  const items = LISTS.flatMap((option) => {
    /** @type {string[]} */
    const values = settings().get(["options", option]) ?? [];
    return values.map((value) => {
      const words =
        { column: value.replace(/=([^=]*)$/, " is $1"), units: `Units: ${value}`, keep: `Line ${value} is put back` }[
          option
        ] ?? value;
      const remove = () => [values.splice(values.indexOf(value), 1), workspace.rebuild()];
      return h("li", {}, h("span", {}, words), removeButton(words, remove));
    });
  });
  return items.length > 0 && card("Your corrections", h("ul", { class: "answers" }, items));
}

/** @param {string} name */
function useUpload(name) {
  lab().set(["table"], name);
  // Numbers of lines and columns were those of the file that this one replaces.
  const options = settings().keys.options ?? {};
  delete options.keep;
  options.column = options.column?.filter((/** @type {string} */ own) => !/^\d+=/.test(own));
  workspace.rebuild();
}

export function tableCards() {
  const [own, tables] = [settings(), workspace.named("table")];
  const choice = select(lab(), ["table"], tables, {
    label: "Table of results",
    placeholder: "Choose…",
    wide: true,
    read: String,
    after: () => workspace.rebuild(),
  });
  const first = card(
    "Table",
    tables.length > 0 && fields(choice),
    uploader("Drop a file here, or choose one", useUpload),
  );
  if (!tableName()) return [first];
  /** @param {string} option */
  const at = (option) => ["options", option];
  const between = (/** @type {RegExp} */ mark) => (/** @type {string} */ entry) =>
    entry
      .split(mark)
      .map((item) => item.trim())
      .filter(Boolean);
  const useRecipes = (/** @type {string} */ name) => [own.set(["recipes"], name), workspace.rebuild()];
  const reading = fields(
    select(own, ["by_plant"], [["false", "No"]], { label: "Match to the plant", placeholder: "Yes" }),
    select(
      own,
      at("specimen"),
      [
        ["cube", "Cubes"],
        ["cylinder", "Cylinders"],
      ],
      { label: "Specimens", placeholder: "As it says" },
    ),
    text(own, at("where"), {
      label: "Only rows where",
      wide: true,
      placeholder: "such as date>=2026-09-15; works=North",
      read: between(/;/),
      show: (all) => all.join("; "),
    }),
  );
  const rarer = fields(
    text(own, at("sheet"), { isText: true }),
    text(own, at("age"), { label: "Age, if none is given", placeholder: "28" }),
    select(
      own,
      at("dates"),
      [
        ["dmy", "Day first"],
        ["mdy", "Month first"],
      ],
      { placeholder: "As they show" },
    ),
    text(own, at("units"), { label: "Units, if none are given", placeholder: "such as us, psi", read: between(/,/) }),
    text(own, at("columns"), {
      label: "Headers, if it has none",
      wide: true,
      placeholder: "such as cement, water, strength",
      read: between(/,/),
    }),
  );
  const recipes = select(own, ["recipes"], tables, {
    label: "Table with the masses of each mix code",
    placeholder: "None",
    wide: true,
  });
  return [
    first,
    card("Reading", reading),
    answers(),
    fold(
      "Recipes by mix code",
      Number(Boolean(own.keys.recipes)),
      fields(recipes),
      uploader("Drop the recipes here", useRecipes),
    ),
    fold("More ways to read it", 0, rarer),
  ];
}
