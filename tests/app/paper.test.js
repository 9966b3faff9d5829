// Tickets and submittals as a printer gets them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { inBrowser } from "./harness.js";
import { register, withBook } from "./works.js";

const test = inBrowser();

/** In points. */
const PAPERS = { A4: [595, 842], Letter: [612, 792] };
/** What an office printer cannot reach: a quarter of an inch. */
const EDGE = 18;

/** The open sheet on each paper, as the words of its pages. None may lie at an edge, and none be left out. */
async function printed(app) {
  const sheet = await app.page.context().browser().newPage();
  await sheet.setContent(await app.page.locator("dialog iframe").getAttribute("srcdoc"));
  await app.click("Close");
  const prints = [];
  for (const [format, [width, height]] of Object.entries(PAPERS)) {
    const input = await sheet.pdf({ format, preferCSSPageSize: true });
    const boxes = execFileSync("pdftotext", ["-bbox", "-", "-"], { input, encoding: "utf8" });
    const pages = [...boxes.matchAll(/<page width="(.*?)" height="(.*?)">([^]*?)<\/page>/g)].map(([, ...page]) => {
      assert.ok(Math.abs(page[0] - width) < 2 && Math.abs(page[1] - height) < 2, `${format}: ${page[0]} × ${page[1]}`);
      const words = [...page[2].matchAll(/xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g)];
      for (const [, left, top, right, bottom, word] of words)
        assert.ok(Math.min(left, top, width - right, height - bottom) >= EDGE, `${format}: ${word} is at the edge`);
      return words.map((word) => word[5]);
    });
    const onPaper = new Set(pages.flat());
    for (const cell of await sheet.locator("td.number").allInnerTexts())
      for (const word of cell.match(/\S+/g) ?? []) assert.ok(onPaper.has(word), `${format} lacks ${word}`);
    prints.push(pages);
  }
  await sheet.close();
  return prints;
}

test(
  "a ticket fits one page of A4 or Letter, and a submittal loses no test",
  { screen: "recipes?code=RC25", prepare: withBook(register()) },
  async (app, server) => {
    const { batch } = server.cli("check", "plant.toml", "--recipe", "RC25", "--volume", "3");
    await app.click("Ticket");
    await app.asked("Volume, m³").fill("3");
    await app.click("Show the ticket");
    for (const pages of await printed(app)) {
      assert.equal(pages.length, 1);
      assert.ok(pages[0].includes(batch[0].kg.toFixed(1)) && pages[0].includes("Batched"), String(pages));
    }

    await app.click("Submittal");
    const tests = server.read("register.csv").matchAll(/^\d+,([\d-]+),RC25,.*,[\d.]+$/gm);
    const days = [...tests].map(([, day]) => day).slice(-30);
    assert.equal(days.length, 30);
    for (const pages of await printed(app)) for (const day of days) assert.ok(pages.flat().includes(day), day);
  },
);
