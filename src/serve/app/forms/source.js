// Where results come from, the book or a table, and what a table's reader is told.

import { uploader } from "../parts/uploads.js";
import { folder } from "../state/folder.js";
import { choose, chosen } from "../state/route.js";
import { sourceSettings } from "../state/settings.js";
import { listOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { card, fold, removeButton } from "../widgets.js";
import { fields, labelled, picker, select, text } from "./controls.js";
import { materialName } from "./labels.js";
import { keysAt } from "./schema.js";

/** @import { Choice } from "mixwright" */
/** @import { Value } from "../state/tree.js" */

/** The table in view. Empty for the book, or for none. */
export function tableName() {
  return folder.named("table").find((name) => name === chosen("table")) ?? "";
}

/**
 * An answer to the reader, in words.
 * @param {Choice} choice
 */
export function answerInWords({ option, value }) {
  const [, subject, sign, rest] = /^(.*?)(!?=)([^=]*)$/.exec(value) ?? [];
  if (option === "column") return `${/^\d+$/.test(subject) ? "Column " : ""}${subject}: ${materialName(rest)}`;
  if (option === "where" && sign) return `Only rows where ${subject} is ${sign === "=" ? "" : "not "}${rest}`;
  if (option === "keep") return subject === "recipe" ? `Count the results of ${rest}` : `Put back line ${value}`;
  if (option === "moisture") {
    if (value === "columns") return "The table gives the moisture";
    return value === "0" ? "It is the effective water" : `The moisture is ${value} %`;
  }
  return option === "age" ? `${value} days` : option === "units" && value !== "us" ? value : materialName(value);
}

/**
 * Gives an option a value. What was said of the same column before is dropped.
 * @param {Choice} choice
 */
export function answer({ option, value }) {
  const [own, path] = [sourceSettings(tableName()), ["options", option]];
  const subject = (/** @type {string} */ said) => (option === "column" ? said.slice(0, said.lastIndexOf("=")) : said);
  const others = listOf(own.get(path)).filter((said) => subject(textOf(said)) !== subject(value));
  own.set(path, keysAt([], "TableOptions")[option].type === "array" ? [...others, value] : value);
}

/** The answers that have no field, each with a way to take it back. */
function answersCard() {
  const own = sourceSettings(tableName());
  const items = ["column", "keep"].flatMap((option) =>
    listOf(own.get(["options", option])).map((value, index) => {
      const words = answerInWords({ option, value: textOf(value) });
      const remove = removeButton(words, () => own.set(["options", option, index], undefined));
      return h("li", {}, h("span", {}, words), remove);
    }),
  );
  return items.length > 0 && card("Your corrections", h("ul", { class: "answers" }, items));
}

export function sourceCard() {
  const [label, tables] = ["Results from", folder.named("table")];
  const first = ["", folder.bookHolder ? "The book" : "Choose…"];
  const show = (/** @type {string} */ table) => choose({ table, step: undefined });
  const choice = picker(label, [first, ...tables], tableName(), show);
  return card(
    "Results",
    (tables.length > 0 || Boolean(folder.bookHolder)) && fields(labelled(["source"], { label, wide: true }, choice)),
    uploader("Drop a file here, or choose one", show),
  );
}

export function readingCards() {
  if (!tableName()) return [];
  const own = sourceSettings(tableName());
  const at = (/** @type {string} */ option) => ["options", option];
  const between = (/** @type {string} */ mark) => ({
    read: (/** @type {string} */ entry) =>
      entry.trim() ? entry.split(mark).flatMap((item) => item.trim() || []) : undefined,
    show: (/** @type {Value} */ value) => listOf(value).join(`${mark} `),
  });
  const specimens = Object.entries({ cube: "Cubes", cylinder: "Cylinders" });
  const usual = fields(
    select(own, ["by_plant"], [["false", "No"]], { label: "Match to the plant", placeholder: "Yes" }),
    select(own, at("specimen"), specimens, { label: "Specimens", placeholder: "As it says" }),
    text(own, at("where"), {
      label: "Only rows where",
      wide: true,
      placeholder: "such as date>=2026-09-15; works=North",
      ...between(";"),
    }),
  );
  const rarer = fields(
    text(own, at("sheet"), { isText: true }),
    text(own, at("age"), { label: "Age, if none is given" }),
    select(own, at("dates"), Object.entries({ dmy: "Day first", mdy: "Month first" }), { placeholder: "As they show" }),
    text(own, at("units"), { label: "Units, if none are given", placeholder: "such as us, psi", ...between(",") }),
    text(own, at("specimen_size"), { units: ["mm", "mm"], placeholder: "150" }),
    text(own, at("curing"), { placeholder: "wet, dry, or °C", isText: true }),
    text(own, at("moisture"), { label: "Moisture of the sand", units: ["%", "%"], ...between(";") }),
    text(own, at("columns"), {
      label: "Headers, if it has none",
      wide: true,
      placeholder: "such as cement, water, strength",
      ...between(","),
    }),
  );
  const count = ["sheet", "age", "dates", "units", "specimen_size", "curing", "moisture", "columns"].filter((key) =>
    own.get(at(key)),
  );
  const label = "Table with the masses of each mix code";
  return [
    card("Reading", usual),
    answersCard(),
    fold(
      "Recipes by mix code",
      Number(Boolean(own.get(["recipes"]))),
      fields(select(own, ["recipes"], folder.named("table"), { label, placeholder: "None", wide: true })),
      uploader("Drop the recipes here", (name) => own.set(["recipes"], name)),
    ),
    fold("More ways to read it", count.length, rarer),
  ];
}
