// Every request that the app makes, from what is on the screen. No screen puts one together.

import { folder } from "./folder.js";
import { plantStudy, sourceSettings, trialSettings } from "./settings.js";
import { isTable, leaves, tableOf, textOf } from "./tree.js";

/** @import { Commands } from "mixwright" */
/** @import { Command, Request } from "./api.js" */
/** @import { Form } from "./draft.js" */
/** @import { Table } from "./tree.js" */

/**
 * @template {Command} Name
 * @param {Name} command
 * @param {object} keys They are as typed, and the server judges them.
 * @param {Form} [from] Whose folder their paths start in.
 * @returns {Request<Name>}
 */
function request(command, keys, from = folder.settings) {
  const body = structuredClone(tableOf(keys));
  const files = leaves(body).flatMap(([, value]) => folder.files.get(from.resolve(textOf(value))) ?? []);
  const stamps = [
    ...files.map((file) => file.stamp),
    folder.files.get(folder.bookHolder?.name ?? "")?.book_stamp ?? "",
  ];
  return { command, body: /** @type {Commands[Name]["request"]} */ (body), folder: from.folder, stamps };
}

/**
 * The plant as it stands on the screen.
 * @param {Form} from Whose folder its paths are to start in.
 * @returns {Table}
 */
function plantKeys(from) {
  const { plant, job } = folder;
  const { materials, currency, works_co2 } = structuredClone(plant.keys);
  const holder = job.keys.book ? job : plant;
  for (const own of Object.values(tableOf(materials)).map(tableOf))
    own.epd &&= from.pathTo(plant.resolve(textOf(own.epd)));
  const book = holder.keys.book && from.pathTo(holder.resolve(textOf(holder.keys.book)));
  return { materials, currency, works_co2, book, units: folder.plantUnits };
}

/**
 * The keys that give a spec that plant.
 * @param {Form} from
 * @returns {Table}
 */
function withPlant(from) {
  const { plant, sample } = folder;
  if (plant === sample && !plant.version && !plant.isChanged) return { materials: undefined };
  if (!isTable(plant.keys.materials)) return { materials: from.pathTo(plant.name) };
  return { materials: undefined, draft_plant: plantKeys(from) };
}

/**
 * A file that the job names, by its name in the folder. Anything else stays as it is.
 * @param {string[]} path
 */
function namedByJob(path) {
  const value = textOf(folder.job.get(path));
  return value.includes(".") ? folder.job.resolve(value) : value || undefined;
}

/**
 * @template {Command} Name
 * @param {Name} command
 * @param {Table} [changes]
 */
function ofJob(command, changes) {
  const { job, plant } = folder;
  return request(command, { ...job.keys, ...(plant !== job && withPlant(job)), brief: undefined, ...changes }, job);
}

/**
 * @template {"design" | "check" | "adjust"} Name
 * @param {Name} command
 */
export function ofRecipe(command) {
  return ofJob(command, { study: undefined, ...(command !== "adjust" && { measured: undefined }) });
}

/** @param {string} code Of a recipe in the book. */
export function ofBookRecipe(code) {
  return request("check", {
    ...withPlant(folder.settings),
    name: code,
    recipe: code,
    ...(folder.plantUnits === "us" && { units: "us" }),
  });
}

/** @param {boolean} [book] Whether the batches are entered in the book. */
export function ofTrials(book) {
  const { alone, trials } = tableOf(trialSettings().get([]));
  const study = alone || !hasProducts() ? undefined : folder.job.keys.study;
  return ofJob("trials", { study, measured: undefined, batch: undefined, trials: { ...tableOf(trials), book } });
}

/** Whether the job's study has products or cases that trials can serve. */
export function hasProducts() {
  const study = tableOf(folder.job.keys.study);
  return ["catalogue", "order_book", "audit", "vary", "scenarios"].some((kind) => kind in study);
}

export function ofStudy() {
  return ofJob("study", { batch: undefined, measured: undefined });
}

/** @param {string} kind */
export function ofPlantStudy(kind) {
  const own = plantStudy(kind);
  const keys = { ...tableOf(own.get([])), study: { [kind]: tableOf(own.get(["study", kind])) } };
  const model = folder.bookHolder ? undefined : namedByJob(["model"]);
  return request("study", { ...withPlant(own), ...(own.units === "us" && { units: "us" }), model, ...keys });
}

/**
 * Only the materials and what bears on them, so that a fault elsewhere in the job does not hide them.
 * @param {Table} [changes]
 */
export function ofPlant(changes) {
  const { job, plant } = folder;
  const keys = isTable(plant.keys.materials) ? plantKeys(folder.settings) : { materials: plant.name };
  return request("plant", {
    ...keys,
    currency: job.keys.currency ?? plant.keys.currency,
    prices: namedByJob(["prices"]),
    ...changes,
  });
}

/**
 * @template {"table" | "calibrate" | "control"} Name
 * @param {Name} command
 * @param {string} table Empty for the book.
 */
export function ofResults(command, table) {
  const { options, recipes, control, by_plant } = tableOf(sourceSettings(table).get([]));
  const standard = namedByJob(["concrete", "standard"]);
  return request(command, {
    ...(table && { table, options, recipes }),
    ...(by_plant !== false && { plant: ofPlant().body }),
    ...(command === "control" && { control: { standard, ...tableOf(control) } }),
    // A table of slumps alone keeps the strengths that the job's model has learned.
    ...(command === "calibrate" && table && { model: namedByJob(["model"]) }),
  });
}

/**
 * @param {string} table
 * @param {"calibration" | "control" | "book"} purpose Each has questions of its own.
 */
export function ofReading(table, purpose) {
  return adding(ofResults("table", table), { purpose });
}

/**
 * The book goes by the plant as it is saved.
 * @template {Exclude<Extract<Command, `book/${string}`>, "book/approve">} Name
 * @param {Name} command
 * @param {Commands[Name]["request"]} keys
 */
export function ofBook(command, keys) {
  return request(command, { ...keys, plant: (folder.bookHolder ?? folder.plant).name });
}

/**
 * A table's rows, as what `book/add` takes. In a book, each suspect result is decided by itself.
 * @param {string} table
 * @returns {Commands["book/add"]["request"]}
 */
export function rowsOf(table) {
  const { options, recipes } = ofResults("table", table).body;
  return { table: typeof recipes === "string" ? [recipes, table] : table, options: { ...options, keep: [] } };
}

/**
 * Approves what a request shows.
 * @param {Request<"design" | "check" | "study">} shown
 * @param {Table} options
 */
export function ofApproval({ command, body, ...rest }, options) {
  const keys = tableOf(structuredClone(body));
  const { limits, objective, known_mix, recipe } = keys;
  const isRevision = tableOf(limits).change || Object.values(tableOf(objective)).includes("change");
  // An approval takes a spec's own recipe, unless that is to be revised.
  if (command === "design" && !isRevision)
    Object.assign(keys, { recipe: undefined, known_mix: known_mix && { recipe, ...tableOf(known_mix) } });
  if (command === "check" && isRevision)
    Object.assign(keys, { limits: { ...tableOf(limits), change: undefined }, objective: undefined });
  return /** @type {Request<"book/approve">} */ ({ ...rest, command: "book/approve", body: { ...keys, ...options } });
}

/**
 * @template {Command} Name
 * @param {Request<Name>} old
 * @param {Partial<Commands[Name]["request"]> & { template?: string }} keys
 * @returns {Request<Name>}
 */
export function adding(old, keys) {
  return { ...old, body: { ...old.body, ...keys } };
}
