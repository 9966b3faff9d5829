// A short run in Firefox. Playwright drives only a build of its own, so this goes through WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { money, program } from "./harness.js";
import { Server } from "./server.js";
import { register, withBook } from "./works.js";

test("Firefox designs, saves, enters a result and shows every screen", async (context) => {
  const server = await Server.start({ prepare: withBook(register()) });
  context.after(() => server.close());
  const executablePath = program("FIREFOX", "firefox-esr", "firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
  context.after(() => browser.close());
  const [page, faults] = [await browser.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport({ width: 1440, height: 900 });
  const sees = (selector, text = "") =>
    page.waitForFunction(
      (own, wanted) => [...document.querySelectorAll(own)].some(({ textContent }) => textContent.includes(wanted)),
      { polling: 50 },
      selector,
      text,
    );
  const type = async (selector, text, key) => {
    await (await page.waitForSelector(selector)).type(text);
    await page.keyboard.press(key);
  };

  await page.goto(`${server.address}/#design`);
  await type('[aria-label="Strength class slider"]', "", "ArrowRight");
  await sees(".figures strong", money(server.cli("design", "first-job.toml", "--class", "C35/45").cost));
  await page.click('[aria-label="Save the job"]');
  await sees(".notice", "Saved");
  assert.match(server.read("first-job.toml"), /C35\/45/);

  await page.click('nav [href="#samples"]');
  await type('[aria-label="Strengths of 1007 at 7 days"]', "37,5 38", "Enter");
  await type("dialog input", "Lab", "Enter");
  await sees(".notice", "Entered");
  const [{ tests }] = server.cli("book", "samples", "plant.toml", "--ticket", "1007").samples;
  assert.deepEqual(tests, [{ age: 7, specimens: [37.5, 38] }]);

  for (const link of await page.$$("nav a")) {
    await link.click();
    await sees("main:not(:has([aria-busy], .banner)) > h1", await link.evaluate((own) => own.textContent));
  }
  assert.deepEqual(faults, []);
});
