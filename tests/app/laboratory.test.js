// The screens for results, trials and production control.

import assert from "node:assert/strict";
import fs from "node:fs";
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
  async (app) => {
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
    assert.equal(app.read("cubes.csv"), RESULTS);

    await app.click("Calibrate");
    await app.click("Use this model");
    await app.click("Save and use");
    await app.sees(".notice", "now designs with plant-model.json");
    app.cli("calibrate", "cubes.csv", "--column", "Stuff=fly_ash", "--plant", "plant.toml", "-o", "by-hand.json");
    const expected = app.cli("design", "first-job.toml", "--model", "by-hand.json");
    await app.costs(expected.cost);
    await app.save("job");
    assert.deepEqual(app.cli("design", "first-job.toml").strength, expected.strength);
  },
);

test("control shows the verdict, the signal and the charts", { screen: "control" }, async (app) => {
  await app.upload("register.csv", register());
  await app.sees(".verdict", "Does not conform");
  const [mix] = app.cli("control", "register.csv").mixes;
  await app.sees(".report td", mix.signals[0].date);
  await app.sees("figure:has(svg)", "CUSUM");
  await app.field("Only rows where").fill("date<2026-03-21");
  await app.sees(".verdict.good", "Conforms");
  await app.click("Control report");
  assert.match(await app.sheet(), /20 results/);
});

test("the next trials come as a sheet, which goes back into the results", { screen: "trials" }, async (app) => {
  await app.field("Batches").fill("2");
  const { batches } = app.cli("trials", "first-job.toml", "--count", "2");
  await app.page.locator(".result:not([aria-busy]) .report").waitFor();
  const [file] = await Promise.all([app.page.waitForEvent("download"), app.click("Sheet for the results")]);
  const [headers, ...rows] = fs
    .readFileSync(await file.path(), "utf8")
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
