// Production control: conformity, drift and the next safe step, from the book or a register.

import { fields, picker, select, text } from "../forms/controls.js";
import { choicesOf, keysAt } from "../forms/schema.js";
import { readingCards, sourceCard, tableName } from "../forms/source.js";
import { downloadMenu, sheetButton } from "../parts/papers.js";
import { questionsFor } from "../parts/reading.js";
import { report } from "../parts/report.js";
import { result } from "../parts/result.js";
import { following } from "../state/answers.js";
import { fileOf, viewOf } from "../state/api.js";
import { folder } from "../state/folder.js";
import { ofResults } from "../state/requests.js";
import { sourceSettings } from "../state/settings.js";
import { textOf } from "../state/tree.js";
import { card, invitation, split } from "../widgets.js";

/** @import { Control } from "mixwright" */
/** @import { Request } from "../state/api.js" */

const control = following((/** @type {Request<"control">} */ request) => viewOf(request));

function judgingCard() {
  const [own, schemas] = [sourceSettings(tableName()), keysAt([], "ControlOptions")];
  const at = (/** @type {string} */ key) => ["control", key];
  const jobs = textOf(folder.job.get(["concrete", "standard"]));
  const standards = [...folder.choices.standards.map(({ name }) => name), ...folder.named("annex")];
  return card(
    "Judging",
    fields(
      select(own, at("standard"), standards, { placeholder: jobs ? `${jobs}, as the job` : "By each class" }),
      select(own, at("production"), choicesOf(schemas.production), { placeholder: "By the count" }),
      ["from", "until"].map((key) =>
        text(own, at(key), { label: `Cast ${key}`, isText: true, input: { type: "date" } }),
      ),
      text(own, at("class"), { label: "Class, if none is given", isText: true }),
      text(own, at("class_age"), { label: "Age of the classes", units: ["days", "days"], placeholder: "28" }),
      text(own, at("std_dev"), { label: "Known deviation", units: ["MPa", "MPa"] }),
      select(own, at("overlapping"), [["true", "Overlapping"]], { label: "Groups", placeholder: "Separate" }),
    ),
  );
}

/**
 * Conforming takes at least one mix that is judged.
 * @param {Control} judged
 */
function statusOf({ conforms, mixes }) {
  if (mixes.some((mix) => mix.conforms === false)) return "nonconforming";
  return !conforms ? "open" : mixes.some((mix) => mix.conforms) ? "conforming" : "";
}

/**
 * Leads to a mix's part of the report, which is long.
 * @param {Control} judged
 */
function mixPicker({ mixes }) {
  const goTo = (/** @type {string} */ code) =>
    [...document.querySelectorAll(".report h2")]
      .find(({ textContent }) => textContent.split(/[,:]? /).includes(code))
      ?.scrollIntoView();
  return (
    mixes.length > 1 &&
    picker("Go to a mix", [["", "Go to a mix…"], ...new Set(mixes.map((mix) => mix.code))], "", goTo)
  );
}

export function controlScreen() {
  const table = tableName();
  const advice =
    "Drop in the register of results. It needs a date, a mix code, a class and a strength; masses are optional.";
  if (!table && !folder.bookHolder) return split(sourceCard(), invitation("See whether production conforms", advice));
  const [form, request] = [[sourceCard(), judgingCard(), readingCards()], ofResults("control", table)];
  const judged = control(request);
  const questions = questionsFor(judged.fault, table, "control");
  if (questions) return split(form, questions);
  const outcome = result(judged, form, (view) => ({
    content: report(view, statusOf(view.answer)),
    tools: [
      mixPicker(view.answer),
      sheetButton("Control report", folder.name, () => fileOf(request, "html")),
      downloadMenu(request, ["json"], "control"),
    ],
  }));
  return split(form, outcome);
}
