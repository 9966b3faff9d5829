// Building elements. Text is always set as text; only `fromServer` takes markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element. A key that starts with `on` adds a listener, and any other is an attribute.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, leaving out those that are absent.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => child || []));
}

/**
 * A report as the server laid it out, with every value escaped there.
 * @param {string} html
 */
export function fromServer(html) {
  const element = h("article", { class: "report" });
  element.innerHTML = html;
  for (const table of element.querySelectorAll(".table:has(.wide)")) table.setAttribute("tabindex", "0");
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Record<string, any>} [attributes]
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick: () => onclick(), ...attributes }, label);
}

/**
 * @param {string} what
 * @param {() => unknown} onclick
 */
export function removeButton(what, onclick) {
  return button("×", onclick, { class: "remove", "aria-label": `Remove ${what}`, title: "Remove" });
}

/**
 * A table of controls.
 * @param {string[]} headers
 * @param {HTMLTableRowElement[]} rows
 */
export function grid(headers, rows) {
  const head = h(
    "tr",
    {},
    headers.map((header) => h(header ? "th" : "td", {}, header)),
  );
  return h("div", { class: "grid" }, h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
}

/** @param {...(Child | Child[])} cells */
export function row(...cells) {
  return h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function card(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}

/** The folds that are open, by title, so that they stay so when a screen is built again. */
const openFolds = new Set();

/**
 * A card that starts closed.
 * @param {string} title
 * @param {number} count How many of its keys are set.
 * @param {...(Child | Child[])} children
 */
export function fold(title, count, ...children) {
  const summary = h("summary", {}, title, count > 0 && h("span", { class: "count" }, String(count)));
  const element = h("details", { class: "card", open: openFolds.has(title) }, summary, ...children);
  element.addEventListener("toggle", () => (element.open ? openFolds.add(title) : openFolds.delete(title)));
  return element;
}

/** @param {string} text */
export function hint(text) {
  return h("p", { class: "hint" }, text);
}

/**
 * A form beside its result.
 * @param {HTMLElement} form
 * @param {HTMLElement} result
 */
export function split(form, result) {
  form.classList.add("pane", "inputs");
  result.classList.add("pane");
  return h("div", { class: "split" }, form, result);
}

/** @param {string} selector Of an element of index.html. */
export function fixture(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

const CONTROLS = "input, select, button, summary";

/**
 * What tells a control apart from the others, across a rebuild.
 * @param {Element} control
 */
function identity(control) {
  const own = ["aria-label", "name", "value"].map((name) => control.getAttribute(name));
  const label = control.closest("label")?.firstChild?.textContent ?? control.firstChild?.textContent;
  return JSON.stringify([control.closest("[data-key]")?.getAttribute("data-key"), control.tagName, label, own]);
}

/**
 * Replaces some elements, and gives the focus to the control that took the place of its holder.
 * @param {() => void} replace
 */
export function keepingFocus(replace) {
  const holder = document.activeElement;
  const wanted = holder?.matches(CONTROLS) && identity(holder);
  replace();
  if (!wanted || document.activeElement === holder) return;
  const same = [...document.querySelectorAll(CONTROLS)].find((control) => identity(control) === wanted);
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

/**
 * Makes a node like another, and touches only what differs. So a long report keeps its place
 * while it follows a slider. Controls are replaced, since they carry listeners.
 * @param {ChildNode} node
 * @param {ChildNode} model It is used up.
 */
export function morph(node, model) {
  if (node instanceof Text && model instanceof Text) {
    if (node.data !== model.data) node.data = model.data;
  } else if (
    node instanceof Element &&
    model instanceof Element &&
    !node.matches(CONTROLS) &&
    node.cloneNode().isEqualNode(model.cloneNode())
  ) {
    if (node.isEqualNode(model) && !node.querySelector(CONTROLS)) return;
    const [own, wanted] = [[...node.childNodes], [...model.childNodes]];
    wanted.forEach((child, index) => (own[index] ? morph(own[index], child) : node.append(child)));
    for (const child of own.slice(wanted.length)) child.remove();
  } else {
    node.replaceWith(model);
  }
}
