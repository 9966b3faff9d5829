// The form of a job: what the concrete must be, what to minimise, and its limits.

import { notify } from "../parts/dialogs.js";
import { dropAlternativesOf } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { tableOf, textOf, valueAt } from "../state/tree.js";
import { card, fold, grid, hint, removeButton, row } from "../widgets.js";
import { adder, chips, fields, fileChoice, labelled, placeOf, segments, select, slider, text } from "./controls.js";
import { inWords, materialName } from "./labels.js";
import { choicesOf, field, fieldsAt, keysAt } from "./schema.js";
import { namesOf } from "./typing.js";
import { hasUnpinnedStudy, setJobUnits } from "./units.js";

/** @import { StandardChoices } from "mixwright" */
/** @import { Form } from "../state/draft.js" */
/** @import { Path, Value } from "../state/tree.js" */
/** @import { Options } from "./controls.js" */

/** The keys of `[concrete]` that are always in view. */
const FIRST = "class standard exposure consistency slump max_aggregate std_dev use with assurance".split(" ");
/** The tables of a spec that have a form of their own. */
const LAID_OUT = ["concrete", "objective", "limits", "materials", "recipe", "known_mix", "measured", "study"];
const BINDERS = ["cement", "fly_ash", "slag", "silica_fume", "pozzolan", "calcined_clay", "metakaolin"];

/**
 * @param {number} to
 * @param {number} step
 */
function stepsTo(to, step) {
  return Array.from({ length: Math.round(to / step) + 1 }, (_, index) => Number((index * step).toPrecision(6)));
}

/** The standard that the job names, or that its class implies. An annex has none. */
export function jobStandard() {
  const [strength, named] = ["class", "standard"].map((key) => textOf(folder.job.get(["concrete", key])));
  const implied = /^(c|$)/i.test(strength) ? "EN" : /^m/i.test(strength) ? "IS" : "ACI";
  const letters = (/** @type {string} */ name) => name.replace(/\W/g, "").toLowerCase();
  const name = letters(named || implied);
  const standards = /\.(toml|json)$/.test(named) ? [] : folder.choices.standards;
  return standards.find((own) => letters(own.name).startsWith(name) || name.startsWith(letters(own.name)));
}

/**
 * Gives the job a standard's classes, and the units that its classes are in.
 * @param {StandardChoices} standard
 */
function follow({ name, classes, exposures, usual_class }) {
  const { job } = folder;
  const kept = namesOf(job.get(["concrete", "exposure"])).filter((own) => exposures.includes(own));
  job.set(["concrete", "exposure"], kept.length > 0 ? kept : undefined);
  if (!classes.includes(textOf(job.get(["concrete", "class"])))) job.set(["concrete", "class"], usual_class);
  if (usual_class.endsWith("psi") && job.units !== "us" && !hasUnpinnedStudy()) {
    setJobUnits("us");
    notify(`${name} brings US units. The switch at the top takes them back.`);
  }
}

/**
 * @param {Form} form
 * @param {Options} options
 */
export function standardField(form, options) {
  const names = folder.choices.standards.map((own) => own.name);
  return fileChoice(form, ["concrete", "standard"], "annex", options, names);
}

/**
 * A field of the job that empties the one that it excludes.
 * @param {Path} path
 * @param {Options} [options]
 */
export function alternativeField(path, options) {
  const after = (/** @type {Value} */ value) => value !== undefined && dropAlternativesOf(path);
  return field(folder.job, path, { after, ...options });
}

export function concreteCard() {
  const [{ job }, standard] = [folder, jobStandard()];
  const optional = folder.materials.filter(({ keys }) => keys.optional).map(({ id, name }) => [id, name]);
  const after = () => {
    const now = jobStandard();
    if (now && now !== standard) follow(now);
  };
  const placeholder = job.get(["concrete", "standard"]) ? "By the class" : `${standard?.name}, by the class`;
  return card(
    "Concrete",
    fields(
      text(job, ["name"], { isText: true }),
      standardField(job, { placeholder, after }),
      slider(job, ["concrete", "class"], standard?.classes ?? [], { isText: true }),
      standard ? chips(job, ["concrete", "exposure"], standard.exposures) : field(job, ["concrete", "exposure"]),
      alternativeField(["concrete", "consistency"], { placeholder: "S3, or by the slump" }),
      alternativeField(["concrete", "slump"], { label: "Or slump" }),
      field(job, ["concrete", "max_aggregate"]),
      field(job, ["concrete", "std_dev"], folder.bookHolder && { placeholder: "from results" }),
      field(job, ["concrete", "use"]),
      (optional.length > 0 || "with" in tableOf(job.keys.concrete)) && chips(job, ["concrete", "with"], optional),
    ),
  );
}

