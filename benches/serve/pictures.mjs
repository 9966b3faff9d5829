// Takes the manual's pictures of the app.

import fs from "node:fs";
import path from "node:path";
import { App, ROOT, launch } from "../../tests/app/harness.js";

const browser = await launch();
const app = await App.open(browser, { width: 1360, height: 850 });

async function take(name) {
  for (const button of await app.page.locator(".notice button").all()) await button.click();
  await app.page.locator(".result:not([aria-busy]):not(.stale) .report").first().waitFor();
  await app.page.screenshot({ path: path.join(ROOT, "docs", `${name}.png`) });
}

try {
  await app.sees(".figures", "EUR");
  await app.field("XC4").uncheck();
  await app.field("XC1").check();
  await app.field("Name").fill("Ground floor walls");
  await app.save("job");
  await take("app");

  await app.go("Trials");
  await app.sees(".report", "T1");
  await take("trials");

  await app.go("Control");
  await app.upload("register.csv", fs.readFileSync(path.join(ROOT, "examples/register.csv")));
  await app.sees("figure:has(svg)", "CUSUM");
  await take("control");
} finally {
  await app.close();
  await browser.close();
}
