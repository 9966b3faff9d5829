// The plant's screen.

import assert from "node:assert/strict";
import { inBrowser } from "./harness.js";
import { register, withBook } from "./works.js";

const test = inBrowser();

test("a price and a grading are edited, and the file keeps its comments", { screen: "plant" }, async (app, server) => {
  const before = server.read("plant.toml");
  await app.field("Passing 1 mm").fill("20");
  await app.sees('[data-key="materials.sand.passing.1"] .fault', "the grading falls");
  await app.field("Passing 1 mm").fill("70");
  await app.field("Price of Sand 0/2").fill("19");
  await app.sees(".result:not(.stale) figcaption", "Sand 0/2");

  await app.go("Design");
  const sets = ["materials.sand.price=19", 'materials.sand.passing."1"=70'].flatMap((set) => ["--set", set]);
  await app.costs(server.cli("design", "first-job.toml", ...sets).cost);
  assert.equal(server.read("plant.toml"), before);
  await app.save("plant");
  assert.equal(
    server.read("plant.toml"),
    before.replace("price = 12\n", "price = 19\n").replace('"1" = 74', '"1" = 70'),
  );
});

test("a material is added, and another removed", { screen: "plant" }, async (app, server) => {
  await app.click("Add a material");
  await app.field("Name").fill("Pit sand");
  await app.field("Kind").selectOption("sand");
  await app.click("Add");
  await app.sees('[data-key="materials.pit_sand.density"] .fault', "missing");
  await app.page.keyboard.type("2620");
  await app.click("Save the plant");
  await app.sees(".notice.bad", "Price of Pit sand");
  assert.doesNotMatch(server.read("plant.toml"), /Pit sand/);
  await app.field("Price of Pit sand").fill("3");
  await app.click("Remove Sand 0/2");
  await app.sees(".notice", "is removed");
  await app.sees(".result:not(.stale) figcaption", "Pit sand");
  await app.save("plant");
  const used = server.cli("design", "first-job.toml").recipe.map((line) => line.id);
  assert.ok(used.includes("pit_sand") && !used.includes("sand"), String(used));
});

test(
  "a price list is shown before it is taken, in the units that studies have their prices in",
  { screen: "plant" },
  async (app, server) => {
    await app.field("Code of Sand 0/2").fill("0042");
    await app.upload("prices.csv", "Item Code;Rate;UOM\n0042;0,021;Kg\n");
    await app.sees("dialog tr", "21 / t");
    await app.click("Use these prices");
    await app.save("plant");
    const sand = server.cli("design", "first-job.toml").recipe.find((line) => line.id === "sand");
    assert.deepEqual([sand.code, sand.unit, (sand.cost / sand.kg).toFixed(4)], ["0042", "Kg", "0.0210"]);
    assert.match(server.read("plant.toml"), /price = 21\nco2 = 3\n/);
  },
);

test("a plant means the same after a change of its units", { screen: "plant" }, async (app, server) => {
  const before = server.cli("design", "first-job.toml");
  await app.page.getByRole("radiogroup", { name: "Plant units" }).getByLabel("US").check();
  assert.equal(await app.field("Passing 1 mm").inputValue(), "74");
  await app.save("plant");
  assert.match(server.read("plant.toml"), /units = "us"/);
  assert.deepEqual(server.cli("design", "first-job.toml").recipe, before.recipe);
});

function withPriceList(server) {
  server.edit("plant.toml", 'name = "Sand 0/2"', 'name = "Sand 0/2"\ncode = "S"');
  server.edit("first-job.toml", "materials =", 'prices = "prices.csv"\nmaterials =');
  server.write("prices.csv", "code,price\nS,15\n");
}

test(
  "a job with a price list of its own follows an import, unless that is cancelled",
  { screen: "plant", prepare: withPriceList },
  async (app, server) => {
    const price = () =>
      server
        .cli("design", "first-job.toml")
        .recipe.filter(({ id }) => id === "sand")
        .map(({ cost, kg }) => Math.round((1000 * cost) / kg));
    await app.upload("prices.csv", "code,price\nS,18\n");
    await app.click("Cancel");
    assert.deepEqual([price(), await app.button("Save the plant").count()], [[15], 0]);
    await app.upload("prices.csv", "code,price\nS,17\n");
    await app.sees("dialog", "It will take them from this list");
    await app.click("Use these prices");
    await app.page.keyboard.press("Control+s");
    await app.sees(".notice", "Saved first-job.toml");
    assert.deepEqual(price(), [17]);
  },
);

async function rename(app, old, name, answer) {
  await app.field(`Name of ${old}`).fill(name);
  await app.page.keyboard.press("Tab");
  await app.click(answer);
  await app.save("plant");
}

/** Its type and its class are then what its name says. */
function withBareCement(server) {
  server.edit("plant.toml", 'type = "CEM I"\nstrength_class = 42.5\n', "");
  server.edit("plant.toml", "CEM I 42.5 R", "CEM II/A-LL 52.5 N");
  withBook(register())(server);
}

test(
  "a calibrated cement that is renamed gives the same recipe",
  { screen: "plant", prepare: withBareCement },
  async (app, server) => {
    const design = () => server.cli("design", "first-job.toml");
    const before = design();
    await rename(app, "CEM II/A-LL 52.5 N", "Silo 1", "The same material");
    const after = design();
    assert.equal(after.recipe[0].name, "Silo 1");
    assert.deepEqual(
      [after.strength, after.recipe.map(({ kg }) => kg)],
      [before.strength, before.recipe.map(({ kg }) => kg)],
    );
  },
);

test(
  "another cement's name over a sample takes its type and its resistance away",
  { screen: "plant" },
  async (app, server) => {
    const cements = () =>
      server.cli("design", "first-job.toml", "--exposure", "XA2").recipe.filter(({ kind }) => kind === "cement");
    assert.equal(cements()[0].id, "cem_i_sr");
    await rename(app, "CEM I 42.5 N-SR", "CEM II/A-LL 32.5 R", "Another material");
    assert.deepEqual(cements(), []);
    assert.match(server.read("plant.toml"), /name = "CEM II\/A-LL 32.5 R"\ndensity/);
  },
);

const RISK = 'materials = "plant.toml"\nconcrete.class = "C25/30"\nstudy.risk.prices.ash = { min = 30, max = 60 }';

test(
  "the jobs and recipes that use a material are named before it goes, and can be mended",
  { screen: "plant", files: { "risk.toml": RISK }, prepare: withBook() },
  async (app) => {
    await app.click("Remove Fly ash");
    await app.sees("dialog", "Fly ash is in use");
    assert.deepEqual(await app.page.locator("dialog li").allInnerTexts(), [
      "risk.toml",
      "The book's recipe RC25",
      "The book's recipe RC30",
    ]);
    await app.click("Remove it all the same");
    await app.field("Job").selectOption("risk.toml");
    await app.go("Studies");
    assert.equal(await app.field("Lowest price of Ash").inputValue(), "30");
  },
);
