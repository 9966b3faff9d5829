// What a form edits: a file's keys, or some table of them.

import { areSame, isTable, merged, tableOf, textOf, valueAt } from "./tree.js";

/** @import { Clash, Path, Table, Value } from "./tree.js" */
/** @typedef {"si" | "us"} System */
/** @typedef {Pick<Draft, "get" | "set" | "units" | "folder" | "resolve" | "pathTo">} Form */

export class Draft {
  /** That of the file when it was last read. */
  stamp = "";

  /** @param {{ name?: string, version?: string, keys?: Table, saved?: Table }} [file] No version: not on the disk. */
  constructor({ name = "", version, keys = {}, saved } = {}) {
    this.name = name;
    this.version = version;
    this.keys = keys;
    this.saved = saved ?? structuredClone(keys);
  }

  get isChanged() {
    return !areSame(this.keys, this.saved);
  }

  /** The folder where its paths start, with a stroke at the end unless it is the server's own. */
  get folder() {
    return this.name.slice(0, this.name.lastIndexOf("/") + 1);
  }

  /** Its name without the ending. */
  get stem() {
    return this.name.replace(/\.\w+$/, "");
  }

  /** @returns {System} */
  get units() {
    return textOf(this.keys.units).toLowerCase() === "us" ? "us" : "si";
  }

  /** @param {Path} path */
  get(path) {
    return valueAt(this.keys, path);
  }

  /**
   * Undefined removes a key, and with it the tables that it leaves empty, up to `keep` keys deep.
   * @param {Path} path
   * @param {Value} value
   */
  set(path, value, keep = 0) {
    const [above, key] = [path.slice(0, -1), path[path.length - 1]];
    if (value !== undefined && typeof this.get(above) !== "object") this.set(above, {});
    const holder = this.get(above);
    if (value !== undefined) Object.assign(holder ?? {}, { [key]: value });
    else if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else if (isTable(holder)) {
      delete holder[key];
      if (above.length > keep && Object.keys(holder).length === 0) this.set(above, undefined, keep);
    }
  }

  /**
   * One of its tables, as a form of its own.
   * @param {Path} top
   * @param {System} units
   * @returns {Form}
   */
  part(top, units) {
    return {
      units,
      folder: this.folder,
      get: (path) => this.get([...top, ...path]),
      set: (path, value, keep) => this.set([...top, ...path], value, keep && top.length + keep),
      resolve: (path) => this.resolve(path),
      pathTo: (name) => this.pathTo(name),
    };
  }

  /**
   * Puts its changes on top of the file as that is now, unless some clash. Returns those.
   * @param {{ version: string, keys: object }} file
   * @param {"mine" | "theirs"} [winner] Settles every clash.
   */
  rebase({ version, keys }, winner) {
    /** @type {Clash[]} */
    const clashes = [];
    const both = merged(this.saved, this.keys, tableOf(keys), (clash) => {
      if (!winner) clashes.push(clash);
      return clash[winner ?? "mine"];
    });
    if (clashes.length === 0) Object.assign(this, { version, keys: both, saved: keys });
    return clashes;
  }

  /**
   * A file's name in the server's folder, from the path that this spec has for it.
   * @param {string} path
   */
  resolve(path) {
    if (path.startsWith("/")) return path;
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
    if (name.startsWith("/")) return name;
    return name.startsWith(this.folder) ? name.slice(this.folder.length) : this.folder.replace(/[^/]+/g, "..") + name;
  }
}
