// Check: today's recipe against every limit, and what the best one would save.

import { button, card, h, hint, split } from "../dom.js";
import { fields, text } from "../forms/controls.js";
import { aimCard, concreteCard, folds } from "../forms/job.js";
import { UNITS } from "../forms/labels.js";
import { fieldsAt } from "../forms/schema.js";
import { Panel } from "../parts/panel.js";
import { workspace } from "../workspace.js";
import { recipeTools, takeRecipe } from "./design.js";

/**
 * A field for each material, and for anything else that the recipe names.
 * @param {string} title
 */
function recipeCard(title) {
  const { job } = workspace;
  const names = new Map(workspace.materials.map(([id, material]) => [id, material.name ?? id]));
  const ids = new Set([...names.keys(), ...Object.keys(job.keys.recipe ?? {})]);
  const mass = (/** @type {string} */ id) =>
    text(job, ["recipe", id], { label: names.get(id) ?? id, units: UNITS.MASS });
  const masses = h("div", { "data-key": "recipe" }, fields([...ids].map(mass)));
  return card(
    title,
    masses,
    hint("Aggregates are saturated surface-dry. An amount may bring its own unit, such as 31.4 gal."),
  );
}

export function checkScreen() {
  const form = h("div", {}, recipeCard("Today's recipe"), concreteCard(), aimCard(), folds());
  const panel = new Panel(form);
  const request = () => {
    if (workspace.job.keys.recipe) return workspace.request("measured", "study", "brief");
    panel.invite(
      "Type a recipe",
      "It is checked against every limit as you type, and compared with the cheapest one for the same job.",
    );
  };
  const refresh = panel.follow("check", request, (view, asked) => recipeTools("check", view, asked));
  return { element: split(form, panel.element), refresh };
}

/** The same-day correction, for what was measured on a batch. */
export function adjustScreen() {
  const { job } = workspace;
  const measured = h("div", { "data-key": "measured" }, fields(fieldsAt(job, ["measured"])));
  const form = h(
    "div",
    {},
    card("Measured on the batch", measured),
    recipeCard("As it was batched"),
    concreteCard(),
    aimCard(),
    folds(),
  );
  const panel = new Panel(form);
  const request = () => {
    if (job.keys.recipe && job.keys.measured) return workspace.request("study", "brief");
    panel.invite(
      "Correct a batch the same day",
      "Type its recipe, and the slump or flow, air or density that it had. The corrected recipe stays within every limit.",
    );
  };
  const refresh = panel.follow("adjust", request, (view, asked) => {
    // The measurements were of the old recipe, and must not correct the new one again.
    const take = () => takeRecipe(view.masses, { measured: null });
    return [view.answer.recipe.length > 0 && button("Make it the recipe", take), ...recipeTools("adjust", view, asked)];
  });
  return { element: split(form, panel.element), refresh };
}
