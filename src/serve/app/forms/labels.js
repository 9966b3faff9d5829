// What forms call the keys of a spec, the units of their bare numbers, and what an empty one stands for.
// A key that is not here still gets a field, under its own name.

import { pathOf } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { isTable } from "../state/tree.js";

/** @import { Path, Value } from "../state/tree.js" */
/** @typedef {string[]} Units In SI and in US units. */

const MASS = ["kg/m³", "lb/yd³"];
const STRENGTH = ["MPa", "psi"];
const LENGTH = ["mm", "in"];
const VOLUME = ["m³", "yd³"];
const STOCK = ["t", "short tons"];
const DENSITY = ["kg/m³", "lb/ft³"];
const HEAT = ["°C", "°F"];
const PER_VOLUME = ["/m³", "/yd³"];
const PERCENT = ["%", "%"];
const OF_BINDER = ["% of binder", "% of binder"];
const DAYS = ["days", "days"];
/** @type {Units} */
const NONE = [];

export const UNITS = { MASS, STRENGTH, LENGTH, VOLUME, STOCK, HEAT, PER_VOLUME, PERCENT, DAYS };

/** @type {Record<string, [label: string, units?: Units, usual?: string]>} By the end of the key. */
const KEYS = {
  "concrete.class": ["Strength class"],
  "concrete.slump": ["Slump", LENGTH],
  "concrete.temperature": ["Fresh concrete at", HEAT],
  "concrete.haul": ["Haul", ["min", "min"], "0"],
  "concrete.works": ["Works", NONE, "the weakest"],
  "concrete.cover": ["Cover", LENGTH],
  "concrete.gcca": ["Worst GCCA rating"],
  "concrete.entrapped_air": ["Entrapped air", PERCENT],
  "concrete.max_aggregate": ["Largest aggregate", LENGTH, "any"],
  "concrete.std_dev": ["Standard deviation", STRENGTH, "no record"],
  "concrete.assurance": ["Results that reach the class", PERCENT, "95"],
  "concrete.mean_strength": ["Mean strength outright", STRENGTH],
  "concrete.reinforced": ["Reinforced", NONE, "Yes"],
  "concrete.prestressed": ["Prestressed", NONE, "No"],
  "concrete.sulfates": ["Attack is by sulfates", NONE, "Yes"],
  "concrete.sulfate_in_water": ["Sulfate in the water", ["mg/L", "mg/L"]],
  "concrete.advice": ["Placeability limits", NONE, "Yes"],
  "concrete.cements": ["Most cements", NONE, "1"],
  "concrete.with": ["Optional materials"],
  "second_strength.age": ["Age", DAYS],
  "second_strength.class": ["Strength"],
  "second_strength.temperature": ["Cured at", HEAT],
  "known_mix.mean": ["Mean strength", STRENGTH],
  "known_mix.results": ["Results", NONE, "1"],
  "known_mix.std_dev": ["Their deviation", STRENGTH],
  "measured.slump": ["Slump", LENGTH],
  "measured.flow": ["Or flow", LENGTH],
  "measured.density": ["Density", DENSITY],
  "submittal.co2_scope": ["Scope of CO2e"],
  "catalogue.production": ["Batching", PER_VOLUME],
  "catalogue.haulage": ["Haulage", PER_VOLUME],
  "catalogue.margin": ["Margin, of the price", PERCENT],
  "risk.samples": ["Samples", NONE, "1000"],
  "risk.seed": ["Seed", NONE, "1"],
  "revise.least_saving": ["Least saving", PER_VOLUME],
  "revise.least_saving_a_year": ["Least saving a year"],
  "objective.carbon_price": ["Price of a tonne of CO2e", NONE, "0"],
  "grading.band": ["Band", PERCENT, "7"],
  "batch.volume": ["Volume", VOLUME],
  "batch.mixer": ["Mixer", VOLUME],
  "solver.time_limit": ["Time limit", ["s", "s"]],
  "order_book.carbon_budget": ["CO2e budget", STOCK],
  "material.density": ["Density", DENSITY],
  "material.co2": ["CO2e", ["kg/t", "kg/t"]],
  "material.co2_source": ["Source of its CO2e"],
  "material.epd": ["File of its EPD"],
  "material.distance": ["Brought from", ["km", "miles"]],
  "material.transport_co2": ["CO2e of that", ["kg/tkm", "kg/tkm"], "0.1"],
  "material.code": ["Item code"],
  "material.stock_unit": ["Stock unit in the ERP"],
  "material.min": ["Always at least", MASS],
  "material.max": ["At most", MASS],
  "material.least": ["None, or at least", MASS],
  "material.kg": ["Fixed amount", MASS],
  "material.water_demand": ["Water demand", ["L/kg", "L/kg"]],
  "material.type": ["Type", NONE, "as its name says"],
  "material.strength_class": ["Strength class", NONE, "as its name says"],
  "material.strength": ["Certified strength", STRENGTH],
  "material.sulfate_resisting": ["Resists sulfates"],
  "material.optional": ["Only where a job asks", NONE, "No"],
  "material.absorption": ["Absorption", PERCENT],
  "material.moisture": ["Moisture today", PERCENT],
  "material.max_dose": ["Largest dose", OF_BINDER],
  "material.dose": ["Dose", OF_BINDER],
  "material.water_reduction": ["Water saved at that dose", PERCENT],
  "material.solids": ["Solids", PERCENT],
  "material.chloride": ["Chloride", PERCENT],
  "material.alkali": ["Alkali", PERCENT],
  age: ["Age", DAYS, "28"],
  air: ["Air", PERCENT],
  model: ["Strength model"],
  works_co2: ["CO2e of the works", ["kg/m³", "kg/yd³"]],
};

