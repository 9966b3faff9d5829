// The whole page: the list of screens, the bar, and the screen that the address names.

import { bar } from "./parts/bar.js";
import { askSigner, signer } from "./parts/entries.js";
import { bookScreen } from "./screens/book.js";
import { adjustScreen, checkScreen } from "./screens/check.js";
import { controlScreen } from "./screens/control.js";
import { designScreen } from "./screens/design.js";
import { plantScreen } from "./screens/plant.js";
import { recipesScreen } from "./screens/recipes.js";
import { resultsScreen } from "./screens/results.js";
import { samplesScreen } from "./screens/samples.js";
import { catalogueScreen, reviseScreen, silosScreen, studiesScreen } from "./screens/studies.js";
import { todayScreen } from "./screens/today.js";
import { trialsScreen } from "./screens/trials.js";
import { folder } from "./state/folder.js";
import { addressOf, chosen, route } from "./state/route.js";
import { h } from "./view.js";
import { button } from "./widgets.js";

/** @import { Child } from "./view.js" */

/** @type {Record<string, Record<string, () => Child>>} By group, then by title. */
const GROUPS = {
  Works: { Today: todayScreen, Recipes: recipesScreen, Plant: plantScreen, Book: bookScreen },
  Job: { Design: designScreen, Check: checkScreen, Adjust: adjustScreen, Trials: trialsScreen },
  Laboratory: { Samples: samplesScreen, Results: resultsScreen, Control: controlScreen },
  Planning: { Catalogue: catalogueScreen, Revise: reviseScreen, Silos: silosScreen, Studies: studiesScreen },
};
const SCREENS = Object.values(GROUPS).flatMap((screens) => Object.entries(screens));
/** These show the same table. */
const ON_TABLES = ["Results", "Control"];

/** @param {string} shown */
function side(shown) {
  const link = (/** @type {string} */ title) => {
    const href = addressOf(title.toLowerCase(), ON_TABLES.includes(title) ? { table: chosen("table") } : {});
    return h("a", { href, "aria-current": title === shown && "page" }, title);
  };
  const groups = Object.entries(GROUPS).map(([group, screens]) =>
    h("div", {}, h("span", {}, group), Object.keys(screens).map(link)),
  );
  return h(
    "aside",
    { id: "side" },
    h(
      "div",
      { class: "brand" },
      h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }),
      h("span", {}, "mixwright"),
    ),
    h("nav", { "aria-label": "Screens" }, groups),
    h(
      "footer",
      {},
      signer() && button(signer(), askSigner, { title: "Change the name that signs your entries" }),
      h("strong", {}, folder.name),
      h("span", {}, `Version ${folder.choices.engine}`),
    ),
  );
}

export function frame() {
  const [title, screen] = SCREENS.find(([own]) => own.toLowerCase() === route().screen) ?? SCREENS[0];
  document.title = `${title} · ${folder.job.name} · mixwright`;
  return [
    button("Skip to the screen", () => document.querySelector("main")?.focus(), { id: "skip" }),
    side(title),
    bar(),
    h("main", { key: title, tabindex: -1 }, h("h1", { class: "spoken" }, title), screen()),
  ];
}
