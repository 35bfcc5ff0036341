import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import { backedge, CANONICALIZE, fixture, test } from "./playground";

const MINE = "define void @mine() {\n  ret void\n}\n";

interface Settings {
  passes: string;
  at: { step: number; site: string; digest: string };
}

/** The link as another release might have made it; see docs/links.md. */
function withSettings(link: string, change: (settings: Settings) => void): string {
  const [address, fragment = ""] = link.split("#");
  const [version, packed = "", ir] = fragment.split(".");
  const settings = JSON.parse(inflateSync(Buffer.from(packed, "base64url")).toString());
  change(settings);
  return `${address}#${version}.${deflateSync(JSON.stringify(settings)).toString("base64url")}.${ir}`;
}

test("a link holds the function, target, step and view", async ({ app, stranger, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.open();
  const spin = "define void @spin() {\n  br label %again\nagain:\n  br label %again\n}\n";
  await app.paste(fixture("rustc-debug.ll").replace(/^define/m, `${spin}$&`), CANONICALIZE);
  await app.picker("Function").selectOption("dot::dot · 1 loop");
  await app.picker("Target").selectOption({ index: 3 });
  await app.press("Next step");
  await app.page.getByRole("tab", { name: "Diff" }).click();
  await app.settled();
  const link = await app.share();
  await expect(app.page).toHaveURL(link);
  await expect.poll(() => app.page.evaluate(() => navigator.clipboard.readText())).toBe(link);

  await stranger.open(link);
  await expect(stranger.pipeline).toHaveValue(CANONICALIZE);
  await expect(stranger.picker("Function")).toHaveValue(await app.picker("Function").inputValue());
  await expect(stranger.picker("Target")).toHaveValue(await app.picker("Target").inputValue());
  await expect(stranger.position).toHaveText(/Step 2 of/);
  await expect(stranger.page.getByRole("region", { name: "Text diff" })).toBeVisible();
});

test("the page and the command line open each other's links", async ({ app, baseURL }) => {
  const ir = fixture("rustc-debug.ll");
  await app.open(backedge(["link", "-", `-passes=${CANONICALIZE}`, "--step", "3", `--base=${baseURL}`], ir).trim());
  await expect(app.position).toHaveText(/Step 3 of/);
  await expect(app.page.getByText("no longer the result")).toBeHidden();
  expect(backedge(["link", "--open", await app.share()])).toContain(ir);
});

test("reload keeps the step, and Back returns to the case before", async ({ app }) => {
  await app.open();
  await app.paste(fixture("rustc-debug.ll"), CANONICALIZE);
  await app.press("Go to the input");
  const earlier = await app.share();
  await app.press("Go to the end");
  const position = (await app.position.textContent()) ?? "";
  await expect(app.page).not.toHaveURL(earlier);
  await app.share();
  await app.page.reload();
  await expect(app.position).toHaveText(position);

  await app.openExample("Rotate a while loop");
  await expect(app.editor).toContainText("@squares");
  await app.page.goBack();
  await expect(app.position).toHaveText(position);
  await expect(app.pipeline).toHaveValue(CANONICALIZE);
  await app.page.goForward();
  await expect(app.editor).toContainText("@squares");
});

test("what was typed a moment before a reload is still there", async ({ app }) => {
  await app.open();
  await app.editor.pressSequentially("; a last thought");
  await app.page.reload();
  await expect(app.editor).toContainText("; a last thought");
});

test("a draft survives opening a link, and editing what the link held", async ({ app }) => {
  await app.open();
  const link = await app.share();
  await app.paste(MINE);
  await app.page.goto("about:blank");
  await app.open(link);
  await expect(app.editor).toContainText("@countdown");
  await app.editor.pressSequentially("; theirs, edited\n");
  await app.press("Return to my draft");
  await expect(app.editor).toContainText("@mine");
  await app.openExample(/^@countdown/);
  await expect(app.editor).toContainText("; theirs, edited");
});

test("two tabs on one draft lose neither text", async ({ app, context }) => {
  await app.open();
  await app.paste(MINE);
  const other = await context.newPage();
  await other.goto("./");
  await expect(other.getByRole("textbox", { name: "LLVM IR" })).toContainText("@mine");
  await other.getByRole("textbox", { name: "LLVM IR" }).fill(MINE.replace("mine", "second"));
  await app.paste(MINE.replace("mine", "first"));
  await app.button("Examples").click();
  await expect(app.page.getByRole("list", { name: "Your drafts" }).locator("strong")).toHaveText(["@first", "@second"]);
});

test("a cut-off link says so, and leaves the draft on screen", async ({ app }) => {
  await app.open();
  const link = await app.share();
  await app.paste(MINE);
  await app.open(link.slice(0, -25));
  await expect(app.alert).toContainText("This link is cut off");
  await expect(app.editor).toContainText("@mine");
});

test("a link from another release finds its step by pass and site, and says what differs", async ({ app }) => {
  await app.open();
  await app.press("Next step");
  const link = await app.share();
  const title = (await app.title.textContent()) ?? "";
  const warning = app.page.getByText("no longer the result that was shared");

  await app.open(withSettings(link, ({ at }) => Object.assign(at, { step: 1 })));
  await expect(app.title).toHaveText(title);
  await expect(warning).toBeHidden();

  await app.open(withSettings(link, ({ at }) => Object.assign(at, { digest: "0" })));
  await expect(warning).toContainText("takes the same step");

  await app.open(withSettings(link, ({ at }) => Object.assign(at, { site: "%gone" })));
  await expect(warning).toContainText("%gone) is not taken any more");

  await app.open(withSettings(link, (settings) => Object.assign(settings, { passes: "lcssa" })));
  await expect(app.pipeline).toHaveValue("lcssa");
});

test("a case too long for a link stays local, and is shared smaller or as a file", async ({ app, stranger }) => {
  const noise = (seed: number) => createHash("sha512").update(String(seed)).digest("hex");
  const others = Array.from({ length: 500 }, (_, seed) => `define void @f${noise(seed)}() {\n  ret void\n}\n`);
  await app.open();
  await app.paste(fixture("rustc-debug.ll") + others.join(""), CANONICALIZE);
  await app.press("Go to the end");
  const position = (await app.position.textContent()) ?? "";

  await app.button("Share").click();
  await expect(app.page.getByText("too long for a link")).toBeVisible();
  expect(app.page.url()).not.toContain("#");
  const [download] = await Promise.all([app.page.waitForEvent("download"), app.button("Save as a file").click()]);
  const file = {
    name: download.suggestedFilename(),
    mimeType: "text/plain",
    buffer: readFileSync(await download.path()),
  };
  await stranger.open();
  await stranger.page.getByLabel("Open a file").setInputFiles(file);
  await expect(stranger.position).toHaveText(position);

  // The file holds the long link. Opening that as an address makes no draft, and so pushes none out.
  const drafts = () => stranger.page.evaluate(() => localStorage.length);
  const draftsBefore = await drafts();
  await stranger.page.goto("about:blank");
  await stranger.open(file.buffer.toString().trim());
  await stranger.page.reload();
  await expect(stranger.position).toHaveText(position);
  expect(await drafts()).toBe(draftsBefore);

  await app.page.reload();
  await expect(app.position).toHaveText(position);
  await app.button("Share").click();
  await app.press("Keep only this function");
  await stranger.open(await app.share());
  await expect(stranger.picker("Function").getByRole("option")).toHaveCount(1);
  await expect(stranger.position).toHaveText(position);
});
