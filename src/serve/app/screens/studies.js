// Studies: many designs at once, of the open job or of the whole plant.

import { segments } from "../forms/controls.js";
import { KINDS, kindOf } from "../forms/studies.js";
import { ask } from "../parts/dialogs.js";
import { jobStem } from "../parts/papers.js";
import { Runner } from "../parts/runner.js";
import { save } from "../parts/saving.js";
import { folder } from "../state/folder.js";
import { ofPlantStudy, ofStudy } from "../state/requests.js";
import { choose, chosen } from "../state/route.js";
import { plantStudy } from "../state/settings.js";
import { areSame } from "../state/tree.js";
import { h } from "../view.js";
import { button, hint, invitation, page } from "../widgets.js";

/** @type {Map<string, Runner>} By file and kind. */
const runners = new Map();

/**
 * A file holds one study. One that it has stays there, and the new one goes into a copy.
 * @param {string} name
 */
async function setUp(name) {
  const [{ job }, study] = [folder, KINDS[name].start?.()];
  const old = KINDS[kindOf(job.keys) ?? ""]?.label.toLowerCase();
  if (old && !(job.version && areSame(job.keys.study, job.saved.study))) {
    const advice = () => h("p", {}, `A job holds one study, and the ${old} of ${job.name} is not saved.`);
    const answer = await ask(`Keep the ${old}?`, advice, ["Save it first", "Drop it"]);
    if (!answer || (answer === "Save it first" && !(await save(job)))) return;
    if (answer === "Drop it") job.set(["study"], job.version && structuredClone(job.saved.study));
  }
  if (job.keys.study) await folder.copy(folder.freeName(`${job.stem}-${name.replace("_", "-")}`), { study });
  else job.set(["study"], study);
}

/**
 * A job without a study of this kind is offered one, so that a mere look changes no file.
 * @param {string} name
 */
function offer(name) {
  const [{ label, purpose }, old] = [KINDS[name], KINDS[kindOf(folder.job.keys) ?? ""]];
  const start = button(`Set up the ${label.toLowerCase()}`, () => setUp(name), { class: "primary" });
  const caution =
    old && hint(`${folder.job.name} holds its ${old.label.toLowerCase()} already, so this starts a copy of it.`);
  return h("div", { class: "card" }, invitation(label, purpose, start, caution));
}

/** @param {string} name */
function studyParts(name) {
  const [kind, isOfJob] = [KINDS[name], kindOf(folder.job.keys) === name];
  if (!isOfJob && kind.start) return offer(name);
  const place = `${isOfJob ? folder.job.name : folder.plant.name} ${name}`;
  const runner = runners.get(place) ?? new Runner(isOfJob ? ofStudy : () => ofPlantStudy(name));
  runners.set(place, runner);
  const form = h("div", { class: `study ${name}`, key: place }, kind.form(isOfJob ? folder.job : plantStudy(name)));
  const origin = isOfJob && !kind.start && ` This is the study in ${folder.job.name}.`;
  return [hint(kind.purpose, origin), form, runner.view(kind, form, isOfJob ? `${jobStem()}-study` : name)];
}

/** @param {string[]} names Of the kinds that it offers. */
function screenOf(...names) {
  return () => {
    const name = [chosen("kind"), kindOf(folder.job.keys)].find((own) => own && names.includes(own)) ?? names[0];
    const choices = names.map((own) => [own, KINDS[own].label]);
    return page(
      names.length > 1 && segments("Kind of study", choices, name, (kind) => choose({ kind })),
      studyParts(name),
    );
  };
}

export const catalogueScreen = screenOf("catalogue");
export const reviseScreen = screenOf("revise");
export const silosScreen = screenOf("stock", "offers");
export const studiesScreen = screenOf("sweep", "pareto", "risk", "order_book", "audit", "path");
