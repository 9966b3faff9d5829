// The book's recipes: those in force, and each one's revisions side by side.

import { materialIds } from "../forms/job.js";
import { UNITS, inWords, materialName } from "../forms/labels.js";
import { shown, today } from "../forms/typing.js";
import { withoutBook } from "../parts/entries.js";
import { downloadMenu, recipePapers } from "../parts/papers.js";
import { banner, result } from "../parts/result.js";
import { searchBox } from "../parts/search.js";
import { following } from "../state/answers.js";
import { viewOf } from "../state/api.js";
import { listing } from "../state/book.js";
import { Draft } from "../state/draft.js";
import { pathOf } from "../state/edits.js";
import { folder } from "../state/folder.js";
import { ofBook, ofBookRecipe } from "../state/requests.js";
import { addressOf, chosen, go } from "../state/route.js";
import { tableOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { actions, button, card, counted, grid, hint, invitation, row, split } from "../widgets.js";
import { recipeReport } from "./design.js";

/** @import { Recipe } from "mixwright" */
/** @import { Request } from "../state/api.js" */

const MOST_LISTED = 200;
const MOST_REVISIONS = 6;
/** In %, as for a revision of the whole book. */
const USUAL_CHANGE = 5;

const allRevisions = listing("book/recipes");
const check = following((/** @type {Request<"check">} */ request) => viewOf(request));

/**
 * The revision in force today, or else the first to come.
 * @param {Recipe[]} revisions The oldest first.
 */
function current(revisions) {
  return revisions.findLast((own) => (own.from ?? "") <= today()) ?? revisions[0];
}

/**
 * Opens a job that redesigns a recipe, a little, for what it was approved for.
 * @param {Recipe} recipe
 */
async function revise({ code = "", job = {}, class: strength, exposure, consistency }) {
  const draft = new Draft({ keys: { name: code, recipe: code, model: undefined, units: undefined } });
  const ofTable = { "concrete.class": strength, "concrete.exposure": exposure, "concrete.consistency": consistency };
  for (const [key, value] of Object.entries(tableOf(Object.keys(job).length > 0 ? job : ofTable)))
    if (value !== null && !key.startsWith("materials.")) draft.set(pathOf(key), value);
  draft.set(["limits", "change", "max"], USUAL_CHANGE);
  await folder.create(folder.freeName(code.replace(/[^\w-]+/g, "-")), draft.keys);
  go("design");
}

/** @param {Recipe[]} all The oldest first. */
function revisionsCard(all) {
  const [revisions, units, inForce] = [all.slice(-MOST_REVISIONS), folder.plantUnits, current(all)];
  const fact = (/** @type {string} */ label, /** @type {(own: Recipe) => unknown} */ of) =>
    revisions.some(of) ? [row([label, ...revisions.map((own) => textOf(of(own)))])] : [];
  const mass = (/** @type {string} */ id, /** @type {Recipe} */ own) => {
    const [kg, before] = [own, all[all.indexOf(own) - 1]].map((recipe) => recipe && (recipe.recipe?.[id] ?? 0));
    const change = before === undefined ? 0 : Number(shown(kg - before, "mass", units));
    return [
      change !== 0 && h("span", { class: "change" }, change > 0 ? `+${change}` : `−${-change}`),
      kg > 0 && shown(kg, "mass", units),
    ];
  };
  const used = Object.assign({}, ...revisions.map((own) => own.recipe));
  const masses = materialIds(used).flatMap((id) =>
    id in used ? row([materialName(id), ...revisions.map((own) => mass(id, own))]) : [],
  );
  const state = (/** @type {Recipe} */ own) =>
    (own.from ?? "") > today() ? ", to come" : own === inForce ? ", in force" : "";
  const rows = [
    ...fact("From", (own) => own.from),
    ...masses,
    ...fact("Class", (own) => [own.class, own.exposure, own.consistency].filter(Boolean).join(", ")),
    ...fact("Family", (own) => own.family),
    ...fact(
      `${UNITS.VOLUME[units === "us" ? 1 : 0]} a year`,
      (own) => own.volume && shown(own.volume, "volume", units),
    ),
    ...fact("Approved as", (own) => own.status && inWords(own.status)),
    ...fact("By", (own) => own.by),
    ...fact("Reason", (own) => own.reason),
  ];
  return h(
    "article",
    { class: "revisions report" },
    actions(
      h("h1", {}, inForce.code),
      button("Revise it", () => revise(inForce), { class: "primary" }),
    ),
    grid(
      [UNITS.MASS[units === "us" ? 1 : 0], ...revisions.map((own) => `>Revision ${own.revision}${state(own)}`)],
      rows,
    ),
    all.length > revisions.length && hint(`These are the last ${MOST_REVISIONS} of ${all.length} revisions.`),
  );
}

export function recipesScreen() {
  if (!folder.bookHolder) return withoutBook();
  const { value, fault } = allRevisions({ all: true });
  const byCode = Map.groupBy(value?.recipes ?? [], (recipe) => textOf(recipe.code).toLowerCase());
  const wanted = chosen("find").toLowerCase();
  const matching = [...byCode.values()]
    .map(current)
    .filter((own) => `${own.code} ${own.class} ${own.family ?? ""}`.toLowerCase().includes(wanted));
  const revisions = byCode.get(chosen("code").toLowerCase()) ?? byCode.get(textOf(matching[0]?.code).toLowerCase());
  const recipeRow = (/** @type {Recipe} */ own) => {
    const link = h("a", { href: addressOf("recipes", { code: own.code, find: chosen("find") }) }, own.code);
    return row([link, textOf(own.class), textOf(own.exposure), textOf(own.revision)], {
      key: own.code,
      class: revisions?.includes(own) && "chosen",
    });
  };
  const listed = card(
    counted(byCode.size, "recipe"),
    actions(
      searchBox("find", "Find a recipe"),
      downloadMenu(ofBook("book/recipes", {}), ["csv", "html", "batch"], "recipes"),
    ),
    grid(["Code", "Class", "Exposure", ">Revision"], matching.slice(0, MOST_LISTED).map(recipeRow)),
    matching.length > MOST_LISTED &&
      hint(`These are the first ${MOST_LISTED}. Type a part of a code or a class to find the others.`),
  );
  const advice = "Approve one on the Design screen, or drop a table of today's recipes into Results.";
  if (fault || !revisions)
    return split(listed, fault ? banner(fault) : value && invitation("There is no such recipe yet", advice));
  const code = textOf(revisions[0].code);
  const request = ofBookRecipe(code);
  const outcome = result(check(request), [], (view) => ({
    content: recipeReport(view),
    tools: recipePapers(request, view.answer, code),
  }));
  return split(listed, [revisionsCard(revisions), outcome]);
}
