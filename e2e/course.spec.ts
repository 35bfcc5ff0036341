import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { type Playground, test } from "./playground";

const source = (name: string) => readFileSync(`web/lessons/${name}.md`, "utf8");
const specimen = (lesson: string, name: string) => `${source(lesson).split(`llvm ${name}\n`)[1]?.split("```")[0]}`;
const LESSONS = [...source("contents").matchAll(/\]\((.+)\.md\)/g)].map((link) => `${link[1]}`);
/** The manual's own example. */
const OWN = `${/````markdown\n(.*?)````/s.exec(readFileSync("docs/course.md", "utf8"))?.[1]}`;

const panel = (page: Page) => page.getByRole("complementary", { name: "Lesson" });
const current = (page: Page) => page.locator(".passage.current");
const broken = (page: Page) => page.locator(".passage .broken");

/** Runs in the page: what is on screen of the current paragraph and its step. */
function glance() {
  const [paragraph, fault, pass, position, checked] = [
    ".passage.current > .number",
    ".passage .broken, [role=alert]",
    ".pass-tag",
    ".stepper h2",
    ".checked summary",
  ].map((selector) => document.querySelector(selector)?.textContent ?? "");
  return { paragraph, isBusy: !document.querySelector("main[aria-busy=false]"), fault, pass, position, checked };
}

async function openFile(app: Playground, text: string): Promise<void> {
  const file = { name: "own.md", mimeType: "text/markdown", buffer: Buffer.from(text) };
  await app.page.getByLabel("Open a file").setInputFiles(file);
}

test("every paragraph of every lesson shows its step, and its claims hold in the browser", async ({ app, page }) => {
  test.slow();
  await page.emulateMedia({ reducedMotion: "reduce" });
  await app.open();
  await app.press("Learn");
  await page.getByRole("link", { name: "Start the course" }).click();
  for (const name of LESSONS) {
    await expect(page).toHaveURL(new RegExp(`#/learn/${name}$`));
    const shows = [...source(name).matchAll(/```show\n(.*?)```/gs)].map((block) => `${block[1]}`);
    await expect(page.locator(".passage")).toHaveCount(shows.length);
    await expect(page.locator(".exercise-card")).toHaveCount(source(name).split("```exercise").length - 1);
    for (const [index, show] of shows.entries()) {
      const [, kind, pass] = /^(step|decline): (\S+)/m.exec(show) ?? [];
      const claims = show.match(/^(check|before|end|B|says):/gm)?.length;
      await expect
        .poll(() => page.evaluate(glance), { message: `${name}, paragraph ${index + 1}`, intervals: [20] })
        .toEqual({
          paragraph: `${index + 1}`,
          isBusy: false,
          fault: "",
          pass: expect.stringMatching(pass === "last" ? "." : `^(side A · )?${pass ?? ""}$`),
          position: expect.stringMatching({ step: /^Step/, decline: /^Declined/ }[`${kind}`] ?? /^Input/),
          checked: claims ? expect.stringMatching(`^${claims} claim`) : "",
        });
      if (index + 1 < shows.length) await page.keyboard.press("PageDown");
    }
    await app.button(/Next lesson|Finish/).click();
  }
  await expect(page.getByText(`${LESSONS.length} of ${LESSONS.length} read`)).toBeVisible();
});

