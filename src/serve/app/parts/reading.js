// How a table was read, with the means to correct it.

import { button, grid, h, hint, row } from "../dom.js";
import { picker } from "../forms/controls.js";
import { answer } from "../forms/lab.js";
import { inWords } from "../forms/labels.js";
import { workspace } from "../workspace.js";

/** @import { Keys } from "../api.js" */
/** @import { Choice } from "../forms/controls.js" */

/** More answers than this to one question are offered as a list. */
const MOST_BUTTONS = 4;
const MOST_LINES = 100;

/** @param {string} name Of a role, or the id of a material. */
function nameInWords(name) {
  return workspace.materials.find(([id]) => id === name)?.[1].name ?? inWords(name);
}

/** @param {Keys} question */
function questionBox({ text, choices }) {
  /** @type {(choice: Keys) => string} */
  const words = ({ option, value }) =>
    option === "column"
      ? value.replace(/=([^=]*)$/, (/** @type {string} */ _, /** @type {string} */ name) => `: ${nameInWords(name)}`)
      : inWords(value);
  const give = (/** @type {Keys} */ choice) => answer(choice.option, choice.value);
  const list = () => {
    const listed = choices.map((/** @type {Keys} */ choice, /** @type {number} */ index) => [
      String(index),
      words(choice),
    ]);
    const element = picker([["", "Choose…"], ...listed], "", (index) => give(choices[index]));
    element.setAttribute("aria-label", "Answer");
    return element;
  };
  const buttons = () => choices.map((/** @type {Keys} */ choice) => button(words(choice), () => give(choice)));
  return h(
    "div",
    { class: "warning question" },
    h("p", {}, choices.length > 0 ? text.replace(/ with column="[^"]*NAME"$/, ".") : text),
    h("div", { class: "actions" }, choices.length > MOST_BUTTONS ? list() : buttons()),
  );
}

/** @param {Keys} reading */
function columnTable({ columns, names, questions }) {
  const choices = names.map((/** @type {string} */ name) => /** @type {Choice} */ ([name, nameInWords(name)]));
  const columnRow = (/** @type {Keys} */ { header, used_as, name, examples = [] }, /** @type {number} */ index) => {
    // A header still finds its column when next month's file has one more. A number does not.
    const isUnique = columns.filter((/** @type {Keys} */ other) => other.header === header).length === 1;
    const subject = isUnique && /^[^=]*[^\d\s=][^=]*$/.test(header) ? header : index + 1;
    const role = picker(choices, name, (picked) => answer("column", `${subject}=${picked}`));
    role.setAttribute("aria-label", `What ${header || `column ${index + 1}`} holds`);
    const element = row(
      h("strong", {}, header || `Column ${index + 1}`),
      examples.join(" · "),
      h("div", { class: "field" }, role),
      used_as?.replaceAll("_", " ") ?? "not used",
    );
    element.classList.toggle("unused", !used_as);
    element.classList.toggle(
      "open",
      questions.some((/** @type {Keys} */ question) => question.columns.includes(index + 1)),
    );
    return element;
  };
  return h("div", { class: "columns" }, grid(["Column", "First values", "Holds", "Read as"], columns.map(columnRow)));
}

/**
 * @param {string} title
 * @param {Keys[]} lines
 */
function leftOut(title, lines) {
  const lineRow = (/** @type {Keys} */ { line, reason, suspect }) =>
    row(
      String(line),
      reason,
      suspect &&
        button("Put back", () => answer("keep", String(line)), {
          class: "quiet",
          "aria-label": `Put back line ${line}`,
        }),
    );
  const more = lines.length > MOST_LINES && hint(`These are the first ${MOST_LINES}.`);
  return (
    lines.length > 0 &&
    h(
      "section",
      {},
      h("h2", {}, `${title}: ${lines.length}`),
      grid(["Line", "Why", ""], lines.slice(0, MOST_LINES).map(lineRow)),
      more,
    )
  );
}

/**
 * @param {string} name
 * @param {Keys} reading
 */
export function readingView(name, reading) {
  const { rows, results, mixes, questions, left_out, notes } = reading;
  const isOpen = questions.length > 0;
  const verdict = h(
    "span",
    { class: isOpen ? "verdict doubtful" : "verdict good" },
    isOpen ? "Needs your answer" : "Read",
  );
  const counts = isOpen ? `${rows} rows` : `${rows} rows, with ${results} results of ${mixes} mixes`;
  return h(
    "article",
    { class: "report" },
    h("header", {}, h("h1", {}, name), verdict, h("p", {}, counts)),
    questions.map(questionBox),
    columnTable(reading),
    leftOut(
      "Suspect results, left out",
      left_out.filter((/** @type {Keys} */ line) => line.suspect),
    ),
    leftOut(
      "Rows without a result",
      left_out.filter((/** @type {Keys} */ line) => !line.suspect),
    ),
    notes.length > 0 &&
      h(
        "section",
        {},
        h("h2", {}, "Notes"),
        h(
          "ul",
          {},
          notes.map((/** @type {string} */ note) => h("li", {}, note)),
        ),
      ),
  );
}
