// Results: drop in a table, correct how it is read, and let the book or a model learn from it.

import { segments } from "../forms/controls.js";
import { withoutKeys } from "../forms/labels.js";
import { readingCards, sourceCard, tableName } from "../forms/source.js";
import { ask, askText, notify } from "../parts/dialogs.js";
import { addToBook, addedInWords, announce } from "../parts/entries.js";
import { jobStem, sheetButton } from "../parts/papers.js";
import { leftOut, questionsFor, reading, readingView } from "../parts/reading.js";
import { report } from "../parts/report.js";
import { result } from "../parts/result.js";
import { save } from "../parts/saving.js";
import { upload } from "../parts/uploads.js";
import { following } from "../state/answers.js";
import { fileOf, viewOf } from "../state/api.js";
import { folder } from "../state/folder.js";
import { adding, ofReading, ofResults, rowsOf } from "../state/requests.js";
import { choose, chosen, go } from "../state/route.js";
import { textOf } from "../state/tree.js";
import { h } from "../view.js";
import { button, invitation, list, split } from "../widgets.js";

/** @import { Reading } from "mixwright" */
/** @import { Request } from "../state/api.js" */
/** @import { Child } from "../view.js" */

const calibration = following((/** @type {Request<"calibrate">} */ request) => viewOf(request));

/**
 * Saves the model beside any earlier one, and makes it the job's on the disk too.
 * @param {Request<"calibrate">} request
 */
async function useModel(request) {
  const { job } = folder;
  const typed = await askText("Save the model", "File name", folder.freeName("plant-model", "json"), "Save and use");
  if (!typed || (!job.version && !(await save(job)))) return;
  const stem = typed.replace(/\.json$/i, "");
  const name = await upload(`${stem}.json`, await fileOf(adding(request, { training: { name: stem } }), "model"));
  const old = textOf(job.keys.model) || undefined;
  await folder.saveKey(job, "model", name && job.pathTo(name));
  notify(`${job.name} now designs with ${name}.`, { undo: () => folder.saveKey(job, "model", old) });
  go("design");
}

/** @param {string} table */
async function addTable(table) {
  const added = await addToBook(rowsOf(table));
  if (!added) return;
  const caution = folder.job.keys.model
    ? "\nThe open job names a model of its own, and so does not learn from the book."
    : "";
  await announce(addedInWords(added) + caution, added.entry);
  const { doubts, left_out, notes } = added;
  const content = () =>
    h("div", { class: "report" }, list([...doubts, ...notes].map(withoutKeys)), leftOut("Not used", left_out));
  if (doubts.length + left_out.length > 0) await ask(addedInWords(added), content, []);
}

export function resultsScreen() {
  const [table, form] = [tableName(), [sourceCard(), readingCards()]];
  const advice =
    "Drop in the plant's test results, recipes, batch weights or certificates, as you keep them. A few results are enough to start.";
  if (!table && !folder.bookHolder) return split(form, invitation("Teach the model your materials", advice));
  const step = chosen("step") || (table ? "columns" : "calibration");
  const steps = segments(
    "Step",
    [["columns", table ? "How it is read" : "Results left out"], "calibration"],
    step,
    (own) => choose({ step: own }),
  );
  const adder = table && button("Add to the book", () => addTable(table), { class: "primary" });
  const withSteps = (/** @type {Child} */ shown) => split(form, [h("div", { class: "steps" }, steps), shown]);
  if (step === "columns") {
    const show = (/** @type {Reading} */ own) => ({
      content: readingView(own),
      tools: own.questions.length === 0 && adder,
    });
    return withSteps(result(reading(ofReading(table, "book")), form, show));
  }
  const request = ofResults("calibrate", table);
  const calibrated = calibration(request);
  const outcome =
    questionsFor(calibrated.fault, table, "calibration") ||
    result(calibrated, form, (view) => ({
      content: report(view),
      tools: [
        sheetButton("Calibration report", jobStem(), () => fileOf(request, "html")),
        !folder.bookHolder && button("Use this model", () => useModel(request)),
        adder,
      ],
    }));
  return withSteps(outcome);
}
