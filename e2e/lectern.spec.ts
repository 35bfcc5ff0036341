import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";
import type { Host } from "./host";
import { backedge, fixture, test } from "./playground";

const TITLE = '<b>"Bold"</b> & more';
const NOTE = "First line\n<img src=x> `second`";

const heightOf = async (locator: Locator) => (await locator.boundingBox())?.height ?? 0;
const isFullScreen = (page: Page) => page.evaluate(() => document.fullscreenElement !== null);

test("a presentation is large, follows a clicker, and leaves the panels as they were", async ({ app, page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.emulateMedia({ reducedMotion: "reduce" });
  await app.open();
  await page.keyboard.press("t");
  const block = app.after.locator('[data-block="loop"]');
  const [title, graph] = [await heightOf(app.title), await heightOf(block)];

  await app.press("Present");
  await expect.poll(() => isFullScreen(page)).toBe(true);
  await expect(app.editor).toBeHidden();
  expect(await heightOf(app.title)).toBeGreaterThan(2 * title);
  await expect.poll(() => heightOf(block)).toBeGreaterThan(1.3 * graph);
  await expect(block).toBeInViewport({ ratio: 1 });
  expect((await new AxeBuilder({ page }).setLegacyMode().analyze()).violations).toEqual([]);
  await page.keyboard.press("PageDown");
  await expect(app.position).toHaveText(/Step 2 of/);
  await page.getByRole("slider", { name: "Step" }).press("PageUp");
  await expect(app.position).toHaveText(/Step 1 of/);

  // This is what a browser makes of Esc in full screen.
  await page.evaluate(() => document.exitFullscreen());
  await expect(app.editor).toBeVisible();
  await expect(app.loopForm).toBeHidden();

  await app.open("./?present");
  await expect(app.editor).toBeHidden();
  await page.mouse.move(900, 2);
  expect(await app.share()).not.toContain("present");
  await expect(page).toHaveURL(/\?present#v1/);
  await page.keyboard.press("Escape");
  await expect(app.editor).toBeVisible();
  await expect(page).toHaveURL(/\/#v1/);
});

test("a title and a note stay text, in links, drafts and case files", async ({ app, page, stranger }) => {
  await app.open();
  await app.button("Share").click();
  await page.getByText("Title, note and embedding").click();
  await page.getByRole("textbox", { name: "Title" }).fill(TITLE);
  await page.getByRole("textbox", { name: "Note" }).fill(NOTE);
  await expect(page).toHaveTitle(`${TITLE} · Backedge`);
  const link = await page.getByRole("textbox", { name: "Link" }).first().inputValue();
  expect(backedge(["link", "--open", link])).toContain(`; title: ${TITLE}\n; note: First line\n`);
  expect(await page.getByRole("textbox", { name: "HTML" }).inputValue()).toContain(link.replace("#", "?embed#"));
  const [download] = await Promise.all([page.waitForEvent("download"), app.button("Save as a file").click()]);

  await stranger.open(link);
  const caption = (page: Page) => page.getByRole("region", { name: "Title and note" }).locator("*");
  await expect(caption(stranger.page)).toHaveText([TITLE, NOTE]);
  await stranger.openExample("Rotate a while loop");
  await expect(stranger.page).toHaveTitle("Backedge");
  const file = { name: "case.backedge", mimeType: "text/plain", buffer: readFileSync(await download.path()) };
  await stranger.page.getByLabel("Open a file").setInputFiles(file);
  await expect(caption(stranger.page)).toHaveText([TITLE, NOTE]);

  await page.goto("about:blank");
  await app.open();
  await expect(caption(page)).toHaveText([TITLE, NOTE]);
});

/** Opens an article that has a frame some way down. */
async function openArticle(page: Page, host: Host, sandbox?: string) {
  const options = ["-passes=mem2reg,loop-rotate", "--remove-optnone", `--title=${TITLE}`, "--embed"];
  const snippet = backedge(["link", ...options, `--base=${host.deploy("/site/")}`], fixture("clang-O0-optnone.ll"));
  const frame = sandbox ? snippet.replace("<iframe", `<iframe sandbox="${sandbox}"`) : snippet;
  const body = `<input autofocus><div style="height: 600px"></div>${frame}<div style="height: 2000px"></div>`;
  await page.goto(host.publish("/article", body));
  return page.frameLocator("iframe");
}

for (const sandbox of [undefined, "allow-scripts allow-popups allow-popups-to-escape-sandbox"]) {
  test(`a frame ${sandbox ? "in a sandbox " : ""}steps, and leaves its host alone`, async ({ app, page, host }) => {
    host.allowsAnyOrigin = sandbox !== undefined;
    const frame = await openArticle(page, host, sandbox);
    const hostState = () =>
      page.evaluate(() => [history.length, scrollY, document.activeElement?.tagName, localStorage.length]);
    const atFirst = await hostState();
    await expect(frame.getByRole("region", { name: "After" }).locator("svg")).toBeVisible();
    await expect(frame.getByRole("heading", { name: TITLE })).toBeVisible();
    expect(await hostState()).toEqual([atFirst[0], 0, "INPUT", 0]);

    await page.mouse.move(500, 860);
    await page.mouse.wheel(0, 200);
    await expect.poll(() => page.evaluate(() => scrollY)).toBe(200);
    expect(await heightOf(frame.getByRole("region", { name: "After" }))).toBeGreaterThan(240);
    await frame.getByRole("button", { name: "Next step" }).click();
    await expect(frame.getByRole("heading", { name: /Step 2 of/ })).toBeVisible();
    await expect(frame.getByRole("main")).toHaveAttribute("aria-busy", "false");
    expect(await hostState()).toEqual([atFirst[0], 200, "IFRAME", 0]);

    const opened = app.page.context().waitForEvent("page");
    await frame.getByRole("link", { name: "Open in Backedge" }).click();
    await expect((await opened).getByRole("heading", { name: /Step 2 of/ })).toBeVisible();
    await expect((await opened).getByRole("textbox", { name: "LLVM IR" })).toBeVisible();
  });
}

test("a sandboxed frame that may not load the site says what it needs", async ({ page, host }) => {
  const frame = await openArticle(page, host, "allow-scripts");
  await expect(frame.getByRole("alert")).toContainText("allow-same-origin");
});

test("in a frame, a paragraph that asks for the step list leaves the room to the graph", async ({ app, page }) => {
  await page.setViewportSize({ width: 700, height: 450 });
  await app.open("./?embed#/learn/preheaders/4");
  await expect(app.after).toBeInViewport({ ratio: 1 });
  expect((await app.after.boundingBox())?.width).toBeGreaterThan(350);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
});

test("an edit in a frame makes no draft and no history", async ({ app, page }) => {
  const link = backedge(["link", "-passes=mem2reg", "--base=./?embed"], fixture("clang-O0-optnone.ll"));
  await app.open(link.trim());
  const entries = await page.evaluate(() => history.length);
  await app.press("Remove optnone");
  await expect(app.position).toHaveText(/Step 1 of/);
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["define void @dropped() {\n  ret void\n}\n"], "dropped.ll"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
  await expect(app.position).toHaveText(/0 steps/);
  expect(await page.evaluate(() => [history.length, localStorage.length, sessionStorage.length])).toEqual([
    entries,
    0,
    0,
  ]);
});
