// What forms call the keys of a spec, and the units of their bare numbers. A key that is not here
// still gets a field, under its own name.

const MASS = ["kg/m³", "lb/yd³"];
const STRENGTH = ["MPa", "psi"];
const LENGTH = ["mm", "in"];
const VOLUME = ["m³", "yd³"];
const STOCK = ["t", "short tons"];
const DENSITY = ["kg/m³", "lb/ft³"];
const PER_VOLUME = ["/m³", "/yd³"];
const PERCENT = ["%", "%"];
const DAYS = ["days", "days"];

export const UNITS = { MASS, LENGTH, VOLUME, STOCK, PERCENT, DAYS };

/**
 * By the end of the key: the label, then the unit in SI and in US units.
 * @type {Record<string, [string, string[]?]>}
 */
const KEYS = {
  "concrete.class": ["Strength class"],
  "concrete.slump": ["Or slump", LENGTH],
  "concrete.max_aggregate": ["Largest aggregate", LENGTH],
  "concrete.air": ["Air", PERCENT],
  "concrete.std_dev": ["Standard deviation", STRENGTH],
  "concrete.mean_strength": ["Mean strength outright", STRENGTH],
  "concrete.sulfates": ["Attack is by sulfates"],
  "concrete.sulfate_in_water": ["Sulfate in the water", ["mg/L", "mg/L"]],
  "concrete.advice": ["Placeability limits"],
  "concrete.cements": ["Most cements"],
  "concrete.with": ["Optional materials"],
  "second_strength.class": ["Strength"],
  "second_strength.temperature": ["Cured at", ["°C", "°F"]],
  "measured.slump": ["Slump", LENGTH],
  "measured.flow": ["Or flow", LENGTH],
  "measured.air": ["Air", PERCENT],
  "measured.density": ["Density", DENSITY],
  "submittal.co2_scope": ["Scope of CO2e"],
  "catalogue.production": ["Batching", PER_VOLUME],
  "catalogue.haulage": ["Haulage", PER_VOLUME],
  "catalogue.margin": ["Margin, of the price", PERCENT],
  "material.co2_source": ["Source of its CO2e"],
  "objective.carbon_price": ["Price of a tonne of CO2e"],
  "grading.band": ["Band", PERCENT],
  "batch.volume": ["Volume", VOLUME],
  "batch.mixer": ["Mixer", VOLUME],
  "solver.time_limit": ["Time limit", ["s", "s"]],
  "order_book.carbon_budget": ["CO2e budget", STOCK],
  age: ["Age", DAYS],
  "material.density": ["Density", DENSITY],
  "material.co2": ["CO2e", ["kg/t", "kg/t"]],
  "material.code": ["Item code"],
  "material.stock_unit": ["Stock unit in the ERP"],
  "material.min": ["Always at least", MASS],
  "material.max": ["At most", MASS],
  "material.least": ["None, or at least", MASS],
  "material.kg": ["Fixed amount", MASS],
  "material.water_demand": ["Water demand", ["L/kg", "L/kg"]],
  "material.strength": ["Certified strength", STRENGTH],
  "material.sulfate_resisting": ["Resists sulfates"],
  "material.optional": ["Only where a job asks"],
  "material.absorption": ["Absorption", PERCENT],
  "material.moisture": ["Moisture today", PERCENT],
  "material.max_dose": ["Largest dose, of binder", PERCENT],
  "material.dose": ["Dose, of binder", PERCENT],
  "material.water_reduction": ["Water saved at that dose", PERCENT],
  "material.solids": ["Solids", PERCENT],
  "material.chloride": ["Chloride", PERCENT],
  "material.alkali": ["Alkali", PERCENT],
};

/** @type {Record<string, string>} */
const WORDS = {
  co2: "CO2e",
  din: "DIN",
  si: "SI",
  us: "US",
  coarse: "Coarse aggregate",
  dmy: "Day first",
  mdy: "Month first",
};

/** @param {string} name Such as `fly_ash`. */
export function inWords(name) {
  return Object.hasOwn(WORDS, name) ? WORDS[name] : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/**
 * @param {(string | number)[]} path
 * @returns {{ label: string, units?: string[] }}
 */
export function describe(path) {
  const own = String(path.at(-1));
  const key = path[0] === "materials" ? `material.${own}` : path.slice(-2).join(".");
  const [label, units] = KEYS[key] ?? (own === "age" ? KEYS.age : [inWords(own)]);
  return { label, units };
}
