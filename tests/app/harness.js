// A server of our own over a scratch folder, and a headless Chromium that has the app open.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const BINARY = path.resolve(process.env.MIXWRIGHT ?? path.join(ROOT, "target/debug/mixwright"));

/** The browser that `CHROMIUM` names, or the one on the PATH. */
export function launch() {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((file) => fs.existsSync(file));
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A cost as reports print it. `toFixed` alone would round 90.195 down. */
export function money(cost) {
  return (Math.round(cost * 100) / 100).toFixed(2);
}

export class App {
  /** Scripts that threw, pages that are missing, and requests to anywhere else. */
  faults = [];

  static async open(browser, { screen = "design", files = {}, flags = [], width = 1440, height = 900 } = {}) {
    const app = new App();
    app.scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mixwright-app-"));
    app.folder = path.join(app.scratch, "Riverside works");
    const server = spawn(BINARY, ["serve", app.folder, "--port", "0", ...flags], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    app.server = server;
    [app.address] = await once(readline.createInterface(server.stdout), "line");
    for (const [name, content] of Object.entries(files)) app.write(name, content);

    const page = await browser.newPage({ viewport: { width, height } });
    app.page = page;
    page.setDefaultTimeout(30_000);
    page.on("pageerror", (error) => app.faults.push(error.stack));
    page.on("dialog", (dialog) => dialog.accept());
    page.on("response", (response) => {
      const isOurs = response.url().startsWith(app.address) || response.url().startsWith("blob:");
      const isApi = response.url().includes("/api/");
      if (!isOurs || response.status() >= (isApi ? 500 : 400))
        app.faults.push(`${response.status()} ${response.url()}`);
    });
    await page.goto(`${app.address}/#${screen}`);
    return app;
  }

  async close() {
    await this.page.close();
    this.server.kill();
    fs.rmSync(this.scratch, { recursive: true });
    assert.deepEqual(this.faults, []);
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, name), content);
  }

  read(name) {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  /** What the command line says in the same folder. */
  cli(...words) {
    const run = spawnSync(BINARY, [...words, "--format", "json"], { cwd: this.folder, encoding: "utf8" });
    assert.ok(run.status < 2, run.stderr);
    return JSON.parse(run.stdout);
  }

  field(label) {
    return this.page.getByLabel(label, { exact: true }).and(this.page.locator("input, select"));
  }

  click(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  go(screen) {
    return this.page.getByRole("link", { name: screen, exact: true }).click();
  }

  /** Waits until an element has this text. */
  sees(selector, text) {
    return this.page.locator(selector, { hasText: text }).first().waitFor();
  }

  /** Waits until the result is up to date, and costs this much. */
  costs(cost) {
    return this.sees(".result:not(.stale) .figures > :first-child strong", money(cost));
  }

  async save(what) {
    const button = this.page.getByRole("button", { name: `Save the ${what}` });
    await button.click();
    await button.waitFor({ state: "hidden" });
  }

  upload(name, content) {
    return this.page
      .locator("input[type=file]")
      .first()
      .setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });
  }

  /** The text of a file from the menu of downloads. */
  async download(label) {
    await this.page.locator(".menu summary").click();
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.click(label)]);
    return fs.readFileSync(await file.path(), "utf8");
  }

  /** The text of the sheet that is open, which is then closed. */
  async sheet() {
    const body = this.page.frameLocator("dialog iframe").locator("body:has(h1)");
    const text = await body.innerText();
    await this.page.locator("dialog").getByRole("button", { name: "Close" }).click();
    return text;
  }
}

/** Gives `test` for one file's tests: they share a browser, and each has an app of its own. */
export function inBrowser() {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());
  return (name, options, work) =>
    test(name, async () => {
      const app = await App.open(browser, options);
      try {
        await work(app);
      } finally {
        await app.close();
      }
    });
}
