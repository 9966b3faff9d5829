// The kinds of study, each with its form.

import { folder } from "../state/folder.js";
import { tableOf, textOf } from "../state/tree.js";
import { card, grid, hint, removeButton, row } from "../widgets.js";
import { adder, fields, placeOf, select, text } from "./controls.js";
import { materialFields, materialIds, standardField } from "./job.js";
import { UNITS, materialName } from "./labels.js";
import { firstProduct, productFields } from "./products.js";
import { field, fieldsAt } from "./schema.js";
import { sweepForm } from "./sweep.js";

/** @import { Form } from "../state/draft.js" */
/** @import { Table } from "../state/tree.js" */
/** @import { Child } from "../view.js" */

/**
 * @typedef {object} Kind
 * @property {string} label
 * @property {string} purpose
 * @property {(form: Form) => Child} form
 * @property {() => Table} [start] What a job's study starts with. A kind without it is one of the whole plant.
 * @property {string} [run] The label of its button.
 * @property {boolean} [hasRecipes] Whether its recipes can be approved.
 */

const RECIPE_COLUMNS =
  "A table has the columns name, volume, class, exposure, consistency, and each material by name or code.";

/** @param {Form} form */
function riskForm(form) {
  const path = ["study", "risk", "prices"];
  const parts = { min: "Lowest", mode: "Likeliest", max: "Highest", std_dev: "Or deviation" };
  const rows = materialIds(form.get(path)).map((id) => {
    const cells = Object.entries(parts).map(([key, label]) =>
      text(form, [...path, id, key], { label: `${label} price of ${materialName(id)}`, inTable: true, keep: 3 }),
    );
    return row(
      [placeOf([...path, id], materialName(id)), textOf(folder.plant.get(["materials", id, "price"])), ...cells],
      { key: id },
    );
  });
  const table = placeOf(path, grid(["Material", "Today", ...Object.values(parts)], rows));
  return card("Uncertain prices", table, fields(fieldsAt(form, ["study", "risk"], ["prices"])));
}

/** @param {Form} form */
function orderBookForm(form) {
  const path = ["study", "order_book"];
  const supply = materialFields(form, [...path, "supply"], () => ({ placeholder: "enough" }));
  return [
    card("Orders", productFields(form, [...path, "products"], { sources: ["typed", "table"] })),
    card("What is scarce", fields(field(form, [...path, "carbon_budget"])), supply),
  ];
}

/** @param {Form} form */
function catalogueForm(form) {
  const path = ["study", "catalogue"];
  return [
    card(
      "Products",
      productFields(form, [...path, "products"], { sources: ["typed", "table"], families: true }),
      hint(
        "Products of one family share their cement, their powders' shares, their reducer and the ratio of their stones.",
      ),
    ),
    card("Pricing", fields(fieldsAt(form, path, ["products"]))),
  ];
}

/**
 * A file may give a revision's recipes alone, in place of its table.
 * @param {Form} form
 * @returns {Form}
 */
function spelledOut(form) {
  const path = ["study", "revise"];
  const short = form.get(path);
  if (short === undefined || short === tableOf(short)) return form;
  const whole = short === true ? {} : { recipes: short };
  return {
    ...form,
    units: form.units,
    get: (own) => (own[1] !== "revise" ? form.get(own) : own[2] === "recipes" ? whole.recipes : undefined),
    set: (own, value, keep) => [path, own].forEach((at) => form.set(at, at === path ? whole : value, keep)),
    pathTo: (name) => form.pathTo(name),
  };
}

/** @param {Form} given */
function reviseForm(given) {
  const [form, path] = [spelledOut(given), ["study", "revise"]];
  const materials = folder.materials.map(({ id, name }) => [id, name]);
  const replaced = Object.keys(tableOf(form.get([...path, "replace"]))).map((id) => {
    const [at, name] = [[...path, "replace", id], materialName(id)];
    const other = select(form, at, [["", "Choose…"], ...materials], {
      label: `In place of ${name}`,
      inTable: true,
      keep: 2,
    });
    return row([name, other, removeButton(`the replacement of ${name}`, () => form.set(at, undefined, 2))], {
      key: id,
    });
  });
  return [
    card(
      "Recipes",
      productFields(form, [...path, "recipes"], { sources: ["book", "table"], label: "Table of recipes" }),
      replaced.length > 0 && grid(["Goes", "Comes", ""], replaced),
      adder("Replace a material", materials, (id) => form.set([...path, "replace", id], "")),
    ),
    card(
      "What is worth a change",
      fields(
        text(form, ["limits", "change", "max"], { label: "Largest change", placeholder: "5" }),
        text(form, [...path, "least_saving"], { placeholder: "0.5 % of its cost", keep: 2 }),
        text(form, [...path, "least_saving_a_year"], { keep: 2 }),
        standardField(form, { placeholder: "As each was approved" }),
      ),
    ),
  ];
}

