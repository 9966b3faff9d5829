// The result beside a form. One that no longer answers the form is greyed, and nothing can be taken from it.

import { faultInWords, placeFault } from "../forms/faults.js";
import { route } from "../state/route.js";
import { h } from "../view.js";

/** @import { Answer } from "../state/answers.js" */
/** @import { Fault } from "../state/api.js" */
/** @import { Child } from "../view.js" */

/**
 * @param {Fault} fault
 * @param {boolean} [isPlaced]
 */
export function banner(fault, isPlaced) {
  const [top] = fault.key.split(".");
  const [screen, label] =
    top === "materials" ? ["plant", "Open the plant"] : top === "recipe" ? ["check", "Open the recipe"] : [];
  const link = screen && !isPlaced && route().screen !== screen && h("a", { href: `#${screen}` }, label);
  return h("div", { class: "banner" }, h("span", {}, faultInWords(fault)), link);
}

/**
 * @template Value
 * @param {Answer<Value> & { isOutdated?: boolean }} answer
 * @param {Child} form Where its fault is shown.
 * @param {(value: Value) => { content: Child, tools?: Child }} show
 */
export function result({ value, fault, isBusy, isOutdated }, form, show) {
  const { content, tools } = value === undefined ? {} : show(value);
  const isStale = Boolean(fault || isOutdated);
  return h(
    "section",
    { class: isStale ? "result stale" : "result", "aria-label": "Result", "aria-busy": isBusy && "true" },
    h("div", { class: "alert", role: "alert" }, fault && banner(fault, placeFault(form, fault))),
    h("div", { class: "tools", inert: isStale }, tools),
    h("div", { class: "answer", inert: isStale }, content),
  );
}
