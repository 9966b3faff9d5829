// The bar above every screen: which job and plant are open, saving them, and the units.

import { isConflict, versionOf } from "../api.js";
import { button, fill, fixture, h } from "../dom.js";
import { picker, segments } from "../forms/controls.js";
import { hasUnpinnedStudy, setJobUnits } from "../forms/units.js";
import { workspace } from "../workspace.js";
import { ask, askText, notify, telling } from "./dialogs.js";
import { writeNew } from "./uploads.js";

/** @import { Draft } from "../draft.js" */
/** @import { Choice } from "../forms/controls.js" */

/**
 * A new file goes beside the job, so that the paths in it still hold.
 * @param {string} title
 * @param {string} suggested
 * @param {string} answer
 * @param {string} folder
 */
async function askName(title, suggested, answer, folder) {
  const name = (await askText(title, "File name", suggested.slice(folder.length), answer))?.replace(/[/\\]/g, "-");
  return name && folder + (/\.(toml|json)$/i.test(name) ? name : `${name}.toml`);
}

/** @param {Draft} draft */
async function saveAs(draft) {
  const suggested = draft.version ? workspace.freeName(draft.stem) : draft.name;
  const name = await askName("Save as", suggested, "Save", draft.folder);
  const saved = name && (await writeNew(name, (own, version) => workspace.save(draft, own, version)));
  if (saved) notify(`Saved ${saved}.`);
}

/** @param {Draft} draft */
async function settleConflict(draft) {
  const version = await versionOf(draft.name);
  const advice = h("p", {}, "It was changed or removed elsewhere since you opened it. Nothing has been written.");
  const answers = ["Save mine as a copy", ...(version ? ["Load theirs"] : []), "Write mine over it"];
  const answer = await ask(`${draft.name} has changed`, [advice], answers);
  if (answer === "Save mine as a copy") await saveAs(draft);
  if (answer === "Write mine over it") await workspace.save(draft, draft.name, version);
  if (answer === "Load theirs") {
    draft.discard();
    await workspace.open(workspace.job.name);
  }
}

export const save = telling(async (/** @type {Draft} */ draft) => {
  if (!draft.version) return saveAs(draft);
  try {
    await workspace.save(draft, draft.name, draft.version);
    notify(`Saved ${draft.name}.`);
  } catch (fault) {
    if (!isConflict(fault)) throw fault;
    await settleConflict(draft);
  }
});

/** @param {Draft} draft */
async function discard(draft) {
  const keys = draft.keys;
  const use = async (/** @type {typeof keys} */ own) => {
    draft.keys = own;
    workspace.plant = await workspace.plantOf(workspace.job);
    workspace.rebuild();
  };
  await use(structuredClone(draft.saved));
  notify(`The changes to ${draft.name} are discarded.`, { undo: () => use(keys) });
}

/** @param {string} name */
async function usePlant(name) {
  workspace.job.set(["materials"], workspace.job.pathTo(name));
  workspace.plant = await workspace.draft(name);
  workspace.rebuild();
}

/** @param {string} system */
async function changeUnits(system) {
  const caution = h(
    "p",
    {},
    "Numbers without a unit in this job's study, and in its tables, will be read in the new units. All others keep their meaning.",
  );
  if (!hasUnpinnedStudy() || (await ask("Change the units?", [caution], ["Change them"])))
    setJobUnits(system === "us" ? "us" : "si");
  workspace.rebuild();
}

/**
 * @param {string} label
 * @param {Draft} draft
 * @param {HTMLSelectElement} choice
 */
function fileGroup(label, draft, choice) {
  const what = label.toLowerCase();
  choice.setAttribute("aria-label", label);
  const saving = button("Save", () => save(draft), { class: "primary", "aria-label": `Save the ${what}` });
  const discarding = button("Discard", () => telling(discard)(draft), {
    "aria-label": `Discard changes to the ${what}`,
  });
  const update = () => {
    discarding.hidden = !draft.isChanged;
    saving.hidden = !draft.isChanged && (Boolean(draft.version) || label === "Plant");
  };
  return {
    update,
    element: h(
      "div",
      { class: "file" },
      h("label", {}, h("span", { class: "label" }, label), choice),
      saving,
      discarding,
    ),
  };
}

/** Builds the bar, and gives what keeps its buttons in step with the drafts. */
export function showFiles() {
  const { job, plant, drafts } = workspace;
  const listed = (/** @type {string[]} */ names, /** @type {Draft} */ open) =>
    names.map(
      (name) =>
        /** @type {Choice} */ ([name, name !== open.name && drafts.get(name)?.isChanged ? `${name} (unsaved)` : name]),
    );
  const unsaved = [...drafts.values()]
    .filter((draft) => !draft.version && draft.keys.concrete)
    .map((draft) => draft.name);
  const jobs = listed([...workspace.named("job", "study", "damaged"), ...unsaved], job);
  const open = (/** @type {string} */ name) => workspace.open(name).finally(() => workspace.rebuild());
  const groups = [fileGroup("Job", job, picker(jobs, job.name, telling(open)))];
  if (plant !== job)
    groups.push(
      fileGroup("Plant", plant, picker(listed(workspace.named("plant"), plant), plant.name, telling(usePlant))),
    );
  const create = () => workspace.create(workspace.freeName("job"));
  const more = h(
    "div",
    { class: "file" },
    button("New job", telling(create)),
    button("Save as…", () => telling(saveAs)(job)),
  );
  fill(
    fixture("#files"),
    groups.map((group) => group.element),
    more,
    segments("Units", ["si", "us"], job.units, changeUnits),
  );
  return () => groups.forEach((group) => group.update());
}