export function aimCard() {
  const { job } = folder;
  const goals = choicesOf(keysAt(["objective"]).minimise).filter(([goal]) => goal !== "cost");
  const goal = job.get(["objective", "minimize"]) ? "minimize" : "minimise";
  const formulas = Object.entries({ bolomey: "Bolomey's formula", feret: "Féret's formula" });
  const assurance = ["concrete", "assurance"];
  const kind = textOf(job.get(assurance)).toLowerCase() === "trial" ? "trial" : "assured";
  const kinds = segments("Recipe", ["assured", "trial"], kind, (own) =>
    job.set(assurance, own === "trial" ? own : undefined),
  );
  return card(
    "Aim",
    fields(
      fileChoice(job, ["model"], "model", { placeholder: folder.bookHolder ? "From the book" : "Built in" }, formulas),
      select(job, ["objective", goal], goals, { label: "Minimise", placeholder: "Cost" }),
      labelled(["assured"], { label: "Recipe", isGroup: true }, kinds),
      kind === "assured" && slider(job, assurance, [70, 75, 80, 85, 90, 95, 96, 97, 98, 99], { start: 5 }),
      slider(job, ["objective", "carbon_price"], stepsTo(300, 5)),
    ),
  );
}

/** The binders' prices, to try what a change would do. They are the plant's, and are saved with it. */
export function priceFold() {
  const { plant, job } = folder;
  const binders = folder.materials.filter(({ keys }) => BINDERS.includes(textOf(keys.kind)));
  const sliders = binders.map(({ id, name, keys }) => {
    const path = ["materials", id, "price"];
    const usual = [valueAt(plant.saved, path), keys.price, 100].map(Number).find((price) => price > 0) ?? 100;
    return slider(plant, path, stepsTo(2.5 * usual, 10 ** Math.floor(Math.log10(usual / 20))).slice(1), {
      label: name,
      keep: 2,
    });
  });
  const caution = hint("These change the plant, until you save or discard it.");
  return binders.length > 0 && !job.keys.prices && fold("Binder prices", 0, fields(sliders), caution);
}

/**
 * A field for each material, and for anything else that a table of them names.
 * @param {Form} form
 * @param {Path} path
 * @param {(id: string) => Options} [options]
 */
export function materialFields(form, path, options = () => ({})) {
  const controls = materialIds(form.get(path)).map((id) =>
    text(form, [...path, id], { label: materialName(id), ...options(id) }),
  );
  return placeOf(path, fields(controls));
}

/**
 * The plant's, and those that a table by material still has, so that they can be taken out of it.
 * @param {Value} table
 */
export function materialIds(table) {
  return [...new Set([...folder.materials.map(({ id }) => id), ...Object.keys(tableOf(table))])];
}

function limitsFold() {
  const [{ job }, known] = [folder, folder.choices.limits];
  const names = Object.keys(tableOf(job.keys.limits));
  const limitRow = (/** @type {string} */ name) => {
    const { label = name } = known.find((limit) => limit.name === name) ?? {};
    const bounds = ["min", "max"].map((side) => text(job, ["limits", name, side], { inTable: true, keep: 2 }));
    const remove = removeButton(label, () => job.set(["limits", name], undefined));
    return row([placeOf(["limits", name], inWords(label)), ...bounds, remove], { key: name });
  };
  const unused = known
    .filter((limit) => !names.includes(limit.name))
    .map((limit) => [limit.name, inWords(limit.label)]);
  return fold(
    "Your own limits",
    names.length,
    names.length > 0 && grid(["Quantity", "Least", "Most", ""], names.map(limitRow)),
    adder("Add a limit", unused, (name) => job.set(["limits", name], {})),
  );
}

/** The rest of the spec, each table folded away. */
export function folds() {
  const { job } = folder;
  const count = (/** @type {string} */ table) =>
    Object.keys(tableOf(job.keys[table])).filter((key) => table !== "concrete" || !FIRST.includes(key)).length;
  const tables = Object.keys(keysAt([])).filter(
    (key) => !LAID_OUT.includes(key) && Object.keys(keysAt([key])).length > 0,
  );
  const knownMass = (/** @type {string} */ id) => ({
    label: `${materialName(id)} in it`,
    placeholder: job.get(["known_mix", "recipe"]) ? "" : textOf(job.get(["recipe", id])),
  });
  return [
    limitsFold(),
    fold("More requirements", count("concrete"), fields(fieldsAt(job, ["concrete"], FIRST))),
    fold(
      "A mix whose strength you know",
      count("known_mix"),
      fields(fieldsAt(job, ["known_mix"])),
      materialFields(job, ["known_mix", "recipe"], knownMass),
    ),
    tables.map((table) => fold(inWords(table), count(table), fields(fieldsAt(job, [table])))),
  ];
}
