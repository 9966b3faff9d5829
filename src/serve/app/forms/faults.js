// Shows a fault, or a change, at the field that it is about.

import { pathOf } from "../state/edits.js";
import { afterDrawing, h } from "../view.js";
import { nameOf, withoutKeys } from "./labels.js";

/** @import { Fault } from "../state/api.js" */
/** @import { Path } from "../state/tree.js" */
/** @import { Child, Part } from "../view.js" */

/**
 * A product names its class with or without `concrete.`.
 * @param {string} key
 */
function plain(key) {
  return `${pathOf(key).join(".")}.`.replace(/(\d)\.concrete\./, "$1.");
}

/**
 * Each part of a tree, with those that it lies in.
 * @param {Child} child
 * @param {Part[]} [around]
 * @returns {Part[][]}
 */
function descend(child, around = []) {
  if (Array.isArray(child)) return child.flatMap((own) => descend(own, around));
  if (!child || typeof child === "string") return [];
  return [[child, ...around], ...descend(child.children, [child, ...around])];
}

/** @param {Fault} fault */
export function faultInWords({ file, key, reason, message }) {
  const isOfForm = !file || file === "draft_plant";
  const place = isOfForm
    ? key && nameOf(key)
    : message.slice(0, message.indexOf(key ? `${key}:` : reason)) + (key && nameOf(key));
  return withoutKeys(place ? `${place.replace(/:\s*$/, "")}: ${reason}` : reason);
}

/**
 * Puts a fault at the field of its key, or the nearest place around that. Says whether the form has one.
 * @param {Child} form
 * @param {Fault | undefined} fault
 */
export function placeFault(form, fault) {
  if (!fault?.key) return false;
  const key = plain(fault.key);
  const keyOf = (/** @type {Part[]} */ [part]) => plain(String(part.props["data-key"]));
  const places = descend(form).filter((place) => place[0].props["data-key"] && key.startsWith(keyOf(place)));
  const [place] = places.sort((one, other) => keyOf(other).length - keyOf(one).length);
  if (!place) return false;
  const isField = String(place[0].props.class).startsWith("field");
  const words = isField || keyOf(place) === key ? withoutKeys(fault.reason) : faultInWords(fault);
  for (const [{ tag, props }] of isField ? descend(place[0]) : [])
    if (tag === "input" || tag === "select")
      Object.assign(props, { "aria-invalid": "true", "aria-describedby": "fault" });
  place[0].children.push(h("p", { class: "fault", id: "fault" }, words));
  for (const part of place) if (part.tag === "details") part.props.open = true;
  return true;
}

/**
 * Brings the field of a key into view.
 * @param {Path} path
 * @param {{ focus?: boolean }} [options]
 */
export function reveal(path, { focus } = {}) {
  afterDrawing(() => {
    const field = document.querySelector(`[data-key="${CSS.escape(path.join("."))}"]`);
    field?.closest("details")?.setAttribute("open", "");
    field?.scrollIntoView({ block: "nearest" });
    if (focus) field?.querySelector("input")?.focus();
    else field?.animate({ backgroundColor: ["#fde3a7", "transparent"] }, 3000);
  });
}
