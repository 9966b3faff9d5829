// The screens of the studies and the catalogue.

import assert from "node:assert/strict";
import { inBrowser, money } from "./harness.js";
import { register, withBook } from "./works.js";

const test = inBrowser();

/** Runs the study, and compares its costs with the command line's for the saved job. */
async function runs(app, server, label = "Run the study") {
  await app.click(label);
  await app.page.locator(".result:not(.stale) .report svg").first().waitFor();
  const name = await app.page.locator("#files select").first().inputValue();
  await app.click("Save the job");
  if (name !== "first-job.toml") await app.click("Save");
  await app.sees(".notice", `Saved ${name}`);
  const study = server.cli("study", name);
  await app.sees(".report td", money(study.rows[1].cost));
  return study;
}

test("a sweep is typed, run, plotted and downloaded", { screen: "studies" }, async (app, server) => {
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
  const study = await runs(app, server);
  assert.equal(study.rows.length, 6);
  assert.deepEqual(JSON.parse(await app.download("JSON")), study);
});

test(
  "a long study shows its progress, lets the design answer, and is cancelled",
  { screen: "studies" },
  async (app, server) => {
    await app.click("Set up the sweep");
    await app.field("Step").fill("0.0025");
    await app.button("Run the study").dblclick({ delay: 50 });
    await app.page.waitForFunction(() => document.querySelector("progress")?.value > 0);
    await app.go("Design");
    await app.costs(server.cli("design", "first-job.toml").cost);
    await app.go("Studies");
    const stopped = app.page.waitForResponse((response) => response.request().method() === "DELETE");
    await app.click("Cancel");
    assert.equal((await stopped).status(), 204);
    await app.sees(".run", "Cancelled");
  },
);

test("each other kind of study runs from its form", { screen: "studies" }, async (app, server) => {
  await app.field("Carbon front").check();
  await app.click("Set up the carbon front");
  await app.field("Points").fill("3");
  assert.equal((await runs(app, server)).rows.length, 3);

  await app.field("Price risk").check();
  await app.click("Set up the price risk");
  await app.field("Lowest price of Fly ash").fill("30");
  await app.field("Highest price of Fly ash").fill("90");
  await app.field("Samples").fill("20");
  assert.equal((await runs(app, server)).rows.length, 20);

  await app.field("Order book").check();
  await app.click("Set up the order book");
  await app.click("Add a product");
  await app.field("Class 2").fill("C20");
  await app.click("Run the study");
  await app.sees('[data-key="study.order_book.products.1.class"] .fault', "ambiguous");
  await app.field("Class 2").fill("C20/25");
  await app.field("Fly ash").fill("50");
  assert.equal((await runs(app, server)).kind, "order_book");

  await app.field("Audit").check();
  await app.click("Set up the audit");
  await app.upload(
    "today.csv",
    "name,class,cem_i,water,sand,gravel_16\nA,C20/25,330,180,780,1070\nB,C25/30,380,180,760,1050\n",
  );
  await app.page.locator("option:checked", { hasText: "today.csv" }).waitFor({ state: "attached" });
  assert.equal((await runs(app, server)).kind, "audit");
  assert.equal(server.cli("study", "first-job.toml").kind, "pareto");
});

test("a catalogue gives a price list", { screen: "catalogue" }, async (app, server) => {
  await app.click("Set up the catalogue");
  await app.field("Exposure 1").fill("XC1");
  await app.field("Class 1").fill("C20/25, C25/30, C30/37");
  await app.field("Haulage").fill("14,5");
  await app.field("Margin, of the price").fill("20");
  const { rows } = await runs(app, server, "Design the catalogue");
  assert.equal(rows.length, 3);
  await app.sees(".report td", money(rows[2].price));
  assert.ok(Math.abs(rows[2].price - (rows[2].cost + 14.5) / 0.8) < 0.01);
});

test(
  "a decimal comma in a sweep is one value, and a saved price outdates the result",
  { screen: "studies" },
  async (app, server) => {
    await app.click("Set up the sweep");
    await app.field("List").check();
    await app.field("Values of Price of a tonne of CO2e").fill("14,5, 20; 30,25");
    const { rows } = await runs(app, server);
    assert.deepEqual(
      rows.map((row) => row["objective.carbon_price"]),
      [14.5, 20, 30.25],
    );
    assert.equal(await app.page.locator(".result.stale").count(), 0);
    server.edit("plant.toml", "price = 150", "price = 160");
    await app.sees(".run", "Out of date");
    await app.page.locator(".result.stale .tools[inert]").waitFor();
  },
);

