// A list of products, typed in or kept in a table of the folder.

import { button, grid, h, removeButton, row } from "../dom.js";
import { uploader } from "../parts/uploads.js";
import { workspace } from "../workspace.js";
import { fields, fileChoice, itemsOf, labelled, segments, text } from "./controls.js";
import { UNITS } from "./labels.js";

/** @import { Keys } from "../api.js" */
/** @import { Path } from "../draft.js" */
/** @import { Options } from "./controls.js" */

/** @type {Options} */
const LIST = { read: (own) => (own.trim() ? itemsOf(own) : undefined) };

/** @type {Options} In a catalogue, several stand for a product of each. The comma of "4,000 psi" parts nothing. */
const ONE_OR_MORE = {
  read: (own) => {
    const items = own.split(/;|,(?!\d)/).flatMap((item) => item.trim() || []);
    return items.length > 1 ? items : items[0];
  },
};

/** @type {Record<string, Options>} */
const COLUMNS = {
  name: { label: "Product", isText: true },
  class: { label: "Class", ...ONE_OR_MORE },
  exposure: { label: "Exposure", ...LIST },
  consistency: { label: "Consistency", ...ONE_OR_MORE },
  slump: { label: "or slump", units: UNITS.LENGTH },
  use: { label: "Use", ...LIST },
  max_aggregate: { label: "Aggregate", units: UNITS.LENGTH },
  volume: { label: "Volume", units: UNITS.VOLUME },
};

/** @type {Map<string, unknown>} What the other source of a list held, by job and key. */
const setAside = new Map();

/** A first product, like the job's own concrete. */
export function firstProduct() {
  const { name, concrete = {} } = workspace.job.keys;
  const own = ["class", "exposure", "consistency", "slump"]
    .filter((key) => key in concrete)
    .map((key) => [key, structuredClone(concrete[key])]);
  return { name: name ?? "Product 1", ...Object.fromEntries(own) };
}

/**
 * A table of the folder, or a new one that is dropped here.
 * @param {Path} path
 * @param {string} label
 */
export function tableFields(path, label) {
  const { job } = workspace;
  const use = (/** @type {string} */ name) => {
    job.set(path, job.pathTo(name));
    workspace.rebuild();
  };
  const after = (/** @type {unknown} */ value) => job.set(path, value ?? "");
  return [
    fields(fileChoice(path, "table", { label, placeholder: "Choose…", wide: true, after })),
    uploader("Drop a table here, or choose one", use),
  ];
}

/** @param {Path} path */
function productTable(path) {
  const { job } = workspace;
  /** @type {Keys[]} */
  const products = job.get(path);
  const productRow = (/** @type {Keys} */ product, /** @type {number} */ index) => {
    const cells = Object.entries(COLUMNS).map(([key, options]) => {
      const own = product.concrete?.[key] === undefined ? [key] : ["concrete", key];
      return text(job, [...path, index, ...own], {
        ...options,
        label: `${options.label} ${index + 1}`,
        inTable: true,
        keep: path.length + 1,
      });
    });
    const remove = removeButton(`product ${index + 1}`, () => [products.splice(index, 1), workspace.rebuild()]);
    return row(h("div", { "data-key": [...path, index].join(".") }, cells[0]), ...cells.slice(1), remove);
  };
  const add = () => {
    products.push({ ...structuredClone(products.at(-1) ?? firstProduct()), name: `Product ${products.length + 1}` });
    workspace.rebuild();
  };
  const headers = [...Object.values(COLUMNS).map((column) => column.label ?? ""), ""];
  return [
    h("div", { class: "products", "data-key": path.join(".") }, grid(headers, products.map(productRow))),
    button("Add a product", add),
  ];
}

/** @param {Path} path */
export function productFields(path) {
  const { job } = workspace;
  const isTyped = Array.isArray(job.get(path));
  const swap = () => {
    const place = [job.name, ...path].join();
    const other = setAside.get(place) ?? (isTyped ? "" : [firstProduct()]);
    setAside.set(place, job.get(path));
    job.set(path, other);
    workspace.rebuild();
  };
  const source = segments(
    "Products",
    [
      ["typed", "Typed here"],
      ["table", "From a table"],
    ],
    isTyped ? "typed" : "table",
    swap,
  );
  return [
    labelled(["source"], { label: "Products", inTable: true }, source),
    ...(isTyped ? productTable(path) : tableFields(path, "Table of products")),
  ];
}
