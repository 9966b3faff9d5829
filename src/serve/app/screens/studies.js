// Studies: many designs of the open job at once. The catalogue is one of them.

import { card, grid, h, hint, row } from "../dom.js";
import { fields, segments, text } from "../forms/controls.js";
import { UNITS } from "../forms/labels.js";
import { firstProduct, productFields, tableFields } from "../forms/products.js";
import { field, fieldsAt } from "../forms/schema.js";
import { sweepForm } from "../forms/sweep.js";
import { Runner } from "../parts/runner.js";
import { workspace } from "../workspace.js";

/** @import { Keys } from "../api.js" */
/** @import { Child } from "../dom.js" */

/**
 * @typedef {object} Kind
 * @property {string} label
 * @property {string} purpose
 * @property {string[]} keys Those of `[study]` that make it.
 * @property {() => Keys} start What its form starts with.
 * @property {() => Child[]} form
 */

function riskForm() {
  const { job } = workspace;
  const path = ["study", "risk"];
  const parts = { min: "Lowest", mode: "Likeliest", max: "Highest", std_dev: "Or deviation" };
  const priceRow = (/** @type {[string, Keys]} */ [id, material]) => {
    const name = material.name ?? id;
    const cell = (/** @type {string[]} */ [key, label]) =>
      text(job, [...path, "prices", id, key], { label: `${label} price of ${name}`, inTable: true, keep: 3 });
    return row(
      h("div", { "data-key": `study.risk.prices.${id}` }, name),
      String(material.price ?? ""),
      ...Object.entries(parts).map(cell),
    );
  };
  const table = h(
    "div",
    { "data-key": "study.risk.prices" },
    grid(["Material", "Today", ...Object.values(parts)], workspace.materials.map(priceRow)),
  );
  return [card("Uncertain prices", table, fields(fieldsAt(job, path, ["prices"])))];
}

function orderBookForm() {
  const { job } = workspace;
  const path = ["study", "order_book"];
  const supply = (/** @type {[string, Keys]} */ [id, material]) =>
    text(job, [...path, "supply", id], { label: material.name ?? id, units: UNITS.STOCK, placeholder: "enough" });
  return [
    card("Orders", productFields([...path, "products"])),
    card("What is scarce", fields(field(job, [...path, "carbon_budget"]), workspace.materials.map(supply))),
  ];
}

function catalogueForm() {
  const path = ["study", "catalogue"];
  return [
    card("Products", productFields([...path, "products"])),
    card("Pricing", fields(fieldsAt(workspace.job, path, ["products"]))),
  ];
}

/** @type {Record<string, Kind>} */
const KINDS = {
  sweep: {
    label: "Sweep",
    purpose: "How the recipe and its cost follow a price, a class or a limit.",
    keys: ["vary", "scenarios"],
    start: () => ({ vary: { "objective.carbon_price": { from: 0, to: 200, step: 20 } } }),
    form: sweepForm,
  },
  pareto: {
    label: "Carbon front",
    purpose: "What each tonne of CO2e avoided costs, from the cheapest recipe to the cleanest.",
    keys: ["pareto"],
    start: () => ({ pareto: 10 }),
    form: () => [card("Carbon front", fields(text(workspace.job, ["study", "pareto"], { label: "Points", keep: 1 })))],
  },
  risk: {
    label: "Price risk",
    purpose: "The spread of the cost over many markets, and what keeping today's recipe would lose.",
    keys: ["risk"],
    start: () => ({ risk: { prices: {} } }),
    form: riskForm,
  },
  order_book: {
    label: "Order book",
    purpose: "Shares scarce materials and a CO2e budget among the orders, at the least total cost.",
    keys: ["order_book"],
    start: () => ({ order_book: { products: [{ ...firstProduct(), volume: 1000 }] } }),
    form: orderBookForm,
  },
  audit: {
    label: "Audit",
    purpose: "Checks a table of today's recipes, and shows what each could save in a year.",
    keys: ["audit"],
    start: () => ({ audit: "" }),
    form: () => [
      card(
        "Today's recipes",
        tableFields(["study", "audit"], "Table of recipes"),
        hint("Its columns are name, volume, class, exposure, consistency, and each material by name or code."),
      ),
    ],
  },
  catalogue: {
    label: "Catalogue",
    purpose:
      "A recipe and a price for each product. What a product leaves out is as in the job, and several classes in one row give a product of each.",
    keys: ["catalogue"],
    start: () => ({ catalogue: { products: [firstProduct()] } }),
    form: catalogueForm,
  },
};

/** @type {Map<string, Runner>} By job and kind. */
const runners = new Map();
/** The kind that the studies' screen shows, where the job does not say. */
let chosen = "sweep";

/**
 * A spec holds one kind of study. The others that were typed wait here, by job and kind.
 * @type {Map<string, Keys>}
 */
const setAside = new Map();

function kindOfJob() {
  return Object.keys(KINDS).find((name) => KINDS[name].keys.some((key) => key in (workspace.job.keys.study ?? {})));
}

/**
 * A job without a study of this kind is offered one, so that a mere look changes no file.
 * @param {string} name
 */
function offer(name) {
  const { job } = workspace;
  const [kind, own] = [KINDS[name], kindOfJob()];
  // A file holds one study. One that is saved there stays, and the new one goes into a copy.
  const isTaken = Boolean(own && job.version && KINDS[own].keys.some((key) => key in (job.saved.study ?? {})));
  const begin = async () => {
    const study = setAside.get(`${job.name}/${name}`) ?? kind.start();
    if (isTaken) return workspace.copy(workspace.freeName(`${job.stem}-${name.replace("_", "-")}`), { study });
    if (own) setAside.set(`${job.name}/${own}`, job.keys.study);
    job.keys.study = study;
    workspace.rebuild();
  };
  const caution =
    own &&
    isTaken &&
    hint(`${job.name} holds its ${KINDS[own].label.toLowerCase()} already, so this starts a copy of it.`);
  const start = h(
    "button",
    { type: "button", class: "primary", onclick: begin },
    `Set up the ${kind.label.toLowerCase()}`,
  );
  return h("div", { class: "card empty" }, h("h2", {}, kind.label), h("p", {}, kind.purpose), start, caution);
}

/**
 * @param {string} name
 * @param {Child} tabs
 */
function screenOf(name, tabs) {
  const element = h("div", { class: "pane page" }, tabs);
  if (kindOfJob() !== name) {
    element.append(offer(name));
    return { element };
  }
  const place = `${workspace.job.name}/${name}`;
  const runner = runners.get(place) ?? new Runner(name === "catalogue" ? "Design the catalogue" : "Run the study");
  runners.set(place, runner);
  runner.panel.form = h("div", { class: `study ${name}` }, KINDS[name].form());
  element.append(
    hint(KINDS[name].purpose),
    runner.panel.form,
    h("div", { class: "outcome" }, runner.controls, runner.panel.element),
  );
  return { element, refresh: () => runner.refresh() };
}

let lastJob = "";

export function studiesScreen() {
  const names = Object.keys(KINDS).filter((name) => name !== "catalogue");
  if (lastJob !== workspace.job.name) chosen = names.find((name) => name === kindOfJob()) ?? chosen;
  lastJob = workspace.job.name;
  const pick = (/** @type {string} */ name) => {
    chosen = name;
    workspace.rebuild();
  };
  return screenOf(
    chosen,
    segments(
      "Kind of study",
      names.map((name) => [name, KINDS[name].label]),
      chosen,
      pick,
    ),
  );
}

export function catalogueScreen() {
  return screenOf("catalogue", undefined);
}
