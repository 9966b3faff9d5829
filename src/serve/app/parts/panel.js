// The result beside a form, which follows the form as it changes.

import { Fault, call, json } from "../api.js";
import { button, fill, fromServer, h, keepingFocus, morph } from "../dom.js";
import { clearFault, showFault } from "../forms/faults.js";
import { workspace } from "../workspace.js";
import { download, notify, showSheet, telling } from "./dialogs.js";

/** @import { Keys, Query } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @typedef {{ body: Keys, query: Query }} Request */

/** A result is dimmed once its successor takes longer than this. */
const PATIENCE_MILLISECONDS = 300;

/** @type {Record<string, [string, string]>} A status in words, and how good it is. */
const VERDICTS = {
  optimal: ["Proven best", "good"],
  feasible: ["Not proven best", "doubtful"],
  infeasible: ["No recipe", "bad"],
  trial: ["Trial recipe only", "doubtful"],
  unknown: ["No recipe found", "doubtful"],
  pass: ["Passes", "good"],
  unproven: ["Unproven", "doubtful"],
  conforming: ["Conforms", "good"],
  nonconforming: ["Does not conform", "bad"],
  fail: ["Fails", "bad"],
};

/** @type {Record<string, [string, string]>} A download in words, and the end of its name. */
const FORMATS = {
  xlsx: ["Workbook", ".xlsx"],
  csv: ["CSV", ".csv"],
  json: ["JSON", ".json"],
  html: ["Page to print", ".html"],
  bom: ["Bill of materials", "-bom.csv"],
  odoo: ["Bill for Odoo", "-odoo.csv"],
  erpnext: ["Bill for ERPNext", "-erpnext.csv"],
};

/**
 * Runs one request at a time, and then again if it was asked for meanwhile. So a slider never
 * builds a queue, and the last answer is always that of the last change.
 * @param {(isOutdated: () => boolean) => Promise<void>} work
 */
function latest(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work(() => isWanted);
      }
    } finally {
      isRunning = false;
    }
  };
}

export class Panel {
  tools = h("div", { class: "tools" });
  banner = h("div", { role: "alert" });
  body = h("div", { class: "answer" });
  element = h("section", { class: "result", "aria-label": "Result" }, this.banner, this.tools, this.body);

  /** @param {HTMLElement} form Where faults are shown. */
  constructor(form) {
    this.form = form;
  }

  /**
   * @param {Keys} view
   * @param {Child[]} [tools]
   */
  show(view, tools = []) {
    const report = fromServer(view.html);
    for (const remedy of report.querySelectorAll("[data-set]")) {
      const apply = () =>
        notify("The change is made.", { undo: workspace.apply(JSON.parse(remedy.getAttribute("data-set") ?? "")) });
      remedy.append(button("Apply", apply));
    }
    const [verdict, grade] = VERDICTS[verdictOf(view.answer)] ?? [];
    if (verdict) report.querySelector("h1")?.after(h("span", { class: `verdict ${grade}` }, verdict));
    report.querySelector("header")?.after(h("div", { class: "figures" }, (view.figures ?? []).map(figure)));
    this.present(report, tools);
  }

  /**
   * @param {HTMLElement} content
   * @param {Child[]} [tools]
   */
  present(content, tools = []) {
    this.clear();
    keepingFocus(() => {
      fill(this.tools, tools);
      if (this.body.firstChild) morph(this.body.firstChild, content);
      else fill(this.body, content);
    });
  }

