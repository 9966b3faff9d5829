// Runs a study in the background of the server, with progress, cancelling and downloads.

import { Fault, call, json } from "../api.js";
import { button, fill, h } from "../dom.js";
import { workspace } from "../workspace.js";
import { Panel, downloadMenu, inFormat } from "./panel.js";

/** @import { Request } from "./panel.js" */

const POLL_MILLISECONDS = 120;

/** It outlives its screen, so a study goes on while the user looks at another. */
export class Runner {
  panel = new Panel(h("div"));
  controls = h("div", { class: "run" });
  /** @type {number | undefined} The study that is running. */
  id = undefined;
  /** What the result in view was asked with. */
  answered = "";

  /** @param {string} label Of its button. */
  constructor(label) {
    this.label = label;
    this.showIdle();
    addEventListener("pagehide", () => this.cancel());
  }

  request() {
    return workspace.request("batch", "measured");
  }

  showIdle(note = "") {
    const hadFocus = this.controls.contains(document.activeElement);
    const start = button(this.label, () => this.run(), { class: "primary" });
    fill(this.controls, start, h("span", { class: "hint", role: "status" }, note));
    if (hadFocus) start.focus();
  }

  /** Greys a result that the form has moved on from. */
  refresh() {
    const isStale = this.answered !== "" && this.answered !== JSON.stringify(this.request());
    this.panel.clear();
    this.panel.markStale(isStale);
    if (this.id === undefined) this.showIdle(isStale ? "The form has changed since this result." : "");
  }

  async run() {
    const request = this.request();
    try {
      const result = await this.inBackground(request, "view");
      if (!result) return;
      const fetchFile = async (/** @type {string} */ format) => (await this.inBackground(request, format))?.blob();
      this.panel.show(await result.json(), [
        downloadMenu(["xlsx", "csv", "json", "html", "bom", "odoo", "erpnext"], fetchFile, "-study"),
      ]);
      this.answered = JSON.stringify(request);
      this.refresh();
      this.controls.scrollIntoView({ behavior: "smooth" });
    } catch (fault) {
      this.panel.fail(fault);
    }
  }

  /**
   * Gives the result, or undefined if the study was cancelled.
   * @param {Request} request
   * @param {string} format
   */
  async inBackground(request, format) {
    this.cancel();
    let status = await json("POST", "studies", inFormat(request, format));
    const { id } = status;
    this.cancel();
    this.id = id;
    const bar = h("progress", { value: 0, "aria-label": "Progress" });
    const cancel = button("Cancel", () => [this.cancel(), this.showIdle("Cancelled.")]);
    fill(this.controls, cancel, bar, h("span", { class: "hint" }, `${status.cases.toLocaleString("en")} cases`));
    cancel.focus();
    try {
      for (let pause = 15; status.state === "running"; pause = POLL_MILLISECONDS) {
        await new Promise((resolve) => setTimeout(resolve, pause));
        if (this.id !== id) return undefined;
        status = await json("GET", `studies/${id}`);
        bar.value = status.progress;
      }
      return new Response(await (await call("GET", `studies/${id}/result`)).blob());
    } catch (fault) {
      if (this.id === id) throw fault;
    } finally {
      if (this.id === id) {
        this.cancel();
        this.showIdle();
      }
    }
  }

  /** Stops the study, or frees its result. */
  cancel() {
    // A server that is gone, or has forgotten the study, has nothing left to stop.
    const ignore = (/** @type {unknown} */ fault) => {
      if (!(fault instanceof Fault)) throw fault;
    };
    if (this.id !== undefined) call("DELETE", `studies/${this.id}`).catch(ignore);
    this.id = undefined;
  }
}
