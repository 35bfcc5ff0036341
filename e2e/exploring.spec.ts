import { expect } from "@playwright/test";
import { fixture, test } from "./playground";

test.beforeEach(async ({ app }) => {
  await app.open();
  await app.paste(fixture("nest.ll"), "instsimplify,break-crit-edges,licm");
});

test("the step list tells one loop manager from two", async ({ app }) => {
  const headings = app.stepList.locator(".group .title");
  await app.pipeline.fill("loop(loop-instsimplify,licm)");
  const visit = ["loop-instsimplify", "licm"];
  await expect(headings).toHaveText(["loop(loop-instsimplify,licm)", "loop %inner", ...visit, "loop %outer", ...visit]);
  await app.pipeline.fill("loop(loop-instsimplify),loop(licm)");
  const loops = ["loop %inner", "loop %outer"];
  await expect(headings).toHaveText(["loop(loop-instsimplify)", ...loops, "loop(licm)", ...loops]);
});

test("passes that only LLVM has are listed as skipped", async ({ app, page }) => {
  await app.pipeline.fill("dce,loop-vectorize,slp-vectorizer");
  await page.getByText("2 passes that Backedge lacks").click();
  await expect(page.getByText("loop-vectorize, slp-vectorizer")).toBeVisible();
});

test("a level is written out as cards that can be edited", async ({ app }) => {
  await app.pipeline.fill("default<Oz>");
  await expect(app.picker("Preset")).toHaveValue("Oz");
  await app.press("Write it out");
  await app.press("Remove memcpyopt");
  await expect(app.pipeline).toHaveValue(/cgscc\(inline.*adce,dse/);
  await expect(app.stepList).toContainText("instcombine");
});

test("the buttons go only to the steps that the filter leaves", async ({ app, page }) => {
  await app.press("Filter");
  await page.getByRole("checkbox", { name: "Changes the CFG" }).check();
  await expect(app.position).toHaveText("Step 3 of 6");
  await app.press("Next step");
  await expect(app.button("Next step")).toBeDisabled();
  await page.getByRole("combobox", { name: "Pass", exact: true }).selectOption("licm · 2");
  await expect(page.getByText("No step matches.")).toBeVisible();
  await app.press("Show all");
  await page.getByRole("combobox", { name: "Loop", exact: true }).selectOption("%inner");
  await expect(app.stepList.locator(".step")).toHaveText([/%copy/, /%inner → %inner/, /Hoist %same into %outer/]);
});

test("a whole pass is shown as one step", async ({ app, page }) => {
  await page.getByRole("button", { name: "Passes", exact: true }).click();
  await expect(app.title).toHaveText("All 2 steps of instsimplify");
  await app.press("Next step");
  await expect(app.before.locator('[data-block$="crit_edge"]')).toHaveCount(0);
  await expect(app.after.locator('[data-block$="crit_edge"]')).toHaveCount(2);
  await expect(app.currentRow).toContainText("break-crit-edges");
});

test("playing goes from step to step until it is paused or ends", async ({ app, page }) => {
  // Both clicks come in one task, so that a slow machine cannot take a step between them.
  await app.button("Play").evaluate((button: HTMLElement) => {
    button.click();
    button.click();
  });
  await page.waitForTimeout(2000);
  await expect(app.position).toHaveText("Step 2 of 6");
  await app.button("Play").click();
  await expect(app.position).toHaveText("Step 6 of 6");
  await expect(app.button("Play")).toBeVisible();
});

test("a click in the editor selects, and the history leads to the steps", async ({ app, page }) => {
  // To reach the middle of the line the driver would scroll, and the editor undoes a scroll that it has not seen yet.
  await app.editor.getByText("%same = mul").click({ position: { x: 30, y: 8 } });
  const history = app.selection.getByRole("list", { name: "History" }).getByRole("button");
  await expect(history).toHaveText([/in the input/, /from %inner to %outer by licm/, /from %outer to %entry by licm/]);
  await history.last().click();
  await expect(app.title).toHaveText("Hoist %same into %entry");
  await app.view("Diff");
  await expect(app.diff.locator(".selected")).toContainText([/%same = mul/, /%same = mul/]);
  await app.diff.getByText("%j.next", { exact: true }).first().click();
  await expect(app.editor.locator(".selected")).toContainText("%j.next = add");
  await page.keyboard.press("Escape");
  await expect(app.selection).toBeHidden();
  await expect(app.editor.locator(".selected")).toBeHidden();
});

test("a line that is picked during a run is selected after it", async ({ app, page }) => {
  await app.editor.press("ControlOrMeta+Home");
  for (let line = 1; line < 13; line++) await page.keyboard.press("ArrowDown");
  await app.editor.evaluate((editor) => {
    const field = document.querySelector("[aria-label=Pipeline]") as HTMLTextAreaElement;
    field.value = "licm";
    field.dispatchEvent(new InputEvent("input", { bubbles: true }));
    editor.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", altKey: true, bubbles: true }));
  });
  await expect(app.selection).toContainText("%same");
});

test("the graph tells of a value, a phi's input and a role under the pointer", async ({ app, page }) => {
  const card = page.getByRole("tooltip");
  const inner = app.after.locator('[data-block="inner"]');
  await inner.locator(".row", { hasText: "%j.next = add" }).getByText("%j.next").hover();
  await expect(card).toContainText("1 to 12");
  await expect(card).toContainText("{1,+,1}");
  await expect(inner.locator('.row[data-marks~="hover-use"]')).toHaveCount(2);
  await inner.locator(".row", { hasText: "phi" }).getByText("%outer", { exact: true }).hover();
  await expect(card).toContainText("along the edge %outer → %inner");
  await expect(app.after.locator('.edge[data-marks~="hover-incoming"]')).toHaveCount(1);
  await inner.locator('[data-role="latch"]').hover();
  await expect(card).toContainText("back to the header");
  await app.title.hover();
  await expect(card).toBeHidden();
});

test("a block that is clicked shows its dominators, its frontier and its line", async ({ app }) => {
  await app.after.locator('[data-block="inner"] .name').click();
  await expect(app.after.locator('[data-marks~="dominator"] .name')).toHaveText(["entry", "outer"]);
  await expect(app.after.locator('[data-marks~="frontier"] .name')).toHaveText(["outer", "inner"]);
  await expect(app.editor.locator(".selected")).toHaveText("inner:");
  await app.selection.getByRole("button", { name: "%more" }).click();
  await expect(app.after.locator('.row[data-marks~="selected"]')).toContainText("%more = icmp");
});

test("types and attributes are shown or hidden in the graph and the diff alike", async ({ app, page }) => {
  const call = app.after.locator('[data-block="inner"] .row', { hasText: "@use" }).locator("text").last();
  await expect(call).toContainText("@use(i32 %same)");
  await app.button("Settings").click();
  await page.getByRole("checkbox", { name: "Attributes" }).check();
  await expect(call).toContainText("@use(i32 noundef %same)");
  await page.getByRole("checkbox", { name: "Attributes" }).uncheck();
  await page.getByRole("checkbox", { name: "Types" }).uncheck();
  await expect(call).toContainText("@use(%same)");
  await app.view("Diff");
  await expect(app.diff).toContainText("@use(%same)");
});

test("the trees show what a step did to them", async ({ app }) => {
  await app.stepList.getByRole("button", { name: /%inner → %inner/ }).click();
  await app.view("Dominators");
  await expect(app.after.getByRole("listitem").filter({ hasText: "new" })).toContainText("%inner.inner_crit_edge");
  await app.after.getByRole("button", { name: "%latch" }).click();
  await expect(app.after.locator(".dominator")).toHaveText(["%entry", "%outer", "%inner"]);
  await app.view("Loops");
  await expect(app.after.getByRole("listitem").filter({ hasText: "loop %inner" })).toContainText("12 trips");
});

test("continuing from a step puts its IR in the editor, and Back returns", async ({ app, page }) => {
  await app.press("Next step");
  await app.press("Continue from here");
  await expect(app.position).toHaveText("Step 1 of 4");
  await expect(app.editor).not.toContainText("%copy");
  await page.goBack();
  await expect(app.editor).toContainText("%copy");
  await expect(app.position).toHaveText("Step 2 of 6");
});

test("a paste scrolls the editor to the function that is shown", async ({ app }) => {
  const remarks = "; a remark\n".repeat(200);
  await app.paste(remarks + fixture("nest.ll") + remarks);
  await expect(app.editor.getByText("@nest")).toBeInViewport();
});

test("a long diff keeps only a window of rows in the page", async ({ app, page }) => {
  const stores = Array.from({ length: 1500 }, (_, n) => `  store volatile i32 ${n}, ptr %p\n`);
  await app.paste(`define void @long(ptr %p) {\n${stores.join("")}  %dead = add i32 1, 2\n  ret void\n}\n`, "dce");
  await app.view("Diff");
  await expect(app.diff).toContainText("unchanged lines");
  await page.getByRole("checkbox", { name: "Whole function" }).check();
  await expect(app.diff).not.toContainText("unchanged lines");
  await expect(app.diff.locator(".removed")).toBeInViewport();
  await app.diff.press("Home");
  await expect(app.diff.getByText("@long")).toBeInViewport();
  expect(await app.diff.locator(".line").count()).toBeLessThan(200);
});
