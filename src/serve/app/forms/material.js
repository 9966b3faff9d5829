// The keys of one material that the plant's table has no column for.

import { askText, notify } from "../parts/dialogs.js";
import { undoable } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { tableOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { button, card, grid, hint, removeButton, row } from "../widgets.js";
import { fields, labelled, placeOf, segments, text } from "./controls.js";
import { UNITS } from "./labels.js";
import { field, keysAt } from "./schema.js";
import { typed } from "./typing.js";

/** @import { Table } from "../state/tree.js" */

const AGGREGATES = ["sand", "coarse"];
/** The keys that have a control elsewhere. */
const LAID_OUT = ["kind", "name", "code", "density", "price", "per", "co2", "size", "passing"];

/** @type {Record<string, string[]>} The keys that only some kinds have. */
const KINDS = {
  type: ["cement", "fly_ash"],
  sulfate_resisting: ["cement", "fly_ash"],
  strength_class: ["cement"],
  strength: ["cement"],
  shape: AGGREGATES,
  recycled: AGGREGATES,
  absorption: AGGREGATES,
  moisture: AGGREGATES,
  max_dose: ["water_reducer"],
  water_reduction: ["water_reducer"],
  solids: ["water_reducer", "air_entrainer", "other", "water"],
  dose: ["air_entrainer", "other"],
  kg: ["other"],
};

/** @type {Record<string, Record<string, string[]>>} The sieves of a new analysis. */
const SIEVES = {
  si: { sand: ["0.125", "0.25", "0.5", "1", "2", "4"], coarse: ["2", "4", "8", "16", "31.5"] },
  us: {
    sand: ["No. 100", "No. 50", "No. 30", "No. 16", "No. 8", "No. 4"],
    coarse: ["No. 8", "No. 4", "3/8 in", "1/2 in", "3/4 in", "1 in"],
  },
};

/** @type {Map<string, string[]>} By plant and material, the rows of sieves, those without a value included. */
const shownSieves = new Map();

/**
 * A browser lists whole numbers first among the keys, so the rows go by how much passes.
 * @param {string} id
 * @param {Table} material
 */
function sievesOf(id, material) {
  const [place, passing] = [`${folder.plant.name} ${id}`, tableOf(material.passing)];
  const share = (/** @type {string} */ sieve) => parseFloat(textOf(passing[sieve]));
  const measured = Object.keys(passing).sort((a, b) => share(a) - share(b) || Number(a) - Number(b));
  const known = shownSieves.get(place);
  if (known && measured.every((sieve) => known.includes(sieve))) return known;
  const sieves = measured.length > 0 ? measured : [...(SIEVES[folder.plantUnits][textOf(material.kind)] ?? [])];
  shownSieves.set(place, sieves);
  return sieves;
}

/**
 * @param {string} id
 * @param {Table} material
 */
function sieveTable(id, material) {
  const sieves = sievesOf(id, material);
  const sieveRow = (/** @type {string} */ sieve) => {
    const path = ["materials", id, "passing", sieve];
    const name = Number.isNaN(Number(sieve)) ? sieve : `${sieve} mm`;
    const remove = () => {
      sieves.splice(sieves.indexOf(sieve), 1);
      folder.plant.set(path, undefined, 3);
    };
    const share = text(folder.plant, path, { label: `Passing ${name}`, units: UNITS.PERCENT, inTable: true, keep: 3 });
    return row([name, share, removeButton(name, remove)], { key: sieve });
  };
  const add = async () => {
    const sieve = await askText("Add a sieve", "Its opening, such as 5.6, No. 4 or 3/8 in", "", "Add");
    if (sieve && !sieves.includes(sieve)) sieves.push(sieve);
  };
  const table = h(
    "div",
    { class: "sieves" },
    grid(["Sieve", "Passing", ""], sieves.map(sieveRow)),
    button("Add a sieve", add),
  );
  return placeOf(["materials", id, "passing"], table);
}

/**
 * @param {string} id
 * @param {Table} material
 */
function gradingFields(id, material) {
  const { plant } = folder;
  const way = material.passing ? "passing" : material.size ? "size" : "typical";
  const pick = (/** @type {string} */ picked) => {
    const at = (/** @type {string} */ key) => ["materials", id, key];
    const saved = tableOf(tableOf(plant.saved.materials)[id])[picked];
    const undo = undoable(() => {
      plant.set(at(way), undefined, 2);
      if (picked !== "typical") plant.set(at(picked), structuredClone(saved) ?? (picked === "size" ? ["", ""] : {}));
    });
    if (way !== "typical") notify("The other grading is removed.", { undo });
  };
  const end = (/** @type {string} */ label, /** @type {number} */ index) =>
    text(plant, ["materials", id, "size", index], { label, read: (own) => typed(own) ?? "" });
  const ways = segments("Grading", [["passing", "Sieve analysis"], ["size", "Size d/D"], "typical"], way, pick);
  const size =
    way === "size" ? fields(["Smallest sieve d", "Largest sieve D"].map(end)) : hint("A typical grading is assumed.");
  return [
    labelled(["grading"], { label: "Grading", wide: true, isGroup: true }, ways),
    way === "passing" ? sieveTable(id, material) : placeOf(["materials", id, "size"], size),
  ];
}

/** @param {typeof folder.materials[number]} material */
export function materialCard({ id, name, keys }) {
  const kind = textOf(keys.kind);
  const all = Object.keys(keysAt(["materials", id])).filter((key) => !LAID_OUT.includes(key));
  // A key that is set stays in view, so that it can be taken away.
  const own = all.filter((key) => KINDS[key] && (KINDS[key].includes(kind) || key in keys));
  const controls = [...own, ...all.filter((key) => !KINDS[key])].map((key) =>
    field(folder.plant, ["materials", id, key], { keep: 2 }),
  );
  const hasGrading = AGGREGATES.includes(kind) || "passing" in keys || "size" in keys;
  return card(name, fields(hasGrading && gradingFields(id, keys), controls));
}
