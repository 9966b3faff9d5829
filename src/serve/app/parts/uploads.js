// Putting a user's file into the folder.

import { asFault, operate, replacing, versionOf } from "../state/api.js";
import { folder } from "../state/folder.js";
import { h } from "../view.js";
import { ask } from "./dialogs.js";

const TABLES = ".csv,.tsv,.txt,.xlsx,.xlsm,.xlsb,.xls,.ods";

/**
 * Gives the name that it got, if any. A file that is there with the same content is no obstacle.
 * @param {string} name
 * @param {Blob} body
 * @param {boolean} [mayReplace] Whether to ask about another of this name, and not simply keep both.
 */
export async function upload(name, body, mayReplace) {
  const put = (/** @type {string} */ at, headers = {}) => operate("PUT /api/files/{name}", { at, body, headers });
  const saved = await put(name).catch(async (error) => {
    if (!asFault(error).isConflict) throw error;
    const [version] = await Promise.all([versionOf(name), folder.look()]);
    const advice = () => h("p", {}, "The folder has a different file of this name.");
    const answer = mayReplace ? await ask(`${name} exists already`, advice, ["Keep both", "Replace it"]) : "Keep both";
    const dot = name.lastIndexOf(".");
    if (answer === "Keep both") return put(folder.freeName(name.slice(0, dot), name.slice(dot + 1)));
    return answer ? put(name, replacing(version)) : undefined;
  });
  await folder.look();
  return saved?.name;
}

/**
 * A place to drop a table, or to choose one.
 * @param {string} label
 * @param {(name: string) => unknown} onSaved Gets its name in the folder.
 * @param {"drop" | "button"} [look] A button's file replaces none, since what it does may yet be cancelled.
 */
export function uploader(label, onSaved, look = "drop") {
  const take = async (/** @type {File | undefined} */ file) => {
    const name = file && (await upload(file.name, file, look === "drop"));
    if (name) await onSaved(name);
  };
  const input = h("input", {
    type: "file",
    accept: TABLES,
    class: "spoken",
    onchange: (_, own) => take(own.files?.[0]).finally(() => (own.value = "")),
  });
  return h(
    "label",
    {
      class: look,
      ondragover: (_, own) => own.toggleAttribute("data-over", true),
      ondragleave: (_, own) => own.removeAttribute("data-over"),
      ondrop: (event, own) => own.removeAttribute("data-over") ?? take(event.dataTransfer?.files[0]),
    },
    input,
    h("span", {}, label),
    look === "drop" && h("small", {}, "CSV or a workbook. It is saved in the folder."),
  );
}
