// The screens of the studies and the catalogue.

import assert from "node:assert/strict";
import { inBrowser, money } from "./harness.js";

const test = inBrowser();

/** Runs the study, and compares its costs with the command line's for the saved job. */
async function runs(app, label = "Run the study") {
  await app.click(label);
  await app.page.locator(".result:not(.stale) .report svg").first().waitFor();
  const name = await app.page.locator("#files select").first().inputValue();
  await app.click("Save the job");
  if (name !== "first-job.toml") await app.click("Save");
  await app.sees(".notice", `Saved ${name}`);
  const study = app.cli("study", name);
  await app.sees(".report td", money(study.rows[1].cost));
  return study;
}

test("a sweep is typed, run, plotted and downloaded", { screen: "studies" }, async (app) => {
  await app.click("Set up the sweep");
  await app.field("Step").fill("100");
  await app.field("Add something to vary").selectOption("concrete.consistency");
  await app.field("Values of Consistency").fill("S2, S9");
  await app.click("Run the study");
  await app.sees(".entry .fault", "S9");
  await app.field("Values of Consistency").fill("S2, S3");
  await app.click("Add a scenario");
  await app.field("Name").fill("dear ash");
  await app.click("Add");
  await app.field("Add a change").selectOption("materials.ash.price");
  await app.field("Price of Fly ash in dear ash").fill("99");
  const study = await runs(app);
  assert.equal(study.rows.length, 6);
  assert.deepEqual(JSON.parse(await app.download("JSON")), study);
});

test(
  "a long study shows its progress, lets the design answer, and is cancelled",
  { screen: "studies" },
  async (app) => {
    await app.click("Set up the sweep");
    await app.field("Step").fill("0.0025");
    await app.click("Run the study");
    await app.page.waitForFunction(() => document.querySelector("progress")?.value > 0);
    await app.go("Design");
    await app.costs(app.cli("design", "first-job.toml").cost);
    await app.go("Studies");
    const stopped = app.page.waitForResponse((response) => response.request().method() === "DELETE");
    await app.click("Cancel");
    assert.equal((await stopped).status(), 204);
    await app.sees(".run", "Cancelled");
  },
);

test("each other kind of study runs from its form", { screen: "studies" }, async (app) => {
  await app.field("Carbon front").check();
  await app.click("Set up the carbon front");
  await app.field("Points").fill("3");
  assert.equal((await runs(app)).rows.length, 3);

  await app.field("Price risk").check();
  await app.click("Set up the price risk");
  await app.field("Lowest price of Fly ash").fill("30");
  await app.field("Highest price of Fly ash").fill("90");
  await app.field("Samples").fill("20");
  assert.equal((await runs(app)).rows.length, 20);

  await app.field("Order book").check();
  await app.click("Set up the order book");
  await app.click("Add a product");
  await app.field("Class 2").fill("C20");
  await app.click("Run the study");
  await app.sees('[data-key="study.order_book.products.1.class"] .fault', "ambiguous");
  await app.field("Class 2").fill("C20/25");
  await app.field("Fly ash").fill("50");
  assert.equal((await runs(app)).kind, "order_book");

  await app.field("Audit").check();
  await app.click("Set up the audit");
  await app.upload(
    "today.csv",
    "name,class,cem_i,water,sand,gravel_16\nA,C20/25,330,180,780,1070\nB,C25/30,380,180,760,1050\n",
  );
  await app.page.locator("option:checked", { hasText: "today.csv" }).waitFor({ state: "attached" });
  assert.equal((await runs(app)).kind, "audit");
  assert.equal(app.cli("study", "first-job.toml").kind, "pareto");
});

test("a catalogue gives a price list", { screen: "catalogue" }, async (app) => {
  await app.click("Set up the catalogue");
  await app.field("Exposure 1").fill("XC1");
  await app.field("Class 1").fill("C20/25, C25/30, C30/37");
  await app.field("Haulage").fill("12");
  await app.field("Margin, of the price").fill("20");
  const { rows } = await runs(app, "Design the catalogue");
  assert.equal(rows.length, 3);
  await app.sees(".report td", money((rows[2].cost + 12) / 0.8));
});
