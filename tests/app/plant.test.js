// The plant's screen.

import assert from "node:assert/strict";
import { inBrowser } from "./harness.js";

const test = inBrowser();

test("a price and a grading are edited, and the file keeps its comments", { screen: "plant" }, async (app) => {
  const before = app.read("plant.toml");
  await app.field("Passing 1 mm").fill("20");
  await app.sees('[data-key="materials.sand.passing.1"] .fault', "the grading falls");
  await app.field("Passing 1 mm").fill("70");
  await app.field("Price of Sand 0/2").fill("19");
  await app.sees(".result:not(.stale) figcaption", "Sand 0/2");

  await app.go("Design");
  const sets = ["materials.sand.price=19", 'materials.sand.passing."1"=70'].flatMap((set) => ["--set", set]);
  await app.costs(app.cli("design", "first-job.toml", ...sets).cost);
  assert.equal(app.read("plant.toml"), before);
  await app.save("plant");
  assert.equal(app.read("plant.toml"), before.replace("price = 12\n", "price = 19\n").replace('"1" = 74', '"1" = 70'));
});

test("a material is added, and another removed", { screen: "plant" }, async (app) => {
  await app.click("Add a material");
  await app.field("Name").fill("Pit sand");
  await app.field("Kind").selectOption("sand");
  await app.click("Add");
  await app.sees('[data-key="materials.pit_sand.density"] .fault', "missing");
  await app.page.keyboard.type("2620");
  await app.field("Price of Pit sand").fill("3");
  await app.click("Remove Sand 0/2");
  await app.sees(".result:not(.stale) figcaption", "Pit sand");
  await app.save("plant");
  const used = app.cli("design", "first-job.toml").recipe.map((line) => line.id);
  assert.ok(used.includes("pit_sand") && !used.includes("sand"), String(used));
});

test("a price list is shown before it is taken", { screen: "plant" }, async (app) => {
  await app.field("Code of Sand 0/2").fill("0042");
  await app.upload("prices.csv", "Item Code;Rate;UOM\n0042;0,021;Kg\n");
  await app.sees("dialog tr", "0.021 / kg");
  await app.click("Use these prices");
  await app.save("plant");
  const sand = app.cli("design", "first-job.toml").recipe.find((line) => line.id === "sand");
  assert.deepEqual([sand.code, sand.unit, (sand.cost / sand.kg).toFixed(4)], ["0042", "Kg", "0.0210"]);
});

test("a plant means the same after a change of its units", { screen: "plant" }, async (app) => {
  const before = app.cli("design", "first-job.toml");
  await app.page.getByRole("radiogroup", { name: "Plant units" }).getByLabel("US").check();
  assert.equal(await app.field("Passing 1 mm").inputValue(), "74");
  await app.save("plant");
  assert.match(app.read("plant.toml"), /units = "us"/);
  assert.deepEqual(app.cli("design", "first-job.toml").recipe, before.recipe);
});
