// The screens for designing and checking. Every expected recipe is the command line's.

import assert from "node:assert/strict";
import { inBrowser, money } from "./harness.js";

const test = inBrowser();

async function editByHand(app) {
  await app.click("Edit by hand");
  await app.sees("nav [aria-current]", "Check");
}

test("an empty folder shows a recipe, which follows the keyboard", {}, async (app, server) => {
  await app.costs(server.cli("design", "first-job.toml").cost);
  await app.field("Strength class slider").press("Home");
  await app.field("XC4").press("Space");
  await app.field("Or slump").fill("70");
  await app.costs(server.cli("design", "C8/10", "--slump", "70").cost);
  assert.equal(await app.field("Consistency").inputValue(), "");

  await app.page.keyboard.press("Control+s");
  await app.sees(".notice", "Saved first-job.toml");
  assert.match(server.read("first-job.toml"), /class = "C8\/10"\nslump = 70\n$/);
});

test("a fault stands at its field, and nothing typed is lost", {}, async (app) => {
  await app.field("Name").fill("<b>Pier</b> 7");
  await app.sees(".report h1", "<b>Pier</b> 7");
  await app.field("Largest aggregate").fill("16 furlongs");
  await app.sees('[data-key="concrete.max_aggregate"] .fault', "furlongs");
  assert.equal(await app.field("Largest aggregate").getAttribute("aria-invalid"), "true");
  await app.page.locator(".result.stale").waitFor();

  await app.page.reload();
  await app.sees('[data-key="concrete.max_aggregate"] .fault', "furlongs");
  await app.field("Largest aggregate").fill("");
  await app.sees(".result:not(.stale) h1", "<b>Pier</b> 7");
  assert.equal(await app.page.locator(".fault").count(), 0);
});

test("a remedy is applied with a click, and can be undone", {}, async (app, server) => {
  await app.page.getByText("Your own limits").click();
  await app.field("Add a limit").selectOption("binder");
  await app.field("Most binder").fill("200");
  await app.sees(".verdict:not(.good)", "recipe");
  assert.doesNotMatch(await app.page.locator(".report").innerText(), /limits\.|concrete\.| = |`/);
  await app.save("job");
  const [remedy] = server.cli("design", "first-job.toml").remedies;
  await app.page
    .locator(".remedies li", { hasText: money(remedy.cost) })
    .getByRole("button")
    .first()
    .click();
  await app.costs(remedy.cost);
  await app.sees(".notice", "→");
  await app.click("Undo");
  await app.sees(".verdict:not(.good)", "recipe");
});

test("the ticket, the sheets and a bill come from the recipe in view", {}, async (app, server) => {
  const design = server.cli("design", "first-job.toml", "--volume", "3");
  await app.click("Ticket");
  await app.field("Volume, m³").fill("3");
  await app.page.keyboard.press("Enter");
  const ticket = await app.sheet();
  assert.ok(ticket.includes(design.batch[0].kg.toFixed(1)) && !ticket.includes("EUR"), ticket);
  await app.click("Mix sheet");
  assert.ok((await app.sheet()).includes(money(design.cost)));
  await app.page.getByText("Submittal", { exact: true }).and(app.page.locator("summary")).click();
  await app.field("Producer").fill("Riverside Concrete");

  await app.click("Submittal");
  const submittal = await app.sheet();
  assert.ok(submittal.includes("Riverside Concrete") && !submittal.includes("EUR"), submittal);
  assert.ok((await app.download("Bill of materials")).includes(`,${design.recipe[0].kg},`));
});

test("US units change what is shown, and not what was meant", {}, async (app, server) => {
  await app.field("Or slump").fill("100");
  await app.field("US").check();
  await app.sees(".result:not(.stale) .figures", "EUR/yd³");
  assert.equal(await app.field("Or slump").inputValue(), "100 mm");
  await app.field("Standard").selectOption("ACI 318");
  await app.field("F1").waitFor();
  await app.field("Or slump").fill("3");
  await app.save("job");
  const meant = server.cli("design", "first-job.toml").job;
  assert.deepEqual([meant.class, meant.exposure, Math.round(meant.slump)], ["4000 psi", [], 76]);
});

test("today's recipe is checked as it is typed", {}, async (app, server) => {
  await editByHand(app);
  await app.sees(".verdict", "Passes");
  await app.field("Water").fill("215");
  await app.sees(".verdict", "Fails");
  await app.save("job");
  const check = server.cli("check", "first-job.toml");
  assert.equal(check.status, "fail");
  await app.costs(check.cost);
});

test("the trial recipe stands beside the assured one, and can be the answer", {}, async (app, server) => {
  await app.field("XC4").uncheck();
  await app.field("Results that reach the class slider").press("End");
  const design = server.cli("design", "C30/37", "--assurance", "99");
  await app.costs(design.cost);
  await app.sees(".figures > :last-child", money(design.trial.cost));
  await app.field("Trial").check();
  await app.costs(design.trial.cost);
});

test("a batch is corrected for its measured slump", {}, async (app, server) => {
  await editByHand(app);
  await app.go("Adjust");
  await app.field("Slump").fill("60");
  await app.save("job");
  const adjusted = server.cli("adjust", "first-job.toml");
  await app.costs(adjusted.cost);
  await app.click("Make it the recipe");
  await app.sees(".notice", "recipe is set");
  const water = adjusted.recipe.find((line) => line.id === "water");
  assert.deepEqual(
    [await app.field("Water").inputValue(), await app.field("Slump").inputValue()],
    [String(water.kg), ""],
  );
});

test("a server with a token asks for it", { flags: ["--token", "a-token-for-this-test"] }, async (app, server) => {
  await app.field("Token").fill("a-token-for-this-test");
  await app.click("Open");
  await app.costs(server.cli("design", "first-job.toml").cost);
});

test("a class in psi brings ACI's exposures", {}, async (app) => {
  await app.field("Strength class").fill("4500 psi");
  await app.page.keyboard.press("Tab");
  await app.field("F2").waitFor();
});

const RECIPE =
  "recipe = { cem_i = 340, ash = 50, water = 168, sand = 715, gravel_8 = 330, gravel_16 = 770, pce = 2.4 }";

function job(concrete, top = RECIPE) {
  return { files: { "first-job.toml": `materials = "plant.toml"\n${top}\n[concrete]\n${concrete}\n` } };
}

test("the recipe, its slump, its strength and the next step come first, and no key or id", {}, async (app) => {
  await app.sees(".report dt", "Proof");
  assert.deepEqual(await app.page.locator(".report dt:visible").allInnerTexts(), [
    "Slump",
    "Strength",
    "Next",
    "Proof",
  ]);
  assert.doesNotMatch(await app.page.locator("body").innerText(), /`|--|[a-z]_[a-z\d]|[0-9a-f]{12}|the classical/);
  await app.unfold("Bolomey, and");
  await app.field("XC3").check();
  await app.sees(".report header", "XC3");
  await app.sees(".report dd", "the classical method");
});

