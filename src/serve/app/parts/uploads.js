// Putting a user's file into the folder.

import { isConflict, json, pathOf, versionOf } from "../api.js";
import { h } from "../dom.js";
import { workspace } from "../workspace.js";
import { ask, telling } from "./dialogs.js";

const TABLES = ".csv,.tsv,.txt,.xlsx,.xlsm,.xlsb,.xls,.ods";

/**
 * Writes a new file, or asks what to do about one of that name. Gives the name that it got, if any.
 * @param {string} name
 * @param {(name: string, version?: string) => Promise<unknown>} write
 * @returns {Promise<string | undefined>}
 */
export async function writeNew(name, write) {
  let written = name;
  try {
    await write(name);
  } catch (fault) {
    if (!isConflict(fault)) throw fault;
    const [version] = await Promise.all([versionOf(name), workspace.list()]);
    const answer = await ask(
      `${name} exists already`,
      [h("p", {}, "The folder has a different file of this name.")],
      ["Keep both", "Replace it"],
    );
    if (!answer) return undefined;
    const dot = name.lastIndexOf(".");
    if (answer === "Keep both") written = workspace.freeName(name.slice(0, dot), name.slice(dot + 1));
    await write(written, answer === "Keep both" ? undefined : version);
  }
  await workspace.list();
  return written;
}

/**
 * A place to drop a table, or to choose one.
 * @param {string} label
 * @param {(name: string) => unknown} onSaved Gets its name in the folder.
 * @param {"drop" | "button"} [look]
 */
export function uploader(label, onSaved, look = "drop") {
  const take = telling(async (/** @type {File | undefined} */ file) => {
    if (!file) return;
    const name = await writeNew(file.name, (own, version) =>
      json("PUT", pathOf("files", own), { body: file, query: { version } }),
    );
    input.value = "";
    if (name) await onSaved(name);
  });
  const input = h("input", { type: "file", accept: TABLES, class: "spoken", onchange: () => take(input.files?.[0]) });
  const element = h(
    "label",
    { class: look },
    input,
    h("span", {}, label),
    look === "drop" && h("small", {}, "CSV or a workbook. It is saved in the folder."),
  );
  for (const name of ["dragover", "dragleave", "drop"]) {
    element.addEventListener(name, (event) => {
      event.preventDefault();
      element.classList.toggle("over", name === "dragover");
    });
  }
  element.addEventListener("drop", (event) => take(event.dataTransfer?.files[0]));
  return element;
}
