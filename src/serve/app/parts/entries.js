// Writing in the plant's book: each entry is signed, told, and can be undone.

import { fields, text } from "../forms/controls.js";
import { UNITS, withoutKeys } from "../forms/labels.js";
import { today } from "../forms/typing.js";
import { answerTo, refusal } from "../state/api.js";
import { Draft } from "../state/draft.js";
import { folder } from "../state/folder.js";
import { ofApproval, ofBook } from "../state/requests.js";
import { go } from "../state/route.js";
import { textOf } from "../state/tree.js";
import { h } from "../view.js";
import { button, counted, grid, hint, invitation, page, row } from "../widgets.js";
import { ask, askText, confirm, notify, required } from "./dialogs.js";
import { save } from "./saving.js";

/** @import { AddOptionsRequest, Added } from "mixwright" */
/** @import { Request } from "../state/api.js" */

const SIGNER = "mixwright.signer";
const MOST_CHANGES_SHOWN = 50;

/** The name that this browser signs entries with. */
export function signer() {
  return localStorage.getItem(SIGNER) ?? "";
}

export async function askSigner() {
  const name = await askText("The book records who writes in it", "Your name", signer(), "Go on");
  if (name) localStorage.setItem(SIGNER, name);
  return name;
}

/** Gives the plant a book if it has none, and says whether it then has one. */
export async function startBook() {
  if (folder.bookHolder) return true;
  const { plant } = folder;
  if (!plant.version && !(await save(plant))) return false;
  await folder.saveKey(plant, "book", `${plant.stem.slice(plant.folder.length)}.db`);
  return true;
}

/** The book records the materials as they are saved, so a recipe for it must be made of those. */
export async function hasSavedPlant() {
  const { plant } = folder;
  const caution = "The book goes by the saved plant, and yours has changes.";
  return (
    (!plant.isChanged || ((await confirm("Save the plant first?", caution, "Save it")) && (await save(plant)))) &&
    startBook()
  );
}

/** What stands in for a screen on the book until there is one. */
export function withoutBook() {
  const purpose = "The book keeps the plant's recipes, samples and results. Every design then learns from them.";
  return page(
    h(
      "div",
      { class: "card" },
      invitation("This plant has no book yet", purpose, button("Start the book", startBook, { class: "primary" })),
    ),
  );
}

/**
 * @param {number} entry
 * @param {string} [reason]
 */
export async function undoEntry(entry, reason) {
  const { undone } = await answerTo(ofBook("book/undo", { entry, reason, by: signer() }));
  await announce(`Undone: ${undone.what}.`, null);
}

/**
 * @param {string} message
 * @param {number | null} entry
 */
export async function announce(message, entry) {
  await folder.look();
  notify(withoutKeys(message), { undo: entry ? () => undoEntry(entry) : undefined });
}

/** @param {Added} added */
export function addedInWords({ samples, results, loads, recipes, analyses, changes }) {
  const counts = Object.entries({
    sample: samples,
    result: results,
    load: loads,
    recipe: recipes,
    "material test": analyses,
    correction: changes.length,
  });
  const said = counts.filter(([, count]) => count > 0).map(([noun, count]) => counted(count, noun));
  return said.length > 0 ? `Entered ${said.join(", ")}.` : "The book has all of that already.";
}

/**
 * Adds to the book. Values that differ from the book's are shown first, and need a reason.
 * @param {AddOptionsRequest} keys
 * @returns {Promise<Added | undefined>} Nothing if the user cancels.
 */
export async function addToBook(keys) {
  if (!(signer() || (await askSigner())) || !(await startBook())) return undefined;
  const add = (/** @type {AddOptionsRequest} */ more) =>
    answerTo(ofBook("book/add", { ...keys, by: signer(), ...more }));
  let added = await add({});
  if (added.taken) return added;
  const [form, { changes }] = [new Draft(), added];
  const content = () => [
    grid(
      ["Of", "What", "In the book", "New"],
      changes.slice(0, MOST_CHANGES_SHOWN).map(({ of, what, was, now }) => row([of, what, was, now].map(withoutKeys))),
    ),
    changes.length > MOST_CHANGES_SHOWN && hint(`These are the first ${MOST_CHANGES_SHOWN} of ${changes.length}.`),
    required(form, "reason", "Reason"),
  ];
  const replace = async () => (added = await add({ replace: true, reason: textOf(form.keys.reason) }));
  return (await ask("The book has other values", content, ["Take the new values"], replace)) ? added : undefined;
}

/**
 * Makes what a request shows the next revision.
 * @param {() => Request<"design" | "check" | "study">} makeRequest
 */
export function approveButton(makeRequest) {
  const approve = async () => {
    if (!(await hasSavedPlant())) return;
    const request = makeRequest();
    const [{ recipe, submittal, units }, isStudy] = [request.body, request.command === "study"];
    const code = isStudy ? undefined : typeof recipe === "string" ? recipe : textOf(submittal?.mix_code);
    const form = new Draft({ keys: { code, from: today(), by: signer() } });
    const volume = { label: "Volume in a year", units: Array(2).fill(UNITS.VOLUME[units === "us" ? 1 : 0]) };
    const content = () =>
      fields(
        isStudy
          ? text(form, ["code"], {
              label: "Products",
              placeholder: "all, or some between commas",
              isText: true,
              wide: true,
            })
          : required(form, "code", "Mix code"),
        text(form, ["from"], { label: "In force from", isText: true, input: { type: "date", required: true } }),
        required(form, "by", "Approved by"),
        !isStudy && text(form, ["yearly_volume"], volume),
        text(form, ["reason"], { isText: true, wide: true }),
      );
    await ask(isStudy ? "Approve these recipes" : "Approve this recipe", content, ["Approve"], async () => {
      const { entry, recipes, unchanged, refused, notes } = await answerTo(ofApproval(request, form.keys));
      if (recipes.length + unchanged.length === 0)
        throw refusal(refused.join("\n") || "There is no new recipe to approve.");
      localStorage.setItem(SIGNER, textOf(form.keys.by));
      const said =
        recipes.length > 0 ? `Approved ${counted(recipes.length, "revision")}.` : "That is in force already.";
      await announce([said, ...[...refused, ...notes].slice(0, 5)].join("\n"), entry);
      go("recipes", { code: recipes[0]?.code ?? unchanged[0] });
    });
  };
  return button("Approve…", approve, { class: "primary" });
}
