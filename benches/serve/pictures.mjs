// Takes the manual's pictures of the app.

import path from "node:path";
import { App, launch } from "../../tests/app/harness.js";
import { ROOT, Server } from "../../tests/app/server.js";
import { register, withBook } from "../../tests/app/works.js";

const [server, browser] = [await Server.start(), await launch()];
const app = await App.open(browser, server, { width: 1360, height: 850 });

async function take(screen, name, shown) {
  await app.go(screen);
  await app.page.locator(shown).first().waitFor();
  await app.settled();
  for (const button of await app.page.locator(".notice [aria-label=Close]").all()) await button.click();
  await app.page.screenshot({ path: path.join(ROOT, "docs", `${name}.png`) });
}

try {
  await app.field("XC4").uncheck();
  await app.field("XC1").check();
  await app.field("Name").fill("Ground floor walls");
  await app.save("job");
  await take("Design", "app", ".figures");
  await take("Trials", "trials", ".report");

  withBook(register({ fall: 0.15 }))(server);
  await take("Samples", "samples", ".due");
  await take("Control", "control", "figure svg");
  await app.page.setViewportSize({ width: 1360, height: 640 });
  await take("Today", "today", ".headline");
} finally {
  await app.close();
  await Promise.all([browser.close(), server.close()]);
}
