// Calls to the server. The types of "mixwright" are made from its OpenAPI document.

/** @import { Commands, Error as ErrorObject, Operations, View } from "mixwright" */

/** @typedef {keyof Commands} Command */
/** @typedef {{ body?: object, query?: Record<string, string | undefined>, headers?: Record<string, string> }} Options */

/**
 * @template {Command} [Name=Command]
 * @typedef {object} Request
 * @property {Name} command
 * @property {Commands[Name]["request"]} body
 * @property {string} folder Where its paths start.
 * @property {string[]} stamps Of the files that it reads. With them, equal requests have equal answers.
 */

/**
 * @template {Command} Name
 * @typedef {Omit<View, "answer"> & { answer: Commands[Name]["answer"] }} Viewed
 */

const TOKEN = "mixwright.token";

/** A refusal by the server, or with the status 0 the failure to reach it. */
export class Fault extends Error {
  /**
   * @param {number} status
   * @param {Partial<ErrorObject>} object
   */
  constructor(status, object) {
    super(object.error ?? object.message);
    this.status = status;
    /** The cause, without the place. */
    this.reason = object.message ?? this.message;
    this.key = object.key ?? "";
    this.file = object.file ?? "";
  }

  get isConflict() {
    return this.status === 409 || this.status === 412;
  }
}

/**
 * What the app itself refuses.
 * @param {string} message
 * @param {string} [key] Of the field at fault.
 */
export function refusal(message, key) {
  return new Fault(422, { message, key });
}

/**
 * Gives a refusal back as a value, and lets any other error go on.
 * @param {unknown} error
 */
export function asFault(error) {
  if (error instanceof Fault) return error;
  throw error;
}

/** @param {string} token */
export function useToken(token) {
  sessionStorage.setItem(TOKEN, token);
}

/** @returns {never} */
function unreachable() {
  throw new Fault(0, { message: "The server does not answer. What you typed is kept in this tab." });
}

/**
 * @param {string} method
 * @param {string} path After `/api/`.
 * @param {Options} [options]
 */
async function call(method, path, { body, query = {}, headers: own } = {}) {
  const url = new URL(`api/${path}`, location.href);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const [token, headers] = [sessionStorage.getItem(TOKEN), new Headers(own)];
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (body) headers.set("Content-Type", body instanceof Blob ? "application/octet-stream" : "application/json");
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(url, { method, headers, body: sent, keepalive: method === "DELETE" }).catch(unreachable);
  if (response.ok) return response;
  const unexplained = { message: `The server answered ${response.status}.` };
  throw new Fault(response.status, await response.json().catch(() => unexplained));
}

/** @param {Parameters<typeof call>} request */
export async function bytes(...request) {
  return (await call(...request)).blob().catch(unreachable);
}

/**
 * @param {Parameters<typeof call>} request
 * @returns {Promise<unknown>}
 */
export async function json(...request) {
  return (await call(...request)).json().catch(unreachable);
}

/**
 * A call that is no command.
 * @template {keyof Operations} Name
 * @param {Name} name Its method and path, as the OpenAPI document has them.
 * @param {Options & { at?: string | number }} [options] `at` fills the place in the path.
 */
export function operate(name, options = {}) {
  const [method, path] = name.split(" /api/");
  const filled = path.replace(/\{\w+\}/, encodeURIComponent(options.at ?? ""));
  return /** @type {Promise<Operations[Name]>} */ (json(method, filled, options));
}

/**
 * @param {Request} request
 * @param {string} format
 * @returns {Options}
 */
export function inFormat({ body, folder }, format) {
  return { body, query: { folder, format } };
}

/**
 * @template {Command} Name
 * @param {Request<Name>} request
 */
export function answerTo(request) {
  return /** @type {Promise<Commands[Name]["answer"]>} */ (json("POST", request.command, inFormat(request, "json")));
}

/**
 * @template {Command} Name
 * @param {Request<Name>} request
 */
export function viewOf(request) {
  return /** @type {Promise<Viewed<Name>>} */ (json("POST", request.command, inFormat(request, "view")));
}

/**
 * @param {Request} request
 * @param {string} format
 */
export function fileOf(request, format) {
  return bytes("POST", request.command, inFormat(request, format));
}

/**
 * What lets a save replace one version of a file, or without one only make a new file.
 * @param {string | undefined} version
 * @returns {Record<string, string>}
 */
export function replacing(version) {
  return version ? { "If-Match": `"${version}"` } : { "If-None-Match": "*" };
}

/** @param {string} name */
export async function versionOf(name) {
  return (await call("HEAD", `files/${encodeURIComponent(name)}`)).headers.get("ETag")?.replaceAll('"', "");
}