const TERMS = /^(fly_ash|silica_fume|calcined_clay|water_reduc(er|tion)|air_entrainer|\w+_aggregate)$/;

/** @type {Record<string, string>} */
const WORDS = {
  co2: "CO2e",
  din: "DIN",
  si: "SI",
  us: "US",
  coarse: "Coarse aggregate",
  dmy: "Day first",
  mdy: "Month first",
  std_dev: "Standard deviation",
};

/** @param {string} name Such as `fly_ash`. */
export function inWords(name) {
  return Object.hasOwn(WORDS, name) ? WORDS[name] : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** @param {string} id */
export function materialName(id) {
  return folder.materials.find((own) => own.id === id)?.name ?? inWords(id);
}

/**
 * @param {Path} path
 * @returns {{ label: string, units?: Units, usual?: string }}
 */
export function describe(path) {
  const [table, own] = [path.at(-2), String(path.at(-1))];
  if (table === "recipe" || table === "supply")
    return { label: materialName(own), units: table === "recipe" ? MASS : STOCK };
  if (table === "size") return { label: "Size", units: LENGTH };
  if (path.at(-3) === "limits") {
    const { label, units } = folder.choices.limits.find((limit) => limit.name === table) ?? {};
    return { label: `${own === "min" ? "Least" : "Most"} ${label ?? table}`, units };
  }
  if (path.at(-3) === "products") return describe([own === "volume" ? "batch" : "concrete", own]);
  const key = path[0] === "materials" ? `material.${own}` : `${table}.${own}`;
  const [label, units, usual] = KEYS[key] ?? (Object.hasOwn(KEYS, own) ? KEYS[own] : [inWords(own)]);
  return { label, units, usual };
}

/**
 * A key in words that stand alone, such as "Price of Fly ash".
 * @param {Path | string} key
 */
export function nameOf(key) {
  const path = typeof key === "string" ? pathOf(key) : key;
  const [table, id, own] = path.map(String);
  const product = path.indexOf("products");
  if (table === "materials" && id)
    return own ? `${describe(path.slice(0, 3)).label} of ${materialName(id)}` : materialName(id);
  if (table === "limits" && id && !own)
    return inWords(folder.choices.limits.find(({ name }) => name === id)?.label ?? id);
  const where = product >= 0 && path.length > product + 2 ? ` of product ${Number(path[product + 1]) + 1}` : "";
  return describe(path).label + where;
}

/**
 * @param {Value} value
 * @returns {string}
 */
export function valueInWords(value) {
  if (Array.isArray(value)) return value.map(valueInWords).join(", ");
  if (isTable(value))
    return Object.entries(value)
      .map(([key, own]) => `${materialName(key)} ${valueInWords(own)}`)
      .join(", ");
  return typeof value === "boolean" ? (value ? "yes" : "no") : String(value ?? "not set");
}

/** @param {string} text That names a model with its hash. */
export function withoutHash(text) {
  return text.replace(/(\S+) [0-9a-f]{12}\b/g, (_, /** @type {string} */ model) =>
    model === "builtin" ? "built in" : model,
  );
}

/**
 * The engine quotes keys, options and ids as a file has them, and a screen has words for those.
 * @param {string} text
 */
export function withoutKeys(text) {
  const isMaterial = (/** @type {string} */ word) => folder.materials.some(({ id }) => id === word);
  const items = text.split(", ").map((item) => item.split(/(?= [+-][\d.]+$)/));
  if (items.every(([id]) => isMaterial(id)))
    return items.map(([id, change = ""]) => materialName(id) + change).join(", ");
  if (/^(limits|concrete|materials|grading)(\.\w+)+$/.test(text)) return `Your own: ${nameOf(text)}`;
  return withoutHash(text)
    .replace("`book samples --line` shows it", "Samples finds it")
    .replace(/this key is missing/g, "this is missing")
    .replace(/ ?Give your own in a spec: see `mixwright init`\./, "")
    .replace(/`([^`]+)`/g, (_, /** @type {string} */ word) => {
      const isKey = /^[a-z]\w*(_\w+|(\.[a-z]\w*)+)$/.test(word) && !folder.files.has(word);
      return isMaterial(word) ? materialName(word) : `“${isKey ? nameOf(word) : word}”`;
    })
    .replace(/\b[a-z]+(_[a-z\d]+)+\b/g, (word) =>
      isMaterial(word) ? materialName(word) : TERMS.test(word) ? word.replace("_", " ") : word,
    );
}
