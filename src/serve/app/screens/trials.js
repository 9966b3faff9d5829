// Trials: the batches to cast next, and the sheet that takes their results back to calibration.

import { button, card, h, hint, split } from "../dom.js";
import { Draft } from "../draft.js";
import { fields, select, text } from "../forms/controls.js";
import { aimCard, concreteCard, folds } from "../forms/job.js";
import { UNITS } from "../forms/labels.js";
import { download, telling } from "../parts/dialogs.js";
import { Panel, fetchAs, fileName, sheetButton } from "../parts/panel.js";
import { workspace } from "../workspace.js";

/** They are the request's, and no keys of a job's file. */
const options = new Draft({ name: "", keys: {} });

/** The kinds of study whose products or cases trials can serve. */
const WITH_PRODUCTS = ["catalogue", "order_book", "audit", "vary", "scenarios"];

function hasProducts() {
  return WITH_PRODUCTS.some((kind) => kind in (workspace.job.keys.study ?? {}));
}

function optionsCard() {
  const at = (/** @type {string} */ key) => ["trials", key];
  return card(
    "Trials",
    fields(
      hasProducts() &&
        select(options, ["alone"], [["true", "This job alone"]], {
          label: "For",
          placeholder: "All the products of its study",
          wide: true,
        }),
      text(options, at("count"), { label: "Batches", placeholder: "3" }),
      text(options, at("litres"), { label: "Size of a batch", units: ["L", "L"], placeholder: "30" }),
      text(options, at("yearly_volume"), { label: "Volume in a year", units: UNITS.VOLUME }),
      text(options, at("batch_cost"), { label: "Cost of a trial" }),
      select(options, at("curve"), [["true", "The three-point curve"]], {
        label: "On the sheet",
        placeholder: "The batches that save most",
        wide: true,
      }),
    ),
    hint("Fill in the sheet's strengths, and drop it into Results."),
  );
}

function request() {
  const isAlone = options.keys.alone || !hasProducts();
  const { body, query } = workspace.request("recipe", "measured", "batch", ...(isAlone ? ["study"] : []));
  return { body: { ...body, trials: structuredClone(options.keys.trials) }, query };
}

export function trialsScreen() {
  const form = h("div", {}, optionsCard(), concreteCard(), aimCard(), folds());
  const panel = new Panel(form);
  const refresh = panel.follow("trials", request, (_, asked) => {
    const sheet = async () => download(await fetchAs("trials", asked, "csv"), fileName("-trials.csv"));
    return [
      sheetButton("Weighing sheet", () => fetchAs("trials", asked, "html")),
      button("Sheet for the results", telling(sheet), { class: "primary" }),
    ];
  });
  return { element: split(form, panel.element), refresh };
}
