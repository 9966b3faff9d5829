// A seeded random walk in two browsers over one folder, with reloads and restarts.
// MIXWRIGHT_WALK sets the count of actions, and MIXWRIGHT_SEED another walk.

import assert from "node:assert/strict";
import { inBrowser } from "./harness.js";
import { register, seeded, withBook } from "./works.js";

const ACTIONS = Number(process.env.MIXWRIGHT_WALK ?? 150);
const SEED = Number(process.env.MIXWRIGHT_SEED ?? 1);

const ENTRIES = ["", "0", "2", "4", "14,5", "28", "45", "120", "300", "-1", "3/4 in", "C25/30", "RC25", "<i>x</i>"];
/** These would take away, on purpose, what the walk has saved and expects to find. */
const SPARED = /^(Code of |Undo entry |Remove it all the same|Print$)/;
/** The materials whose item codes the walk saves: each browser has its own. */
const OWN_MATERIALS = [
  ["cem_i", "sand"],
  ["water", "gravel_16"],
];

/** Runs in the page, and counts what it still waits for. An action's next call starts before its last is counted off. */
function countCalls() {
  window.calls = 0;
  for (const [owner, name] of [
    [window, "fetch"],
    [Response.prototype, "json"],
    [Response.prototype, "blob"],
    [Blob.prototype, "text"],
  ]) {
    const call = owner[name];
    owner[name] = function (...given) {
      window.calls++;
      return call.apply(this, given).finally(() => setTimeout(() => window.calls--));
    };
  }
}

/** Runs in the page, and uses one of the controls in reach. Says what it did. */
function useAnyControl({ shares: [place, which, choice], entries, spared }) {
  const pick = (items, share) => items[Math.floor(share * items.length)];
  const nameOf = (own) => own.getAttribute("aria-label") ?? (own.closest("label") ?? own).textContent;
  const scope = [...document.querySelectorAll("dialog")].at(-1) ?? document.body;
  const inReach = (selector) =>
    [...scope.querySelectorAll(selector)].filter(
      (own) => own.checkVisibility() && !own.closest("[inert], :disabled") && !spared.test(nameOf(own)),
    );
  const kinds = ["button, main a, summary", "button", "select, [type=radio]", "input:not([type=file])"];
  const control = pick(
    pick(
      kinds.map(inReach).filter((own) => own.length > 0),
      place,
    ),
    which,
  );
  if (!control.matches("select, input:not([type=radio], [type=checkbox])")) {
    control.click();
    return `presses ${nameOf(control)}`;
  }
  control.focus();
  control.value = control.options ? pick(control.options, choice).value : pick(entries, choice);
  for (const name of ["input", "change"]) control.dispatchEvent(new Event(name));
  if (control.dataset.column) control.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
  return `sets ${nameOf(control)} to ${control.value}`;
}

class Walk {
  random = seeded(SEED);
  codes = new Map();
  tickets = new Map();
  recipesCompared = 0;

  constructor(server, apps) {
    Object.assign(this, { server, apps });
    this.start = Object.fromEntries(["plant.toml", "first-job.toml"].map((name) => [name, server.read(name)]));
  }

  pick(items) {
    return items[Math.floor(this.random() * items.length)];
  }

  rest(app) {
    return app.page.waitForFunction(() => window.calls === 0 && document.querySelector("main"), null, { polling: 5 });
  }

  /** Brings a browser to what the folder holds: no question open, nothing unsaved, and the first job and its plant. */
  async tidy(app, job = "first-job.toml") {
    const press = async (selector) => {
      for (await this.rest(app); (await app.page.locator(selector).count()) > 0; await this.rest(app))
        await app.page.locator(selector).last().dispatchEvent("click");
    };
    await press("dialog .actions > :last-child");
    await app.page.evaluate(() => dispatchEvent(new Event("focus")));
    await this.rest(app);
    await app.field("Job").selectOption(job);
    await press("#files [aria-label^=Discard]");
    await press(".notice [aria-label=Close]");
  }

  async wander(app) {
    const shares = [this.random(), this.random(), this.random()];
    return app.page.evaluate(useAnyControl, { shares, entries: ENTRIES, spared: SPARED });
  }

  async changeScreen(app) {
    const links = app.page.locator("body:not(:has(dialog)) nav a");
    const link = this.pick(await links.all());
    await link?.dispatchEvent("click");
    return link?.innerText();
  }

  async reload(app) {
    const unsaved = () => app.page.locator("#files [aria-label^=Discard]").count();
    const before = await unsaved();
    await app.page.reload();
    await this.rest(app);
    // The other browser may have saved the same change.
    assert.ok((await unsaved()) <= before);
  }

  restart(app) {
    return this.server.restart(() => this.wander(app));
  }

