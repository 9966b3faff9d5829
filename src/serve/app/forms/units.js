// Changing a file's system of units. Nothing is converted: each bare number gets the unit that it
// had, so that it keeps its meaning.

import { folder } from "../state/folder.js";
import { leaves, tableOf, textOf } from "../state/tree.js";
import { LARGEST_GRAVITY } from "./controls.js";
import { UNITS, describe } from "./labels.js";

/** @import { Draft, System } from "../state/draft.js" */
/** @import { Path, Value } from "../state/tree.js" */

/** @param {Value} value */
function isBare(value) {
  return /^[\d\s.,/+-]+$/.test(textOf(value));
}

/**
 * @param {Draft} draft
 * @param {Path} top
 * @param {System} system
 */
function pin(draft, top, system) {
  const path = [...top, "passing"];
  const sieves = Object.entries(tableOf(draft.get(path))).map(([sieve, share]) => [
    isBare(sieve) ? `${sieve} mm` : sieve,
    share,
  ]);
  if (sieves.length > 0) draft.set(path, Object.fromEntries(sieves));
  for (const [own, value] of leaves(draft.get(top), top)) {
    const units = describe(own).units ?? [];
    const isGravity = own.at(-1) === "density" && parseFloat(textOf(value)) < LARGEST_GRAVITY;
    if (isBare(value) && !isGravity && units[0] !== units[1] && units !== UNITS.PER_VOLUME)
      draft.set(own, `${value} ${units[system === "us" ? 1 : 0]}`);
  }
}

/** @param {System} system */
export function setPlantUnits(system) {
  const { plant, plantUnits } = folder;
  if (system !== plantUnits) {
    pin(plant, ["works_co2"], plantUnits);
    for (const { id, keys } of folder.materials) {
      pin(plant, ["materials", id], plantUnits);
      keys.per ??= plantUnits === "us" ? "short_ton" : "t";
    }
  }
  plant.keys.units = system;
}

/** @param {System} system */
export function setJobUnits(system) {
  const { job, plant } = folder;
  if (system !== job.units) {
    for (const key of Object.keys(job.keys))
      if (!["materials", "study", "id"].includes(key)) pin(job, [key], job.units);
    if (plant === job) setPlantUnits(system);
    else plant.keys.units ??= job.units;
  }
  job.keys.units = system;
}

/** Whether the job has a study whose bare numbers would change their meaning with its units. */
export function hasUnpinnedStudy() {
  return Object.keys(tableOf(folder.job.keys.study)).some((kind) => !["pareto", "risk", "path"].includes(kind));
}
