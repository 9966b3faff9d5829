// Results: drop in a table, correct how it is read, and calibrate the model to it.

import { json, pathOf } from "../api.js";
import { button, h, split } from "../dom.js";
import { segments } from "../forms/controls.js";
import { tableCards, tableName, tableRequest } from "../forms/lab.js";
import { askText, notify, telling } from "../parts/dialogs.js";
import { Panel, fetchAs, sheetButton } from "../parts/panel.js";
import { readingView } from "../parts/reading.js";
import { writeNew } from "../parts/uploads.js";
import { workspace } from "../workspace.js";

/** @import { Request } from "../parts/panel.js" */

let tab = "columns";

/** @param {string} picked */
function showTab(picked) {
  tab = picked;
  workspace.rebuild();
}

/**
 * Saves the calibrated model, and makes it the job's.
 * @param {Request} request
 */
async function useModel({ body, query }) {
  const { job } = workspace;
  const current = workspace.named("model").find((name) => name === job.resolve(job.keys.model ?? ""));
  const typed = await askText("Save the model", "File name", current ?? "plant-model.json", "Save and use");
  if (!typed) return;
  const stem = typed.replace(/\.json$/i, "");
  const model = await fetchAs("calibrate", { body: { ...body, training: { name: stem } }, query }, "model");
  const saved = await writeNew(`${stem}.json`, (name, version) =>
    json("PUT", pathOf("files", name), { body: model, query: { version } }),
  );
  if (!saved) return;
  notify(`${job.name} now designs with ${saved}.`, { undo: workspace.apply({ model: job.pathTo(saved) }) });
  location.hash = "design";
}

export function resultsScreen() {
  const form = h("div", {}, tableCards());
  const panel = new Panel(form);
  const tabs = () =>
    segments(
      "Step",
      [
        ["columns", "How it is read"],
        ["calibration", "Calibration"],
      ],
      tab,
      showTab,
    );
  const load = async () => {
    const [name, request] = [tableName(), tableRequest()];
    if (!name) {
      return () =>
        panel.invite(
          "Teach the model your materials",
          "Drop in the plant's test results, as you keep them. A few are enough to start, and each one makes the assured recipe leaner.",
        );
    }
    const reading = await json("POST", "table", request);
    if (reading.questions.length > 0) return () => panel.present(readingView(name, reading));
    if (tab === "columns") {
      return () =>
        panel.present(readingView(name, reading), [
          tabs(),
          button("Calibrate", () => showTab("calibration"), { class: "primary" }),
        ]);
    }
    const view = await json("POST", "calibrate", { ...request, query: { format: "view" } }).catch((fault) => {
      tab = "columns";
      throw fault;
    });
    const use = button("Use this model", () => telling(useModel)(request), { class: "primary" });
    return () =>
      panel.show(view, [tabs(), sheetButton("Calibration report", () => fetchAs("calibrate", request, "html")), use]);
  };
  return { element: split(form, panel.element), refresh: panel.keepUp(load) };
}
