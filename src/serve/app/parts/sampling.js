// New samples, typed or pasted a row each.

import { faultInWords } from "../forms/faults.js";
import { UNITS } from "../forms/labels.js";
import { inSi, today, typedDay } from "../forms/typing.js";
import { answerTo, asFault, refusal } from "../state/api.js";
import { laboratoryUnits, recipesInForce } from "../state/book.js";
import { ofBook } from "../state/requests.js";
import { h } from "../view.js";
import { actions, button, card, grid, hint, removeButton, row } from "../widgets.js";
import { cell, enterSamples, moveFrom, numberIn, strengthsIn } from "./cells.js";

/** @import { SampleRecordInput } from "mixwright" */
/** @typedef {{ id: number, typed: Record<string, string>, fault?: string, isSent?: boolean }} Row */

/** @type {Record<string, [string, string[]?]>} */
const COLUMNS = {
  ticket: ["Ticket"],
  date: ["Cast on"],
  mix: ["Mix"],
  slump: ["Slump", UNITS.LENGTH],
  air: ["Air", UNITS.PERCENT],
  temperature: ["Temp.", UNITS.HEAT],
  age: ["Age", UNITS.DAYS],
  strengths: ["Strengths", UNITS.STRENGTH],
  works: ["Works"],
  class: ["Class"],
};

/** @type {Row[]} */
let rows = [];
let lastId = 0;
/** What an empty cell takes from the last row that was entered. */
const carried = { date: "", works: "" };

/** @param {Row} own */
function isFilled({ typed }) {
  return Object.values(typed).some((entry) => entry.trim());
}

export function hasTypedSamples() {
  return rows.some(isFilled);
}

/** @param {string | undefined} code */
function recipeOf(code) {
  return recipesInForce().value?.recipes.find((recipe) => recipe.code?.toLowerCase() === code?.trim().toLowerCase());
}

/**
 * @param {Row} own
 * @returns {SampleRecordInput}
 */
function recordOf({ typed }) {
  const [units, said] = [laboratoryUnits(), (/** @type {string} */ column) => typed[column]?.trim() || undefined];
  const [ticket, mix, date] = [said("ticket"), said("mix"), typedDay(said("date") ?? (carried.date || today()), units)];
  const [slump, air, heat, age] = ["slump", "air", "temperature", "age"].map((column) =>
    numberIn(typed[column], COLUMNS[column][0]),
  );
  const specimens = strengthsIn(typed.strengths ?? "");
  if (!ticket) throw refusal("It needs a ticket, by which its results find it.");
  if (!date || date > today())
    throw refusal(`Expected the day of casting, such as ${today()}, and none that is still to come.`);
  if (mix && !recipeOf(mix) && !said("class"))
    throw refusal(`The book has no recipe ${mix}. To enter it all the same, give its class.`);
  if (specimens.length > 0 !== (age !== undefined)) throw refusal("A result needs both its age and its strengths.");
  const works = said("works") ?? (carried.works || undefined);
  Object.assign(carried, { date: date === today() ? "" : date, works: works ?? "" });
  const temperature = heat === undefined || units === "si" ? heat : Number(((heat - 32) / 1.8).toFixed(1));
  const fresh = { slump: slump && inSi(slump, "length", units), air, temperature };
  return {
    ticket,
    // A result alone joins the sample that has its ticket, whenever that was cast.
    date: mix || said("date") ? date : undefined,
    mix: recipeOf(mix)?.code ?? mix,
    works,
    class: said("class"),
    fresh: Object.values(fresh).some((value) => value !== undefined) ? fresh : undefined,
    tests: age === undefined ? [] : [{ age, specimens }],
  };
}

/**
 * A row that says nothing of its concrete must join a sample, or else its ticket is mistyped.
 * @param {SampleRecordInput} record
 */
async function requireSample({ ticket, mix, class: strength }) {
  if (mix || strength || (await answerTo(ofBook("book/samples", { ticket }))).samples.length > 0) return;
  throw refusal(`The book has no ticket ${ticket}. A new sample needs its mix or its class.`);
}

