// Design: the job on one side, and its recipe on the other.

import { button, h, split } from "../dom.js";
import { UNITS } from "../forms/labels.js";
import { aimCard, concreteCard, folds, priceFold } from "../forms/job.js";
import { typed } from "../forms/controls.js";
import { askText, notify } from "../parts/dialogs.js";
import { Panel, downloadMenu, fetchAs, sheetButton } from "../parts/panel.js";
import { workspace } from "../workspace.js";

/** @import { Keys } from "../api.js" */
/** @import { Request } from "../parts/panel.js" */

/**
 * Makes a result's masses the job's recipe.
 * @param {Record<string, string>} masses Each with its unit.
 * @param {Keys} [others] More keys to set with it.
 */
export function takeRecipe(masses, others = {}) {
  const unit = ` ${UNITS.MASS[workspace.job.units === "us" ? 1 : 0]}`;
  const recipe = Object.entries(masses).map(([id, mass]) => [id, typed(mass.replace(unit, ""))]);
  notify("The job's recipe is set.", { undo: workspace.apply({ recipe: Object.fromEntries(recipe), ...others }) });
}

/**
 * The sheets and downloads of a design or a check.
 * @param {string} command
 * @param {Keys} view
 * @param {Request} request
 */
export function recipeTools(command, view, request) {
  const as = (/** @type {string} */ format) => fetchAs(command, request, format);
  const ticket = async () => {
    const label = `Volume, ${UNITS.VOLUME[workspace.job.units === "us" ? 1 : 0]}`;
    const volume = await askText("Batch ticket", label, String(request.body.batch?.volume ?? 1), "Show the ticket");
    const body = { ...request.body, batch: { ...request.body.batch, volume } };
    return volume ? fetchAs(command, { ...request, body }, "ticket") : undefined;
  };
  if (!["optimal", "feasible", "pass"].includes(view.answer.status)) {
    return [sheetButton("Mix sheet", () => as("html")), downloadMenu(["json"], as)];
  }
  return [
    sheetButton("Mix sheet", () => as("html")),
    sheetButton("Ticket", ticket),
    sheetButton("Submittal", () => as("submittal")),
    downloadMenu(["csv", "json", "bom", "odoo", "erpnext"], as),
  ];
}

export function designScreen() {
  const form = h("div", {}, concreteCard(), aimCard(), priceFold(), folds());
  const panel = new Panel(form);
  const tools = (/** @type {Keys} */ view, /** @type {Request} */ request) => {
    const check = () => {
      takeRecipe(view.masses);
      location.hash = "check";
    };
    return [view.answer.recipe.length > 0 && button("Edit by hand", check), ...recipeTools("design", view, request)];
  };
  const refresh = panel.follow("design", () => workspace.request("recipe", "measured", "study", "brief"), tools);
  return { element: split(form, panel.element), refresh };
}
