// A box that narrows a list.

import { choose, chosen } from "../state/route.js";
import { h } from "../view.js";

/**
 * @param {string} name What the address calls its text.
 * @param {string} label
 */
export function searchBox(name, label) {
  const input = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    value: chosen(name),
    oninput: (_, own) => choose({ [name]: own.value }),
  });
  return h("span", { class: "search box", key: name }, input);
}
