// The screens for results, trials and production control.

import assert from "node:assert/strict";
import { inBrowser } from "./harness.js";

const test = inBrowser();

/** Nothing says what `Stuff` is, and the last strength has a slipped decimal point. */
const RESULTS = `cement,Stuff,water,sand,gravel,cube strength
260,60,170,800,1060,36.5
280,50,168,780,1070,41.0
300,70,170,750,1060,47.5
330,40,168,750,1070,51.0
360,60,170,710,1060,57.5
290,60,170,770,1060,4.35
`;

/** Thirty results of one mix, which falls by 14 MPa after twenty. */
function register() {
  const row = (_, day) => {
    const date = new Date(Date.UTC(2026, 2, 1 + day)).toISOString().slice(0, 10);
    return `${date},M1,C30/37,${(day < 20 ? 46 : 32) + ((day * 7) % 5) - 2}`;
  };
  return ["date,mix,class,cube strength", ...Array.from({ length: 30 }, row)].join("\n");
}

test(
  "a table is dropped in, corrected and calibrated to, and the design uses it",
  { screen: "results" },
  async (app, server) => {
    const dataTransfer = await app.page.evaluateHandle((text) => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([text], "cubes.csv"));
      return dragged;
    }, RESULTS);
    await app.page.locator(".drop").dispatchEvent("drop", { dataTransfer });
    await app.sees(".question", "Stuff");
    await app.field("What Stuff holds").selectOption("fly_ash");
    await app.sees(".report header", "5 results");
    await app.page.getByRole("button", { name: "Put back line 7" }).waitFor();
    assert.equal(server.read("cubes.csv"), RESULTS);

    await app.field("Calibration").check();
    await app.click("Use this model");
    await app.click("Save and use");
    await app.sees(".notice", "now designs with plant-model.json");
    server.cli("calibrate", "cubes.csv", "--column", "Stuff=fly_ash", "--plant", "plant.toml", "-o", "by-hand.json");
    const expected = server.cli("design", "first-job.toml", "--model", "by-hand.json");
    await app.costs(expected.cost);
    const design = () => server.cli("design", "first-job.toml");
    assert.deepEqual(design().strength, expected.strength);

    await app.go("Results");
    await app.upload("slumps.csv", "cement,water,sand,gravel,slump\n300,190,750,1060,60\n320,200,720,1060,110\n");
    await app.field("Calibration").check();
    await app.click("Use this model");
    await app.click("Save and use");
    await app.sees(".notice", "now designs with plant-model-2.json");
    assert.equal(design().model.calibration, expected.model.calibration);
    assert.notDeepEqual(design().fresh, expected.fresh);
    await app.click("Undo");
    await app.costs(expected.cost);
    await app.button("Save the job").waitFor({ state: "hidden" });
    assert.deepEqual(design().recipe, expected.recipe);
  },
);

test("control shows the verdict, the signal and the charts", { screen: "control" }, async (app, server) => {
  await app.upload("register.csv", register());
  await app.sees(".verdict", "Does not conform");
  const [mix] = server.cli("control", "register.csv").mixes;
  await app.sees(".report td", mix.signals[0].date);
  await app.sees("figure:has(svg)", "CUSUM");
  await app.field("Only rows where").fill("date<2026-03-21");
  await app.sees(".verdict.good", "Conforms");
  await app.click("Control report");
  assert.match(await app.sheet(), /20 results[^]*Only rows where date<2026-03-21 count, which leaves out 10 of 30/);
});

test("the next trials come as a sheet, which goes back into the results", { screen: "trials" }, async (app, server) => {
  await app.field("Batches").fill("2");
  const { batches } = server.cli("trials", "first-job.toml", "--count", "2");
  await app.field("Size of a batch").fill("14,5");
  await app.sees(".report h2", "14.5 L");
  const sheet = await app.downloaded(() => app.click("Sheet for the results"));
  const [headers, ...rows] = sheet
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const water = (batch) => batch.recipe.find((line) => line.id === "water").kg;
  assert.deepEqual(
    rows.map((cells) => Number(cells[headers.indexOf("water")])),
    batches.map(water),
  );

  for (const cells of rows) cells[headers.findIndex((header) => header.includes("strength"))] = "48";
  await app.go("Results");
  await app.upload("cast.csv", [headers, ...rows].join("\n"));
  await app.sees(".report header", "2 results of 2 mixes");
});

