// Design: the job on one side, and its recipe on the other.

import { aimCard, concreteCard, folds, priceFold } from "../forms/job.js";
import { UNITS } from "../forms/labels.js";
import { typed } from "../forms/typing.js";
import { confirm, notify } from "../parts/dialogs.js";
import { approveButton } from "../parts/entries.js";
import { isUsable, recipePapers } from "../parts/papers.js";
import { report } from "../parts/report.js";
import { result } from "../parts/result.js";
import { following } from "../state/answers.js";
import { viewOf } from "../state/api.js";
import { apply, editsOf } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { ofRecipe } from "../state/requests.js";
import { go } from "../state/route.js";
import { areSame, textOf } from "../state/tree.js";
import { button, split } from "../widgets.js";

/** @import { Request, Viewed } from "../state/api.js" */
/** @import { Table } from "../state/tree.js" */

const design = following((/** @type {Request<"design">} */ request) => viewOf(request));

/**
 * A result's masses, as the job would have them typed.
 * @param {Record<string, string>} masses Each with its unit.
 * @returns {Table}
 */
export function asRecipe(masses) {
  const unit = ` ${UNITS.MASS[folder.job.units === "us" ? 1 : 0]}`;
  return Object.fromEntries(Object.entries(masses).map(([id, mass]) => [id, typed(mass.replace(unit, ""))]));
}

/**
 * The keys that give the job a recipe. A known mix that was the old recipe stays that.
 * @param {Table} recipe
 */
export function withRecipe(recipe) {
  const { job } = folder;
  const isKnown = job.keys.known_mix && !job.get(["known_mix", "recipe"]) && typeof job.keys.recipe === "object";
  return { ...(isKnown && { "known_mix.recipe": job.keys.recipe }), recipe };
}

/** @param {Viewed<"design">} view */
export function recipeReport(view) {
  const { status, trial } = view.answer;
  return report(view, status === "infeasible" && trial ? "trial" : textOf(status));
}

async function editByHand() {
  const [recipe, old] = [asRecipe((await viewOf(ofRecipe("design"))).masses), folder.job.keys.recipe];
  const caution = "The job has a recipe already, on the Check screen. This one would take its place.";
  if (old && !areSame(old, recipe) && !(await confirm("Replace the job's recipe?", caution, "Replace it"))) return;
  notify("The job's recipe is set.", { undo: apply(editsOf(withRecipe(recipe))) });
  go("check");
}

export function designScreen() {
  const [form, request] = [[concreteCard(), aimCard(), priceFold(), folds()], ofRecipe("design")];
  const outcome = result(design(request), form, (view) => ({
    content: recipeReport(view),
    tools: [
      view.answer.recipe.length > 0 && button("Edit by hand", editByHand),
      recipePapers(request, view.answer),
      isUsable(view.answer) && approveButton(() => ofRecipe("design")),
    ],
  }));
  return split(form, outcome);
}
