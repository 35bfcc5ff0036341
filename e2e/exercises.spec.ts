// The right answers come from the command line, so these also show that it sets the same exercises as the page.
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { backedge, test } from "./playground";

class Practice {
  constructor(private readonly page: Page) {}

  get dialog() {
    return this.page.getByRole("dialog", { name: "Practice" });
  }
  get verdict() {
    return this.dialog.getByRole("status");
  }

  /** Goes to an exercise, and gives a right answer to it. */
  async open(kind: string, level: number, seed: number): Promise<string[]> {
    if (await this.dialog.isVisible()) {
      await this.dialog.getByLabel("Exercise", { exact: true }).selectOption(kind);
      await this.dialog.getByLabel("Level").selectOption(`${level}`);
      await this.dialog.getByLabel("Seed").fill(`${seed}`);
      await this.page.keyboard.press("Enter");
    } else await this.page.goto(`./?practice=${kind}&level=${level}&seed=${seed}`);
    await this.settled();
    const sheet = backedge(["exercise", kind, `--level=${level}`, `--seed=${seed}`, "--solution"]);
    return /^Answer: (.*)/m.exec(sheet)?.[1]?.split(",") ?? [];
  }

  async settled(): Promise<void> {
    await expect(this.dialog).toHaveAttribute("aria-busy", "false");
  }

  /** With the keyboard. */
  async use(role: "button" | "checkbox" | "radio", name: string | RegExp): Promise<void> {
    await this.dialog.getByRole(role, { name, exact: true }).press("Space");
    await this.settled();
  }

  async check(headline: "Right" | "Not yet", reason: string | RegExp): Promise<void> {
    await this.use("button", "Check");
    await expect(this.verdict.getByRole("heading")).toHaveText(headline);
    await expect(this.verdict).toContainText(reason);
  }

