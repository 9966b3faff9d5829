// Starts the app, and keeps it in step with the folder.

import { faultInWords } from "./forms/faults.js";
import { loadSchemas } from "./forms/schema.js";
import { frame } from "./frame.js";
import { askText, notify, overlays, tell } from "./parts/dialogs.js";
import { hasTypedResults } from "./parts/due.js";
import { hasTypedSamples } from "./parts/sampling.js";
import { saveBoth } from "./parts/saving.js";
import { reconnected } from "./state/answers.js";
import { asFault, useToken } from "./state/api.js";
import { folder } from "./state/folder.js";
import { adoptBrowserAnswers, dropOutdatedAnswers } from "./state/settings.js";
import { act, h, mount, redraw } from "./view.js";
import { invitation } from "./widgets.js";

/** @import { Child } from "./view.js" */

const LOOK_MILLISECONDS = 2000;

/** @type {() => Child} */
let content = () => [];
/** The settings as they were last sent. */
let sent = "";
let isLooking = false;

function keepSettings() {
  const { settings } = folder;
  for (const table of dropOutdatedAnswers())
    notify(`${table} has changed, so what you said of its lines by their numbers is dropped.`);
  const now = JSON.stringify(settings.keys);
  if (!settings.isChanged || now === sent) return;
  sent = now;
  // A server that is away gets them when it is back.
  folder.save(settings, "mine").then(redraw, (error) => (asFault(error).status === 0 ? (sent = "") : tell(error)));
}

/** Takes up what others have changed. If the server is away, the next request says so. */
async function look() {
  if (document.hidden || isLooking) return;
  isLooking = true;
  await folder.look().then(reconnected, asFault);
  isLooking = false;
  redraw();
}

async function openFolder() {
  for (;;) {
    const fault = await Promise.all([loadSchemas(), folder.start()]).then(() => undefined, asFault);
    if (fault?.status !== 401) return fault;
    const token = await askText("This server needs its token", "Token", "", "Open");
    if (!token) return fault;
    useToken(token.replace(/[^!-~]/g, ""));
  }
}

function listen() {
  setInterval(look, LOOK_MILLISECONDS);
  for (const name of ["focus", "visibilitychange", "hashchange"]) addEventListener(name, look);
  addEventListener("hashchange", redraw);
  addEventListener("beforeunload", (event) => {
    if ([...folder.drafts.values()].some((draft) => draft.isChanged) || hasTypedSamples() || hasTypedResults())
      event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!document.querySelector("dialog")) act(saveBoth);
  });
  // A file that misses its place must not take the place of the app.
  for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
}

mount({ describe: () => [content(), overlays()], onFault: tell });
const fault = await openFolder();
if (fault) content = () => h("main", {}, invitation("The folder cannot be opened", faultInWords(fault)));
else {
  adoptBrowserAnswers();
  listen();
  content = () => {
    keepSettings();
    folder.remember();
    return frame();
  };
}
redraw();
