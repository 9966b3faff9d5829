// A list of products: typed in, kept in a table of the folder, or the book's.

import { confirm } from "../parts/dialogs.js";
import { uploader } from "../parts/uploads.js";
import { folder } from "../state/folder.js";
import { listOf, tableOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { button, counted, grid, hint, removeButton, row } from "../widgets.js";
import { fields, fileChoice, placeOf, segments, text } from "./controls.js";
import { UNITS, valueInWords } from "./labels.js";
import { namesOf, typedList } from "./typing.js";

/** @import { Form } from "../state/draft.js" */
/** @import { Path, Table, Value } from "../state/tree.js" */
/** @import { Options } from "./controls.js" */

/** @type {Options} The word "none" is an empty list, where an empty box is as in the job. */
const LIST = {
  read: (own) => (/^\s*none\s*$/i.test(own) ? [] : own.trim() ? namesOf(own) : undefined),
  show: (value) => namesOf(value).join(", ") || "none",
};

/** @type {Options} Several stand for a product of each. */
const ONE_OR_MORE = { read: (own) => (typedList(own).length > 1 ? typedList(own) : typedList(own)[0]) };

/** @type {Record<string, Options>} */
const COLUMNS = {
  name: { label: "Product", isText: true },
  class: { label: "Class", ...ONE_OR_MORE },
  exposure: { label: "Exposure", ...LIST },
  consistency: { label: "Consistency", ...ONE_OR_MORE },
  slump: { label: "or slump" },
  use: { label: "Use", ...LIST },
  max_aggregate: { label: "Aggregate" },
  volume: { label: "Volume", units: UNITS.VOLUME },
  family: { label: "Family", isText: true },
};

/** @type {Record<string, string>} */
const SOURCES = { book: "The book's", typed: "Typed here", table: "From a table" };

/**
 * A first product, like the job's own concrete.
 * @returns {Table}
 */
export function firstProduct() {
  const { name, concrete } = structuredClone(folder.job.keys);
  const own = Object.entries(tableOf(concrete)).filter(([key]) =>
    ["class", "exposure", "consistency", "slump"].includes(key),
  );
  return { name: name ?? "Product 1", ...Object.fromEntries(own) };
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {string} label
 */
function tableFields(form, path, label) {
  const after = (/** @type {Value} */ value) => form.set(path, value ?? "");
  return [
    fields(fileChoice(form, path, "table", { label, placeholder: "Choose…", wide: true, after })),
    uploader("Drop a table here, or choose one", (name) => form.set(path, form.pathTo(name))),
  ];
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {string[]} columns
 */
function productTable(form, path, columns) {
  const products = listOf(form.get(path)).map(tableOf);
  const productRow = (/** @type {Table} */ product, /** @type {number} */ index) => {
    const cells = columns.map((key) => {
      const own = tableOf(product.concrete)[key] === undefined ? [key] : ["concrete", key];
      const isReplaced = (key === "consistency" && product.slump) || (key === "slump" && product.consistency);
      const inherited = isReplaced ? undefined : form.get(["concrete", key]);
      return text(form, [...path, index, ...own], {
        ...COLUMNS[key],
        label: `${COLUMNS[key].label} ${index + 1}`,
        placeholder: inherited === undefined ? "" : valueInWords(inherited),
        inTable: true,
        keep: path.length + 1,
      });
    });
    const remove = removeButton(`product ${index + 1}`, () => form.set([...path, index], undefined));
    return row([placeOf([...path, index], cells[0]), ...cells.slice(1), remove]);
  };
  const add = () => {
    const last = products.at(-1) ?? { ...firstProduct(), volume: 1000 };
    form.set([...path, products.length], { ...structuredClone(last), name: `Product ${products.length + 1}` });
  };
  const headers = [...columns.map((key) => textOf(COLUMNS[key].label)), ""];
  return [
    placeOf(path, h("div", { class: "products" }, grid(headers, products.map(productRow)))),
    button("Add a product", add),
  ];
}

/** @param {Form} form */
function inheritance(form) {
  const concrete = tableOf(form.get(["concrete"]));
  const said = Object.keys(COLUMNS).flatMap((key) => (key in concrete ? valueInWords(concrete[key]) : []));
  const remedy = concrete.exposure ? " For a product with no exposure, write “none”." : "";
  return said.length > 0 && hint(`What a product leaves empty is as in the job: ${said.join(", ")}.${remedy}`);
}

/**
 * @param {Form} form
 * @param {Path} path
 * @param {{ sources: string[], label?: string, families?: boolean, book?: string }} options `book` is how the key names that.
 */
export function productFields(form, path, { sources, label = "Table of products", families, book }) {
  const value = form.get(path);
  const source = Array.isArray(value) ? "typed" : typeof value === "string" && value !== "book" ? "table" : "book";
  const swap = async (/** @type {string} */ picked) => {
    const loss = `The list of ${counted(listOf(value).length, "product")} that is typed here will be removed.`;
    if (source === "typed" && !(await confirm("Remove the typed products?", loss, "Remove them"))) return;
    form.set(
      path,
      picked === "typed" ? [{ ...firstProduct(), volume: 1000 }] : picked === "table" ? "" : book,
      path.length,
    );
  };
  const columns = Object.keys(COLUMNS).filter((key) => families || key !== "family");
  const choices = sources.map((own) => [own, SOURCES[own]]);
  return [
    segments("Products", choices, source, swap),
    source === "typed" && productTable(form, path, columns),
    source === "table" && tableFields(form, path, label),
    source === "book" && placeOf(path, hint("The recipes in force, each with its yearly volume.")),
    inheritance(form),
  ];
}
