// Trials: the batches to cast next, and their way into the book.

import { fields, select, text } from "../forms/controls.js";
import { aimCard, concreteCard, folds } from "../forms/job.js";
import { UNITS } from "../forms/labels.js";
import { announce, hasSavedPlant } from "../parts/entries.js";
import { download, jobStem, sheetButton } from "../parts/papers.js";
import { report } from "../parts/report.js";
import { result } from "../parts/result.js";
import { following } from "../state/answers.js";
import { answerTo, fileOf, viewOf } from "../state/api.js";
import { hasProducts, ofTrials } from "../state/requests.js";
import { go } from "../state/route.js";
import { trialSettings } from "../state/settings.js";
import { button, card, hint, split } from "../widgets.js";

/** @import { Request } from "../state/api.js" */

const trials = following((/** @type {Request<"trials">} */ request) => viewOf(request));

function optionsCard() {
  const [own, at] = [trialSettings(), (/** @type {string} */ key) => ["trials", key]];
  const scope = { label: "For", placeholder: "All the products of its study", wide: true };
  const sheet = { label: "On the sheet", placeholder: "The batches that save most", wide: true };
  return card(
    "Trials",
    fields(
      hasProducts() && select(own, ["alone"], [["true", "This job alone"]], scope),
      text(own, at("count"), { label: "Batches", placeholder: "3" }),
      text(own, at("litres"), { label: "Size of a batch", units: ["L", "L"], placeholder: "30" }),
      text(own, at("yearly_volume"), { label: "Volume in a year", units: UNITS.VOLUME }),
      text(own, at("batch_cost"), { label: "Cost of a trial" }),
      select(own, at("curve"), [["true", "The three-point curve"]], sheet),
    ),
    hint("Enter the batches in the book on the day that you cast them. They then wait in Samples for their results."),
  );
}

async function enter() {
  if (!(await hasSavedPlant())) return;
  await answerTo(ofTrials(true));
  await announce("The batches are in the book, as cast today. Enter each one's ticket with its slump and air.", null);
  go("samples");
}

export function trialsScreen() {
  const [form, request] = [[optionsCard(), concreteCard(), aimCard(), folds()], ofTrials()];
  const outcome = result(trials(request), form, (view) => ({
    content: report(view, "", "Next"),
    tools: view.answer.batches.length + view.answer.curve.length > 0 && [
      sheetButton("Weighing sheet", jobStem(), () => fileOf(request, "html")),
      button("Sheet for the results", async () => download(await fileOf(request, "csv"), `${jobStem()}-trials.csv`)),
      button("Enter in the book", enter, { class: "primary" }),
    ],
  }));
  return split(form, outcome);
}