  async audit(colorScheme: "light" | "dark" = "light"): Promise<void> {
    await this.page.emulateMedia({ colorScheme });
    await expect(this.page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    const { violations } = await new AxeBuilder({ page: this.page }).include(".exercise").analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
  }
}

test("blocks and edges are picked on a graph that gives nothing away", async ({ app, page }) => {
  const practice = new Practice(page);
  const latches = await practice.open("latches", 2, 1);
  const graph = practice.dialog.getByRole("figure");
  await expect(graph.locator('[data-role], .region, [data-edge="back"]')).toHaveCount(0);
  expect(await graph.ariaSnapshot()).not.toMatch(/latch|header|loop|back/);

  await graph.locator('[data-block="entry"]').click();
  await practice.check("Not yet", "%entry is not a latch: its edge");
  await practice.audit();
  for (const name of ["%entry", ...latches]) await graph.locator(`[data-block="${name.slice(1)}"]`).click();
  await practice.check("Right", `${latches[0]} is a latch`);
  await expect(practice.dialog.getByText("1 solved")).toBeVisible();

  const [first = "", ...others] = await practice.open("critical-edges", 1, 1);
  await expect(page).toHaveURL(/\?practice=critical-edges&level=1&seed=1(#|$)/);
  for (const edge of others) await practice.use("checkbox", edge.replace("->", " → "));
  await practice.check("Not yet", `${first.replace("->", " → ")} is critical`);
  const [from, to] = first.replaceAll("%", "").split("->");
  await graph.locator(`[data-from="${from}"][data-to="${to}"] .tip`).click();
  await practice.check("Right", "is critical");
  await practice.audit("dark");

  await practice.use("button", "Another");
  await expect(page).toHaveURL(/seed=2/);
  await practice.use("button", "Show the answer");
  await expect(practice.verdict.getByRole("heading")).toHaveText("The answer");
  await expect(practice.dialog.getByText("2 solved")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page).not.toHaveURL(/practice/);
  await app.settled();
});

test("the next graph and the step that lost the hint are each one of several", async ({ app }) => {
  const practice = new Practice(app.page);
  const [graph] = await practice.open("next-graph", 1, 1);
  await practice.dialog.getByRole("figure", { name: `Graph ${graph === "1" ? 2 : 1}` }).click();
  await practice.check("Not yet", /is not the result\. (It|In it)/);
  await practice.audit();
  await practice.use("radio", `Graph ${graph}`);
  await practice.check("Right", "is the result");

  const [step] = await practice.open("lost-hint", 1, 1);
  await practice.use("radio", /^1\. /);
  await practice.check("Not yet", "has its hint on every latch");
  await practice.use("radio", new RegExp(`^${step}\\. `));
  await expect(practice.dialog.getByRole("figure", { name: `After step ${step}` })).not.toContainText("stranded hint");
  await practice.check("Right", "unroll.disable");
  await practice.audit();
});

test("in a presentation on a small screen, the graphs to choose from are whole", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  for (const level of [2, 3]) {
    await page.goto(`./?present&practice=next-graph&level=${level}&seed=1`);
    const graphs = page.locator(".exercise .frame > svg");
    await expect(graphs).toHaveCount(5);
    for (const graph of await graphs.all()) await expect(graph).toBeInViewport({ ratio: 0.999 });
  }
});

test("a loop is put into form by moves, and a load is hoisted by ordering passes", async ({ app, page }) => {
  const practice = new Practice(page);
  const moves = await practice.open("loop-form", 2, 1);
  const header = /;(%\w+)>/.exec(moves[0] ?? "")?.[1] ?? "";
  const buttons: Record<string, RegExp> = {
    "insert-preheader": /^Insert/,
    "merge-latches": /^Merge/,
    "dedicate-exits": /dedicated exits$/,
    "close-loop": /^Close the loop/,
    "rotate-loop": /^Rotate/,
  };
  await practice.use("radio", header);
  await practice.use("button", /^Rotate/);
  await expect(practice.dialog.getByRole("log")).toContainText(`Cannot rotate ${header}. The loop has no`);
  await practice.check("Not yet", `The loop at ${header} has no exiting latch`);
  await practice.audit();
  for (const move of moves) await practice.use("button", buttons[move.split("<")[0] ?? ""] ?? move);
  await practice.check("Right", "LCSSA form and an exiting latch");
  await practice.use("button", "Undo");
  await practice.check("Not yet", "cannot leave it");

  const order = await practice.open("pass-order", 2, 1);
  await practice.check("Not yet", "%x is still in the loop");
  await practice.audit();
  for (const [place, pass] of order.entries()) {
    const passes = await practice.dialog.locator(".order code").allTextContents();
    await practice.dialog.getByRole("button", { name: `Move ${pass} up` }).focus();
    // The focus follows the pass.
    for (let at = passes.indexOf(pass); at > place; at--) await page.keyboard.press("Enter");
    await expect(practice.dialog.locator(".order code").nth(place)).toHaveText(pass);
  }
  await practice.check("Right", "Hoist %x");
  await app.open(`${await practice.dialog.getByRole("link").getAttribute("href")}`);
  await expect(app.stepList).toContainText("Hoist %x");
});

test("an exercise in a frame leaves its host the focus, and hides the playground", async ({ page, host }) => {
  const address = `${host.deploy("/site/")}?practice=latches&level=1&seed=1&embed`;
  const frame = `<iframe title="Exercise" width="760" height="480" src="${address}">`;
  await page.goto(host.publish("/slide", `<input autofocus><div style="height: 2000px"></div>${frame}</iframe>`));
  const inside = page.frameLocator("iframe");
  await expect(inside.getByRole("heading", { name: "Choose all the latches." })).toBeVisible();
  expect(await page.evaluate(() => [scrollY, document.activeElement?.tagName])).toEqual([0, "INPUT"]);
  await expect(inside.getByRole("main")).toBeHidden();
  await page.locator("iframe").scrollIntoViewIfNeeded();
  await inside.getByRole("button", { name: "Show the answer" }).click();
  await expect(inside.getByRole("dialog")).toContainText("is a latch");
});
