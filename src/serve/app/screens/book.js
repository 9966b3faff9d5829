// The book as a whole: who changed what, the batch weights, and its export.

import { segments } from "../forms/controls.js";
import { inWords, withoutKeys } from "../forms/labels.js";
import { askText } from "../parts/dialogs.js";
import { askSigner, signer, undoEntry, withoutBook } from "../parts/entries.js";
import { downloadMenu } from "../parts/papers.js";
import { report } from "../parts/report.js";
import { result } from "../parts/result.js";
import { searchBox } from "../parts/search.js";
import { following } from "../state/answers.js";
import { viewOf } from "../state/api.js";
import { listing } from "../state/book.js";
import { folder } from "../state/folder.js";
import { ofBook } from "../state/requests.js";
import { choose, chosen } from "../state/route.js";
import { h } from "../view.js";
import { actions, button, card, grid, hint, page, row } from "../widgets.js";

/** @import { Entry, Log } from "mixwright" */
/** @import { Request } from "../state/api.js" */

const MOST_SHOWN = 200;

const log = listing("book/log");
const weights = following((/** @type {Request<"book/weights">} */ request) => viewOf(request));

/** @param {Entry} own */
async function undo({ entry, what }) {
  const reason = (signer() || (await askSigner())) && (await askText(`Undo ${what}`, "Reason", "", "Undo it"));
  if (reason) await undoEntry(entry, reason);
}

/** @param {Log} whole */
function logTable({ entries }) {
  const wanted = chosen("find").toLowerCase();
  const matching = entries.filter(({ by, what, reason }) =>
    `${by} ${what} ${reason ?? ""}`.toLowerCase().includes(wanted),
  );
  const entryRow = (/** @type {Entry} */ own) => {
    const { entry, time, by, action, what, reason, undone_by } = own;
    const when = new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
    const undoing =
      entry > 0 &&
      action !== "undo" &&
      button("Undo", () => undo(own), { class: "quiet", "aria-label": `Undo entry ${entry}` });
    return row([
      String(entry || ""),
      when,
      by,
      inWords(action),
      withoutKeys(what),
      reason,
      undone_by ? "Undone" : undoing,
    ]);
  };
  return [
    grid([">Entry", "When", "Who", "Did", "What", "Reason", ""], matching.slice(-MOST_SHOWN).reverse().map(entryRow)),
    matching.length > MOST_SHOWN && hint(`These are the last ${MOST_SHOWN} of ${matching.length}.`),
  ];
}

export function bookScreen() {
  if (!folder.bookHolder) return withoutBook();
  const part = chosen("part") || "log";
  const parts = segments("Part of the book", ["log", ["weights", "Batch weights"]], part, (own) =>
    choose({ part: own }),
  );
  const content =
    part === "log"
      ? card(
          "Who changed what",
          searchBox("find", "Find an entry"),
          result(log(), [], (own) => ({ content: logTable(own) })),
        )
      : result(weights(ofBook("book/weights", {})), [], (view) => ({ content: report(view) }));
  return page(
    actions(
      parts,
      h("span", { class: "hint" }, "The whole book:"),
      downloadMenu(ofBook("book/export", {}), ["xlsx", "csv"], "book"),
    ),
    content,
  );
}
