// Calls to the server.

/** @typedef {Record<string, any>} Keys A table of a spec, or any other JSON object. */
/** @typedef {Record<string, string | undefined>} Query */

const TOKEN = "mixwright.token";

/** A refusal by the server, or the failure to reach it. */
export class Fault extends Error {
  /**
   * @param {number} status
   * @param {Keys} object The API's error object.
   */
  constructor(status, object) {
    super(object.error);
    this.status = status;
    /** @type {string} The cause, without the place. */
    this.reason = object.message ?? object.error;
    /** @type {string | undefined} */
    this.key = object.key ?? undefined;
    /** @type {string | undefined} */
    this.file = object.file ?? undefined;
  }
}

/** @param {string} token */
export function useToken(token) {
  sessionStorage.setItem(TOKEN, token);
}

/**
 * @param {string} method
 * @param {string} path After `/api/`.
 * @param {{ body?: Keys | Blob, query?: Query }} [options]
 */
export async function call(method, path, { body, query = {} } = {}) {
  const url = new URL(`api/${path}`, location.href);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const token = sessionStorage.getItem(TOKEN);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  if (body) headers.set("Content-Type", body instanceof Blob ? "application/octet-stream" : "application/json");
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const response = await fetch(url, { method, headers, body: sent, keepalive: method === "DELETE" }).catch(() => {
    throw new Fault(0, { error: "The server does not answer. What you typed is kept in this tab." });
  });
  if (response.ok) return response;
  const object = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Fault(response.status, object);
}

/**
 * @param {Parameters<typeof call>} request
 * @returns {Promise<any>}
 */
export async function json(...request) {
  return (await call(...request)).json();
}

/**
 * @param {"files" | "specs"} kind
 * @param {string} name
 */
export function pathOf(kind, name) {
  return `${kind}/${encodeURIComponent(name)}`;
}

/**
 * The version that a file has now, if it exists.
 * @param {string} name
 */
export async function versionOf(name) {
  try {
    return (await call("HEAD", pathOf("files", name))).headers.get("ETag")?.replaceAll('"', "");
  } catch (fault) {
    if (fault instanceof Fault && fault.status === 404) return undefined;
    throw fault;
  }
}

/** @param {unknown} fault */
export function isConflict(fault) {
  return fault instanceof Fault && fault.status === 409;
}
