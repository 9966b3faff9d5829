// Changes of several keys at once, which can be taken back.

import { folder } from "./folder.js";
import { merged } from "./tree.js";

/** @import { Draft } from "./draft.js" */
/** @import { Path, Table, Value } from "./tree.js" */
/** @typedef {{ draft: Draft, path: Path, was: Value, now: Value }} Edit */

/** Setting one key of a pair removes the other. */
const ALTERNATIVES = { concrete: ["consistency", "slump"], measured: ["slump", "flow"] };

/**
 * Makes a change, and returns what takes it back. That leaves every later change as it is.
 * @param {() => void} change
 */
export function undoable(change) {
  const drafts = [...new Set([folder.job, folder.plant])];
  const copies = () => drafts.map((draft) => structuredClone(draft.keys));
  const before = copies();
  change();
  const after = copies();
  return () =>
    drafts.forEach(
      (draft, index) => (draft.keys = merged(after[index], draft.keys, before[index], ({ mine }) => mine)),
    );
}

/**
 * @param {string} key Dotted, as the server gives it.
 * @returns {Path}
 */
export function pathOf(key) {
  const plain = key.replaceAll('"', "").replace(/\[(\d+)\]/g, ".$1");
  // An id may hold dots of its own.
  const id = folder.materials.map((own) => own.id).find((own) => own.includes(".") && `${plain}.`.includes(`.${own}.`));
  return (id ? plain.replace(id, "\0") : plain).split(".").map((part) => (id && part === "\0" ? id : part));
}

/**
 * @param {object} keys Dotted, with null for one that goes.
 * @returns {Edit[]}
 */
export function editsOf(keys) {
  return Object.entries(/** @type {Table} */ (keys)).map(([key, value]) => {
    const path = pathOf(key);
    const draft = path[0] === "materials" ? folder.plant : folder.job;
    return { draft, path, was: draft.get(path), now: value ?? undefined };
  });
}

/** @param {Edit[]} edits */
export function apply(edits) {
  return undoable(() => {
    for (const { draft, path, now } of edits) {
      draft.set(path, structuredClone(now));
      if (now !== undefined) dropAlternativesOf(path);
    }
  });
}

/** @param {Path} path In the job. */
export function dropAlternativesOf([table, key]) {
  const pair = Object.entries(ALTERNATIVES).find(([own, keys]) => own === table && keys.includes(String(key)));
  for (const other of pair?.[1] ?? []) if (other !== key) folder.job.set([table, other], undefined);
}
