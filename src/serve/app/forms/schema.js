// Fields made from the JSON Schema of a spec, so that a new key needs no new form.

import { h } from "../dom.js";
import { workspace } from "../workspace.js";
import { chips, fields, itemsOf, select, text } from "./controls.js";
import { describe, inWords } from "./labels.js";

/** @import { Keys } from "../api.js" */
/** @import { Draft, Path } from "../draft.js" */
/** @import { Choice, Options } from "./controls.js" */

/**
 * The schemas that a value may have, with references followed.
 * @param {Keys | undefined} schema
 * @returns {Keys[]}
 */
function variants(schema) {
  if (schema?.$ref) return variants(workspace.api.components.schemas[schema.$ref.split("/").at(-1)]);
  const options = schema?.anyOf ?? schema?.oneOf;
  return options ? options.flatMap(variants) : [schema ?? {}].filter((own) => own.type !== "null");
}

/**
 * The schema of each key of a type in the OpenAPI document.
 * @param {string} name
 * @returns {Keys}
 */
export function keysOf(name) {
  return variants({ $ref: name })[0].properties;
}

/**
 * The schema of each key in a table of a spec.
 * @param {Path} path
 * @returns {Keys}
 */
export function keysAt(path) {
  let table = variants({ $ref: "Spec" });
  for (const key of path) table = table.flatMap((own) => variants(own.properties?.[key] ?? own.additionalProperties));
  return table.find((own) => own.properties)?.properties ?? {};
}

/**
 * @param {Keys | undefined} schema
 * @returns {Choice[]}
 */
export function choicesOf(schema) {
  return variants(schema).flatMap((own) =>
    own.type === "boolean" || own.type?.includes?.("boolean")
      ? [
          ["true", "Yes"],
          ["false", "No"],
        ]
      : (own.examples ?? own.enum ?? []).map((/** @type {string} */ name) => [name, inWords(name)]),
  );
}

/**
 * The control that suits a key. A table of free keys has none.
 * @param {Draft} draft
 * @param {Path} path
 * @param {Options} [given]
 * @returns {HTMLElement | undefined}
 */
export function field(draft, path, given = {}) {
  const schema = keysAt(path.slice(0, -1))[path[path.length - 1]];
  if (!schema) return undefined;
  const [own] = variants(schema);
  const help = schema.description?.replaceAll("`", "").replaceAll("\n", " ");
  const options = { help, placeholder: /default is ([\w.-]*\w)[.,]?$/.exec(help ?? "")?.[1], ...given };
  const types = variants(schema).flatMap((each) => each.type ?? []);
  if (own.properties) {
    return h(
      "fieldset",
      { class: "wide", "data-key": path.join(".") },
      h("legend", {}, describe(path).label),
      fields(fieldsAt(draft, path)),
    );
  }
  if (types.includes("object") || own.items?.type === "object") return undefined;
  if (types.includes("array")) {
    const choices = choicesOf(own.items);
    const read = (/** @type {string} */ typed) => (typed.trim() ? itemsOf(typed) : undefined);
    return choices.length > 0 ? chips(draft, path, choices, options) : text(draft, path, { read, ...options });
  }
  const choices = choicesOf(schema);
  if (choices.length > 0) {
    const standing = choices.find(([value]) => value === options.placeholder)?.[1];
    return select(draft, path, choices, {
      ...options,
      placeholder: standing ? `${standing} (default)` : "Default",
      ...given,
    });
  }
  return text(draft, path, {
    isText: !types.includes("number") && (types.includes("string") || !types.includes("integer")),
    ...options,
  });
}

/**
 * A field for each key of a table.
 * @param {Draft} draft
 * @param {Path} path
 * @param {string[]} [skipped]
 */
export function fieldsAt(draft, path, skipped = []) {
  const keys = Object.keys(keysAt(path)).filter((key) => !skipped.includes(key));
  return keys.map((key) => field(draft, [...path, key]));
}
