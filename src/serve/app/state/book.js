// What several screens ask of the plant's book.

import { following } from "./answers.js";
import { answerTo } from "./api.js";
import { folder } from "./folder.js";
import { ofBook } from "./requests.js";

/** @import { Commands } from "mixwright" */
/** @import { Answer } from "./answers.js" */
/** @import { Request } from "./api.js" */

/**
 * @template {"book/recipes" | "book/samples" | "book/due" | "book/log"} Name
 * @param {Name} command
 * @returns {(keys?: Commands[Name]["request"]) => Answer<Commands[Name]["answer"]>}
 */
export function listing(command) {
  const follow = following((/** @type {Request<Name>} */ request) => answerTo(request));
  // What is due and what is in force change at midnight.
  const ask = (/** @type {Request<Name>} */ request) =>
    follow({ ...request, stamps: [...request.stamps, new Date().toDateString()] });
  return (keys = {}) => (folder.bookHolder ? ask(ofBook(command, keys)) : { isBusy: false });
}

export const recipesInForce = listing("book/recipes");
export const specimensDue = listing("book/due");
export const latestSamples = listing("book/samples");

/** The units that the laboratory reports in. */
export function laboratoryUnits() {
  const known = latestSamples().value;
  const hasResults = known?.samples.some((sample) => sample.tests?.length);
  return known?.units === "us" ? "us" : hasResults ? "si" : folder.plantUnits;
}
