// Check: today's recipe against every limit, and what the best one would save.

import { card, h, hint, split } from "../dom.js";
import { fields, text } from "../forms/controls.js";
import { aimCard, concreteCard, folds } from "../forms/job.js";
import { UNITS } from "../forms/labels.js";
import { Panel } from "../parts/panel.js";
import { workspace } from "../workspace.js";
import { recipeTools } from "./design.js";

/** A field for each material, and for anything else that the recipe names. */
export function recipeCard() {
  const { job } = workspace;
  const names = new Map(workspace.materials.map(([id, material]) => [id, material.name ?? id]));
  const ids = new Set([...names.keys(), ...Object.keys(job.keys.recipe ?? {})]);
  const mass = (/** @type {string} */ id) =>
    text(job, ["recipe", id], { label: names.get(id) ?? id, units: UNITS.MASS });
  const masses = h("div", { "data-key": "recipe" }, fields([...ids].map(mass)));
  return card(
    "Today's recipe",
    masses,
    hint("Aggregates are saturated surface-dry. An amount may bring its own unit, such as 31.4 gal."),
  );
}

export function checkScreen() {
  const form = h("div", {}, recipeCard(), concreteCard(), aimCard(), folds());
  const panel = new Panel(form);
  const request = () => {
    if (workspace.job.keys.recipe) return workspace.request("study", "brief");
    panel.invite(
      "Type a recipe",
      "It is checked against every limit as you type, and compared with the cheapest one for the same job.",
    );
  };
  const refresh = panel.follow("check", request, (view, asked) => recipeTools("check", view, asked));
  return { element: split(form, panel.element), refresh };
}
