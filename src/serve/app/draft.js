// A spec file as it is being edited.

/** @import { Keys } from "./api.js" */
/** @typedef {(string | number)[]} Path The keys that lead to a value. */

/** @param {unknown} value */
export function isTable(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * The same text for the same keys, in whatever order.
 * @param {Keys} keys
 */
function fingerprint(keys) {
  const sorted = (/** @type {Keys} */ table) => Object.entries(table).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify(keys, (_, value) => (isTable(value) ? Object.fromEntries(sorted(value)) : value));
}

export class Draft {
  /** @param {{ name: string, version?: string, keys: Keys, saved?: Keys }} file No version: not on the disk. */
  constructor({ name, version, keys, saved }) {
    this.name = name;
    this.version = version;
    this.keys = keys;
    this.saved = saved ?? structuredClone(keys);
  }

  get isChanged() {
    return fingerprint(this.keys) !== fingerprint(this.saved);
  }

  /** The folder where its paths start, with a stroke at the end unless it is the server's own. */
  get folder() {
    return this.name.slice(0, this.name.lastIndexOf("/") + 1);
  }

  /** Its name without the ending. */
  get stem() {
    return this.name.replace(/\.\w+$/, "");
  }

  /** @returns {"si" | "us"} */
  get units() {
    return String(this.keys.units).toLowerCase() === "us" ? "us" : "si";
  }

  /**
   * @param {Path} path
   * @returns {any}
   */
  get(path) {
    return path.reduce(
      (table, key) => (table && typeof table === "object" && Object.hasOwn(table, key) ? table[key] : undefined),
      /** @type {any} */ (this.keys),
    );
  }

  /**
   * Undefined removes a key, and with it the tables that it leaves empty, up to `keep` keys deep.
   * @param {Path} path
   * @param {unknown} value
   * @param {number} [keep]
   */
  set(path, value, keep = 0) {
    const [above, key] = [path.slice(0, -1), path[path.length - 1]];
    if (value !== undefined) {
      if (typeof this.get(above) !== "object") this.set(above, {});
      this.get(above)[key] = value;
    } else if (isTable(this.get(above))) {
      const table = this.get(above);
      delete table[key];
      if (above.length > keep && Object.keys(table).length === 0) this.set(above, undefined, keep);
    }
  }

  discard() {
    this.keys = structuredClone(this.saved);
  }

  /**
   * A file's name in the server's folder, from the path that this spec has for it.
   * @param {string} path
   */
  resolve(path) {
    /** @type {string[]} */
    const parts = [];
    for (const part of (this.folder + path).split(/[/\\]/)) {
      if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
      else if (part !== ".") parts.push(part);
    }
    return parts.join("/");
  }

  /**
   * The path that this spec must have for a file.
   * @param {string} name
   */
  pathTo(name) {
    if (name.startsWith(this.folder)) return name.slice(this.folder.length);
    return this.folder.replace(/[^/]+/g, "..") + name;
  }
}
