import { expect } from "@playwright/test";
import { test } from "./playground";

test.beforeEach(({ app }) => app.open());

test("B starts as a copy, is edited apart from A, and travels in the link", async ({ app, stranger }) => {
  const original = await app.pipeline.inputValue();
  await app.press("Compare A/B");
  await expect(app.title).toHaveText("A and B do not part");
  await app.pipeline.fill("break-crit-edges");
  await app.picker("Target").selectOption("Hexagon");
  await expect(app.parting("B")).toContainText("break-crit-edges on Hexagon");
  await expect(app.lane("Rotated").getByRole("cell")).toHaveText([
    "✓",
    "✕ broken by break-crit-edges, step 1",
    "Reduce",
  ]);
  await app.settled();

  await stranger.open(await app.share());
  await expect(stranger.lane("Rotated").getByRole("cell")).toHaveText(["✓", /broken by/, "Reduce"]);
  await stranger.press("Side A");
  await expect(stranger.pipeline).toHaveValue(original);
  await stranger.press("Stop comparing");
  await expect(stranger.after).toBeVisible();
  await expect(stranger.pipeline).toHaveValue(original);
});

test("a preset is written out, and its bug can be switched off", async ({ app }) => {
  await app.openExample(/^D5539/);
  await app.press("Stop comparing");
  await app.picker("Preset").selectOption("d5539/copy-always");
  await expect(app.pipeline).toHaveValue(/^options<hints=copy-always>,gvn/);
  await expect(app.findings).toContainText("stranded");
  await app.press("Switch the fix on");
  await expect(app.pipeline).toHaveValue(/^gvn/);
  await expect(app.findings).not.toContainText("stranded");
});

test("a pass inside an adaptor has options too", async ({ app, page }) => {
  await app.pipeline.fill("dce,loop(loop-instsimplify,loop-rotate)");
  await app.press("Options of loop-rotate");
  await page.getByRole("checkbox", { name: /header-duplication/ }).uncheck();
  await expect(app.pipeline).toHaveValue("dce,loop(loop-instsimplify,loop-rotate<no-header-duplication>)");
  await app.press("Remove loop-instsimplify");
  await app.press("Remove loop-rotate");
  await expect(app.pipeline).toHaveValue("dce");
});
