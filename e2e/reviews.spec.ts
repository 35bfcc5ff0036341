import { expect } from "@playwright/test";
import { type Playground, test } from "./playground";

test.beforeEach(({ app }) => app.open());

/** Opens a review, and checks that it shows the original as A against the fix as B. */
async function openPresets(app: Playground, review: string, bug: string, fix: string): Promise<void> {
  await app.openExample(new RegExp(`^${review}`));
  await expect(app.title).toHaveText(/A and B part at step/);
  await expect(app.parting("A").getByRole("heading")).toContainText(bug);
  await expect(app.parting("B").getByRole("heading")).toContainText(fix);
  await expect(app.picker("Preset")).toHaveValue(bug);
}

/** As `openPresets`, for an original that is a bug. */
async function openReview(app: Playground, review: string, bug: string, fix: string): Promise<void> {
  await openPresets(app, review, bug, fix);
  await expect(app.page.getByText("A historic LLVM bug is switched on")).toBeVisible();
}

async function goToBlamedStep(app: Playground, lane: string): Promise<void> {
  await app.lane(lane).getByRole("button", { name: "step" }).click();
  await app.settled();
}

async function goToFix(app: Playground): Promise<void> {
  await app.page.getByRole("tab", { name: "Compare A/B" }).click();
  await app.parting("B").getByRole("button").click();
  await app.settled();
  await expect(app.button("Side B")).toHaveAttribute("aria-pressed", "true");
}

test("D5539: the split strands the hint, and the fix moves it to the new latch", async ({ app }) => {
  await openReview(app, "D5539", "d5539/leave-behind", "d5539/keep");
  await goToBlamedStep(app, "Hint: vectorize.enable");
  await expect(app.findings).toContainText("vectorize.enable stranded on the non-latch %loop");
  await expect(app.after.locator('[data-block="loop"]')).toHaveAttribute("data-roles", /stranded-hint/);

  await goToFix(app);
  await expect(app.after.locator('[data-block="loop.loop_crit_edge"]')).toContainText("!llvm.loop");
  await expect(app.lane("Hint: vectorize.enable").locator(".fails")).toHaveCount(0);
});

test("D95789: the split costs the hardware loop, and the fix leaves the back edge alone", async ({ app }) => {
  await openReview(app, "D95789", "d95789/split-backedge", "d95789/skip-backedges");
  await goToBlamedStep(app, "Hardware loop possible");
  await expect(app.before.locator('[data-edge="back"][data-split]')).toHaveCount(1);
  await expect(app.findings).toContainText("no hardware loop");
  await expect(app.findings).toContainText("no longer rotated");

  await goToFix(app);
  await expect(app.currentRow).toContainText("⊘");
  await expect(app.after.locator('[data-block="loop"]')).toHaveAttribute("data-roles", /header.*latch/);
  await expect(app.lane("Hardware loop possible").locator(".current")).toHaveText("✓");
});

test("D36404: threading adds a latch and loses the trip count, and the fix refuses", async ({ app }) => {
  await openReview(app, "D36404", "d36404/into-headers", "d36404/never-into-headers");
  await goToBlamedStep(app, "Countable");
  await expect(app.findings).toContainText("now has 2 latches");
  await expect(app.after.locator('[data-roles~="latch"]')).toHaveCount(2);

  await goToFix(app);
  await expect(app.currentRow).toContainText("⊘");
  await expect(app.lane("Countable").locator(".fails")).toHaveCount(0);
});

test("D89479: a cheap ctlz is speculated, and at its real price stays behind its branch", async ({ app }) => {
  await openReview(app, "D89479", "d89479/cost-regressed", "d89479/expensive-unless-native");
  await expect(app.lane("Cycles").getByRole("cell").first()).toContainText("(+");
  await app.parting("A").getByRole("button").click();
  await expect(app.before.locator('[data-block="wide"]')).toContainText("ctlz");
  await expect(app.after.locator('[data-block="loop"]')).toContainText("ctlz");

  await goToFix(app);
  await expect(app.currentRow).toContainText("⊘");
  await expect(app.after.locator('[data-block="wide"]')).toContainText("ctlz");
});

test("D17442: only the unified schedule hoists the loads that unrolling exposes", async ({ app }) => {
  await openPresets(app, "D17442", "d17442/split", "d17442/unified");
  await expect(app.parting("A")).toContainText("simplifycfg");
  await expect(app.lane("Loads").getByRole("cell").first()).toContainText("24");
  await expect(app.lane("Loads").getByRole("cell").nth(1)).toHaveText("9");

  await goToFix(app);
  await expect(app.title).toContainText("Copy the body of %inner for 3 trips");
  await expect(app.after.locator('[data-block="inner.2"]')).toHaveAttribute("data-roles", /latch/);
});
