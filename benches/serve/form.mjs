// The time from a change in the form to the new recipe on the screen.

import { App, launch } from "../../tests/app/harness.js";
import { Server } from "../../tests/app/server.js";

const [server, browser] = [await Server.start(), await launch()];
const app = await App.open(browser, server, { width: 1360, height: 850 });
try {
  await app.sees(".figures", "EUR");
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
  await Promise.all([browser.close(), server.close()]);
}
