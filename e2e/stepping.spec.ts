import { expect, type Locator } from "@playwright/test";
import { test } from "./playground";

test.use({ reducedMotion: "no-preference" });
test.beforeEach(({ app }) => app.open());

test("the page opens on a split back edge, and says what it broke", async ({ app }) => {
  await expect(app.position).toHaveText(/Step 1 of/);
  await expect(app.before.locator('[data-edge="back"][data-split]')).toHaveCount(1);
  await expect(app.before.locator('[data-block="loop"]')).toHaveAttribute("data-roles", /header.*latch/);
  await expect(app.after.locator('[data-block="loop.loop_crit_edge"]')).toHaveAttribute("data-roles", /latch/);
  const rotated = app.loopForm.getByRole("row", { name: /^Rotated/ });
  await expect(rotated.locator(".current")).toHaveText("✕ broken");
  await rotated.locator(".holds.changed").click();
  await expect(rotated.locator(".current")).toHaveText("✓ restored");
});

test("every example runs, and has something to show", async ({ app, page }) => {
  await app.button("Examples").click();
  const titles = await page.getByRole("list", { name: "Examples" }).locator("strong").allTextContents();
  await page.keyboard.press("Escape");
  expect(titles.length).toBeGreaterThan(4);
  for (const title of titles) {
    await app.openExample(title);
    await expect(app.alert).toBeHidden();
    await expect(app.position).toHaveText(/Step 1 of/);
    await expect(app.after.locator("[data-loop]").first()).toBeAttached();
  }
});

test("buttons, keys and the scrubber move through the steps", async ({ app, page }) => {
  await app.openExample("From clang -O0");
  await app.press("Next step");
  await page.keyboard.press("ArrowRight");
  await expect(app.position).toHaveText(/Step 3 of/);
  await page.keyboard.press("ArrowLeft");
  await app.press("Previous step");
  await expect(app.position).toHaveText(/Step 1 of/);
  await page.keyboard.press("Home");
  await expect(app.button("Previous step")).toBeDisabled();
  await page.keyboard.press("End");
  await expect(app.button("Next step")).toBeDisabled();
  await page.getByRole("slider", { name: "Step" }).fill("4");
  await app.editor.press("ArrowRight");
  await expect(app.position).toHaveText(/Step 4 of/);
});

test("a decline is listed with its reason, and has a link of its own", async ({ app, stranger }) => {
  await app.openExample("cannot be repaired");
  await app.stepList
    .getByRole("button", { name: /indirectbr/ })
    .last()
    .click();
  await expect(app.position).toContainText("Declined");
  await app.settled();
  await stranger.open(await app.share());
  await expect(stranger.stepList.locator("[aria-current]")).toContainText([/⊘/, /indirectbr/]);
});

test("the diff shows what the step added and removed", async ({ page }) => {
  await page.getByRole("tab", { name: "Diff" }).click();
  const diff = page.getByRole("region", { name: "Text diff" });
  await expect(diff.locator(".added").filter({ hasText: "loop.loop_crit_edge:" })).toHaveCount(1);
  await expect(diff.locator(".removed").filter({ hasText: "br i1 %more, label %loop," })).toHaveCount(1);
});

test("dragging or zooming one graph moves both", async ({ app, page }) => {
  const entryIn = async (pane: Locator) => {
    const [block, frame] = [await pane.locator('[data-block="entry"]').boundingBox(), await pane.boundingBox()];
    if (!block || !frame) throw new Error("the entry block is not drawn");
    return { x: Math.round(block.x - frame.x), y: Math.round(block.y - frame.y), width: Math.round(block.width) };
  };
  const start = await entryIn(app.before);
  for (let times = 0; times < 4; times++) await app.button("Zoom in").click();
  const zoomed = await entryIn(app.before);
  expect(zoomed.width).toBeGreaterThan(start.width * 2);

  await app.after.hover({ position: { x: 200, y: 200 } });
  await page.mouse.down();
  await app.after.hover({ position: { x: 230, y: 240 } });
  await page.mouse.up();
  expect(await entryIn(app.before)).toEqual({ ...zoomed, x: zoomed.x + 30, y: zoomed.y + 40 });
  expect(await entryIn(app.after)).toEqual(await entryIn(app.before));

  await app.button("Fit").click();
  expect(await entryIn(app.after)).toEqual(start);
});

test("a long step list keeps only a window of rows in the page", async ({ app }) => {
  const slots = Array.from({ length: 2000 }, (_, n) => `  %slot${n} = alloca i32\n  store i32 1, ptr %slot${n}\n`);
  await app.paste(`define void @many() {\n${slots.join("")}  ret void\n}\n`, "mem2reg");
  await app.press("Go to the end");
  await expect(app.position).toHaveText("Step 2000 of 2000");
  await expect(app.stepList.locator("[aria-current]")).toBeInViewport();
  expect(await app.stepList.getByRole("listitem").count()).toBeLessThan(100);
});