test("the address holds the paragraph, and Back leaves as it came", async ({ app, page }) => {
  await app.open();
  const start = await app.title.textContent();
  await app.openExample(/Learn loop form/);
  await page.getByRole("link", { name: /^Rotation/ }).click();
  await app.press("Paragraph 2");
  await expect(page).toHaveURL(/#\/learn\/rotation\/2$/);
  await page.reload();
  await expect(app.title).toHaveText("Keep %stride in the loop");
  await expect(app.before.locator("[data-marks~=lesson].row")).toContainText("%stride = load");
  await app.press("Go to the input");
  await app.press("Show this paragraph’s step again");
  await expect(app.title).toHaveText("Keep %stride in the loop");
  await page.goBack();
  await expect(page.getByRole("link", { name: /^Rotation.*% read/ })).toBeVisible();
  await page.goBack();
  await expect(app.title).toHaveText(`${start}`);
  await expect(page.getByRole("complementary")).toHaveCount(0);
});

test("a lesson's exercise is about its own IR, and the lesson is still there after it", async ({ app, page }) => {
  await app.open("./#/learn/lcssa/7");
  await current(page).getByRole("button", { name: "Start" }).click();
  const exercise = page.getByRole("dialog", { name: "Exercise" });
  await exercise.getByRole("button", { name: "Show the answer" }).click();
  await expect(exercise).toContainText("Close %half at the loop's exits");
  await exercise.getByRole("button", { name: "Close", exact: true }).click();
  await expect(current(page)).toContainText("Close the first loop by hand");
  await page.getByRole("link", { name: "Contents" }).click();
  await app.button(/^Practice/).click();
  await expect(page.getByRole("dialog", { name: "Practice" })).toBeVisible();
});

test("an edit marks the claims that it breaks, and is never lost", async ({ app, page }) => {
  await app.open("./#/learn/blocks/8");
  await app.press("Edit IR");
  await app.paste(specimen("blocks", "share").replace("udiv", "mul"));
  await expect(broken(page)).toContainText("simplifycfg has no decline here");
  await app.press("Previous paragraph");
  await expect(app.editor).toContainText("@distance");
  await expect(broken(page)).toHaveCount(0);
  await app.press(/^Continue$/);
  await expect(page).toHaveURL(/blocks\/8$/);
  await page.reload();
  await app.press("Edit IR");
  await expect(app.editor).toContainText("mul i32");
  await app.press("Return to the lesson’s IR");
  await expect(app.title).toHaveText("Keep the branch in %entry");
  await expect(broken(page)).toHaveCount(0);
  await app.openExample(/^@share/);
  await expect(app.editor).toContainText("mul i32");
  await expect(panel(page)).toHaveCount(0);
});

test("a move by hand shows its result, until the paragraph is shown again", async ({ app, page }) => {
  await app.open("./#/learn/preheaders");
  await app.before.locator('[data-block="loop"] .name').click();
  await app.press("Make a move…");
  await page
    .getByRole("region", { name: "Moves" })
    .getByRole("button", { name: /^Insert a preheader/ })
    .click();
  await expect(app.title).toHaveText("Insert a preheader for %loop");
  await app.press("Show this paragraph’s step again");
  await expect(app.title).toHaveText("The input");
});

test("looking at side B leaves the claims about side A true", async ({ app, page }) => {
  await app.open("./#/learn/d89479/9");
  await app.press("Side B");
  await expect(app.button("Show this paragraph’s step again")).toBeVisible();
  await expect(current(page)).toContainText("2 claims checked");
  await expect(broken(page)).toHaveCount(0);
});

test("a lecturer's file opens, travels in a link, and cannot run anything", async ({ app, page, stranger }) => {
  await app.open();
  await openFile(
    app,
    OWN.replace(
      "\n\n",
      '\n\n<img src=x onerror="throw 1">\n\n[a](javascript:alert(1)) ![b](https://example.org/b.png)\n\n',
    ),
  );
  await expect(current(page)).toContainText("<img src=x");
  await expect(panel(page).locator(".passage :is(img, a)")).toHaveCount(0);
  await app.press(/^Continue$/);
  await expect(page).toHaveURL(/#\/learn\/v1\..*\/2$/);
  await stranger.open(page.url());
  await expect(stranger.title).toHaveText("Hoist %square into %loop.preheader");
  await expect(current(stranger.page)).toContainText("1 claim checked");

  await openFile(app, OWN.replace("passes: licm", "passes: lcim"));
  await expect(app.alert).toContainText("Line 14: in the pipeline: unknown pass lcim");

  await openFile(app, `A bug report.\n\n${OWN.slice(OWN.indexOf("```llvm")).replace(" tiles", "")}`);
  await expect(app.editor).toContainText("A bug report.");
  await expect(page.getByRole("complementary")).toHaveCount(0);
});

test.describe("without the offline copy", () => {
  test.use({ serviceWorkers: "block" });

  test("a lesson is fetched by its path, from this site only", async ({ app, page }) => {
    await page.route("**/some/where/week3/own.md", (route) => route.fulfill({ body: OWN }));
    await app.open("./#/learn/week3/own.md");
    await expect(panel(page).getByRole("heading", { name: "Hoisting" })).toBeVisible();
    await app.open("./#/learn///example.org/own.md");
    await expect(app.alert).toContainText("has to be on the same site");
    await app.open("./#/learn/nothing");
    await expect(app.alert).toContainText("The lesson nothing was not opened. There is no such file.");
  });
});

test("a term shows one definition in a lesson, the timeline, the graph and the glossary", async ({ app, page }) => {
  await app.open("./#/learn/preheaders/2");
  const [card, meaning] = [page.getByRole("tooltip"), "The only block that enters the loop."];
  await current(page).locator("[data-term=preheader]").focus();
  await expect(card).toContainText(meaning);
  await page.keyboard.press("Escape");
  await expect(card).toHaveCount(0);
  await app.press("Timeline");
  await app.lane("Preheader").getByText("Preheader", { exact: true }).hover();
  await expect(card).toContainText(`Preheader${meaning}`);
  await app.after.locator("[data-role=preheader]").hover();
  await expect(card).toContainText(`preheader${meaning}`);
  await app.button("Glossary").click();
  const glossary = page.getByRole("dialog", { name: "Glossary" });
  await expect(glossary).toContainText(meaning);
  await glossary.getByRole("link", { name: "LCSSA" }).click();
  await expect(page).toHaveURL(/#\/learn\/lcssa$/);
});

test("on a phone the graph and the paragraph are both on screen", async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await app.open("./#/learn/trip-counts/2");
  await expect(app.selection).toContainText("{0,+,6}");
  await expect(current(page)).toBeInViewport({ ratio: 0.9 });
  await expect(app.before).toBeInViewport({ ratio: 0.9 });
  const [graph, sheet] = [await app.before.boundingBox(), await panel(page).boundingBox()];
  expect((graph?.y ?? 0) + (graph?.height ?? 0)).toBeLessThanOrEqual(sheet?.y ?? 0);
});

test("axe finds nothing wrong with the contents, a lesson or the glossary, in either theme", async ({ app, page }) => {
  const scan = async (part: string) => {
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      const { violations } = await new AxeBuilder({ page }).include(part).analyze();
      expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
    }
  };
  await app.open("./#/learn/rotation");
  await app.press("Edit IR");
  await app.paste(
    specimen("rotation", "while").replace("br label %header\n\nexit", "br i1 %more, label %header, label %exit\nexit"),
  );
  await page.getByText("checked just now").click();
  await expect(broken(page)).toBeVisible();
  await scan("body");
  await page.getByRole("link", { name: "Contents" }).click();
  await app.settled();
  await scan(".lesson");
  await app.button("Glossary").click();
  await scan("#glossary");
});
