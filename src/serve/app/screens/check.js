// Check: today's recipe against every limit. Adjust: its correction for what was measured on a batch.

import { fields, placeOf, select } from "../forms/controls.js";
import { aimCard, alternativeField, concreteCard, folds, materialFields } from "../forms/job.js";
import { keysAt } from "../forms/schema.js";
import { confirm, notify } from "../parts/dialogs.js";
import { approveButton } from "../parts/entries.js";
import { isUsable, recipePapers } from "../parts/papers.js";
import { editsInWords } from "../parts/report.js";
import { result } from "../parts/result.js";
import { following } from "../state/answers.js";
import { refusal, viewOf } from "../state/api.js";
import { recipesInForce } from "../state/book.js";
import { apply, editsOf } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { ofRecipe } from "../state/requests.js";
import { isTable } from "../state/tree.js";
import { button, card, hint, invitation, split } from "../widgets.js";
import { asRecipe, recipeReport, withRecipe } from "./design.js";

/** @import { Request } from "../state/api.js" */

const check = following((/** @type {Request<"check">} */ request) => viewOf(request));
const adjustment = following((/** @type {Request<"adjust">} */ request) => viewOf(request));

/** @param {string} title */
function recipeCard(title) {
  const { job } = folder;
  const codes = recipesInForce().value?.recipes.map((recipe) => recipe.code ?? "") ?? [];
  const isCode = job.keys.recipe !== undefined && !isTable(job.keys.recipe);
  const ofBook = { label: "A recipe of the book", placeholder: "None", read: String, wide: true };
  return card(
    title,
    (isCode || (codes.length > 0 && !job.keys.recipe)) && fields(select(job, ["recipe"], codes, ofBook)),
    isCode
      ? hint("What this job says of the concrete goes before what the recipe was approved for.")
      : [
          materialFields(job, ["recipe"]),
          hint("Aggregates are saturated surface-dry. An amount may bring its own unit, such as 31.4 gal."),
        ],
  );
}

export function checkScreen() {
  const [form, request] = [[recipeCard("Today's recipe"), concreteCard(), aimCard(), folds()], ofRecipe("check")];
  const advice = "It is checked against every limit as you type, and compared with the cheapest one for the same job.";
  if (!folder.job.keys.recipe) return split(form, invitation("Type a recipe", advice));
  const outcome = result(check(request), form, (view) => ({
    content: recipeReport(view),
    tools: [recipePapers(request, view.answer), isUsable(view.answer) && approveButton(() => ofRecipe("check"))],
  }));
  return split(form, outcome);
}

async function takeCorrection() {
  const { masses, answer } = await viewOf(ofRecipe("adjust"));
  if (!isUsable(answer)) throw refusal("No correction of this recipe keeps the rules.");
  const others = editsOf(answer.adjustment?.set ?? {});
  const caution = `${editsInWords(others)}\nOnce the plant is saved, that holds for all its jobs.`;
  if (
    others.some(({ draft }) => draft !== folder.job) &&
    !(await confirm("This changes the plant", caution, "Change the plant"))
  )
    return;
  // The measurements were of the old recipe, and must not correct the new one again.
  const undo = apply([...editsOf({ ...withRecipe(asRecipe(masses)), measured: null }), ...others]);
  notify(`The job's recipe is set.\n${editsInWords(others)}`.trim(), { undo });
}

export function adjustScreen() {
  const [{ job }, request] = [folder, ofRecipe("adjust")];
  const measured = Object.keys(keysAt(["measured"])).map((key) => alternativeField(["measured", key]));
  const form = [
    card("Measured on the batch", placeOf(["measured"], fields(measured))),
    recipeCard("As it was batched"),
    concreteCard(),
    aimCard(),
    folds(),
  ];
  const advice =
    "Type its recipe, and the slump or flow, air or density that it had. The corrected recipe stays within every limit.";
  if (!job.keys.recipe || !job.keys.measured) return split(form, invitation("Correct a batch the same day", advice));
  const outcome = result(adjustment(request), form, (view) => ({
    content: recipeReport(view),
    tools: [
      recipePapers(request, view.answer),
      isUsable(view.answer) && button("Make it the recipe", takeCorrection, { class: "primary" }),
    ],
  }));
  return split(form, outcome);
}