test(
  "a filter is the same for everyone, and one by line goes with its file",
  { screen: "control" },
  async (app, server, open) => {
    const rows = (typo, failure) =>
      register()
        .split("\n")
        .slice(0, 21)
        .with(5, `2026-03-05,M1,C30/37,${typo}`)
        .with(9, `2026-03-09,M1,C30/37,${failure}`)
        .join("\n");
    await app.upload("register.csv", rows(30, 45));
    await app.sees(".verdict", "Does not conform");
    await app.field("Only rows where").fill("line!=6");
    await app.sees(".verdict.good", "Conforms");
    const other = await open({ screen: "control?table=register.csv" });
    await other.sees(".verdict.good", "Conforms");

    await app.upload("register.csv", rows(31, 46));
    await app.click("Replace it");
    await app.sees(".notice", "by their numbers is dropped");
    for (const each of [app, other]) await each.sees(".verdict", "Does not conform");
    server.write("register.csv", rows(45, 45));
    await app.sees(".result:not(.stale) .verdict.good", "Conforms");
  },
);

test(
  "control judges by the job's standard",
  {
    screen: "control",
    prepare: (own) => own.edit("first-job.toml", "[concrete]", '[concrete]\nstandard = "DIN 1045-2"'),
  },
  async (app) => {
    await app.upload("register.csv", register());
    await app.sees(".report td", "DIN 1045-2");
  },
);

test("control names a mistyped class, and asks for no masses", { screen: "control" }, async (app) => {
  await app.upload("register.csv", register().replace("C30/37", "C30/73"));
  await app.sees(".result", "C30/73");
  assert.doesNotMatch(await app.page.locator(".question, .banner").first().innerText(), /mass/);
});

const MIX = "340,170,740,1060";
const MASSES = "cement,water,sand,gravel";

/** Five mixes on one line, and a sixth that is far too strong for the masses that its code has today. */
const CEMENTS = [260, 290, 320, 350, 380, 275];
const CODES = ["mix,cement,water,sand,gravel", ...CEMENTS.map((kg, mix) => `M${mix},${kg},170,${1050 - kg},1060`)].join(
  "\n",
);
const CODED = CEMENTS.flatMap((kg, mix) =>
  Array.from({ length: 10 }, (_, index) => `M${mix},${((mix === 5 ? 48 : 0.17 * kg - 11) + (index % 3)).toFixed(1)}`),
);

/** Between them, these raise a question for each option that the reader has answers for. */
const UNCLEAR = {
  "specimen.csv": `${MASSES},specimen,strength\n${MIX},cylinder,41\n${MIX},cube,50\n${MIX},cube,47`,
  "column.csv": `${MASSES},FA,cube strength\n300,170,400,1060,350,44\n310,170,390,1060,350,46`,
  "dates.csv": `cast date,test date,${MASSES},cube strength\n01/02/2026,01/03/2026,${MIX},44\n03/04/2026,03/05/2026,${MIX},46`,
  "age.csv": `${MASSES},test date,cube strength\n${MIX},2026-03-01,44\n${MIX},2026-03-02,45`,
  "units.csv": `${MASSES},slump\n${MIX},4\n${MIX},6`,
  "moisture.csv": `${MASSES},sand moisture,cube strength\n${MIX},4,44\n${MIX},5,45`,
  "coded.csv": ["mix,cube strength", ...CODED].join("\n"),
};

test(
  "every answer that the reader offers can be pressed, and settles its question",
  { files: { ...UNCLEAR, "codes.csv": CODES } },
  async (app, server) => {
    const pressed = new Set();
    for (const [name, table] of Object.entries(UNCLEAR)) {
      const isCoded = name === "coded.csv";
      const [{ choices }] = server.cli("table", name, ...(isCoded ? ["--recipes", "codes.csv"] : [])).questions;
      for (const [index, { option }] of choices.entries()) {
        const copy = `${index}-${name}`;
        server.write(copy, table);
        await app.page.goto(`${server.address}/#results?step=calibration&table=${copy}`);
        if (isCoded) {
          await app.sees(".question", "mass of cement");
          await app.page.locator("details", { hasText: "Recipes by mix code" }).evaluate((fold) => (fold.open = true));
          await app.field("Table with the masses of each mix code").selectOption("codes.csv");
          await app.sees(".question", "M5");
        }
        await app.sees(".result:not([aria-busy]) h1", copy);
        const doubt = await app.page.locator(".question p").first().innerText();
        assert.doesNotMatch(doubt, /="|`|(with|use)\.$/);
        await app.page.locator(".question button").nth(index).click();
        await app.settled();
        assert.ok(!(await app.page.locator(".question p").allInnerTexts()).includes(doubt), `${copy}: ${doubt}`);
        assert.deepEqual(await app.page.locator(".banner").allInnerTexts(), [], copy);
        pressed.add(option);
      }
    }
    assert.deepEqual([...pressed].sort(), ["age", "column", "dates", "keep", "moisture", "specimen", "units", "where"]);
    await app.go("Control");
    await app.sees(".result:not(.stale) h1", "Production control");
  },
);
