// Today: what needs attention at a running plant, and the first steps at a new one.

import { faultInWords } from "../forms/faults.js";
import { materialName } from "../forms/labels.js";
import { inSi } from "../forms/typing.js";
import { following, inBackground } from "../state/answers.js";
import { answerTo } from "../state/api.js";
import { latestSamples, recipesInForce, specimensDue } from "../state/book.js";
import { folder } from "../state/folder.js";
import { ofPlantStudy, ofResults } from "../state/requests.js";
import { addressOf } from "../state/route.js";
import { areSame, tableOf, textOf } from "../state/tree.js";
import { h } from "../view.js";
import { counted, hint, list, page } from "../widgets.js";

/** @import { Control, Drift, Due, Study } from "mixwright" */
/** @import { Answer } from "../state/answers.js" */
/** @import { Request } from "../state/api.js" */
/** @import { Child, Children } from "../view.js" */
/** @typedef {{ headline: string, grade: string, items: Children }} Summary */

const MOST_ITEMS = 6;

const control = following((/** @type {Request<"control">} */ request) => answerTo(request));
const revision = following(async (/** @type {Request<"study">} */ request) => {
  /** @type {Study} */
  const study = JSON.parse((await (await inBackground(request, "json"))?.text()) ?? "");
  return study;
});

/**
 * @param {Due} list
 * @returns {Summary}
 */
function specimens({ due }) {
  const [now, late] = [0, 1].map((days) => due.filter((test) => test.days_late >= days));
  const items = now.map(({ ticket, mix, age, days_late }) => {
    return `${[ticket, mix].filter(Boolean).join(", ")}, at ${age} days${days_late > 0 ? `: ${counted(days_late, "day")} late` : ""}`;
  });
  if (now.length === 0)
    return { headline: "None today", grade: "good", items: due.slice(0, 1).map(({ day }) => `The next is on ${day}.`) };
  return {
    headline: `${now.length} due${late.length > 0 ? `, ${late.length} of them late` : " today"}`,
    grade: "doubtful",
    items,
  };
}

/** @param {Drift} drift */
function driftInWords({ shared, percent, start, mixes }) {
  const subject =
    shared.kind === "everything" ? "Every mix" : shared.kind === "cement" ? materialName(shared.name) : shared.name;
  const reach = mixes.length > 1 ? `, in ${mixes.length} mixes` : "";
  return `${subject} has ${percent < 0 ? "fallen" : "risen"} by ${Math.abs(Math.round(percent))} %${start ? ` since ${start}` : ""}${reach}.`;
}

/**
 * @param {Control} judged
 * @returns {Summary}
 */
function production({ mixes, drifts, suspects, questions }) {
  const failing = mixes.filter((mix) => mix.conforms === false);
  const lasting = drifts.filter((drift) => !drift.end);
  const warnings = [
    ...lasting.map(driftInWords),
    ...mixes.flatMap(({ code, open_group }) =>
      open_group?.is_heading_to_fail ? `${code}: its latest results are heading to fail.` : [],
    ),
    ...mixes.flatMap(({ code, forecasts }) =>
      forecasts.some((own) => own.warning) ? `${code}: an early result threatens a failure.` : [],
    ),
    ...questions.map(() => "Conformity hangs on whether these results begin in mid-production."),
  ];
  const doubts =
    suspects.length > 0
      ? [h("a", { href: "#results?step=columns" }, `${counted(suspects.length, "result is", "results are")} suspect.`)]
      : [];
  const names =
    failing
      .slice(0, MOST_ITEMS)
      .map((mix) => mix.code)
      .join(", ") + (failing.length > MOST_ITEMS ? " and others" : "");
  const items = [...(failing.length > 0 ? [`Not conforming: ${names}.`] : []), ...warnings, ...doubts];
  if (failing.length > 0)
    return { headline: `${counted(failing.length, "mix does", "mixes do")} not conform`, grade: "bad", items };
  if (warnings.length > 0)
    return { headline: `${counted(warnings.length, "thing")} to watch`, grade: "doubtful", items };
  const count = mixes.filter((mix) => mix.conforms).length;
  return {
    headline: count > 0 ? counted(count, "mix conforms", "mixes conform") : "Too few results to judge",
    grade: "good",
    items,
  };
}

/**
 * A recipe that fails or has fallen has no saving that is ready, whatever the model expects of it.
 * @param {Study} study
 * @param {Control | undefined} judged
 * @returns {Summary}
 */