  /** Someone with an editor puts back the first job, and the plant but for its item codes. */
  async mendFiles() {
    await this.findSaved();
    for (const [name, text] of Object.entries(this.start)) this.server.write(name, text);
    for (const [id, code] of this.codes)
      this.server.edit("plant.toml", `[materials.${id}]\n`, `[materials.${id}]\ncode = "${code}"\n`);
  }

  /** The other browser saves in between, so this one's save has to keep both. */
  async saveCodes() {
    const typed = this.apps.map((_, index) => [this.pick(OWN_MATERIALS[index]), `K${this.random().toFixed(6)}`]);
    await this.mendFiles();
    for (const [index, app] of this.apps.entries()) {
      await this.tidy(app);
      await app.go("Plant");
      await app.page.locator(`[data-key="materials.${typed[index][0]}.code"] input`).fill(typed[index][1]);
    }
    for (const app of this.apps) await app.save("plant");
    for (const [id, code] of typed) this.codes.set(id, code);
  }

  async enterSample(app) {
    const [ticket, slump] = [`W${this.tickets.size}`, this.pick([100, 120, 140])];
    await this.mendFiles();
    await this.tidy(app);
    await app.go("Samples");
    await this.rest(app);
    const cell = (column) => app.page.locator(`.sampling tr:last-child [data-column=${column}]`);
    await cell("ticket").focus();
    for (const entry of [ticket, "Tab", "Tab", "RC25", "Tab", String(slump), "Enter"])
      await (/^(Tab|Enter)$/.test(entry) ? app.page.keyboard.press(entry) : app.page.keyboard.insertText(entry));
    await app.sees(".notice", "Entered 1 sample");
    this.tickets.set(ticket, slump);
    await this.tidy(app);
  }

  async findSaved() {
    const { keys } = await (await fetch(`${this.server.address}/api/specs/plant.toml`)).json();
    for (const [id, code] of this.codes) assert.equal(keys.materials[id].code, code, id);
  }

  /** A saved job's design, and a recipe of the book, are the command line's. */
  async compare(app) {
    const { files } = await (await fetch(`${this.server.address}/api/files`)).json();
    const job = this.pick(files.filter(({ kind }) => kind === "job")).name;
    await this.tidy(app, job);
    await app.go("Design");
    await this.expectAnswer(app, "design", `./${job}`);
    if (job !== "first-job.toml" || !this.server.read(job).includes('"plant.toml"')) return;
    await app.page.evaluate(() => (location.hash = "recipes?code=RC30"));
    await app.sees(".revisions h1", "RC30");
    await this.expectAnswer(app, "check", "plant.toml", "--recipe", "RC30");
  }

  async expectAnswer(app, ...words) {
    const { status, stdout } = this.server.run(...words);
    if (status > 1) return app.page.locator(".result.stale .banner").waitFor();
    const { cost, recipe } = JSON.parse(stdout);
    if (recipe.length === 0) return app.sees(".result:not(.stale, [aria-busy]) .verdict:not(.good)", "ecipe");
    await this.rest(app);
    await app.page.locator(".result:not(.stale, [aria-busy]) .figures").first().waitFor();
    const isUs = (await app.page.locator(".figures .unit").first().innerText()).includes("yd³");
    this.recipesCompared++;
    return app.costs(isUs ? cost * 0.764554857984 : cost);
  }
}

/** How often each action is taken, of a hundred. */
const SHARES = { wander: 76, changeScreen: 12, compare: 4, reload: 3, restart: 1, saveCodes: 2, enterSample: 2 };
const CHOICES = Object.entries(SHARES).flatMap(([action, share]) => Array(share).fill(action));

inBrowser()(
  `after ${ACTIONS} random actions nothing has thrown, and nothing saved is lost`,
  { prepare: withBook(register({ days: 60 })) },
  async (first, server, open) => {
    const [walk, trail] = [new Walk(server, [first, await open()]), []];
    for (const { page } of walk.apps) {
      await page.addInitScript(countCalls);
      await page.reload();
    }
    try {
      while (trail.length < ACTIONS) {
        const [app, action] = [walk.pick(walk.apps), walk.pick(CHOICES)];
        trail.push(`${trail.length}: ${walk.apps.indexOf(app)} ${action} ${new URL(app.page.url()).hash}`);
        await walk.rest(app);
        trail[trail.length - 1] += ` ${(await walk[action](app)) ?? ""}`;
        await walk.rest(app);
        assert.deepEqual(app.faults, []);
      }
    } catch (error) {
      throw new Error(trail.slice(-25).join("\n"), { cause: error });
    }
    await walk.mendFiles();
    for (const app of walk.apps) await walk.compare(app);
    for (const [ticket, slump] of walk.tickets)
      assert.equal(server.cli("book", "samples", "plant.toml", "--ticket", ticket).samples[0].fresh.slump, slump);
    console.log(`Compared ${walk.recipesCompared} recipes, and found ${walk.tickets.size} entered samples.`);
    assert.ok(walk.recipesCompared > 0);
  },
);
