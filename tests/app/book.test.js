// The screens on the book.

import assert from "node:assert/strict";
import { inBrowser } from "./harness.js";
import { RECIPES, daysAgo, register, withBook } from "./works.js";

const test = inBrowser();
const running = (screen, options) => ({ screen, prepare: withBook(register(options)) });

function sample(server, ticket) {
  return server.cli("book", "samples", "plant.toml", "--ticket", ticket).samples[0];
}

async function type(app, ...rows) {
  for (const cells of rows) {
    for (const [index, entry] of cells.entries()) {
      await app.page.keyboard.type(entry);
      await app.page.keyboard.press(index + 1 < cells.length ? "Tab" : "Enter");
    }
  }
}

test(
  "the first screen names the specimens, the drift and the savings",
  running("", { fall: 0.15 }),
  async (app, server) => {
    await app.sees(".attention", /2 due today.*1007, RC30, at 7 days.*1028, RC25, at 28 days/);
    const [drift] = server.cli("control", "plant.toml").drifts;
    await app.sees(".attention", `RC30 has fallen by ${Math.round(-drift.percent)} % since ${drift.start}`);
    server.write("revise.toml", 'materials = "plant.toml"\nstudy.revise = true');
    const [steady] = server.cli("study", "revise.toml").rows;
    await app.sees(".headline", `${Math.round(steady.saving_a_year).toLocaleString("en")} EUR a year`);
    assert.equal(await app.page.locator(".first-steps").count(), 0);
  },
);

test("samples and results are entered by keyboard alone", running("samples"), async (app, server) => {
  await app.field("Strengths of 1007 at 7 days").focus();
  await type(app, ["37,5 38"], ["44 45.5 43"]);
  await app.field("Ticket 1").focus();
  await type(
    app,
    ["2001", "", "rc25", "125", "1,8", "17"],
    ["2002", daysAgo(9), "RC30", "", "", "", "7", "36"],
    ["2003", "", "RC52"],
  );
  await app.sees(".fault", "The book has no recipe RC52");
  await app.button("7 d: 36").first().waitFor();

  assert.deepEqual(sample(server, "1007").tests, [{ age: 7, specimens: [37.5, 38] }]);
  assert.deepEqual(sample(server, "1028").tests[1], { age: 28, specimens: [44, 45.5, 43] });
  const { mix, date, fresh } = sample(server, "2001");
  assert.deepEqual([mix, date, fresh], ["RC25", daysAgo(0), { slump: 125, air: 1.8, temperature: 17 }]);
  await app.sees("tr:has(strong)", "2002");
  assert.deepEqual([sample(server, "2002").date, sample(server, "2003")], [daysAgo(9), undefined]);
});

test("a mistyped ticket is refused, and a mistyped strength is doubted", running("samples"), async (app, server) => {
  await app.field("Strengths of 1028 at 28 days").focus();
  await type(app, ["4.3"]);
  await app.sees(".doubts", "4.3 MPa at 28 days");
  await app.field("Ticket 1").focus();
  await type(app, ["1007", "", "", "", "", "", "7", "37"], ["10O6", "", "", "", "", "", "7", "30"]);
  await app.sees(".fault", "no ticket 10O6");
  assert.deepEqual([sample(server, "1007").tests.length, sample(server, "10O6")], [1, undefined]);
  await app.sees(".doubts", "ticket 1028");
});

