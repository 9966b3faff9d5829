// From what is typed to values, and from SI to what is shown.

import { listOf, textOf } from "../state/tree.js";

/** @import { System } from "../state/draft.js" */
/** @import { Value } from "../state/tree.js" */

/** One US unit in SI. */
const US = { strength: 0.00689475729, length: 25.4, mass: 0.45359237 / 0.764554857984, volume: 0.764554857984 };

/**
 * A number with a decimal point or comma, or else the text: the server reads `3/4 in`, and asks about `1,500`.
 * @param {string} entry
 */
export function typed(entry) {
  const trimmed = entry.trim();
  const isNumber = /^-?(\d{1,15}[.,]?\d*|[.,]\d+)$/.test(trimmed) && !/^-?[1-9]\d*,\d{3}$/.test(trimmed);
  return isNumber ? Number(trimmed.replace(",", ".")) : trimmed || undefined;
}

/**
 * Values between semicolons or commas. The comma of `14,5` or `4,000 psi` parts nothing, but those of `10,20,30` do.
 * @param {string} entry
 */
export function typedList(entry) {
  const pieces = entry.split(/;|,(?!\d)|(?<!\d),/);
  return pieces
    .flatMap((piece) => (/,.*,/.test(piece) ? piece.split(",") : piece))
    .flatMap((piece) => piece.trim() || []);
}

/**
 * The names in a list, as a spec may write it.
 * @param {Value} value
 */
export function namesOf(value) {
  return listOf(value).flatMap((item) =>
    textOf(item)
      .split(/[,;+]/)
      .flatMap((name) => name.trim() || []),
  );
}

/**
 * @param {number} value
 * @param {keyof typeof US} what
 * @param {System} units
 */
export function inSi(value, what, units) {
  return units === "us" ? value * US[what] : value;
}

/**
 * @param {number} value In SI.
 * @param {keyof typeof US} what
 * @param {System} units
 */
export function shown(value, what, units) {
  const own = value / inSi(1, what, units);
  return String(Number(own.toFixed(Math.abs(own) >= 1000 ? 0 : Math.abs(own) >= 10 ? 1 : 2)));
}

export function today() {
  const now = new Date();
  return dayOf(now.getFullYear(), now.getMonth() + 1, now.getDate()) ?? "";
}

/**
 * @param {number} year
 * @param {number} month
 * @param {number} day
 */
function dayOf(year, month, day) {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.toISOString().slice(0, 10) : undefined;
}

/**
 * A day such as `2027-03-31`, `31.3.27` or `31/3`, which in US units is `3/31`. Without a year, it is the latest such day.
 * @param {string} entry
 * @param {System} units
 */
export function typedDay(entry, units) {
  const iso = /^(\d{4})-(\d\d?)-(\d\d?)$/.exec(entry.trim());
  if (iso) return dayOf(Number(iso[1]), Number(iso[2]), Number(iso[3]));
  const [, first, mark, second, year] = /^(\d\d?)([./-])(\d\d?)(?:\2(\d{4}|\d\d)?)?$/.exec(entry.trim()) ?? [];
  if (!first) return undefined;
  const [day, month] = (units === "us" && mark !== "." ? [second, first] : [first, second]).map(Number);
  if (year) return dayOf(Number(year.padStart(4, "20")), month, day);
  const thisYear = new Date().getFullYear();
  return [thisYear, thisYear - 1].map((own) => dayOf(own, month, day)).find((own) => own && own <= today());
}
