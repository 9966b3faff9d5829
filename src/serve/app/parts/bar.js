// The bar above every screen: which job and plant are open, saving them, and the units.

import { picker, segments } from "../forms/controls.js";
import { hasUnpinnedStudy, setJobUnits } from "../forms/units.js";
import { undoable } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { h } from "../view.js";
import { button } from "../widgets.js";
import { confirm, notify } from "./dialogs.js";
import { save, saveAs } from "./saving.js";

/** @import { Draft } from "../state/draft.js" */

/** @param {Draft} draft */
async function discard(draft) {
  const undo = undoable(() => (draft.keys = structuredClone(draft.saved)));
  notify(`The changes to ${draft.name} are discarded.`, { undo });
  // They may have clashed with changes on the disk, which can now be taken up.
  draft.stamp = "";
  await folder.look();
}

/** @param {string} name */
async function usePlant(name) {
  folder.job.set(["materials"], folder.job.pathTo(name));
  await folder.look();
}

/** @param {string} system */
async function changeUnits(system) {
  const caution =
    "Numbers without a unit in this job's study, and in its tables, will be read in the new units. All others keep their meaning.";
  if (!hasUnpinnedStudy() || (await confirm("Change the units?", caution, "Change them")))
    setJobUnits(system === "us" ? "us" : "si");
}

/**
 * @param {string} label
 * @param {Draft} draft
 * @param {string[]} names
 * @param {(name: string) => unknown} open
 */
function fileGroup(label, draft, names, open) {
  const what = label.toLowerCase();
  const choices = names.map((name) => [
    name,
    name !== draft.name && folder.drafts.get(name)?.isChanged ? `${name} (unsaved)` : name,
  ]);
  const isUnsaved = draft.isChanged || (draft === folder.job && !draft.version);
  return h(
    "div",
    { class: "file", key: label },
    h("label", {}, h("span", { class: "label" }, label), picker(label, choices, draft.name, open)),
    isUnsaved && button("Save", () => save(draft), { class: "primary", "aria-label": `Save the ${what}` }),
    draft.isChanged && button("Discard", () => discard(draft), { "aria-label": `Discard changes to the ${what}` }),
  );
}

export function bar() {
  const { job, plant, drafts, sample, settings } = folder;
  const unsaved = [...drafts.values()].filter((draft) => !draft.version && ![sample, settings, plant].includes(draft));
  const jobs = new Set([...folder.named("job", "study", "damaged"), ...unsaved.map((draft) => draft.name)]);
  return h(
    "header",
    { id: "files" },
    fileGroup("Job", job, [...jobs], (name) => folder.open(name)),
    plant !== job && fileGroup("Plant", plant, folder.named("plant"), usePlant),
    h(
      "div",
      { class: "file" },
      button("New job", () => folder.create(folder.freeName("job"))),
      button("Save job as…", () => saveAs(job)),
    ),
    segments("Units", ["si", "us"], job.units, changeUnits),
  );
}
