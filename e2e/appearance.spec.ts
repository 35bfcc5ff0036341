import { expect } from "@playwright/test";
import { differenceEuclidean, filterDeficiencyDeuter, filterDeficiencyProt, filterDeficiencyTrit, rgb } from "culori";
import { test } from "./playground";

test.beforeEach(({ app }) => app.open());

test("the theme follows the system until one is chosen, and the choice is kept", async ({ app, page }) => {
  const root = page.locator("html");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(root).toHaveCSS("color-scheme", "dark");
  await app.button("Settings").click();
  await app.button("Light").click();
  await expect(root).toHaveCSS("color-scheme", "light");
  await page.reload();
  await app.settled();
  await expect(root).toHaveCSS("color-scheme", "light");
});

/** The kinds of edge, and the roles that stand side by side. */
const DISTINCT = [
  ["muted", "latch", "split", "cycle", "added", "removed"],
  ["loop", "latch", "preheader"],
];
/** In Oklab, where about 0.02 can just be noticed. */
const LEAST_DISTANCE = 0.06;

for (const colorScheme of ["light", "dark"] as const) {
  test(`the ${colorScheme} graph's colours stay apart for colour-blind readers`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    const colour = async (name: string) =>
      rgb(await page.evaluate((name) => getComputedStyle(document.body).getPropertyValue(`--cfg-${name}`), name));
    const pairs = DISTINCT.flatMap((names) =>
      names.flatMap((one, at) => names.slice(0, at).map((other) => [one, other])),
    );
    for (const pair of pairs) {
      const [one, other] = await Promise.all(pair.map(colour));
      if (!one || !other) throw new Error(`one of ${pair} is no colour`);
      for (const seen of [filterDeficiencyProt(1), filterDeficiencyDeuter(1), filterDeficiencyTrit(1)]) {
        expect.soft(differenceEuclidean("oklab")(seen(one), seen(other)), `${pair}`).toBeGreaterThan(LEAST_DISTANCE);
      }
    }
  });
}

test("a panel is resized by pointer or by key, and keeps its size", async ({ app, page }) => {
  const input = page.getByRole("region", { name: "Input" });
  const edge = page.getByRole("separator", { name: "Editor and passes" });
  await edge.hover();
  await page.mouse.down();
  await page.mouse.move(500, 300);
  await page.mouse.up();
  await expect(input).toHaveCSS("width", "500px");
  await edge.press("ArrowLeft");
  await expect(app.position).toHaveText(/Step 1 of/);
  await page.reload();
  await expect(input).toHaveCSS("width", "476px");
});

test("keys open the sheet, switch views and put the panels away", async ({ app, page }) => {
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText("Play or pause");
  await page.keyboard.press("Escape");
  await page.keyboard.press("2");
  await expect(app.diff).toBeVisible();
  await page.keyboard.press("z");
  for (const panel of [app.editor, app.stepList, app.loopForm]) await expect(panel).toBeHidden();
  await app.press("Next step");
  await page.keyboard.press("z");
  await expect(app.currentRow).toContainText("Close");
});

test("on a projector the graphs get over half of the height", async ({ app, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await expect(app.lane("Throughout")).toContainText("✓ Preheader");
  expect((await app.after.boundingBox())?.height).toBeGreaterThan(400);
});

test("on a phone nothing scrolls sideways, and the stepper is at hand", async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(app.title).toBeInViewport();
  await expect(app.button("Next step")).toBeInViewport();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});
