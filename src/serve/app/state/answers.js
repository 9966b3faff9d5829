// Answers that follow their requests. A screen names what it shows, and gets it once it is there.

import { redraw } from "../view.js";
import { asFault, bytes, inFormat, operate } from "./api.js";

/** @import { StudyStatus } from "mixwright" */
/** @import { Fault, Request } from "./api.js" */

/**
 * @template Value
 * @typedef {object} Answer
 * @property {Value} [value] The last one that came, even if the request has moved on.
 * @property {Fault} [fault]
 * @property {boolean} isBusy
 */

const POLL_MILLISECONDS = 120;

/** Counts the times that the server came back. */
let connection = 0;
/** @type {Set<number>} */
const running = new Set();

/** Lets what found no server be asked again. */
export function reconnected() {
  connection++;
}

/**
 * One request runs at a time, and the latest comes next. So a slider never builds a queue.
 * @template Asked, Value
 * @param {(request: Asked) => Promise<Value>} load
 * @returns {(request: Asked) => Answer<Value>}
 */
export function following(load) {
  /** @type {Answer<Value>} */
  const last = { isBusy: false };
  let [answered, askedOn] = ["", connection];
  return (request) => {
    const wanted = JSON.stringify(request);
    const isLost = last.fault?.status === 0 && askedOn !== connection;
    if (!last.isBusy && (wanted !== answered || isLost)) {
      [last.isBusy, answered, askedOn] = [true, wanted, connection];
      load(request)
        .then((value) => Object.assign(last, { value, fault: undefined }))
        .catch((error) => (last.fault = asFault(error)))
        .finally(() => {
          last.isBusy = false;
          redraw();
        });
    }
    return last;
  };
}

/**
 * Stops a study, or frees its result. A server that is gone or has forgotten it has nothing left to stop.
 * @param {number} id
 */
function release(id) {
  if (running.delete(id)) bytes("DELETE", `studies/${id}`).catch(asFault);
}

addEventListener("pagehide", () => running.forEach(release));

/**
 * Runs a study in the background of the server. Gives its result, or nothing if it was cancelled.
 * @param {Request<"study">} request
 * @param {string} format
 * @param {(status: StudyStatus) => boolean} [goesOn] Is told how far it is, and cancels it by false.
 */
export async function inBackground(request, format, goesOn = () => true) {
  let status = await operate("POST /api/studies", inFormat(request, format));
  const { id } = status;
  running.add(id);
  try {
    for (let pause = 15; goesOn(status); pause = POLL_MILLISECONDS) {
      if (status.state !== "running") return await bytes("GET", `studies/${id}/result`);
      await new Promise((resolve) => setTimeout(resolve, pause));
      status = await operate("GET /api/studies/{id}", { at: id });
    }
  } finally {
    release(id);
  }
}
