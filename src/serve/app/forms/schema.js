// Fields made from the JSON Schema of a spec, so that a new key needs no new form.

import { operate } from "../state/api.js";
import { h } from "../view.js";
import { chips, fields, select, text } from "./controls.js";
import { describe, inWords, withoutKeys } from "./labels.js";
import { namesOf } from "./typing.js";

/** @import { Form } from "../state/draft.js" */
/** @import { Path } from "../state/tree.js" */
/** @import { Child } from "../view.js" */
/** @import { Options } from "./controls.js" */

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [oneOf]
 * @property {Record<string, Schema>} [properties]
 * @property {Schema} [additionalProperties]
 * @property {Schema} [items]
 * @property {string[]} [examples]
 * @property {string[]} [enum]
 */

/** @type {Record<string, Schema>} */
let schemas = {};

export async function loadSchemas() {
  const { components } = await operate("GET /api/openapi.json");
  ({ schemas } = /** @type {{ schemas: typeof schemas }} */ (components));
}

/**
 * The schemas that a value may have, with references followed.
 * @param {Schema | undefined} schema
 * @returns {Schema[]}
 */
function variants(schema) {
  if (schema?.$ref) return variants(schemas[schema.$ref.replace(/.*\//, "")]);
  const options = schema?.anyOf ?? schema?.oneOf;
  return options ? options.flatMap(variants) : [schema ?? {}].filter((own) => own.type !== "null");
}

/**
 * The schema of each key in a table of a spec, or of another type of the OpenAPI document.
 * @param {Path} path
 */
export function keysAt(path, type = "Spec") {
  let table = variants({ $ref: type });
  for (const key of path) table = table.flatMap((own) => variants(own.properties?.[key] ?? own.additionalProperties));
  return table.find((own) => own.properties)?.properties ?? {};
}

/** @param {Schema | undefined} schema */
export function choicesOf(schema) {
  return variants(schema).flatMap((own) =>
    own.type?.includes("boolean")
      ? Object.entries({ true: "Yes", false: "No" })
      : (own.examples ?? own.enum ?? []).map((name) => [name, inWords(name)]),
  );
}

/**
 * The control that suits a key. A table of free keys has none.
 * @param {Form} form
 * @param {Path} path
 * @param {Options} [given]
 * @returns {Child}
 */
export function field(form, path, given = {}) {
  const schema = keysAt(path.slice(0, -1))[path[path.length - 1]];
  if (!schema) return undefined;
  const [[own], { label, usual }] = [variants(schema), describe(path)];
  const options = { help: withoutKeys(schema.description ?? "").replaceAll("\n", " "), ...given };
  const types = variants(schema).flatMap((each) => each.type ?? []);
  if (own.properties)
    return h(
      "fieldset",
      { class: "wide", "data-key": path.join(".") },
      h("legend", {}, label),
      fields(fieldsAt(form, path)),
    );
  if (types.includes("object") || own.items?.type === "object") return undefined;
  if (types.includes("array")) {
    const choices = choicesOf(own.items);
    const read = (/** @type {string} */ entry) => (entry.trim() ? namesOf(entry) : undefined);
    return choices.length > 0 ? chips(form, path, choices, options) : text(form, path, { read, ...options });
  }
  const choices = choicesOf(schema);
  if (choices.length > 0)
    return select(form, path, choices, { placeholder: usual ? `${usual} (default)` : "Default", ...options });
  const isText = !types.includes("number") && (types.includes("string") || !types.includes("integer"));
  return text(form, path, { isText, ...options });
}

/**
 * A field for each key of a table.
 * @param {Form} form
 * @param {Path} path
 * @param {string[]} [skipped]
 * @param {Options} [options]
 */
export function fieldsAt(form, path, skipped = [], options = {}) {
  const keys = Object.keys(keysAt(path)).filter((key) => !skipped.includes(key));
  return keys.map((key) => field(form, [...path, key], options));
}
