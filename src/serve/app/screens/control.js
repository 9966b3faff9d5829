// Production control: conformity, drift and the next safe step, from the register of results.

import { json } from "../api.js";
import { card, h, split } from "../dom.js";
import { fields, picker, select, text } from "../forms/controls.js";
import { settings, tableCards, tableName, tableRequest } from "../forms/lab.js";
import { choicesOf, keysOf } from "../forms/schema.js";
import { Panel, downloadMenu, fetchAs, inFormat, sheetButton } from "../parts/panel.js";
import { readingView } from "../parts/reading.js";

/** @import { Choice } from "../forms/controls.js" */

function judgingCard() {
  const [own, schemas] = [settings(), keysOf("ControlOptions")];
  const at = (/** @type {string} */ key) => ["control", key];
  return card(
    "Judging",
    fields(
      select(own, at("standard"), choicesOf(schemas.standard), { placeholder: "By each class" }),
      select(own, at("production"), choicesOf(schemas.production), { placeholder: "By the count" }),
      text(own, at("class"), { label: "Class, if none is given", isText: true }),
      text(own, at("class_age"), { label: "Age of the classes", units: ["days", "days"], placeholder: "28" }),
      text(own, at("std_dev"), { label: "Known deviation", units: ["MPa", "MPa"] }),
      select(own, at("overlapping"), [["true", "Overlapping"]], { label: "Groups", placeholder: "Separate" }),
    ),
  );
}

/**
 * A list of the report's sections, which is long.
 * @param {Panel} panel
 */
function sectionPicker(panel) {
  const headings = [...panel.body.querySelectorAll("h2")];
  const choices = headings.map((heading, index) => /** @type {Choice} */ ([String(index), heading.textContent ?? ""]));
  const element = picker([["", "Go to…"], ...choices], "", (index) => headings[Number(index)].scrollIntoView());
  element.setAttribute("aria-label", "Go to a section");
  return element;
}

export function controlScreen() {
  const [first, ...others] = tableCards();
  const form = h("div", {}, first, Boolean(tableName()) && judgingCard(), others);
  const panel = new Panel(form);
  const load = async () => {
    const [name, request] = [tableName(), tableRequest("control")];
    if (!name) {
      const advice =
        "Drop in the register of results. It needs a date, a mix code, a class and a strength; masses are optional.";
      return () => panel.invite("See whether production conforms", advice);
    }
    try {
      const view = await json("POST", "control", inFormat(request, "view"));
      const as = (/** @type {string} */ format) => fetchAs("control", request, format);
      return () => {
        panel.show(view, [sheetButton("Control report", () => as("html")), downloadMenu(["json"], as, "-control")]);
        panel.tools.prepend(sectionPicker(panel));
      };
    } catch (fault) {
      // A table that leaves something open is better shown with its questions than refused.
      const reading = await json("POST", "table", tableRequest());
      if (reading.questions.length === 0) throw fault;
      return () => panel.present(readingView(name, reading));
    }
  };
  return { element: split(form, panel.element), refresh: panel.keepUp(load) };
}
