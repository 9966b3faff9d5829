// The time from a change in the form to the new recipe on the screen. With a file name, it also
// takes the README's picture.

import { App, launch } from "../../tests/app/harness.js";

const browser = await launch();
const app = await App.open(browser, { width: 1360, height: 850 });
try {
  await app.sees(".figures", "EUR");
  if (process.argv[2]) {
    await app.field("XC4").uncheck();
    await app.field("XC1").check();
    await app.field("Name").fill("Ground floor walls");
    await app.save("job");
    await app.page.locator(".notice button").click();
    await app.page.locator(".result:not([aria-busy])").waitFor();
    await app.page.screenshot({ path: process.argv[2] });
  }
  const times = await app.field("Strength class slider").evaluate(async (slider) => {
    const taken = [];
    for (let step = 0; step < 100; step++) {
      const shown = new Promise((resolve) =>
        new MutationObserver(resolve).observe(document.querySelector(".answer"), {
          subtree: true,
          childList: true,
          characterData: true,
        }),
      );
      const start = performance.now();
      slider.value = 4 + (step % 6);
      slider.dispatchEvent(new Event("input"));
      await shown;
      // A task that is queued in a frame's callback runs once that frame is painted.
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      taken.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
    return taken.sort((a, b) => a - b);
  });
  console.log(
    `From the slider to the painted recipe: median ${times[50].toFixed(1)} ms, 9 in 10 within ${times[90].toFixed(1)} ms`,
  );
} finally {
  await app.close();
  await browser.close();
}
