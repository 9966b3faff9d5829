// Saving a job or a plant, with the questions that this can raise.

import { nameOf, valueInWords } from "../forms/labels.js";
import { answerTo, refusal, versionOf } from "../state/api.js";
import { folder } from "../state/folder.js";
import { ofPlant } from "../state/requests.js";
import { isTable } from "../state/tree.js";
import { h } from "../view.js";
import { grid, row } from "../widgets.js";
import { ask, askText, confirm, notify } from "./dialogs.js";

/** @import { Draft } from "../state/draft.js" */

/**
 * A job may wait for its last keys, but a plant with a fault would stop every job.
 * @param {Draft} draft
 */
async function requireSound(draft) {
  if (draft === folder.plant && isTable(draft.keys.materials)) await answerTo(ofPlant({ prices: undefined }));
}

/**
 * A new file goes beside the old, so that the paths in it still hold. Says whether it was saved.
 * @param {Draft} draft
 */
export async function saveAs(draft) {
  await requireSound(draft);
  const what = draft === folder.job ? "job" : "plant";
  const suggested = draft.version ? folder.freeName(draft.stem) : draft.name;
  const typed = await askText(`Save the ${what} as`, "File name", suggested.slice(draft.folder.length), "Save");
  if (!typed) return false;
  const name = draft.folder + typed.replace(/[/\\]/g, "-") + (/\.(toml|json)$/i.test(typed) ? "" : ".toml");
  await folder.look();
  const old = [...folder.files.values()].find((file) => file.name.toLowerCase() === name.toLowerCase());
  const isOpenPlant = old?.name === folder.plant.name && draft !== folder.plant;
  if (old && (isOpenPlant || (old.kind === "study" ? "job" : old.kind) !== what))
    throw refusal(`${old.name} is ${isOpenPlant ? "the plant" : `no ${what}`}, and a ${what} cannot take its place.`);
  const version = old && (await versionOf(old.name));
  if (old && !(await confirm(`${old.name} exists already`, `The ${what} of this name will be lost.`, "Replace it")))
    return false;
  await folder.saveAs(draft, old?.name ?? name, version);
  notify(`Saved ${draft.name}.`);
  return true;
}

/**
 * Says whether it was saved.
 * @param {Draft} draft
 */
export async function save(draft) {
  if (!draft.version) return saveAs(draft);
  await requireSound(draft);
  const clashes = await folder.save(draft);
  if (clashes.length > 0) {
    const rows = () =>
      clashes.map(({ path, mine, theirs }) => row([nameOf(path), valueInWords(mine), valueInWords(theirs)]));
    const advice = "Someone else has changed the same values. All other changes, yours and theirs, are kept.";
    const content = () => [h("p", {}, advice), grid(["", "Yours", "Theirs"], rows())];
    const answer = await ask(`${draft.name} has changed`, content, ["Keep mine", "Take theirs"]);
    if (!answer) return false;
    await folder.save(draft, answer === "Keep mine" ? "mine" : "theirs");
  }
  notify(`Saved ${draft.name}.`);
  return true;
}

/** A price can be changed beside the job, so the key saves whichever of the two has changed. */
export async function saveBoth() {
  const { job, plant } = folder;
  const hasPlant = plant !== job && plant.isChanged;
  if (hasPlant && !(await save(plant))) return;
  if (!hasPlant || job.isChanged) await save(job);
}