function savings({ rows }, judged) {
  const failing = judged?.mixes.filter((mix) => mix.conforms === false).map((mix) => mix.code) ?? [];
  const fallen =
    judged?.drifts.filter((drift) => drift.percent < 0 && !drift.end).flatMap((drift) => drift.mixes) ?? [];
  const watched = new Set([...failing, ...fallen]);
  const currency = textOf(folder.plant.keys.currency);
  const [all, worth] = [
    rows.map(tableOf),
    (/** @type {typeof all[number]} */ own) => Number(own.saving_a_year ?? own.saving),
  ];
  const ready = all
    .filter(
      (own) =>
        own.status === "revised" && Number(own.saving) > 0 && !own.needs_a_trial && !watched.has(textOf(own.name)),
    )
    .sort((a, b) => worth(b) - worth(a));
  const count = (/** @type {(own: typeof all[number]) => unknown} */ test, /** @type {string} */ rest) => {
    const found = all.filter(test).length;
    return found > 0 ? [`${counted(found, "recipe")} ${rest}.`] : [];
  };
  const each = ready.map((own) => {
    const saving = inSi(Number(own.saving), "volume", folder.plantUnits).toFixed(2);
    return [
      h("a", { href: addressOf("recipes", { code: textOf(own.name) }) }, textOf(own.name)),
      `: ${saving} ${currency} a ${folder.plantUnits === "us" ? "yd³" : "m³"}`,
    ];
  });
  const yearly = Math.round(ready.reduce((sum, own) => sum + Number(own.saving_a_year ?? 0), 0));
  return {
    headline:
      yearly > 0
        ? `${yearly.toLocaleString("en")} ${currency} a year`
        : ready.length > 0
          ? `In ${counted(ready.length, "recipe")}`
          : "None for now",
    grade: "good",
    items: [
      ...count((own) => own.today !== "pass", "to revise for not passing the check"),
      ...count(
        (own) => own.status === "revised" && Number(own.saving) > 0 && own.needs_a_trial,
        "could save after a trial",
      ),
      ...each,
    ],
  };
}

/**
 * @template Value
 * @param {string} title
 * @param {Answer<Value>} answer
 * @param {(value: Value) => Summary} summarise
 * @param {[string, string]} link
 */
function attention(title, { value, fault, isBusy }, summarise, [href, label]) {
  const { headline, grade, items = [] } = value && !fault ? summarise(value) : {};
  const more = items.length > MOST_ITEMS && hint(`And ${items.length - MOST_ITEMS} more.`);
  const content = [h("strong", { class: `headline ${grade}` }, headline), list(items.slice(0, MOST_ITEMS)), more];
  return h(
    "section",
    { class: "attention card", key: title, "aria-label": title, "aria-busy": isBusy && "true" },
    h("h2", {}, title),
    h("div", { class: "answer" }, fault ? hint(faultInWords(fault)) : content),
    h("a", { href, class: "button" }, label),
  );
}

/** @param {{ hasSamples: boolean, hasResults: boolean, hasRecipes: boolean }} book */
function firstSteps({ hasSamples, hasResults, hasRecipes }) {
  const hasOwn = !areSame(folder.plant.saved.materials, tableOf(folder.choices.sample_plant).materials);
  /** @type {[boolean, string, string, Child][]} */
  const steps = [
    [
      hasOwn,
      "plant",
      "Enter your materials",
      "The plant starts with samples. Put in your own, with their densities, prices and gradings, and save it.",
    ],
    [
      hasSamples,
      "trials",
      "Cast the first trials",
      [
        "Choose a class. Until there are results, its recipe has a margin for the unknown, and these batches lower that most. With earlier results, ",
        h("a", { href: "#results" }, "drop in your register"),
        " instead.",
      ],
    ],
    [
      hasResults,
      "samples",
      "Enter their results",
      "The specimens wait in the book until they are due. Every design then learns from them.",
    ],
    [
      hasRecipes,
      "design",
      "Approve a recipe",
      "It gets a code and a revision, and its results are judged from then on.",
    ],
  ];
  const next = steps.find(([isDone]) => !isDone);
  const items = steps.map((step) => {
    const [isDone, screen, title, text] = step;
    return h(
      "li",
      { class: isDone ? "done" : step === next && "next" },
      h("a", { href: `#${screen}` }, title),
      h("p", {}, text),
    );
  });
  return h(
    "section",
    { class: "first-steps card" },
    h("h2", {}, "From your materials to your first recipe"),
    h("ol", {}, items),
  );
}

export function todayScreen() {
  const [samples, recipes] = [latestSamples(), recipesInForce()];
  const all = samples.value?.samples ?? [];
  const book = {
    hasSamples: all.length > 0,
    hasResults: all.some((own) => own.tests?.length),
    hasRecipes: Boolean(recipes.value?.recipes.length),
  };
  const isKnown = !folder.bookHolder || (samples.value && recipes.value);
  const hasCubes = book.hasResults || Boolean(samples.value?.specimen && book.hasRecipes);
  const judged = hasCubes ? control(ofResults("control", "")) : undefined;
  const revised = book.hasRecipes && revision(ofPlantStudy("revise"));
  const cards = [
    (book.hasSamples || samples.fault) &&
      attention("Specimens to test", specimensDue(), specimens, ["#samples", "Enter results"]),
    judged && attention("Production", judged, production, ["#control", "Open control"]),
    revised &&
      attention(
        "Savings that are ready",
        judged?.isBusy && !judged.value ? { isBusy: true } : revised,
        (study) => savings(study, judged?.value),
        ["#revise", "Revise the recipes"],
      ),
  ];
  const day = new Date().toLocaleDateString("en-GB", { dateStyle: "full" });
  return page(
    h("h2", { class: "day" }, day),
    h("div", { class: "cards" }, cards),
    isKnown && !(hasCubes && book.hasRecipes) && firstSteps(book),
  );
}