test("typed products are not lost to another study or to a table", { screen: "catalogue" }, async (app, server) => {
  await app.click("Set up the catalogue");
  await app.field("Product 1").fill("Blinding");
  await app.field("From a table").click();
  await app.click("Cancel");
  await app.go("Studies");
  await app.click("Set up the sweep");
  await app.click("Save it first");
  await app.field("Step").waitFor();
  assert.equal(await app.field("Job").inputValue(), "first-job-sweep.toml");
  assert.equal(server.cli("study", "first-job.toml").rows[0].name, "Blinding");
});

test(
  "a product shows what it takes from the job, and can refuse it",
  { screen: "catalogue", width: 1280 },
  async (app, server) => {
    await app.click("Set up the catalogue");
    await app.field("Class 1").fill("C12/15");
    await app.field("Exposure 1").fill("");
    assert.equal(await app.field("Exposure 1").getAttribute("placeholder"), "XC4");
    await app.field("Exposure 1").fill("none");
    await app.field("Volume 1").fill("1250000");
    assert.ok(await app.field("Volume 1").evaluate((box) => box.scrollWidth <= box.clientWidth));
    await app.save("job");
    assert.equal(server.cli("study", "first-job.toml").rows[0].class, "C12/15");
  },
);

test("products of a family share their binder", { screen: "catalogue" }, async (app, server) => {
  await app.click("Set up the catalogue");
  await app.field("Exposure 1").fill("XC1");
  await app.field("Class 1").fill("C20/25, C30/37");
  await app.field("Family 1").fill("Indoor");
  await app.field("Volume 1").fill("1000");
  const { rows } = await runs(app, server, "Design the catalogue");
  assert.deepEqual(
    rows.map((row) => row.family),
    ["Indoor", "Indoor"],
  );
});

test(
  "the book's recipes are revised and approved, and the silos are chosen for them",
  { screen: "revise", prepare: withBook(register()) },
  async (app, server) => {
    const study = (keys) => {
      server.write("by-hand.toml", `materials = "plant.toml"\n${keys}`);
      return server.cli("study", "by-hand.toml");
    };
    await app.field("Largest change").fill("3");
    await app.click("Revise the recipes");
    const { rows } = study("study.revise = true\nlimits.change.max = 3");
    await app.sees(".report td", money(rows[1].cost));
    await app.click("Approve…");
    await app.field("Products").fill("RC30");
    await app.click("Approve");
    await app.sees(".revisions th", "Revision 2, in force");
    const { recipes } = server.cli("book", "recipes", "plant.toml");
    assert.deepEqual(
      recipes.map((own) => [own.revision, own.recipe.cem_i]),
      [
        [1, 300],
        [2, rows[1].cem_i],
      ],
    );

    await app.go("Silos");
    await app.field("Silos for powders").fill("1");
    await app.click("Choose the stock");
    await app.sees(".report td", money(study("study.stock.silos = 1").rows[0].cost));
    await app.field("Offers").check();
    await app.field("Silos for powders").fill("1");
    await app.click("Price the offers");
    assert.ok(study("study.offers.silos = 1").rows.length > 0);
    await app.sees(".report td", "Ground slag");
  },
);

test(
  "a file's own revision and path open on their screens",
  {
    screen: "revise",
    prepare: withBook(register()),
    files: { "a.toml": 'materials = "plant.toml"\nstudy.revise = true' },
  },
  async (app, server) => {
    await app.field("Job").selectOption("a.toml");
    await app.sees(".hint", "This is the study in a.toml");
    await app.field("Least saving").fill("30");
    await app.save("job");
    assert.equal(server.cli("study", "a.toml").summary.kept, 2);

    await app.field("Job").selectOption("first-job.toml");
    await app.go("Studies");
    await app.field("Path").check();
    await app.click("Set up the path");
    const masses = {
      "CEM I 42.5 R": 380,
      Water: 165,
      "Sand 0/2": 730,
      "Gravel 2/8": 320,
      "Gravel 8/16": 770,
      Superplasticiser: 3,
    };
    for (const [name, kg] of Object.entries(masses)) await app.field(name).fill(String(kg));
    assert.equal((await runs(app, server)).kind, "path");
  },
);
