import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { fixture, type Playground, test } from "./playground";

const LOG = fixture("logs/clang-print-changed.txt");
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];
const LONE = "define void @f() #0 {\n  call void @g()\n  ret void\n}\n";

const states: Record<string, (app: Playground) => Promise<unknown>> = {
  "the graphs": (app) => app.press("Options of loop-rotate"),
  "a card in the graph": async (app) => {
    await app.after.locator('[data-block="loop"] .name').click();
    await expect(app.selection).toBeVisible();
    await app.after.locator("[data-incoming]").first().hover();
    await expect(app.page.getByRole("tooltip")).toBeVisible();
  },
  "the export menu": (app) => app.button("Export").click(),
  "the diff with a selection": async (app) => {
    await app.view("Diff");
    await app.diff.getByText("%next", { exact: true }).first().click();
    await expect(app.selection).toBeVisible();
  },
  "the dominator tree with a selection": async (app) => {
    await app.view("Dominators");
    await app.after.getByRole("button", { name: "%loop.loop_crit_edge" }).click();
    await expect(app.selection).toBeVisible();
  },
  "the loop tree and the filter": async (app) => {
    await app.view("Loops");
    await app.press("Filter");
    await app.page.getByRole("checkbox", { name: "Changes the CFG" }).check();
  },
  "a run": (app) => app.view("Run"),
  "a comparison": (app) => app.openExample(/D5539/),
  "the examples": (app) => app.button("Examples").click(),
  "the pass search": (app) => app.page.getByRole("combobox", { name: "Add a pass" }).click(),
  "a long pipeline": (app) => app.pipeline.fill("sroa,loop(licm,indvars),loop-vectorize,gvn,dce"),
  "the settings": (app) => app.button("Settings").click(),
  "the sheet of keys": (app) => app.button("Keyboard shortcuts").click(),
  "a shared link": (app) => app.button("Share").click(),
  "a warning": (app) => app.paste(fixture("clang-O0-optnone.ll")),
  "repairs and a RUN line": (app) => app.paste(`; RUN: opt -licm -odd-flag\n${LONE}`),
  "a pasted diff": (app) => app.paste(" define i8 @f() {\n-  ret i8 0\n+  ret i8 1\n }\n"),
  "a log": (app) => app.paste(LOG),
  "a long log": async (app) => {
    await app.paste(fixture("logs/rustc-print-changed.txt").repeat(8) + LOG);
    await expect(app.button("Close the log")).toBeVisible();
  },
  "a replay": async (app) => {
    await app.paste(LOG);
    await app.press("Replay in Backedge");
    await expect(app.button("Back to the log")).toBeVisible();
  },
  "an error": (app) => app.paste("define void @f() {\n  nonsense\n}"),
  "an empty editor": (app) => app.editor.fill(""),
  "a projector": (app) => app.page.setViewportSize({ width: 1280, height: 720 }),
  "a phone": (app) => app.page.setViewportSize({ width: 390, height: 800 }),
};

for (const [name, reach] of Object.entries(states)) {
  test(`axe finds nothing wrong with ${name}, in either theme`, async ({ app, page }) => {
    await app.open();
    await reach(app);
    await app.settled();
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      // The legacy mode opens no second page, and differs only over frames. Only colours change with the theme.
      const axe = new AxeBuilder({ page }).setLegacyMode();
      const { violations } = await (colorScheme === "dark" ? axe.withRules(COLOUR_RULES) : axe).analyze();
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      expect(found, colorScheme).toEqual([]);
    }
  });
}