  /**
   * What to do before there is a result.
   * @param {string} title
   * @param {string} advice
   */
  invite(title, advice) {
    this.present(h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice)));
  }

  clear() {
    clearFault(this.form);
    fill(this.banner);
    this.markStale(false);
  }

  /** A result that no longer answers the form is greyed, and nothing can be taken from it. */
  markStale(/** @type {boolean} */ isStale) {
    this.element.classList.toggle("stale", isStale);
    this.tools.inert = this.body.inert = isStale;
  }

  /** @param {unknown} fault */
  fail(fault) {
    if (!(fault instanceof Fault)) throw fault;
    const isShown = showFault(this.form, fault);
    const isPlants = !isShown && fault.key?.startsWith("materials") && location.hash !== "#plant";
    const isOfForm = !fault.file || fault.file === "draft_plant";
    const message = isOfForm ? [fault.key, fault.reason].filter(Boolean).join(": ") : fault.message;
    fill(
      this.banner,
      h("div", { class: "banner" }, h("span", {}, message), isPlants && h("a", { href: "#plant" }, "Open the plant")),
    );
    this.markStale(true);
  }

  /**
   * Gives what asks a command again, and shows its answer.
   * @param {string} command
   * @param {() => Request | undefined} makeRequest Undefined if there is nothing to ask yet.
   * @param {(view: Keys, request: Request) => Child[]} [makeTools]
   */
  follow(command, makeRequest, makeTools = () => []) {
    return this.keepUp(async () => {
      const request = makeRequest();
      const view = request && (await json("POST", command, inFormat(request, "view")));
      return () => request && this.show(view, makeTools(view, request));
    });
  }

  /**
   * Gives what loads a result again, and shows it or its fault.
   * @param {() => Promise<() => unknown>} load Gives what puts the result on the screen.
   */
  keepUp(load) {
    return latest(async (isOutdated) => {
      this.element.setAttribute("aria-busy", "true");
      const dimming = setTimeout(() => this.element.classList.add("slow"), PATIENCE_MILLISECONDS);
      try {
        (await load())();
      } catch (fault) {
        if (!isOutdated()) this.fail(fault);
      }
      clearTimeout(dimming);
      this.element.classList.remove("slow");
      this.element.removeAttribute("aria-busy");
    });
  }
}

/**
 * A design's status, or whether production conforms, which takes at least one mix that is judged.
 * @param {Keys | null} answer
 */
function verdictOf(answer) {
  if (answer?.status) return answer.status === "infeasible" && answer.trial ? "trial" : answer.status;
  if (answer?.conforms === false) return "nonconforming";
  return answer?.conforms && answer.mixes.some((/** @type {Keys} */ mix) => mix.conforms) ? "conforming" : "";
}

/** @param {Keys} shown */
function figure({ label, value, unit }) {
  return h("div", {}, h("span", { class: "label" }, label), h("strong", {}, value), h("span", { class: "unit" }, unit));
}

/**
 * @param {Request} request
 * @param {string} format
 */
export function inFormat({ body, query }, format) {
  return { body, query: { ...query, format } };
}

/**
 * A name for a download, after the job's.
 * @param {string} ending
 */
export function fileName(ending) {
  return workspace.job.stem.slice(workspace.job.folder.length) + ending;
}

/**
 * @param {string} command
 * @param {Request} request
 * @param {string} format
 */
export async function fetchAs(command, request, format) {
  return (await call("POST", command, inFormat(request, format))).blob();
}

/**
 * A button that opens a page to print.
 * @param {string} title
 * @param {() => Promise<Blob | undefined>} fetchPage
 */
export function sheetButton(title, fetchPage) {
  const open = async () => {
    const page = await fetchPage();
    if (page) await showSheet(title, page, fileName(`-${title.toLowerCase().replaceAll(" ", "-")}.html`));
  };
  return button(title, telling(open));
}

/**
 * @param {string[]} formats
 * @param {(format: string) => Promise<Blob | undefined>} fetchFile
 * @param {string} [suffix] After the job's name.
 */
export function downloadMenu(formats, fetchFile, suffix = "") {
  const fetchAndSave = async (/** @type {string} */ format) => {
    menu.open = false;
    const file = await fetchFile(format);
    if (file) download(file, fileName(suffix + FORMATS[format][1]));
  };
  const items = formats.map((format) => button(FORMATS[format][0], () => telling(fetchAndSave)(format)));
  const menu = h("details", { class: "menu" }, h("summary", {}, "Download"), h("div", {}, items));
  menu.addEventListener("keydown", (event) => (menu.open &&= event.key !== "Escape"));
  menu.addEventListener(
    "focusout",
    (event) => (menu.open &&= !event.relatedTarget || menu.contains(/** @type {Node} */ (event.relatedTarget))),
  );
  return menu;
}
