// Saving, by one person or by two.

import assert from "node:assert/strict";
import { inBrowser } from "./harness.js";

const test = inBrowser();

/** Keeps an app from seeing the folder change, as between two of its looks. */
function blind(app) {
  return app.page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
}

test(
  "two people's changes to one plant are both kept, and a true clash is shown",
  { screen: "plant" },
  async (one, server, open) => {
    const other = await open();
    const before = server.read("plant.toml");
    await other.field("Price of Fly ash").fill("51");
    await blind(other);
    await one.field("Price of Sand 0/2").fill("13");
    await one.save("plant");
    await other.save("plant");
    assert.equal(server.read("plant.toml"), before.replace("= 45\n", "= 51\n").replace("= 12\n", "= 13\n"));

    await other.field("Price of Water").fill("3");
    await other.field("CO2e of Water").fill("0,4");
    await one.field("Price of Water").fill("4");
    await one.save("plant");
    await other.click("Save the plant");
    await other.sees("dialog tr", /Price of Water\s*3\s*4/);
    assert.equal(await other.page.locator("dialog tbody tr").count(), 1);
    await other.click("Take theirs");
    await other.button("Save the plant").waitFor({ state: "hidden" });
    assert.match(server.read("plant.toml"), /price = 4\nco2 = 0.4\n/);
    assert.match(server.read("first-job.toml"), /"plant.toml"/);
  },
);

test("a change on the disk comes into the form and the result, beside one's own", {}, async (app, server) => {
  await app.field("Name").fill("Mine");
  server.edit("first-job.toml", "C30/37", "C35/45");
  server.edit("plant.toml", "price = 150", "price = 99");
  await app.costs(server.cli("design", "first-job.toml").cost);
  await app.sees(".report h1", "Mine");
});

test("a job cannot be saved over the plant", { screen: "plant" }, async (app, server) => {
  const before = server.read("plant.toml");
  await app.click("Save job as…");
  await app.field("File name").fill("Plant");
  await app.click("Save");
  await app.sees(".notice.bad", "plant.toml is the plant");
  assert.equal(server.read("plant.toml"), before);
});

test("a double click on Save saves once, and discards nothing", {}, async (app, server) => {
  await app.unfold("Binder prices");
  await app.field("Fly ash").fill("50");
  await app.field("Name").fill("Twice");
  await app.button("Save the job").dblclick({ delay: 100 });
  await app.sees(".notice", "Saved first-job.toml");
  await app.save("plant");
  assert.ok(server.read("first-job.toml").includes("Twice") && server.read("plant.toml").includes("price = 50"));
});

test("what is typed while the server is away is answered and saved once it is back", {}, async (app, server) => {
  await app.settled();
  await server.restart(async () => {
    await app.field("Strength class").fill("C35/45");
    await app.sees(".banner", "does not answer");
  });
  await app.costs(server.cli("design", "first-job.toml", "--class", "C35/45").cost);
  await app.save("job");
});

test(
  "a job in a subfolder finds its plant and its book",
  { files: { "jobs/a.toml": 'materials = "../plant.toml"\nconcrete.class = "C25/30"' } },
  async (app, server) => {
    await app.field("Job").selectOption("jobs/a.toml");
    await app.costs(server.cli("design", "jobs/a.toml").cost);
    await app.click("Approve…");
    await app.asked("Mix code").fill("A");
    await app.click("Approve");
    await app.sees(".revisions h1", "A");
    assert.equal(server.cli("book", "recipes", "plant.toml").recipes[0].class, "C25/30");
  },
);
