// The time that each screen takes on a large book: 100,000 samples of 500 recipes, over five years.

import { App, launch } from "../../tests/app/harness.js";
import { Server } from "../../tests/app/server.js";
import { daysAgo, seeded } from "../../tests/app/works.js";

const [SAMPLES, RECIPES, DAYS] = [100_000, 500, 1800];
const CLASSES = ["C20/25", "C25/30", "C30/37", "C35/45", "C40/50"];

function fillBook(server) {
  const random = seeded(1);
  const mixes = Array.from({ length: RECIPES }, (_, index) => {
    const [cement, ash] = [265 + 40 * (index % 5) + Math.round(20 * random()), 30 + Math.round(30 * random())];
    const sand = Math.round(765 - 0.85 * (cement - 300) - 1.15 * (ash - 40));
    const row = [
      `M${index}`,
      daysAgo(DAYS),
      CLASSES[index % 5],
      "XC1",
      "S3",
      400,
      cement,
      ash,
      168,
      sand,
      320,
      770,
      2.6,
    ];
    return { row, mean: 27 * ((cement + 0.4 * ash) / 168 - 0.35) };
  });
  const samples = Array.from({ length: SAMPLES }, (_, index) => {
    const [old, { row, mean }] = [
      Math.floor(DAYS * (1 - (index + 1) / SAMPLES)),
      mixes[Math.floor(RECIPES * random())],
    ];
    const strength = mean + 7 * (random() + random() - 1);
    const results = [old > 7 ? (0.7 * strength).toFixed(1) : "", old > 28 ? strength.toFixed(1) : ""];
    return [index + 1, daysAgo(old), row[0], 110 + 5 * Math.floor(7 * random()), ...results];
  });
  const heads = "mix,valid from,class,exposure,consistency,volume,cem_i,ash,water,sand,gravel_8,gravel_16,pce";
  server.write("plant.toml", `book = "plant.db"\n${server.read("plant.toml")}`);
  server.write("recipes.csv", [heads, ...mixes.map(({ row }) => row)].join("\n"));
  server.write("register.csv", ["ticket,date,mix,slump,cube strength 7 d,cube strength 28 d", ...samples].join("\n"));
  for (const table of ["recipes.csv", "register.csv"]) server.cli("book", "add", "plant.toml", table);
}

const [server, browser] = [await Server.start({ prepare: fillBook }), await launch()];
const app = await App.open(browser, server, { screen: "plant" });
app.page.setDefaultTimeout(600_000);

/** Prints the time until everything has come and is painted, and the longest that the page did not respond. */
async function time(what, action) {
  await app.page.evaluate(() => (window.longest = 0));
  const start = performance.now();
  await action();
  await app.settled();
  const longest = await app.page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(window.longest)))),
  );
  const seconds = ((performance.now() - start) / 1000).toFixed(2);
  const faults = await app.page.locator(".banner, .notice.bad, .attention .fault").allInnerTexts();
  console.log(`${what.padEnd(26)}${seconds.padStart(7)} s, at most ${longest} ms without a response ${faults}`);
}

async function enterResult() {
  await app.page.locator(".due [data-column=strengths]").first().fill("48 49");
  await app.page.keyboard.press("Enter");
  await app.sees(".notice", "Entered 48 49");
}

try {
  await app.settled();
  await app.page.evaluate(() =>
    new PerformanceObserver((tasks) => {
      window.longest = Math.max(window.longest, ...tasks.getEntries().map(({ duration }) => duration));
    }).observe({ type: "longtask" }),
  );
  for (const screen of await app.page.locator("nav a").allInnerTexts()) await time(screen, () => app.go(screen));
  for (const [screen, label] of Object.entries({ Revise: "Revise the recipes", Silos: "Choose the stock" })) {
    await app.go(screen);
    await time(label, () => app.click(label));
  }
  await app.go("Samples");
  await time("Find a ticket", () => app.field("Find a ticket").fill("54321"));
  await time("Enter a result", enterResult);
  for (const screen of ["Design", "Control", "Today"]) await time(`${screen} after it`, () => app.go(screen));
} finally {
  await app.close();
  await Promise.all([browser.close(), server.close()]);
}
