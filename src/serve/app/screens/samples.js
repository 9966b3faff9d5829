// The laboratory's day: new samples, the specimens to test, and decisions on results.

import { segments, text } from "../forms/controls.js";
import { UNITS } from "../forms/labels.js";
import { shown } from "../forms/typing.js";
import { doubtsOfEntries, strengthsIn } from "../parts/cells.js";
import { ask, required } from "../parts/dialogs.js";
import { dueCard } from "../parts/due.js";
import { announce, askSigner, signer, withoutBook } from "../parts/entries.js";
import { result } from "../parts/result.js";
import { samplingCard } from "../parts/sampling.js";
import { searchBox } from "../parts/search.js";
import { answerTo } from "../state/api.js";
import { laboratoryUnits, latestSamples, listing } from "../state/book.js";
import { Draft } from "../state/draft.js";
import { folder } from "../state/folder.js";
import { ofBook } from "../state/requests.js";
import { chosen } from "../state/route.js";
import { textOf } from "../state/tree.js";
import { h } from "../view.js";
import { actions, button, card, grid, hint, page, row } from "../widgets.js";

/** @import { Decision, SampleRecord, Samples, TestRecord } from "mixwright" */

const DECISIONS = { correct: "Correct it", void: "Void it", keep: "Let it count" };
/** @type {Record<string, string>} */
const DECIDED = { correct: "corrected", void: "void", keep: "kept" };

const foundSamples = listing("book/samples");

/** @param {number[]} specimens */
function strengthsInWords(specimens) {
  return specimens.map((mpa) => shown(mpa, "strength", laboratoryUnits())).join(" ");
}

/**
 * @param {SampleRecord} sample
 * @param {TestRecord} test
 * @param {Decision | undefined} last
 */
async function decide({ id, ticket }, { age, specimens }, last) {
  if (!signer() && !(await askSigner())) return;
  const form = new Draft({
    keys: { action: "correct", strength: strengthsInWords(specimens), units: laboratoryUnits() },
  });
  const content = () => [
    last && hint(`It was ${strengthsInWords(last.was)}, and is ${DECIDED[last.action]} by ${last.by}: ${last.reason}`),
    segments("Decision", Object.entries(DECISIONS), textOf(form.keys.action), (action) => form.set(["action"], action)),
    form.keys.action === "correct" &&
      text(form, ["strength"], {
        label: "True strengths",
        units: UNITS.STRENGTH,
        isText: true,
        input: { autofocus: true },
      }),
    required(form, "reason", "Reason"),
  ];
  await ask(
    `${ticket ? `Ticket ${ticket}` : "The sample"} at ${age} days`,
    content,
    ["Enter the decision"],
    async () => {
      const action = /** @type {keyof typeof DECISIONS} */ (form.keys.action);
      const strength = action === "correct" ? strengthsIn(textOf(form.keys.strength)).map((mpa) => `${mpa} MPa`) : [];
      const keys = { ticket: textOf(id), age, strength, reason: textOf(form.keys.reason), by: signer() };
      const { what, entry } = await answerTo(ofBook(`book/${action}`, keys));
      await announce(`Now ${DECIDED[action]}: ${what}.`, entry);
    },
  );
}

/** @param {Samples} found */
function sampleTable({ samples, decisions }) {
  const units = laboratoryUnits();
  const sampleRow = (/** @type {SampleRecord} */ sample) => {
    const results = sample.tests?.map((test) => {
      const last = decisions.find((own) => own.sample === sample.id && own.age === test.age);
      const label = `${test.age} d: ${strengthsInWords(test.specimens)}${last ? ` (${DECIDED[last.action]})` : ""}`;
      return button(label, () => decide(sample, test, last), {
        class: `quiet ${last?.action ?? ""}`,
        key: String(test.age),
      });
    });
    const { slump, air } = sample.fresh ?? {};
    const cells = [
      sample.date,
      [sample.mix, sample.works].filter(Boolean).join(", "),
      typeof slump === "number" && shown(slump, "length", units),
      textOf(air),
    ];
    return row([h("strong", {}, sample.ticket ?? "No ticket"), ...cells, results], { key: textOf(sample.id) });
  };
  const [length, strength] = [UNITS.LENGTH, UNITS.STRENGTH].map((own) => own[units === "us" ? 1 : 0]);
  return samples.length > 0
    ? grid(["Ticket", "Cast on", "Mix", `>Slump, ${length}`, ">Air, %", `Results, ${strength}`], samples.map(sampleRow))
    : hint("There is no such sample.");
}

export function samplesScreen() {
  if (!folder.bookHolder) return withoutBook();
  const [ticket, mix] = ["ticket", "mix"].map((name) => chosen(name).trim() || undefined);
  const line = Number(/^line (\d+)$/i.exec(ticket ?? "")?.[1]);
  const found = ticket || mix ? foundSamples(line ? { line } : { ticket, mix }) : latestSamples();
  const latest = card(
    "Latest samples",
    actions(
      hint("Click a result to correct or void it. Where a report names a line, look for “line 93”."),
      searchBox("ticket", "Find a ticket"),
      searchBox("mix", "Find a mix"),
    ),
    result(found, [], (samples) => ({ content: sampleTable(samples) })),
  );
  // A link to one sample leads straight to it.
  return page(
    doubtsOfEntries(),
    samplingCard(),
    h("div", { class: ticket ? "order turned" : "order" }, dueCard(), latest),
  );
}