/**
 * Enters some rows together, or none of them.
 * @param {Row[]} batch
 * @param {() => void} [onRead] Runs once they are understood.
 */
async function enter(batch, onRead) {
  let [at] = batch;
  try {
    const records = batch.map((own) => recordOf((at = own)));
    onRead?.();
    for (const own of batch) Object.assign(own, { isSent: true, fault: undefined });
    const check = async () => {
      for (const [index, record] of records.entries()) {
        at = batch[index];
        if (records.findIndex(({ ticket }) => ticket === record.ticket) === index) await requireSample(record);
      }
    };
    if (await enterSamples(records, { check })) rows = rows.filter((own) => !batch.includes(own));
  } catch (error) {
    const fault = asFault(error);
    const [, index, key] = /samples\[(\d+)\].*?(\w+)$/.exec(fault.key) ?? [];
    (batch[Number(index)] ?? at).fault = faultInWords(refusal(fault.reason, key));
  }
  for (const own of batch) own.isSent = false;
}

/**
 * Spreads cells that were copied in a spreadsheet, from one cell on.
 * @param {ClipboardEvent} event
 * @param {Row} first
 * @param {string} column
 */
function paste(event, first, column) {
  const copied = event.clipboardData?.getData("text/plain").trimEnd() ?? "";
  if (!/[\t\n]/.test(copied)) return;
  event.preventDefault();
  const [columns, start] = [Object.keys(COLUMNS).slice(Object.keys(COLUMNS).indexOf(column)), rows.indexOf(first)];
  copied.split(/\r?\n/).forEach((line, index) => {
    const own = (rows[start + index] ??= { id: ++lastId, typed: {} });
    line.split("\t").forEach((entry, at) => columns[at] && (own.typed[columns[at]] = entry));
  });
}

/** @param {Row} own */
function sampleRow(own) {
  /** @type {Record<string, string | null | undefined>} */
  const usual = { date: carried.date || today(), works: carried.works, class: recipeOf(own.typed.mix)?.class };
  const onEnter = (/** @type {HTMLInputElement} */ box) =>
    isFilled(own) && !own.isSent && enter([own], () => moveFrom(box, 1, "ticket"));
  const cells = Object.entries(COLUMNS).map(([column, [label]]) =>
    cell(own.typed, column, onEnter, {
      "aria-label": `${label} ${rows.indexOf(own) + 1}`,
      placeholder: usual[column] ?? undefined,
      list: column === "mix" && "codes",
      readonly: own.isSent,
      onpaste: (event) => paste(event, own, column),
    }),
  );
  const remove = isFilled(own) && removeButton("this row", () => rows.splice(rows.indexOf(own), 1));
  const fault = own.fault
    ? [h("tr", { key: -own.id }, h("td", { colspan: cells.length + 1 }, h("p", { class: "fault" }, own.fault)))]
    : [];
  return [row([...cells, remove], { key: own.id }), ...fault];
}

export function samplingCard() {
  if (rows.length === 0 || isFilled(rows[rows.length - 1])) rows.push({ id: ++lastId, typed: {} });
  const headers = Object.values(COLUMNS).map(([label, units]) =>
    units ? `${label}, ${units[laboratoryUnits() === "us" ? 1 : 0]}` : label,
  );
  const codes = recipesInForce().value?.recipes.map(({ code }) => h("option", { value: code })) ?? [];
  const waiting = rows.filter((own) => isFilled(own) && !own.isSent);
  return card(
    "New samples",
    hint(
      "Tab moves along a row, and Enter puts it in the book. A ticket that the book has needs only what is new. Rows from a spreadsheet can be pasted.",
    ),
    h("div", { class: "sampling" }, grid([...headers, ""], rows.flatMap(sampleRow))),
    h("datalist", { id: "codes" }, codes),
    waiting.length > 0 &&
      actions(
        button(waiting.length > 1 ? `Enter ${waiting.length} rows` : "Enter the row", () => enter(waiting), {
          class: "primary",
        }),
      ),
  );
}
