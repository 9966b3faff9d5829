// Changing a file's system of units. Nothing is converted: each bare number gets the unit that it
// had, so that it keeps its meaning.

import { isTable } from "../draft.js";
import { workspace } from "../workspace.js";
import { UNITS, describe } from "./labels.js";

/** @import { Draft, Path } from "../draft.js" */

/** Under this, a density is a specific gravity. */
const LARGEST_GRAVITY = 10;

/** @param {unknown} value */
function isBare(value) {
  return typeof value === "number" || (typeof value === "string" && /^[\d\s.,/+-]+$/.test(value));
}

/**
 * @param {Path} path
 * @returns {string[] | undefined}
 */
function unitsAt(path) {
  const [table, name, key] = path;
  if (table === "recipe") return UNITS.MASS;
  if (table === "limits")
    return workspace.choices.limits.find((/** @type {any} */ limit) => limit.name === name)?.units;
  if (table === "materials" && key === "size") return UNITS.LENGTH;
  return describe(path).units;
}

/**
 * @param {Draft} draft
 * @param {Path} path
 * @param {"si" | "us"} system
 */
function pin(draft, path, system) {
  const value = draft.get(path);
  if (isTable(value) && path.at(-1) === "passing") {
    const named = Object.entries(value).map(([sieve, share]) => [isBare(sieve) ? `${sieve} mm` : sieve, share]);
    draft.set(path, Object.fromEntries(named));
  } else if (typeof value === "object") {
    for (const key of Object.keys(value)) pin(draft, [...path, key], system);
  } else if (isBare(value) && !(path.at(-1) === "density" && parseFloat(value) < LARGEST_GRAVITY)) {
    const [si, us] = unitsAt(path) ?? [];
    if (si !== us) draft.set(path, `${value} ${system === "us" ? us : si}`);
  }
}

/** @param {"si" | "us"} system */
export function setPlantUnits(system) {
  const { plant, plantUnits } = workspace;
  if (system !== plantUnits) {
    for (const [id, material] of workspace.materials) {
      pin(plant, ["materials", id], plantUnits);
      material.per ??= plantUnits === "us" ? "short_ton" : "t";
    }
  }
  plant.keys.units = system;
}

/** @param {"si" | "us"} system */
export function setJobUnits(system) {
  const { job, plant } = workspace;
  if (system !== job.units) {
    const tables = Object.keys(job.keys).filter(
      (key) => isTable(job.keys[key]) && !["materials", "study", "id"].includes(key),
    );
    for (const key of tables) pin(job, [key], job.units);
    if (plant === job) setPlantUnits(system);
    else plant.keys.units ??= job.units;
  }
  job.keys.units = system;
}

/** Whether the job has a study whose bare numbers would change their meaning with its units. */
export function hasUnpinnedStudy() {
  return Object.keys(workspace.job.keys.study ?? {}).some((kind) => kind !== "pareto" && kind !== "risk");
}
