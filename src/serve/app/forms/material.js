// The keys of one material that the plant's table has no column for.

import { button, card, grid, h, hint, removeButton, row } from "../dom.js";
import { askText } from "../parts/dialogs.js";
import { workspace } from "../workspace.js";
import { fields, labelled, segments, text, typed } from "./controls.js";
import { UNITS } from "./labels.js";
import { field, keysAt } from "./schema.js";

/** @import { Keys } from "../api.js" */

const AGGREGATES = ["sand", "coarse"];
/** The keys that have a control elsewhere. */
const LAID_OUT = ["kind", "name", "code", "density", "price", "per", "co2", "size", "passing"];

/**
 * A key's description starts with the kinds that it is for, unless it is for all.
 * @type {Record<string, string[]>}
 */
const KINDS_BY_LEAD = {
  Cement: ["cement"],
  Aggregate: AGGREGATES,
  "Water reducer": ["water_reducer"],
  "Air entrainer or other": ["air_entrainer", "other"],
  Other: ["other"],
};

/** @type {Record<string, Record<string, string[]>>} The sieves of a new analysis. */
const SIEVES = {
  si: { sand: ["0.125", "0.25", "0.5", "1", "2", "4"], coarse: ["2", "4", "8", "16", "31.5"] },
  us: {
    sand: ["No. 100", "No. 50", "No. 30", "No. 16", "No. 8", "No. 4"],
    coarse: ["No. 8", "No. 4", "3/8 in", "1/2 in", "3/4 in", "1 in"],
  },
};

/** @type {WeakMap<Keys, string[]>} Each analysis's rows of sieves, those without a value included. */
const shownSieves = new WeakMap();
/** @type {WeakMap<Keys, Keys>} What the other way of giving a grading held. */
const setAside = new WeakMap();

/**
 * A browser lists whole numbers first among the keys, so the rows go by how much passes.
 * @param {Keys} material
 */
function sievesOf(material) {
  const { passing } = material;
  const measured = Object.keys(passing).sort(
    (a, b) => parseFloat(passing[a]) - parseFloat(passing[b]) || Number(a) - Number(b),
  );
  const usual = SIEVES[workspace.plantUnits][material.kind] ?? [];
  const sieves = shownSieves.get(passing) ?? (measured.length > 0 ? measured : [...usual]);
  shownSieves.set(passing, sieves);
  return sieves;
}

/**
 * @param {string} id
 * @param {Keys} material
 */
function sieveTable(id, material) {
  const sieves = sievesOf(material);
  const sieveRow = (/** @type {string} */ sieve) => {
    const path = ["materials", id, "passing", sieve];
    const name = Number.isNaN(Number(sieve)) ? sieve : `${sieve} mm`;
    const remove = () => {
      sieves.splice(sieves.indexOf(sieve), 1);
      workspace.plant.set(path, undefined, 3);
      workspace.rebuild();
    };
    const share = text(workspace.plant, path, {
      label: `Passing ${name}`,
      units: UNITS.PERCENT,
      inTable: true,
      keep: 3,
    });
    return row(name, share, removeButton(name, remove));
  };
  const add = async () => {
    const sieve = await askText("Add a sieve", "Its opening, such as 5.6, No. 4 or 3/8 in", "", "Add");
    if (sieve && !sieves.includes(sieve)) sieves.push(sieve);
    workspace.rebuild();
  };
  const table = grid(["Sieve", "Passing", ""], sieves.map(sieveRow));
  return h("div", { class: "wide sieves", "data-key": `materials.${id}.passing` }, table, button("Add a sieve", add));
}

/**
 * @param {string} id
 * @param {Keys} material
 */
function sizeFields(id, material) {
  const end = (/** @type {string} */ label, /** @type {number} */ index) =>
    text(workspace.plant, ["materials", id, "size", index], {
      label,
      units: UNITS.LENGTH,
      read: (own) => typed(own) ?? "",
    });
  const ends = material.size && fields(["Smallest sieve d", "Largest sieve D"].map(end));
  return h("div", { class: "wide", "data-key": `materials.${id}.size` }, ends || hint("A typical grading is assumed."));
}

/**
 * @param {string} id
 * @param {Keys} material
 */
function gradingFields(id, material) {
  const way = material.passing ? "passing" : material.size ? "size" : "typical";
  const pick = (/** @type {string} */ picked) => {
    /** @type {Keys} */
    const aside = { passing: {}, size: ["", ""], ...setAside.get(material), [way]: material[way] };
    setAside.set(material, aside);
    delete material[way];
    if (aside[picked]) material[picked] = aside[picked];
    workspace.rebuild();
  };
  const ways = segments("Grading", [["passing", "Sieve analysis"], ["size", "Size d/D"], "typical"], way, pick);
  return [
    labelled(["grading"], { label: "Grading", wide: true }, ways),
    way === "passing" ? sieveTable(id, material) : sizeFields(id, material),
  ];
}

/**
 * @param {string} id
 * @param {Keys} material
 */
export function materialCard(id, material) {
  const schemas = keysAt(["materials", id]);
  const kindsOf = (/** @type {string} */ key) => KINDS_BY_LEAD[schemas[key].description?.split(":")[0]];
  const keys = Object.keys(schemas).filter((key) => !LAID_OUT.includes(key));
  // A key that is set stays in view, so that it can be taken away.
  const own = keys.filter((key) => kindsOf(key) && (kindsOf(key).includes(material.kind) || key in material));
  const common = keys.filter((key) => !kindsOf(key));
  const control = (/** @type {string} */ key) => field(workspace.plant, ["materials", id, key], { keep: 2 });
  const hasGrading = AGGREGATES.includes(material.kind) || material.passing || material.size;
  return card(
    material.name ?? id,
    fields(hasGrading && gradingFields(id, material), own.map(control), common.map(control)),
  );
}
