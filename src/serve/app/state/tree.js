// Trees of keys, as a spec has them while it is typed: any value may be of the wrong kind.

/** @typedef {string | number | boolean | null | undefined | List | Table} Value */
/** @typedef {Value[]} List */
/** @typedef {{ [key: string]: Value }} Table */
/** @typedef {(string | number)[]} Path The keys that lead to a value. */
/** @typedef {{ path: Path, mine: Value, theirs: Value }} Clash */

/**
 * @param {unknown} value
 * @returns {value is Table}
 */
export function isTable(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {unknown} value
 * @returns {Table}
 */
export function tableOf(value) {
  return isTable(value) ? value : {};
}

/** @param {unknown} value */
export function textOf(value) {
  return typeof value === "object" ? "" : String(value ?? "");
}

/**
 * A list, of which a spec may give the only item alone.
 * @param {Value} value
 */
export function listOf(value) {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}

/**
 * @param {Value} tree
 * @param {Path} path
 * @returns {Value}
 */
export function valueAt(tree, [key, ...rest]) {
  if (key === undefined) return tree;
  const isThere = typeof tree === "object" && tree !== null && Object.hasOwn(tree, key);
  return isThere ? valueAt(/** @type {Table} */ (tree)[key], rest) : undefined;
}

/**
 * Each value that is no table or list, with its path.
 * @param {Value} tree
 * @param {Path} [path]
 * @returns {[Path, Value][]}
 */
export function leaves(tree, path = []) {
  if (typeof tree !== "object" || tree === null) return [[path, tree]];
  return Object.entries(tree).flatMap(([key, value]) => leaves(value, [...path, key]));
}

/**
 * @param {Value} one
 * @param {Value} other
 * @returns {boolean}
 */
export function areSame(one, other) {
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, index) => areSame(item, other[index]));
  if (isTable(one) && isTable(other))
    return Object.keys({ ...one, ...other }).every((key) => areSame(one[key], other[key]));
  return one === other;
}

/**
 * Both sides' changes to a tree that they began with.
 * @param {Table} base
 * @param {Table} mine
 * @param {Table} theirs
 * @param {(clash: Clash) => Value} settle Decides where each has changed a value in its own way.
 * @param {Path} [above]
 * @returns {Table}
 */
export function merged(base, mine, theirs, settle, above = []) {
  /** @param {string} key */
  const valueOf = (key) => {
    const [was, own, other, path] = [base[key], mine[key], theirs[key], [...above, key]];
    if (areSame(own, was)) return other;
    if (areSame(other, was) || areSame(own, other)) return own;
    if (isTable(own) && isTable(other)) return merged(tableOf(was), own, other, settle, path);
    return settle({ path, mine: own, theirs: other });
  };
  const entries = Object.keys({ ...theirs, ...mine }).map((key) => [key, structuredClone(valueOf(key))]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