test("no screen shows a flag, a key or an id, even behind its folds", running("", { fall: 0.15 }), async (app) => {
  await app.settled();
  for (const screen of await app.page.locator("nav a").allInnerTexts()) {
    await app.go(screen);
    if (["Revise", "Silos"].includes(screen)) await app.page.locator(".run button").click();
    await app.settled();
    const text = await app.page.locator("main").evaluate((main) => {
      for (const fold of main.querySelectorAll("details")) fold.open = true;
      for (const part of main.querySelectorAll("section")) part.style.contentVisibility = "visible";
      return main.innerText;
    });
    assert.equal(/.*(`|--[a-z]|[a-z]_[a-z\d]|\b(pce|[0-9a-f]{12})\b).*/.exec(text)?.[0], undefined, screen);
  }
});

test(
  "pasted rows go in together, and a result that differs from the book's needs a reason",
  running("samples"),
  async (app, server) => {
    await app.sees(".due", "1007");
    await app.field("Ticket 1").evaluate((box, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    }, "3001\t\tRC25\t120\r\n1040\t\t\t\t\t\t28\t47,5\r\n");
    await app.click("Enter 2 rows");
    await app.sees("dialog td", "47.5 MPa");
    await app.field("Reason").fill("Misread");
    await app.click("Take the new values");
    await app.sees(".notice", "1 sample, 1 correction");
    assert.deepEqual([sample(server, "3001").fresh.slump, sample(server, "1040").tests[1].specimens], [120, [47.5]]);
    await app.click("Undo");
    await app.sees(".notice", "Undone");
    assert.equal(sample(server, "3001"), undefined);
  },
);

test(
  "a result is corrected and voided with a reason, which control and the log follow",
  running("samples?ticket=1040"),
  async (app, server) => {
    const result = app.page.getByRole("button", { name: /^28 d/ });
    await result.click();
    await app.field("True strengths").fill("41,5");
    await app.field("Reason").fill("Misread");
    await app.click("Enter the decision");
    await app.click("28 d: 41.5 (corrected)");
    await app.field("Void it").check();
    await app.field("Reason").fill("<b>Dropped</b>");
    await app.page.keyboard.press("Enter");
    await app.button("28 d: 41.5 (void)").waitFor();

    // The same register again does not bring it back.
    await app.go("Results");
    await app.field("Results from").selectOption("register.csv");
    await app.sees(".report h1", "register.csv");
    await app.click("Add to the book");
    await app.sees(".notice", "has all of that already");
    await app.go("Book");
    await app.sees("tr", /Lab.*Void.*1040.*<b>Dropped<\/b>/);
    await app.go("Control");
    const { mixes } = server.cli("control", "plant.toml");
    assert.deepEqual(
      mixes.map((mix) => mix.results),
      [60, 61],
    );
    await app.sees(".report header", "121 results");
  },
);

test(
  "a recipe is revised, approved and shown beside its last revision",
  running("recipes?code=RC25"),
  async (app, server) => {
    await app.costs(server.cli("check", "plant.toml", "--recipe", "RC25").cost);
    await app.click("Revise it");
    const revised = server.cli("design", "plant.toml", "--recipe", "RC25", "--set", "limits.change.max=5");
    await app.costs(revised.cost);
    await app.click("Approve…");
    await app.field("In force from").fill("2025-01-01");
    await app.field("Reason").fill("Leaner");
    await app.click("Approve");
    await app.sees("dialog .fault", "never changes");
    await app.field("In force from").fill(daysAgo(-3));
    await app.click("Approve");
    await app.sees(".revisions thead", /Revision 1, in force\s*Revision 2, to come/);
    const cement = revised.recipe[0].kg;
    await app.sees(".revisions tr", new RegExp(`CEM I 42.5 R\\s*300\\s*−${300 - cement}\\s*${cement}`));
    const [, , { recipe, by, reason }] = server
      .cli("book", "recipes", "plant.toml", "--all")
      .recipes.sort((a, b) => a.revision - b.revision);
    assert.deepEqual(
      [recipe, by, reason],
      [Object.fromEntries(revised.recipe.map(({ id, kg }) => [id, kg])), "Lab", "Leaner"],
    );
  },
);

test(
  "what is approved on Design is the design, and on Check the typed recipe",
  running("design"),
  async (app, server) => {
    const approve = async (screen, code) => {
      await app.go(screen);
      await app.click("Approve…");
      await app.asked("Mix code").fill(code);
      await app.click("Approve");
      await app.sees(".revisions h1", code);
      return server.cli("book", "recipes", "plant.toml", "--code", code).recipes[0].recipe.water;
    };
    const { kg } = server.cli("design", "first-job.toml").recipe.find(({ id }) => id === "water");
    await app.click("Edit by hand");
    await app.field("Water").fill(String(kg - 2));
    assert.deepEqual([await approve("Check", "Typed"), await approve("Design", "Designed")], [kg - 2, kg]);
  },
);

test("a new plant is led from its materials to its first results", { screen: "", signer: "" }, async (app, server) => {
  const next = async (title) => {
    await app.go("Today");
    await app.page.locator(".first-steps .next").getByRole("link", { name: title }).click();
  };
  await next("Enter your materials");
  await app.field("Price of CEM I 42.5 R").fill("142");
  await app.save("plant");
  await next("Cast the first trials");
  await app.click("Enter in the book");
  await app.sees(".due", "T3");
  await next("Enter their results");
  await app.field("Strengths of T1 at 28 days").fill("52");
  await app.page.keyboard.press("Enter");
  await app.sees(".fault", "only 0 days old");

  await app.field("Ticket 1").focus();
  await type(app, ["T1", daysAgo(28), "", "120", "", "", "28", "52 53"]);
  await app.asked("Specimen").selectOption("cube");
  await app.click("Go on");
  await app.field("Your name").fill("QC");
  await app.click("Go on");
  await app.sees(".notice", "1 result");
  await next("Approve a recipe");
  const design = server.cli("design", "first-job.toml");
  assert.match(design.model.calibration, /1 result/);
  await app.costs(design.cost);
  assert.equal(server.cli("book", "log", "plant.toml").entries.at(-1).by, "QC");
});

test("tables of recipes and of results start a book", { screen: "results" }, async (app, server) => {
  for (const [name, table, said] of [
    ["mixes.csv", RECIPES, "2 recipes"],
    ["cubes.csv", register(), "150 samples"],
  ]) {
    await app.upload(name, table);
    await app.sees(".report h1", name);
    await app.click("Add to the book");
    await app.sees(".notice", said);
  }
  await app.go("Design");
  const design = server.cli("design", "first-job.toml");
  assert.ok(design.model.calibration);
  await app.costs(design.cost);
});

test("a laboratory in US units types psi and inches", { screen: "plant" }, async (app, server) => {
  await app.page.getByRole("radiogroup", { name: "Plant units" }).getByLabel("US").check();
  await app.save("plant");
  await app.go("Samples");
  await app.click("Start the book");
  await app.field("Ticket 1").focus();
  await type(app, ["7", "3/2/2026", "A", "4", "", "68", "28", "4,500 4640", "", "4000 psi"]);
  await app.asked("Specimen").selectOption("cylinder");
  await app.click("Go on");
  await app.button("28 d: 4500 4640").waitFor();
  const { units, samples } = server.cli("book", "samples", "plant.toml");
  const [{ date, fresh, tests }] = samples;
  assert.deepEqual(
    [units, date, fresh, tests[0].specimens[0].toFixed(2)],
    ["us", "2026-03-02", { slump: 101.6, temperature: 20 }, "31.03"],
  );
});