/** @param {string} kind */
function stockForm(kind) {
  return (/** @type {Form} */ form) => {
    const room = Object.entries({ silos: "Silos for powders", bins: "Bins for aggregates" }).map(([key, label]) =>
      text(form, ["study", kind, key], { label, placeholder: "no limit", keep: 2 }),
    );
    return [
      card("Products", productFields(form, ["study", kind, "products"], { sources: ["book", "typed", "table"] })),
      card("Room", fields(room)),
    ];
  };
}

/** @type {Record<string, Kind>} */
export const KINDS = {
  sweep: {
    label: "Sweep",
    purpose: "How the recipe and its cost follow a price, a class or a limit.",
    start: () => ({ vary: { "objective.carbon_price": { from: 0, to: 200, step: 20 } } }),
    form: sweepForm,
  },
  pareto: {
    label: "Carbon front",
    purpose: "What each tonne of CO2e avoided costs, from the cheapest recipe to the cleanest.",
    start: () => ({ pareto: 10 }),
    form: (form) => card("Carbon front", fields(sole(form, "pareto", "Points"))),
  },
  risk: {
    label: "Price risk",
    purpose: "The spread of the cost over many markets, and what keeping today's recipe would lose.",
    start: () => ({ risk: { prices: {} } }),
    form: riskForm,
  },
  order_book: {
    label: "Order book",
    purpose: "Shares scarce materials and a CO2e budget among the orders, at the least total cost.",
    start: () => ({ order_book: { products: [{ ...firstProduct(), volume: 1000 }] } }),
    form: orderBookForm,
    hasRecipes: true,
  },
  audit: {
    label: "Audit",
    purpose: "Checks today's recipes, and shows what each could save in a year.",
    start: () => ({ audit: folder.bookHolder ? "book" : "" }),
    form: (form) => {
      const recipes = productFields(form, ["study", "audit"], {
        sources: ["book", "table"],
        label: "Table of recipes",
        book: "book",
      });
      return card("Today's recipes", recipes, hint(RECIPE_COLUMNS));
    },
  },
  path: {
    label: "Path",
    purpose: "The way from today's recipe to the cheapest, in steps that are small enough to take one by one.",
    start: () => ({ path: 5 }),
    form: (form) => [
      card("Today's recipe", materialFields(form, ["recipe"])),
      card("Steps", fields(sole(form, "path", "Change in each step", UNITS.PERCENT))),
    ],
  },
  catalogue: {
    label: "Catalogue",
    purpose: "A recipe and a price for each product. Several classes in one row give a product of each.",
    start: () => ({ catalogue: { products: [firstProduct()] } }),
    form: catalogueForm,
    run: "Design the catalogue",
    hasRecipes: true,
  },
  revise: {
    label: "Revision",
    purpose: "Moves each of today's recipes a little: to save, to keep the rules again, or to take another material.",
    form: reviseForm,
    run: "Revise the recipes",
    hasRecipes: true,
  },
  stock: {
    label: "What to stock",
    purpose:
      "The powders and aggregates that make all the products most cheaply, in the silos and bins that there are.",
    form: stockForm("stock"),
    run: "Choose the stock",
    hasRecipes: true,
  },
  offers: {
    label: "Offers",
    purpose: "The price at which each material that is left out would earn a silo or a bin.",
    form: stockForm("offers"),
    run: "Price the offers",
  },
};

/**
 * The field of a study that is one number. The study stays while that is retyped.
 * @param {Form} form
 * @param {string} kind
 * @param {string} label
 * @param {string[]} [units]
 */
function sole(form, kind, label, units) {
  return text(form, ["study", kind], { label, units, after: (value) => form.set(["study", kind], value ?? "") });
}

/** @param {Table} keys Of a job. */
export function kindOf(keys) {
  const [key] = Object.keys(tableOf(keys.study));
  return key === "vary" || key === "scenarios" ? "sweep" : Object.keys(KINDS).find((kind) => kind === key);
}
