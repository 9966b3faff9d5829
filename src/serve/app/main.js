// Starts the app, and shows the screen that the address names.

import { Fault, useToken } from "./api.js";
import { fill, fixture, h } from "./dom.js";
import { askText } from "./parts/dialogs.js";
import { save, showFiles } from "./parts/files.js";
import { checkScreen } from "./screens/check.js";
import { designScreen } from "./screens/design.js";
import { plantScreen } from "./screens/plant.js";
import { catalogueScreen, studiesScreen } from "./screens/studies.js";
import { workspace } from "./workspace.js";

/** @typedef {{ element: HTMLElement, refresh?: () => unknown }} Screen */

/** @type {Record<string, Record<string, [string, () => Screen]>>} By group, then by address. */
const GROUPS = {
  Recipe: { design: ["Design", designScreen], check: ["Check", checkScreen], plant: ["Plant", plantScreen] },
  Planning: { catalogue: ["Catalogue", catalogueScreen], studies: ["Studies", studiesScreen] },
};
const SCREENS = new Map(Object.values(GROUPS).flatMap(Object.entries));
const CONTROLS = "input, select, button, summary";

/** What follows a change of a value. */
let refresh = () => {};
let shown = "";

/**
 * What tells a control apart from the others, across a rebuild.
 * @param {Element} control
 */
function identity(control) {
  const own = ["aria-label", "name", "value"].map((name) => control.getAttribute(name));
  const label = control.closest("label")?.firstChild?.textContent ?? control.firstChild?.textContent;
  return JSON.stringify([control.closest("[data-key]")?.getAttribute("data-key"), control.tagName, label, own]);
}

/**
 * Builds the screen again, with the focus and the scrolling where they were.
 * @param {() => void} build
 */
function keepingPlace(build) {
  const focused = document.activeElement?.matches(CONTROLS) && identity(document.activeElement);
  const panes = () => [...document.querySelectorAll("main, .pane")];
  const [scrolled, result] = [panes().map((pane) => pane.scrollTop), document.querySelector(".answer")];
  build();
  // The last result stands in until the new one comes, so that the page does not flash.
  const empty = document.querySelector(".answer:empty");
  if (empty && result && !document.querySelector(".run")) fill(empty, [...result.childNodes]);
  panes().forEach((pane, index) => (pane.scrollTop = scrolled[index] ?? 0));
  const same = [...document.querySelectorAll(CONTROLS)].find((control) => identity(control) === focused);
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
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
  else build();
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
    save(shown === "plant" ? workspace.plant : workspace.job);
  });
  // A file that misses its place must not take the place of the app.
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
  fixture("#skip").addEventListener("click", () => fixture("main").focus());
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
