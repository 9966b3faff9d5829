// Changes to the plant that reach further than they look: a new name, a removal, a price list.

import { select } from "../forms/controls.js";
import { reveal } from "../forms/faults.js";
import { valueInWords } from "../forms/labels.js";
import { choicesOf, keysAt } from "../forms/schema.js";
import { namesOf } from "../forms/typing.js";
import { answerTo, asFault, operate } from "../state/api.js";
import { Draft } from "../state/draft.js";
import { undoable } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { ofBook, ofPlant } from "../state/requests.js";
import { choose } from "../state/route.js";
import { areSame, leaves, tableOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { grid, hint, list, row } from "../widgets.js";
import { ask, notify, required } from "./dialogs.js";

/** @import { Table } from "../state/tree.js" */
/** @typedef {typeof folder.materials[number]} Material */

/** The keys that a name can stand in for, by what the server calls each in a makeup. */
const IMPLIED = {
  type: "type",
  class: "strength_class",
  shape: "shape",
  recycled: "recycled",
};
/** What else is true of one cement and not of another. */
const OF_ONE_CEMENT = ["sulfate_resisting", "strength"];
const MOST_USERS_SHOWN = 12;

export function usualPer() {
  return folder.plantUnits === "us" ? "short_ton" : "t";
}

export async function addMaterial() {
  const form = new Draft({ keys: { kind: "cement" } });
  const content = () => [
    required(form, "name", "Name"),
    select(form, ["kind"], choicesOf(keysAt(["materials", "id"]).kind)),
  ];
  if (!(await ask("Add a material", content, ["Add"]))) return;
  const plain = textOf(form.keys.name)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_");
  const stem = plain.replace(/^[\d_]+|_$/g, "") || textOf(form.keys.kind);
  let id = stem;
  for (let count = 2; folder.plant.get(["materials", id]); count++) id = `${stem}_${count}`;
  folder.plant.set(["materials", id], form.keys);
  choose({ material: id });
  reveal(["materials", id, "density"], { focus: true });
}

/**
 * What the server takes a material to be. Nothing while the plant has a fault.
 * @param {string} id
 * @param {Table} keys
 */
async function makeupOf(id, keys) {
  const request = ofPlant({ materials: { ...tableOf(ofPlant().body.materials), [id]: keys }, prices: undefined });
  const view = await answerTo(request).catch((error) => void asFault(error));
  return view && tableOf(view.makeups[id]);
}

/**
 * A name says what a material is wherever no key does. So a new one either keeps all that the old one said, or none.
 * @param {Material} material
 * @param {string} name
 */
export async function rename({ id, name: old, keys }, name) {
  const { plant } = folder;
  const set = (/** @type {Table} */ changes) => {
    for (const [key, value] of Object.entries(changes)) plant.set(["materials", id, key], value, 2);
  };
  const [was, renamed] = [structuredClone(keys), { name: name || undefined }];
  set(renamed);
  if (!tableOf(plant.saved.materials)[id] && !keys.type) return;
  const [before, after] = await Promise.all([makeupOf(id, was), makeupOf(id, { ...was, ...renamed })]);
  if (keys.kind !== "cement" && areSame(before, after)) return;
  const content = () => [
    h("p", {}, `Is ${name || id} the same material as ${old}?`),
    hint(
      "The same material keeps its properties and its results. Another takes them from its name, and is tested anew if they differ.",
    ),
  ];
  const answer = await ask("A new name", content, ["The same material", "Another material"]);
  if (!answer) set({ name: was.name });
  if (answer === "Another material")
    set(Object.fromEntries([...Object.values(IMPLIED), ...OF_ONE_CEMENT].map((key) => [key, undefined])));
  if (answer !== "The same material" || !before) return;
  for (const [said, key] of Object.entries(IMPLIED))
    if (!areSame(before[said], after?.[said])) set({ [key]: before[said] ?? (key === "recycled" ? false : undefined) });
}

/**
 * Whether a job names a material, as a key, as part of a dotted one, or as a value.
 * @param {Table} keys
 * @param {string} id
 */
function mentions({ recipe, known_mix, concrete, study }, id) {
  const places = leaves({ recipe, known_mix, study, with: tableOf(concrete).with });
  return places.some(([path, value]) => `.${path.join(".")}.`.includes(`.${id}.`) || namesOf(value).includes(id));
}

/**
 * The jobs of this plant, and the recipes in force, that name a material.
 * @param {string} id
 */
async function usersOf(id) {
  const { plant, drafts, bookHolder } = folder;
  const read = (/** @type {string} */ name) =>
    operate("GET /api/specs/{name}", { at: name }).then(
      ({ keys }) => new Draft({ name, keys: tableOf(keys) }),
      () => new Draft(),
    );
  const names = new Set([...folder.named("job", "study"), folder.job.name]);
  const jobs = await Promise.all(
    [...names].map((name) => (drafts.get(name)?.isChanged ? drafts.get(name) : read(name))),
  );
  const isOurs = (/** @type {Draft} */ job) =>
    job.name === plant.name || job.resolve(textOf(job.keys.materials)) === plant.name;
  const { recipes } = bookHolder ? await answerTo(ofBook("book/recipes", {})) : { recipes: [] };
  return [
    ...jobs.flatMap((job) => (job && isOurs(job) && mentions(job.keys, id) ? job.name : [])),
    ...recipes.flatMap((recipe) => (recipe.recipe?.[id] ? `The book's recipe ${recipe.code}` : [])),
  ];
}

/** @param {Material} material */
export async function removeMaterial({ id, name }) {
  const users = await usersOf(id);
  const more = users.length > MOST_USERS_SHOWN ? [`${users.length - MOST_USERS_SHOWN} more`] : [];
  const content = () => [
    h("p", {}, "These name it, and will be refused until it is taken out of them:"),
    list([...users.slice(0, MOST_USERS_SHOWN), ...more]),
    hint("To keep it out of new designs alone, set “At most” to 0 in its details."),
  ];
  if (users.length > 0 && !(await ask(`${name} is in use`, content, ["Remove it all the same"]))) return;
  notify(`${name} is removed.`, { undo: undoable(() => folder.plant.set(["materials", id], undefined, 1)) });
}

/**
 * Shows what a list would change, and then writes its prices into the plant, each in the unit that it had.
 * @param {string} table
 */
export async function importPrices(table) {
  const { job, plant } = folder;
  const { listed } = await answerTo(ofPlant({ prices: table }));
  const priceRow = (/** @type {Material} */ { id, name, keys }) => {
    const per = ` / ${textOf(keys.per ?? usualPer()).replace("_", " ")}`;
    const now = listed[id] ? h("strong", {}, listed[id].price + per) : "not in the list";
    return row([name, textOf(keys.code), valueInWords(keys.price) + per, now]);
  };
  const content = () => [
    grid(["Material", "Code", "In the plant", "In the list"], folder.materials.map(priceRow)),
    Boolean(job.keys.prices) &&
      h("p", {}, `This job takes its prices from ${job.keys.prices}. It will take them from this list.`),
  ];
  if (!(await ask(`Prices in ${table}`, content, ["Use these prices"]))) return;
  const undo = undoable(() => {
    for (const [id, { price, stock_unit }] of Object.entries(listed)) {
      plant.set(["materials", id, "price"], price);
      if (stock_unit) plant.set(["materials", id, "stock_unit"], stock_unit);
    }
    if (job.keys.prices) job.set(["prices"], job.pathTo(table));
  });
  notify(`The prices are in the plant. Save it${job.keys.prices ? " and the job" : ""} to keep them.`, { undo });
}
