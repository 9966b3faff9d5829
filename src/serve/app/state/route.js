// Where the user is. It stands in the address, so a reload and the Back button keep it.

import { redraw } from "../view.js";

export function route() {
  const [screen, query] = location.hash.slice(1).split("?");
  return { screen, query: new URLSearchParams(query) };
}

/**
 * @param {string} screen
 * @param {Record<string, string | undefined>} [query]
 */
export function addressOf(screen, query = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#${screen}${given.length > 0 ? "?" : ""}${new URLSearchParams(given)}`;
}

/** @param {Parameters<typeof addressOf>} place */
export function go(...place) {
  location.hash = addressOf(...place);
  redraw();
}

/** @param {string} name */
export function chosen(name) {
  return route().query.get(name) ?? "";
}

/**
 * Changes what a screen shows, with no step in the browser's history.
 * @param {Record<string, string | undefined>} changes
 */
export function choose(changes) {
  const { screen, query } = route();
  history.replaceState(null, "", addressOf(screen, { ...Object.fromEntries(query), ...changes }));
  redraw();
}
