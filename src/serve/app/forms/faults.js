// Shows a fault at the field that it is about.

import { h } from "../dom.js";

/** @import { Fault } from "../api.js" */

/**
 * A product names its class with or without `concrete.`, and an error counts in brackets.
 * @param {string} key
 */
function plain(key) {
  return `${key}.`
    .replace(/\[(\d+)\]/g, ".$1")
    .replace(/(\d)\.concrete\./, "$1.")
    .replaceAll('"', "");
}

/** @param {HTMLElement} form */
export function clearFault(form) {
  form.querySelector(".fault")?.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/**
 * Returns whether the form has a place for it: the field of its key, or the nearest one around that.
 * @param {HTMLElement} form
 * @param {Fault} fault
 */
export function showFault(form, fault) {
  clearFault(form);
  const key = plain(fault.key ?? "");
  const places = [...form.querySelectorAll("[data-key]")].map((element) => ({
    element,
    own: plain(element.getAttribute("data-key") ?? ""),
  }));
  const around = places.filter(({ own }) => key.startsWith(own)).sort((a, b) => b.own.length - a.own.length);
  if (around.length === 0) return false;
  const { element, own } = around[0];
  const rest = key.slice(own.length, -1);
  element.append(h("p", { class: "fault", id: "fault" }, rest ? `${rest}: ${fault.reason}` : fault.reason));
  for (const control of element.matches(".field") ? element.querySelectorAll("input, select") : []) {
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-describedby", "fault");
  }
  element.closest("details")?.setAttribute("open", "");
  return true;
}
