// The main flow in the system's Firefox. Playwright drives only its own build, so this goes through WebDriver BiDi.
import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { CANONICALIZE } from "./playground";

const executablePath = process.env.FIREFOX;

test("in Firefox, a file is opened, stepped through, explored and shared", async ({ baseURL }) => {
  if (!executablePath) console.log("skipped: Firefox is not installed, or $FIREFOX does not name it");
  test.skip(!executablePath, "Firefox is not installed");
  test.slow();
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
  try {
    const page = await browser.newPage();
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(60_000);
    const shows = (selector: string, text: string) =>
      expect
        .poll(() => page.$$eval(selector, (all) => all.map((it) => it.textContent).join("\n")), { timeout: 60_000 })
        .toContain(text);
    const click = async (selector: string) => {
      await page.waitForSelector('main[aria-busy="false"]');
      await page.locator(selector).click();
    };

    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(`${baseURL}`);
    await shows('[aria-label="After"] [data-block="loop.loop_crit_edge"]', "latch");
    await shows(".findings", "same behaviour");
    await page.hover('[data-side="1"] [data-role="latch"]');
    await shows(".hover-card", "back to the header");

    await page.locator('[aria-label="Pipeline"]').fill(CANONICALIZE);
    await (await page.$("input[type=file]"))?.uploadFile("e2e/fixtures/clang-O0-optnone.ll");
    await click("button::-p-text(Remove optnone)");
    await shows(".stepper h2", "Step 1 of");
    await click('[aria-label="Next step"]');
    await page.keyboard.press("ArrowRight");
    await shows(".stepper h2", "Step 3 of");
    await click(".step-list .step::-p-text(Rotate the loop)");
    await shows(".findings", "rotated");

    await click('[role="tab"]::-p-text(Diff)');
    await click(".diff .added [data-value]");
    await shows(".inspector .history", "by loop-rotate");

    await click("button::-p-text(Share)");
    const field = await page.waitForSelector('input[aria-label="Link"]');
    const link = await field?.evaluate((input) => input.value);
    await page.goto("about:blank");
    await page.goto(`${link}`);
    await shows(".story h2", "Rotate the loop");
    await shows(".diff .added", "br ");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
