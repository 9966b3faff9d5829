// A headless Chromium that has the app open, on a server of our own.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { Server } from "./server.js";

/** The program that a variable of the environment names, or the first of some on the PATH. */
export function program(variable, ...names) {
  const onPath = names.flatMap((name) =>
    process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)),
  );
  return process.env[variable] ?? onPath.find((file) => fs.existsSync(file));
}

export function launch() {
  return chromium.launch({
    executablePath: program("CHROMIUM", "chromium"),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** A cost as reports print it. `toFixed` alone would round 90.195 down. */
export function money(cost) {
  return (Math.round(cost * 100) / 100).toFixed(2);
}

export class App {
  /** Scripts that threw, pages that are missing, and requests to anywhere else. */
  faults = [];

  /** Each has a browser's profile of its own. */
  static async open(browser, server, { screen = "design", width = 1440, height = 900, signer = "Lab" } = {}) {
    const page = await browser.newPage({ viewport: { width, height } });
    const app = Object.assign(new App(), { server, page });
    page.setDefaultTimeout(Number(process.env.MIXWRIGHT_PATIENCE ?? 30) * 1000);
    page.on("pageerror", (error) => app.faults.push(error.stack));
    page.on("dialog", (dialog) => dialog.accept());
    page.on("response", (response) => {
      const isOurs = response.url().startsWith(server.address) || response.url().startsWith("blob:");
      const isApi = response.url().includes("/api/");
      if (!isOurs || response.status() >= (isApi ? 500 : 400))
        app.faults.push(`${response.status()} ${response.url()}`);
    });
    if (signer) await page.addInitScript((name) => localStorage.setItem("mixwright.signer", name), signer);
    await page.goto(`${server.address}/#${screen}`);
    return app;
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.faults, []);
  }

  /** In the dialog, if one is open. */
  field(label) {
    const inReach = this.page.locator(":is(dialog, body:not(:has(dialog))) :is(input, select):visible");
    return this.page.getByLabel(label, { exact: true }).and(inReach);
  }

  /** A field of the dialog, once that is open. */
  asked(label) {
    return this.page.locator("dialog").getByLabel(label, { exact: true });
  }

  /** In the dialog, if one is open. */
  button(name) {
    return this.page.getByRole("button", { name, exact: true }).last();
  }

  click(name) {
    return this.button(name).click();
  }

  async go(screen) {
    await this.page.locator("nav").getByRole("link", { name: screen, exact: true }).click();
    await this.page.locator("nav [aria-current]", { hasText: screen }).waitFor();
  }

  unfold(title) {
    return this.page.locator("summary", { hasText: title }).first().click();
  }

  /** Waits until an element has this text. */
  sees(selector, text) {
    return this.page.locator(selector, { hasText: text }).first().waitFor();
  }

  /** Waits until every result has come. */
  async settled() {
    await this.page.waitForFunction(() => document.querySelector("main") && !document.querySelector("[aria-busy]"));
  }

  /** Waits until the result is up to date, and costs this much. */
  costs(cost) {
    return this.sees(".result:not(.stale, [aria-busy]) .figures > :first-child strong", money(cost));
  }

  async save(what) {
    await this.click(`Save the ${what}`);
    await this.button(`Save the ${what}`).waitFor({ state: "hidden" });
  }

  upload(name, content) {
    return this.page
      .locator("input[type=file]")
      .first()
      .setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });
  }

  /** The text of the file that an action downloads. */
  async downloaded(action) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return fs.readFileSync(await file.path(), "utf8");
  }

  /** The text of a file from the menu of downloads. */
  async download(label) {
    await this.page.locator(".menu summary").last().click();
    return this.downloaded(() => this.click(label));
  }

  /** The text of the sheet that is open, which is then closed. */
  async sheet() {
    const text = await this.page.frameLocator("dialog iframe").locator("body:has(h1)").innerText();
    await this.page.locator("dialog").getByRole("button", { name: "Close" }).click();
    return text;
  }
}

/** Gives `test` for one file's tests: they share a browser, and each has a server and an app of its own. */
export function inBrowser() {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());
  return (name, options, work) =>
    test(name, async () => {
      const [server, apps] = [await Server.start(options), []];
      const open = async (own) => apps[apps.push(await App.open(browser, server, { ...options, ...own })) - 1];
      try {
        await work(await open(), server, open);
      } catch (error) {
        const said = await apps[0]?.page.locator(".notice, .fault, .banner, .question, dialog").allInnerTexts();
        throw new Error(`The app says ${JSON.stringify(said)}`, { cause: error });
      } finally {
        await Promise.all(apps.map((app) => app.close())).finally(() => server.close());
      }
    });
}
