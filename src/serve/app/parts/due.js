// The specimens to test, each with a box for its strengths.

import { faultInWords } from "../forms/faults.js";
import { UNITS } from "../forms/labels.js";
import { asFault, refusal } from "../state/api.js";
import { laboratoryUnits, specimensDue } from "../state/book.js";
import { chosen } from "../state/route.js";
import { textOf } from "../state/tree.js";
import { h } from "../view.js";
import { actions, card, counted, grid, hint, row } from "../widgets.js";
import { cell, enterSamples, moveFrom, numberIn, strengthsIn } from "./cells.js";
import { searchBox } from "./search.js";

/** @import { DueTest } from "mixwright" */

const [FEWEST_SHOWN, MOST_SHOWN] = [5, 60];

/** @type {Map<string, { typed: Record<string, string>, fault?: string, isSent?: boolean }>} By sample and age. */
const rows = new Map();

export function hasTypedResults() {
  return [...rows.values()].some((own) => own.typed.strengths);
}

/** @param {DueTest} test */
function dueRow({ sample, ticket, works, mix, date, age, day, days_late }) {
  const [key, name] = [`${sample} ${age}`, `${ticket ?? mix} at ${age} days`];
  const own = rows.get(key) ?? { typed: {} };
  rows.set(key, own);
  const enter = async (/** @type {HTMLInputElement} */ box) => {
    try {
      const specimens = strengthsIn(own.typed.strengths ?? "");
      const tested = numberIn(own.typed.age, "Age") ?? age;
      if (specimens.length > 0 && tested > age + days_late)
        throw refusal(`It is only ${counted(age + days_late, "day")} old.`);
      moveFrom(box, 1, "strengths");
      if (specimens.length === 0 || own.isSent) return;
      Object.assign(own, { isSent: true, fault: undefined });
      const record = { id: sample, ticket, works, date: textOf(date), tests: [{ age: tested, specimens }] };
      const what = `${own.typed.strengths} for ${ticket ?? mix} at ${tested} days`;
      if (await enterSamples([record], { what })) own.typed = {};
    } catch (error) {
      const fault = asFault(error);
      own.fault = faultInWords(refusal(fault.reason));
    }
    own.isSent = false;
  };
  const when =
    days_late > 0
      ? h("span", { class: "late" }, `${counted(days_late, "day")} late`)
      : days_late === 0
        ? "Today"
        : textOf(day);
  const cells = [
    when,
    h("strong", {}, ticket ?? "No ticket"),
    [mix, works].filter(Boolean).join(", "),
    textOf(date),
    cell(own.typed, "age", enter, { "aria-label": `Age of ${name}`, placeholder: String(age), tabindex: -1 }),
    [
      cell(own.typed, "strengths", enter, {
        "aria-label": `Strengths of ${name}`,
        readonly: own.isSent,
        "aria-invalid": own.fault && "true",
      }),
      own.fault && h("p", { class: "fault" }, own.fault),
    ],
  ];
  return row(cells, { key });
}

export function dueCard() {
  const [all, wanted] = [specimensDue().value?.due ?? [], chosen("due").toLowerCase()];
  const matching = all.filter(({ ticket, mix }) => `${ticket} ${mix}`.toLowerCase().includes(wanted));
  const headers = [
    "Test",
    "Ticket",
    "Mix",
    "Cast on",
    "Age, days",
    `Strengths, ${UNITS.STRENGTH[laboratoryUnits() === "us" ? 1 : 0]}`,
  ];
  // Those that are still to come only fill up a short list.
  const now = matching.filter((test) => test.days_late >= 0).length;
  const count = wanted ? MOST_SHOWN : Math.min(Math.max(now, FEWEST_SHOWN), MOST_SHOWN);
  if (all.length === 0) return card("Specimens to test", hint("None are due in the next four weeks."));
  return card(
    "Specimens to test",
    actions(
      hint("Type each specimen's strength, with spaces between them, and press Enter."),
      searchBox("due", "Find a specimen"),
    ),
    h("div", { class: "due" }, grid(headers, matching.slice(0, count).map(dueRow))),
    matching.length > count &&
      hint(`${matching.length - count} more are due within four weeks. Type a ticket or a mix to find them.`),
  );
}
