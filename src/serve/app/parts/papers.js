// Pages to print, and downloads.

import { fileChoice } from "../forms/controls.js";
import { UNITS } from "../forms/labels.js";
import { fileOf } from "../state/api.js";
import { Draft } from "../state/draft.js";
import { folder } from "../state/folder.js";
import { adding } from "../state/requests.js";
import { textOf } from "../state/tree.js";
import { h } from "../view.js";
import { actions, button, hint } from "../widgets.js";
import { ask, askText, showDialog } from "./dialogs.js";

/** @import { Design } from "mixwright" */
/** @import { Request } from "../state/api.js" */

/** @type {Record<string, [string, string]>} A download in words, and the end of its name. */
const FORMATS = {
  xlsx: ["Workbook", ".xlsx"],
  csv: ["CSV", ".csv"],
  json: ["JSON", ".json"],
  html: ["Page to print", ".html"],
  bom: ["Bill of materials", "-bom.csv"],
  odoo: ["Bill for Odoo to 19", "-odoo.csv"],
  odoo20: ["Bill for Odoo from 20", "-odoo.csv"],
  erpnext: ["Bill for ERPNext", "-erpnext.csv"],
  batch: ["For the batching computer…", "-batch.txt"],
};

export const FOR_PRODUCTION = ["bom", "odoo", "odoo20", "erpnext", "batch"];

/** What downloads of the open job are named after. */
export function jobStem() {
  return folder.job.stem.slice(folder.job.folder.length);
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A button that shows a page as it will be printed.
 * @param {string} title
 * @param {string} stem Of its download's name.
 * @param {() => Promise<Blob | undefined>} fetchPage
 */
export function sheetButton(title, stem, fetchPage) {
  return button(title, async () => {
    const page = await fetchPage();
    if (!page) return;
    const frame = h("iframe", { title, sandbox: "allow-same-origin allow-modals", srcdoc: await page.text() });
    const tools = (/** @type {() => void} */ close) =>
      actions(
        h("h2", {}, title),
        button("Print", () => document.querySelector("iframe")?.contentWindow?.print(), { class: "primary" }),
        button("Download", () => download(page, `${stem}-${title.toLowerCase().replaceAll(" ", "-")}.html`)),
        button("Close", close),
      );
    await showDialog(title, (close) => [tools(close), frame], "sheet");
  });
}

/** @param {Request} request */
async function withTemplate(request) {
  const form = new Draft({ name: request.folder });
  const content = () => [
    fileChoice(form, ["template"], "table", { placeholder: "Choose…" }),
    hint("A text file in the folder, which lays the recipes out as your batching computer reads them."),
  ];
  const isChosen = await ask("For the batching computer", content, ["Download"]);
  return isChosen && adding(request, { template: textOf(form.keys.template) || undefined });
}

/**
 * @template {Request} Asked
 * @param {Asked} request
 * @param {string[]} formats
 * @param {string} stem Of the files' names.
 * @param {(request: Asked, format: string) => Promise<Blob | undefined>} [fetchFile]
 */
export function downloadMenu(request, formats, stem, fetchFile = fileOf) {
  const save = async (/** @type {string} */ format) => {
    const asked = format === "batch" ? await withTemplate(request) : request;
    const file = asked && (await fetchFile({ ...request, ...asked }, format));
    if (file) download(file, stem + FORMATS[format][1]);
  };
  const items = formats.map((format) => button(FORMATS[format][0], () => save(format)));
  return h(
    "details",
    {
      class: "menu",
      onkeydown: (event, own) => (own.open &&= event.key !== "Escape"),
      onfocusout: ({ relatedTarget: next }, own) => (own.open &&= !(next instanceof Node) || own.contains(next)),
    },
    h("summary", {}, "Download"),
    h("div", { onclick: (_, own) => own.parentElement?.removeAttribute("open") }, items),
  );
}

/** @param {Design} design */
export function isUsable({ status }) {
  return ["optimal", "feasible", "pass", "unproven"].includes(textOf(status));
}

/**
 * The sheets and downloads of a design or a check. An unproven recipe is not for the mixer or the ERP.
 * @param {Request<"design" | "check" | "adjust">} request
 * @param {Design} design
 */
export function recipePapers(request, design, stem = jobStem()) {
  const ticket = async () => {
    const { batch } = request.body;
    const label = `Volume, ${UNITS.VOLUME[design.job.units === "us" ? 1 : 0]}`;
    const volume = await askText("Batch ticket", label, String(batch?.volume ?? 1), "Show the ticket");
    return volume ? fileOf(adding(request, { batch: { ...batch, volume } }), "ticket") : undefined;
  };
  const formats = !isUsable(design)
    ? ["json"]
    : ["csv", "json", ...(design.status === "unproven" ? [] : FOR_PRODUCTION)];
  return [
    sheetButton("Mix sheet", stem, () => fileOf(request, "html")),
    isUsable(design) && [
      sheetButton("Ticket", stem, ticket),
      sheetButton("Submittal", stem, () => fileOf(request, "submittal")),
    ],
    downloadMenu(request, formats, stem),
  ];
}
