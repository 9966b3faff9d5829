// Starts the app, and shows the screen that the address names.

import { Fault, useToken } from "./api.js";
import { fill, fixture, h, keepingFocus } from "./dom.js";
import { askText } from "./parts/dialogs.js";
import { save, showFiles } from "./parts/files.js";
import { resultsScreen } from "./screens/results.js";
import { adjustScreen, checkScreen } from "./screens/check.js";
import { controlScreen } from "./screens/control.js";
import { designScreen } from "./screens/design.js";
import { plantScreen } from "./screens/plant.js";
import { catalogueScreen, studiesScreen } from "./screens/studies.js";
import { trialsScreen } from "./screens/trials.js";
import { workspace } from "./workspace.js";

/** @typedef {{ element: HTMLElement, refresh?: () => unknown }} Screen */

/** @type {Record<string, Record<string, [string, () => Screen]>>} By group, then by address. */
const GROUPS = {
  Recipe: { design: ["Design", designScreen], check: ["Check", checkScreen], plant: ["Plant", plantScreen] },
  Laboratory: {
    results: ["Results", resultsScreen],
    trials: ["Trials", trialsScreen],
    adjust: ["Adjust", adjustScreen],
    control: ["Control", controlScreen],
  },
  Planning: { catalogue: ["Catalogue", catalogueScreen], studies: ["Studies", studiesScreen] },
};
const SCREENS = new Map(Object.values(GROUPS).flatMap(Object.entries));

/** What follows a change of a value. */
let refresh = () => {};
let shown = "";

/**
 * Builds the screen again, with the focus and the scrolling where they were.
 * @param {() => void} build
 */
function keepingPlace(build) {
  const panes = () => [...document.querySelectorAll("main, .pane")];
  const scrolled = panes().map((pane) => pane.scrollTop);
  const parts = [".tools", ".answer"].map((selector) => ({ selector, old: document.querySelector(selector) }));
  keepingFocus(() => {
    build();
    // The last result stands in until the new one comes, so that the page does not flash.
    for (const { selector, old } of document.querySelector(".run") ? [] : parts) {
      document.querySelector(`${selector}:empty`)?.append(...(old?.childNodes ?? []));
    }
  });
  panes().forEach((pane, index) => (pane.scrollTop = scrolled[index] ?? 0));
}

function show() {
  const name = SCREENS.has(location.hash.slice(1)) ? location.hash.slice(1) : "design";
  const [title, makeScreen] = /** @type {[string, () => Screen]} */ (SCREENS.get(name));
  const build = () => {
    const [screen, updateFiles] = [makeScreen(), showFiles()];
    fill(fixture("main"), h("h1", { class: "spoken" }, title), screen.element);
    refresh = () => {
      updateFiles();
      screen.refresh?.();
    };
    updateFiles();
  };
  if (name === shown) keepingPlace(build);
  else {
    build();
    fixture("main").scrollTop = 0;
  }
  shown = name;
  document.title = `${title} · ${workspace.job.name} · mixwright`;
  for (const link of document.querySelectorAll("nav a"))
    link.setAttribute("aria-current", link.getAttribute("href") === `#${name}` ? "page" : "false");
  refresh();
}

/** Takes up what other programs have changed in the folder, unless it would cost a change of ours. */
async function lookAgain() {
  try {
    const before = JSON.stringify(workspace.files);
    await workspace.list();
    await workspace.open(workspace.job.name);
    if (JSON.stringify(workspace.files) !== before) workspace.rebuild();
  } catch (fault) {
    // The next request or save says what is wrong, at its own place.
    if (!(fault instanceof Fault)) throw fault;
  }
}

async function openWorkspace() {
  for (;;) {
    try {
      return await workspace.start();
    } catch (fault) {
      if (!(fault instanceof Fault && fault.status === 401)) throw fault;
      const token = await askText("This server needs its token", "Token", "", "Open");
      if (!token) throw fault;
      useToken(token.replace(/[^!-~]/g, ""));
    }
  }
}

function listen() {
  workspace.addEventListener("change", () => refresh());
  workspace.addEventListener("rebuild", show);
  addEventListener("hashchange", show);
  addEventListener("focus", lookAgain);
  addEventListener("beforeunload", (event) => {
    if ([...workspace.drafts.values()].some((draft) => draft.isChanged)) event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || document.querySelector("dialog")) return;
    event.preventDefault();
    saveBoth();
  });
  // A file that misses its place must not take the place of the app.
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
  fixture("#skip").addEventListener("click", () => fixture("main").focus());
}

/** A price can be changed beside the job, so the key saves whichever of the two has changed. */
async function saveBoth() {
  const [first, second] = shown === "plant" ? [workspace.plant, workspace.job] : [workspace.job, workspace.plant];
  await save(first);
  if (second.isChanged && second !== first) await save(second);
}

try {
  await openWorkspace();
  const links = Object.entries(GROUPS).map(([group, screens]) =>
    h(
      "div",
      {},
      h("span", {}, group),
      Object.entries(screens).map(([name, [title]]) => h("a", { href: `#${name}` }, title)),
    ),
  );
  fill(fixture("nav"), links);
  fill(
    fixture("#side footer"),
    h("strong", {}, workspace.folder),
    h("span", {}, `Version ${workspace.choices.engine}`),
  );
  listen();
  show();
} catch (fault) {
  fill(
    fixture("main"),
    h(
      "div",
      { class: "empty" },
      h("h2", {}, "The folder cannot be opened"),
      h("p", {}, fault instanceof Error ? fault.message : ""),
    ),
  );
}
