// The screens for designing and checking. Every expected recipe is the command line's.

import assert from "node:assert/strict";
import { inBrowser, money } from "./harness.js";

const test = inBrowser();

test("an empty folder shows a recipe, which follows the keyboard", {}, async (app) => {
  await app.costs(app.cli("design", "first-job.toml").cost);
  await app.field("Strength class slider").press("Home");
  await app.field("XC4").press("Space");
  await app.field("Or slump").fill("70");
  await app.costs(app.cli("design", "C8/10", "--slump", "70").cost);
  assert.equal(await app.field("Consistency").inputValue(), "");

  await app.page.keyboard.press("Control+s");
  await app.sees(".notice", "Saved first-job.toml");
  assert.match(app.read("first-job.toml"), /class = "C8\/10"\nslump = 70\n$/);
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

test("a remedy is applied with a click, and can be undone", {}, async (app) => {
  await app.page.getByText("Your own limits").click();
  await app.field("Add a limit").selectOption("binder");
  await app.field("binder, max").fill("200");
  await app.sees(".verdict:not(.good)", "recipe");
  await app.save("job");
  const [remedy] = app.cli("design", "first-job.toml").remedies;
  await app.page
    .locator(".remedies li", { hasText: money(remedy.cost) })
    .getByRole("button")
    .first()
    .click();
  await app.costs(remedy.cost);
  await app.click("Undo");
  await app.sees(".verdict:not(.good)", "recipe");
});

test("the ticket, the sheets and a bill come from the recipe in view", {}, async (app) => {
  const design = app.cli("design", "first-job.toml", "--volume", "3");
  await app.click("Ticket");
  await app.field("Volume, m³").fill("3");
  await app.page.keyboard.press("Enter");
  const ticket = await app.sheet();
  assert.ok(ticket.includes(design.batch[0].kg.toFixed(1)) && !ticket.includes("EUR"), ticket);
  await app.click("Mix sheet");
  assert.ok((await app.sheet()).includes(money(design.cost)));
  await app.page.getByText("Submittal", { exact: true }).and(app.page.locator("summary")).click();
  await app.field("Producer").fill("Riverside Concrete");
  await app.page.locator(".result:not([aria-busy])").waitFor();
  await app.click("Submittal");
  const submittal = await app.sheet();
  assert.ok(submittal.includes("Riverside Concrete") && !submittal.includes("EUR"), submittal);
  assert.ok((await app.download("Bill of materials")).includes(`,${design.recipe[0].kg},`));
});

test("US units change what is shown, and not what was meant", {}, async (app) => {
  await app.field("Or slump").fill("100");
  await app.field("US").check();
  await app.sees(".result:not(.stale) .figures", "EUR/yd³");
  assert.equal(await app.field("Or slump").inputValue(), "100 mm");
  await app.field("Standard").selectOption("ACI 318");
  await app.field("F1").waitFor();
  await app.field("Or slump").fill("3");
  await app.save("job");
  const { job } = app.cli("design", "first-job.toml");
  assert.deepEqual([job.class, job.exposure, Math.round(job.slump)], ["4000 psi", [], 76]);
});

test("a change made elsewhere is not written over unasked", {}, async (app) => {
  await app.field("Name").fill("Mine");
  const theirs = app.read("first-job.toml").replace("Outside walls", "Theirs");
  app.write("first-job.toml", theirs);
  await app.click("Save the job");
  await app.click("Save mine as a copy");
  await app.click("Save");
  await app.sees(".notice", "Saved first-job-2.toml");
  assert.equal(app.read("first-job.toml"), theirs);
  assert.equal(app.cli("design", "first-job-2.toml").name, "Mine");
});

test("today's recipe is checked as it is typed", {}, async (app) => {
  await app.click("Edit by hand");
  await app.sees(".verdict", "Passes");
  await app.field("Water").fill("215");
  await app.sees(".verdict", "Fails");
  await app.save("job");
  const check = app.cli("check", "first-job.toml");
  assert.equal(check.status, "fail");
  await app.costs(check.cost);
});

test("the trial recipe stands beside the assured one, and can be the answer", {}, async (app) => {
  await app.field("XC4").uncheck();
  await app.field("Results that reach the class slider").press("End");
  const design = app.cli("design", "C30/37", "--assurance", "99");
  await app.costs(design.cost);
  await app.sees(".figures > :last-child", money(design.trial.cost));
  await app.field("Trial").check();
  await app.costs(design.trial.cost);
});

test("a batch is corrected for its measured slump", {}, async (app) => {
  await app.click("Edit by hand");
  await app.go("Adjust");
  await app.field("Slump").fill("60");
  await app.save("job");
  const adjusted = app.cli("adjust", "first-job.toml");
  await app.costs(adjusted.cost);
  await app.click("Make it the recipe");
  const water = adjusted.recipe.find((line) => line.id === "water");
  assert.deepEqual(
    [await app.field("Water").inputValue(), await app.field("Slump").inputValue()],
    [String(water.kg), ""],
  );
});

test("a server with a token asks for it", { flags: ["--token", "a-token-for-this-test"] }, async (app) => {
  await app.field("Token").fill("a-token-for-this-test");
  await app.click("Open");
  await app.costs(app.cli("design", "first-job.toml").cost);
});

test("a class in psi brings ACI's exposures", {}, async (app) => {
  await app.field("Strength class").fill("4500 psi");
  await app.page.keyboard.press("Tab");
  await app.field("F2").waitFor();
});
