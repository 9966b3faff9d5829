// Runs a study in the background of the server, with progress, cancelling and downloads.

import { inBackground } from "../state/answers.js";
import { asFault, refusal } from "../state/api.js";
import { folder } from "../state/folder.js";
import { h, redraw } from "../view.js";
import { button, counted } from "../widgets.js";
import { approveButton } from "./entries.js";
import { FOR_PRODUCTION, downloadMenu } from "./papers.js";
import { report } from "./report.js";
import { result } from "./result.js";

/** @import { StudyStatus, View } from "mixwright" */
/** @import { Kind } from "../forms/studies.js" */
/** @import { Fault, Request } from "../state/api.js" */
/** @import { Child } from "../view.js" */

/** It outlives its screen, so a study goes on while the user looks at another. */
export class Runner {
  /** @type {{ asked: string, view: View } | undefined} */
  #done;
  /** @type {{ asked: string, fault: Fault } | undefined} */
  #failed;
  /** @type {{ status?: StudyStatus } | undefined} */
  #running;
  #wasCancelled = false;

  /** @param {() => Request<"study">} makeRequest */
  constructor(makeRequest) {
    this.makeRequest = makeRequest;
  }

  /**
   * @param {Request<"study">} request
   * @param {string} format
   */
  async #fetch(request, format) {
    /** @type {{ status?: StudyStatus }} */
    const own = {};
    [this.#running, this.#wasCancelled] = [own, false];
    try {
      return await inBackground(request, format, (status) => {
        own.status = status;
        redraw();
        return this.#running === own;
      });
    } finally {
      if (this.#running === own) this.#running = undefined;
    }
  }

  async run() {
    const request = this.makeRequest();
    const asked = JSON.stringify(request);
    this.#failed = undefined;
    try {
      const text = await (await this.#fetch(request, "view"))?.text();
      if (text) this.#done = { asked, view: JSON.parse(text) };
    } catch (error) {
      this.#failed = { asked, fault: asFault(error) };
    }
    redraw();
  }

  get #isOutdated() {
    return this.#done !== undefined && this.#done.asked !== JSON.stringify(this.makeRequest());
  }

  /**
   * A download solves the study again, and must be of what is in view.
   * @param {Request<"study">} request
   * @param {string} format
   */
  async #download(request, format) {
    await folder.look();
    if (this.#isOutdated) throw refusal("This result is out of date. Run the study again.");
    return this.#fetch(request, format);
  }

  /** @param {string} label */
  #controls(label) {
    const { status } = this.#running ?? {};
    const cancel = () => ([this.#running, this.#wasCancelled] = [undefined, true]);
    const note = this.#wasCancelled
      ? "Cancelled."
      : this.#isOutdated && "Out of date: the form or a file has changed since this result.";
    return h(
      "div",
      { class: "run" },
      button(label, () => void (this.#running ?? this.run()), {
        class: "primary",
        "aria-disabled": this.#running && "true",
      }),
      this.#running && [
        h("progress", { value: status?.progress ?? 0, "aria-label": "Progress" }),
        button("Cancel", cancel),
      ],
      h("span", { class: "hint", role: "status" }, this.#running ? status && counted(status.cases, "case") : note),
    );
  }

  /**
   * @param {Kind} kind
   * @param {Child} form
   * @param {string} stem Of its downloads' names.
   */
  view(kind, form, stem) {
    const request = this.makeRequest();
    const fault = this.#failed?.asked === JSON.stringify(request) ? this.#failed.fault : undefined;
    const answer = { value: this.#done?.view, fault, isBusy: Boolean(this.#running), isOutdated: this.#isOutdated };
    const formats = ["xlsx", "csv", "json", "html", ...FOR_PRODUCTION];
    const outcome = result(answer, form, (view) => ({
      content: report(view),
      tools: [
        downloadMenu(request, formats, stem, (...asked) => this.#download(...asked)),
        kind.hasRecipes && approveButton(this.makeRequest),
      ],
    }));
    return h("div", { class: "outcome" }, this.#controls(kind.run ?? "Run the study"), outcome);
  }
}