test("ACI 318 brings US units, so a slump of 4 is inches", {}, async (app, server) => {
  await app.field("Standard").selectOption("ACI 318");
  await app.field("Or slump").fill("4");
  await app.field("US").check();
  await app.sees(".result:not(.stale) header", "slump 4 in");
  await app.save("job");
  assert.equal(server.cli("design", "first-job.toml").job.slump, 101.6);
});

test("a click on Save counts, though the class before it changes the form", {}, async (app, server) => {
  await app.field("XC4").uncheck();
  await app.field("Strength class").fill("M30");
  await app.save("job");
  assert.match(server.cli("design", "first-job.toml").job.standard, /IS 456/);
});

test(
  "a known mix counts in the design, and keeps its meaning in other units",
  job('class = "C30/37"'),
  async (app, server) => {
    await app.unfold("A mix whose strength you know");
    await app.field("Mean strength").fill("48");
    await app.field("Specimen").selectOption("cube");
    await app.save("job");
    const design = server.cli("design", "first-job.toml");
    assert.ok(design.model.calibration);
    await app.costs(design.cost);
    await app.field("US").check();
    await app.save("job");
    assert.equal(await app.field("Mean strength").inputValue(), "48 MPa");
    // Whole pounds are other masses than whole kilograms.
    assert.ok(Math.abs(server.cli("design", "first-job.toml").cost - design.cost) < 0.2);
  },
);

test(
  "an unproven recipe has its ticket and submittal, and no bill",
  { ...job('class = "C30/37"', RECIPE.replace("340", "300").replace("715", "750")), screen: "check" },
  async (app, server) => {
    assert.equal(server.cli("check", "first-job.toml").status, "unproven");
    await app.click("Ticket");
    await app.click("Show the ticket");
    assert.match(await app.sheet(), /UNPROVEN[^]*CEM I 42.5 R/);
    await app.click("Submittal");
    assert.match(await app.sheet(), /C30\/37/);
    await app.page.locator(".menu summary").click();
    assert.deepEqual(await app.page.locator(".menu button").allInnerTexts(), ["CSV", "JSON"]);
  },
);

test(
  "a recipe corrected for its air or its density passes the check too",
  { ...job('class = "C25/30"'), screen: "adjust" },
  async (app, server) => {
    for (const [label, value] of [
      ["Air", "4,5"],
      ["Density", "2290"],
    ]) {
      await app.field(label).first().fill(value);
      await app.sees(".result:not(.stale, [aria-busy]) .verdict", "Passes");
      await app.click("Make it the recipe");
      await app.sees(".notice", "recipe is set");
      await app.save("job");
      assert.equal(server.cli("check", "first-job.toml").status, "pass", label);
    }
  },
);

test(
  "a batch that cannot be corrected is offered no recipe",
  job('class = "C30/37"\nuse = "floor"', ""),
  async (app) => {
    await editByHand(app);
    await app.go("Adjust");
    await app.field("Slump").fill("10");
    await app.sees(".report", "No correction of this recipe keeps the rules");
    assert.equal(await app.button("Make it the recipe").count(), 0);
  },
);

test(
  "a typed recipe is not replaced unasked, and Undo takes back only its own change",
  job('class = "C25/30"'),
  async (app) => {
    await app.click("Edit by hand");
    await app.click("Cancel");
    assert.equal(await app.button("Save the job").count(), 0);
    await app.click("Edit by hand");
    await app.click("Replace it");
    await app.sees("nav [aria-current]", "Check");
    await app.field("Name").fill("Later");
    await app.sees(".result:not(.stale) h1", "Later");
    assert.notEqual(await app.field("CEM I 42.5 R").inputValue(), "340");
    await app.click("Undo");
    assert.deepEqual(
      [await app.field("CEM I 42.5 R").inputValue(), await app.field("Name").inputValue()],
      ["340", "Later"],
    );
  },
);

test(
  "a remedy that alters the plant says so first",
  { prepare: (own) => own.edit("plant.toml", "price = 2\n", "price = 2\nmax = 100\n") },
  async (app, server) => {
    const remedy = server.cli("design", "first-job.toml").remedies.find(({ set }) => "materials.water.max" in set);
    await app.page
      .locator(".remedies li", { hasText: money(remedy.cost) })
      .getByRole("button")
      .first()
      .click();
    await app.sees("dialog", "At most of Water: 100 →");
    await app.click("Change the plant");
    await app.costs(remedy.cost);
    await app.button("Save the plant").waitFor();
  },
);
