// How a table was read, with the means to correct it.

import { picker } from "../forms/controls.js";
import { materialName, withoutKeys } from "../forms/labels.js";
import { answer, answerInWords } from "../forms/source.js";
import { following } from "../state/answers.js";
import { answerTo } from "../state/api.js";
import { ofReading } from "../state/requests.js";
import { addressOf } from "../state/route.js";
import { h } from "../view.js";
import { actions, button, counted, grid, hint, list, row } from "../widgets.js";
import { verdict } from "./report.js";
import { result } from "./result.js";

/** @import { ColumnUse, LeftOut, Question, Reading } from "mixwright" */
/** @import { Fault, Request } from "../state/api.js" */
/** @import { Child } from "../view.js" */

/** More answers than this to one question are offered as a list. */
const MOST_BUTTONS = 4;
const MOST_LINES = 100;

/**
 * The reader ends with how a program would answer, and here that is a button or a field.
 * @param {string} text
 */
function doubtOf(text) {
  const doubt = text
    .replace(/ \w+="[^]*$| the option `\w+`$/, "")
    .replace(/name it(:| with)$/, "name it below")
    .replace(/;[^;]* (with|use)$|,? (or )?(with|use)$/, "");
  return withoutKeys(doubt.charAt(0).toUpperCase() + doubt.slice(1) + (/[.?]$/.test(doubt) ? "" : "."));
}

/** @param {Question} question */
function questionBox({ text, choices }) {
  const listed = choices.map((choice, index) => [String(index), answerInWords(choice)]);
  const answers =
    choices.length > MOST_BUTTONS
      ? picker("Answer", [["", "Choose…"], ...listed], "", (index) => answer(choices[Number(index)]))
      : choices.map((choice) => button(answerInWords(choice), () => answer(choice)));
  return h("div", { class: "warning question" }, h("p", {}, doubtOf(text)), actions(answers));
}

/** @param {Reading} reading */
function columnTable({ columns, names, questions }) {
  const choices = names.map((name) => [name, materialName(name)]);
  const columnRow = (
    /** @type {ColumnUse} */ { header, used_as, name, examples = [] },
    /** @type {number} */ index,
  ) => {
    // A header still finds its column when next month's file has one more. A number does not.
    const isUnique = columns.filter((other) => other.header === header).length === 1;
    const subject = isUnique && /^[^=]*[^\d\s=][^=]*$/.test(header) ? header : index + 1;
    const title = header || `Column ${index + 1}`;
    const role = picker(`What ${title} holds`, choices, name, (picked) =>
      answer({ option: "column", value: `${subject}=${picked}` }),
    );
    const isOpen = questions.some((question) => question.columns.includes(index + 1));
    const use = used_as ? withoutKeys(used_as).replaceAll("_", " ") : "not used";
    const cells = [h("strong", {}, title), examples.join(" · "), h("div", { class: "field" }, role), use];
    return row(cells, { key: index, class: isOpen ? "open" : !used_as && "unused" });
  };
  const table = grid(["Column", "First values", "Holds", "Read as"], columns.map(columnRow));
  return columns.length > 0 && h("div", { class: "columns" }, table);
}

/**
 * @param {string} title
 * @param {LeftOut[]} lines
 * @param {(line: LeftOut) => Child} [tool]
 */
export function leftOut(title, lines, tool) {
  const rows = lines
    .slice(0, MOST_LINES)
    .map((own) => row([own.ticket ?? String(own.line), withoutKeys(own.reason), tool?.(own)]));
  const more = lines.length > MOST_LINES && hint(`These are the first ${MOST_LINES}.`);
  const table = grid([lines[0]?.ticket ? "Ticket" : "Line", "Why", ""], rows);
  return lines.length > 0 && h("section", {}, h("h2", {}, `${title}: ${lines.length}`), table, more);
}

/** @param {LeftOut} suspect */
function putBack({ line, ticket }) {
  if (ticket) return h("a", { href: addressOf("samples", { ticket }) }, "Decide");
  const keep = () => answer({ option: "keep", value: String(line) });
  return button("Put back", keep, { class: "quiet", "aria-label": `Put back line ${line}` });
}

/** @param {Reading} reading */
export function readingView(reading) {
  const { source, kind, rows, results, mixes, questions, left_out, notes } = reading;
  const found =
    results > 0 ? `, with ${counted(results, "result")} of ${counted(mixes, "mix", "mixes")}` : ` of ${kind}`;
  const [suspects, others] = [true, false].map((is) => left_out.filter((line) => Boolean(line.suspect) === is));
  return h(
    "article",
    { class: "report", key: "reading" },
    h(
      "header",
      {},
      h("h1", {}, source),
      verdict(questions.length > 0 ? "open" : "read"),
      h("p", {}, counted(rows, "row") + found),
    ),
    questions.map(questionBox),
    columnTable(reading),
    leftOut("Suspect results, left out", suspects, putBack),
    leftOut("Rows without a result", others),
    notes.length > 0 && h("section", {}, h("h2", {}, "Notes"), list(notes.map(withoutKeys))),
  );
}

export const reading = following((/** @type {Request<"table">} */ request) => answerTo(request));

/**
 * A table that leaves something open is better shown with its questions than refused.
 * @param {Fault | undefined} fault
 * @param {string} table
 * @param {"calibration" | "control"} purpose
 */
export function questionsFor(fault, table, purpose) {
  const read = table && fault?.status === 422 && !fault.key ? reading(ofReading(table, purpose)) : undefined;
  return (
    Boolean(read?.value?.questions.length) &&
    read &&
    !read.fault &&
    result(read, [], (own) => ({ content: readingView(own) }))
  );
}
