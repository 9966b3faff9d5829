// The small parts that every screen is made of.

import { h } from "./view.js";

/** @import { Child, Children, Part } from "./view.js" */

/**
 * The second click of a double click does nothing, whatever has come to lie under it.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Record<string, string | boolean | undefined>} [attributes]
 */
export function button(label, action, attributes = {}) {
  return h(
    "button",
    { type: "button", key: label, onclick: (event) => event.detail < 2 && action(), ...attributes },
    label,
  );
}

/**
 * @param {string} what
 * @param {() => unknown} action
 */
export function removeButton(what, action) {
  return button("×", action, { class: "remove", "aria-label": `Remove ${what}`, title: "Remove" });
}

/**
 * @param {string[]} headers One that starts with `>` heads a column of numbers.
 * @param {Part[]} rows
 */
export function grid(headers, rows) {
  const head = headers.map((header) =>
    h(header ? "th" : "td", { class: header.startsWith(">") && "number" }, header.replace(/^>/, "")),
  );
  for (const { children } of rows) {
    children.forEach((cell, index) => {
      if (typeof cell === "object" && headers[index]?.startsWith(">")) cell.props.class = "number";
    });
  }
  return h("div", { class: "grid" }, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows)));
}

/**
 * @param {Children} cells
 * @param {Record<string, string | number | boolean | undefined>} [attributes]
 */
export function row(cells, attributes = {}) {
  const filled = cells.map((cell) => h("td", {}, cell));
  return h("tr", attributes, filled);
}

/**
 * @param {string} title
 * @param {Children} children
 */
export function card(title, ...children) {
  return h("section", { class: "card", key: title }, h("h2", {}, title), children);
}

/**
 * A card that starts closed.
 * @param {string} title
 * @param {number} count How many of its keys are set.
 * @param {Children} children
 */
export function fold(title, count, ...children) {
  const summary = h("summary", {}, title, count > 0 && h("span", { class: "count" }, String(count)));
  return h("details", { class: "card", key: title }, summary, children);
}

/** @param {Children} text */
export function hint(...text) {
  return h("p", { class: "hint" }, text);
}

/** @param {Children} children */
export function actions(...children) {
  return h("div", { class: "actions" }, children);
}

/** @param {Children} items */
export function list(items) {
  const listed = items.map((item) => h("li", {}, item));
  return items.length > 0 && h("ul", {}, listed);
}

/**
 * What to do before there is anything to show.
 * @param {string} title
 * @param {string} advice
 * @param {Children} children
 */
export function invitation(title, advice, ...children) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice), children);
}

/**
 * A form beside its result.
 * @param {Child} form
 * @param {Child} result
 */
export function split(form, result) {
  return h(
    "div",
    { class: "split" },
    h("div", { class: "inputs pane" }, form),
    h("div", { class: "outputs pane" }, result),
  );
}

/** @param {Children} children */
export function page(...children) {
  return h("div", { class: "page" }, children);
}

/**
 * Such as "1 result" or "1,200 results".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}
