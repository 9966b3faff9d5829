// The form of a job: what the concrete must be, what to minimise, and its limits.

import { card, fold, grid, h, hint, removeButton, row } from "../dom.js";
import { workspace } from "../workspace.js";
import { chips, fields, fileChoice, itemsOf, labelled, picker, segments, select, slider, text } from "./controls.js";
import { inWords } from "./labels.js";
import { choicesOf, field, fieldsAt, keysAt } from "./schema.js";

/** @import { Keys } from "../api.js" */
/** @import { Choice } from "./controls.js" */

/** The keys of `[concrete]` that are always in view. */
const FIRST = [
  "class",
  "standard",
  "exposure",
  "consistency",
  "slump",
  "max_aggregate",
  "std_dev",
  "use",
  "with",
  "assurance",
];
/** The tables of a spec that have a form of their own. */
const LAID_OUT = ["concrete", "objective", "limits", "materials", "recipe", "measured", "study"];
const BINDERS = ["cement", "fly_ash", "slag", "silica_fume"];

/**
 * @param {number} to
 * @param {number} step
 */
function stepsTo(to, step) {
  return Array.from({ length: Math.round(to / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

/** The standard that the job names, or that its class implies. An annex has none. */
function standardOf(/** @type {Keys} */ concrete) {
  const implied = /^c/i.test(concrete.class ?? "C") ? "EN" : /^m/i.test(concrete.class) ? "IS" : "ACI";
  const letters = (/** @type {string} */ name) => name.replace(/\W/g, "").toLowerCase();
  const name = letters(String(concrete.standard ?? implied));
  /** @type {Keys[]} */
  const standards = /\.(toml|json)$/.test(concrete.standard) ? [] : workspace.choices.standards;
  return standards.find((own) => letters(own.name).startsWith(name) || name.startsWith(letters(own.name)));
}

function standardField() {
  const { job } = workspace;
  const before = standardOf(job.keys.concrete ?? {});
  const after = () => {
    const now = standardOf(job.keys.concrete ?? {});
    if (now && now !== before) {
      const kept = itemsOf(job.get(["concrete", "exposure"])).filter((name) => now.exposures.includes(name));
      job.set(["concrete", "exposure"], kept.length > 0 ? kept : undefined);
      if (!now.classes.includes(job.get(["concrete", "class"]))) job.set(["concrete", "class"], now.usual_class);
    }
    workspace.rebuild();
  };
  const names = workspace.choices.standards.map((/** @type {Keys} */ own) => own.name);
  const placeholder = job.get(["concrete", "standard"]) ? "By the class" : `${before?.name}, by the class`;
  return fileChoice(["concrete", "standard"], "annex", { placeholder, after }, names);
}

/** A consistency and a slump exclude each other, so setting one empties the other's control. */
function wetnessFields() {
  const made = ["consistency", "slump"].map((key) => {
    const after = (/** @type {unknown} */ value) => {
      for (const other of value === undefined ? [] : workspace.dropAlternativesOf(key)) {
        const own = made.find((each) => each?.dataset.key === `concrete.${other}`);
        const control = own?.querySelector("input") ?? own?.querySelector("select");
        if (control) control.value = "";
      }
    };
    return field(workspace.job, ["concrete", key], {
      after,
      placeholder: key === "slump" ? "" : "S3, or by the slump",
    });
  });
  return made;
}

/**
 * A class such as "4500 psi" implies another standard, whose exposures the form must then offer.
 * @param {Keys | undefined} standard
 */
function classField(standard) {
  const { job } = workspace;
  const path = ["concrete", "class"];
  const control = standard ? slider(job, path, standard.classes, { isText: true }) : text(job, path, { isText: true });
  control.addEventListener("change", () => {
    if (standardOf(job.keys.concrete ?? {}) !== standard) workspace.rebuild();
  });
  return control;
}

export function concreteCard() {
  const { job } = workspace;
  const standard = standardOf(job.keys.concrete ?? {});
  const optional = workspace.materials.filter(([, material]) => material.optional);
  const names = optional.map(([id, material]) => /** @type {Choice} */ ([id, material.name ?? id]));
  return card(
    "Concrete",
    fields(
      text(job, ["name"], { isText: true }),
      standardField(),
      classField(standard),
      standard ? chips(job, ["concrete", "exposure"], standard.exposures) : field(job, ["concrete", "exposure"]),
      wetnessFields(),
      field(job, ["concrete", "max_aggregate"], { placeholder: "any" }),
      field(job, ["concrete", "std_dev"], { placeholder: "no record" }),
      field(job, ["concrete", "use"]),
      (names.length > 0 || job.get(["concrete", "with"])) && chips(job, ["concrete", "with"], names),
    ),
  );
}

export function modelField() {
  /** @type {Choice[]} */
  const formulas = [
    ["bolomey", "Bolomey's formula"],
    ["feret", "Féret's formula"],
  ];
  return fileChoice(["model"], "model", { label: "Strength model", placeholder: "Built in" }, formulas);
}

function assuranceFields() {
  const { job } = workspace;
  const path = ["concrete", "assurance"];
  const isTrial = String(job.get(path)).toLowerCase() === "trial";
  const pick = (/** @type {string} */ kind) => {
    job.set(path, kind === "trial" ? kind : undefined);
    workspace.rebuild();
  };
  const kinds = labelled(
    ["assured"],
    { label: "Recipe" },
    segments("Recipe", ["assured", "trial"], isTrial ? "trial" : "assured", pick),
  );
  const options = { label: "Results that reach the class", units: ["%", "%"], placeholder: "95", start: 5 };
  return [kinds, !isTrial && slider(job, path, [70, 75, 80, 85, 90, 95, 96, 97, 98, 99], options)];
}

export function aimCard() {
  const { job } = workspace;
  const goals = choicesOf(keysAt(["objective"]).minimise).filter(([goal]) => goal !== "cost");
  const key = job.get(["objective", "minimize"]) ? "minimize" : "minimise";
  return card(
    "Aim",
    fields(
      modelField(),
      select(job, ["objective", key], goals, { label: "Minimise", placeholder: "Cost" }),
      assuranceFields(),
      slider(job, ["objective", "carbon_price"], stepsTo(300, 5), { placeholder: "0" }),
    ),
  );
}

/** The binders' prices, to try what a change would do. They are the plant's, and are saved with it. */
export function priceFold() {
  const { plant, job } = workspace;
  const binders = workspace.materials.filter(([, own]) => BINDERS.includes(own.kind) && own.price > 0);
  const priceSlider = (/** @type {[string, Keys]} */ [id, material]) => {
    const usual = Number(plant.saved.materials?.[id]?.price || material.price);
    const steps = stepsTo(2.5 * usual, 10 ** Math.floor(Math.log10(usual / 20))).slice(1);
    return slider(plant, ["materials", id, "price"], steps, { label: material.name ?? id, keep: 2 });
  };
  if (binders.length === 0 || job.keys.prices) return undefined;
  return fold(
    "Binder prices",
    0,
    fields(binders.map(priceSlider)),
    hint("These change the plant, until you save or discard it."),
  );
}

function limitsFold() {
  const { job } = workspace;
  /** @type {Keys[]} */
  const known = workspace.choices.limits;
  const names = Object.keys(job.keys.limits ?? {});
  const change = (/** @type {string} */ name, /** @type {Keys | undefined} */ bounds) => {
    job.set(["limits", name], bounds);
    workspace.rebuild();
  };
  const limitRow = (/** @type {string} */ name) => {
    const { label = name, units } = known.find((limit) => limit.name === name) ?? {};
    const bound = (/** @type {string} */ side) =>
      text(job, ["limits", name, side], { label: `${label}, ${side}`, units, inTable: true, keep: 2 });
    const title = h("div", { "data-key": `limits.${name}` }, inWords(label));
    return row(
      title,
      bound("min"),
      bound("max"),
      removeButton(label, () => change(name, undefined)),
    );
  };
  const unused = known.filter((limit) => !names.includes(limit.name));
  /** @type {Choice[]} */
  const choices = [
    ["", "Add a limit…"],
    ...unused.map((limit) => /** @type {Choice} */ ([limit.name, inWords(limit.label)])),
  ];
  const adder = labelled(
    ["new-limit"],
    { label: "Add a limit", inTable: true },
    picker(choices, "", (name) => change(name, {})),
  );
  return fold(
    "Your own limits",
    names.length,
    names.length > 0 && grid(["Quantity", "Least", "Most", ""], names.map(limitRow)),
    adder,
  );
}

/** The rest of the spec, each table folded away. */
export function folds() {
  const { job } = workspace;
  const count = (/** @type {string} */ table) =>
    Object.keys(job.keys[table] ?? {}).filter((key) => !FIRST.includes(key)).length;
  const tables = Object.keys(keysAt([])).filter(
    (key) => !LAID_OUT.includes(key) && Object.keys(keysAt([key])).length > 0,
  );
  return [
    limitsFold(),
    fold("More requirements", count("concrete"), fields(fieldsAt(job, ["concrete"], FIRST))),
    ...tables.map((table) => fold(inWords(table), count(table), fields(fieldsAt(job, [table])))),
  ];
}
