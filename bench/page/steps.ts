// From pressing → in the real page to the frame that shows the next step.
import { writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";

/** Steps that change instructions, edges and loops. */
const PIPELINE = "early-cse,simplifycfg,loop-simplify,lcssa,loop-rotate,break-crit-edges,gvn,simplifycfg";
/** The presses are made in this many stretches, spread over the run. */
const STRETCHES = 5;
/** Long enough for each step to be animated. */
const PAUSE_MS = 300;

export interface Time {
  /** Until the frame has been laid out and painted. */
  total: number;
  /** That without the time in which the finished step waits for the display's next frame to begin. */
  work: number;
}

/** Opens a function, by default that of a shape, and waits until it is drawn. */
export async function open(page: Page, ir: string, pipeline: string, name = "kernel"): Promise<void> {
  await page.getByRole("textbox", { name: "Pipeline" }).fill(pipeline);
  // Playwright would decode a buffer on the page's thread.
  const file = "target/opened.ll";
  writeFileSync(file, ir);
  await page.locator("input[type=file]").first().setInputFiles(file);
  const picker = page.getByRole("combobox", { name: "Function" });
  const option = picker.locator("option", { hasText: new RegExp(`^@${name}\\b`) });
  await picker.selectOption({ label: (await option.textContent()) ?? "" });
  await page.locator(`svg.cfg[aria-label$="@${name}"] .block`).first().waitFor();
  await page.locator('main[aria-busy="false"]').waitFor();
}

export async function timeSteps(page: Page, ir: string, isWhole: boolean, presses: number): Promise<Time[]> {
  await open(page, ir, PIPELINE);
  if (isWhole) await page.getByRole("button", { name: "Show all" }).click();
  const slider = page.getByRole("slider", { name: "Step" });
  const steps = Number(await slider.getAttribute("max"));
  const length = Math.min(Math.ceil(presses / STRETCHES), steps - 1);
  const times: Time[] = [];
  for (let stretch = 0; stretch < STRETCHES; stretch++) {
    await slider.fill(String(1 + Math.floor((stretch * (steps - length - 1)) / (STRETCHES - 1))));
    await slider.blur();
    await page.waitForTimeout(3 * PAUSE_MS);
    for (let press = 0; press < length; press++) {
      const watch = await page.evaluateHandle(watchNextPicture);
      await page.keyboard.press("ArrowRight");
      times.push(await watch.evaluate(({ time }) => time));
      await page.waitForTimeout(PAUSE_MS);
    }
  }
  return times;
}

/** Runs in the page. */
export function watchNextPicture(): { time: Promise<Time> } {
  const time = new Promise<Time>((resolve, reject) => {
    setTimeout(() => reject(new Error("No new picture was drawn")), 30_000);
    let pressed = 0;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
    // The panes set this attribute when they have drawn, which may be a task later than the rest of the page.
    const observer = new MutationObserver(() => {
      observer.disconnect();
      const drawn = performance.now();
      requestAnimationFrame(() => {
        const idle = performance.now() - drawn;
        const afterPaint = new MessageChannel();
        afterPaint.port1.onmessage = () => {
          const total = performance.now() - pressed;
          resolve({ total, work: total - idle });
        };
        afterPaint.port2.postMessage(null);
      });
    });
    observer.observe(document.querySelector(".viewport") as Element, { attributeFilter: ["data-occasion"] });
  });
  return { time };
}
