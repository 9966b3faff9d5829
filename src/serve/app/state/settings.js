// What the app is told that no spec has a key for. It is kept in the folder, so everyone sees the same results.

import { folder } from "./folder.js";
import { isTable, listOf, tableOf, textOf } from "./tree.js";

/** What is said by the number of a line or a column, for each option. */
const BY_NUMBER = { keep: /^\d+$/, where: /^\s*line\s*[=!<>]/i, column: /^\d+=/ };

/**
 * How a table is read and judged, or with no name the book.
 * @param {string} table
 */
export function sourceSettings(table) {
  return folder.settings.part(table ? ["tables", table] : ["plants", folder.plant.name, "book"], "si");
}

export function trialSettings() {
  return folder.settings.part(["jobs", folder.job.name], folder.job.units);
}

/**
 * A study of the whole plant, which belongs to no job.
 * @param {string} kind
 */
export function plantStudy(kind) {
  return folder.settings.part(["plants", folder.plant.name, kind], folder.plantUnits);
}

/** Numbers point at other rows once a table has changed, so what went by them is dropped. Returns those tables. */
export function dropOutdatedAnswers() {
  const outdated = new Set();
  for (const name of Object.keys(tableOf(folder.settings.keys.tables))) {
    const [own, stamp] = [sourceSettings(name), folder.files.get(name)?.stamp];
    const known = own.get(["stamp"]);
    if (!stamp || known === stamp) continue;
    own.set(["stamp"], stamp);
    for (const [option, pattern] of known ? Object.entries(BY_NUMBER) : []) {
      const all = listOf(own.get(["options", option]));
      const kept = all.filter((value) => !pattern.test(textOf(value)));
      if (kept.length < all.length) outdated.add(name);
      own.set(["options", option], kept.length > 0 ? kept : undefined);
    }
  }
  return [...outdated];
}

/** Version 0.1 kept the answers for tables in the browser. */
export function adoptBrowserAnswers() {
  const place = `mixwright.tables.${folder.name}`;
  for (const [name, keys] of Object.entries(tableOf(tableOf(JSON.parse(localStorage.getItem(place) ?? "{}")).of))) {
    const isNew = folder.files.has(name) && !folder.settings.get(["tables", name]);
    if (isNew && isTable(keys)) folder.settings.set(["tables", name], keys);
  }
  localStorage.removeItem(place);
}
