// The user's text survives whatever happens to storage, to other tabs and to the worker.
import { createHash } from "node:crypto";
import { expect } from "@playwright/test";
import { Playground, test } from "./playground";

const MINE = "define void @mine() {\n  ret void\n}\n";
const noise = (seed: number) => `; ${createHash("sha512").update(String(seed)).digest("base64")}\n`;
const TOO_LONG_TO_LINK = Array.from({ length: 500 }, (_, seed) => noise(seed)).join("") + MINE;

const troubles = {
  full: () => {
    for (let size = 1 << 23, key = 0; size > 0; ) {
      try {
        localStorage.setItem(`${key++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  },
  forbidden: () => {
    for (const name of ["localStorage", "sessionStorage", "caches"]) {
      const get = () => {
        throw new DOMException("Access is denied", "SecurityError");
      };
      Object.defineProperty(window, name, { get });
    }
  },
};

for (const [state, cause] of Object.entries(troubles)) {
  test(`with storage ${state}, a text survives a reload and another case`, async ({ app, page }) => {
    await page.addInitScript(cause);
    const questions: string[] = [];
    page.on("dialog", (dialog) => questions.push(dialog.type()) && dialog.dismiss());
    await app.open();
    await app.paste(MINE);
    await expect(page.getByText("cannot store this text")).toBeVisible();
    await page.keyboard.insertText("; a last thought");
    await page.reload();
    await expect(app.editor).toContainText("; a last thought");
    expect(questions).toEqual([]);

    await app.paste(TOO_LONG_TO_LINK);
    await app.openExample("Rotate a while loop");
    await page.goBack();
    await expect(app.picker("Function")).toHaveValue("@mine");
    await page.evaluate(() => void setTimeout(() => location.reload()));
    await expect.poll(() => questions).toEqual(["beforeunload"]);
    await expect(app.picker("Function")).toHaveValue("@mine");
  });
}

test("a tab keeps its text when another writes over their draft", async ({ app, page, context }) => {
  await app.open();
  await app.paste(TOO_LONG_TO_LINK);
  const other = new Playground(await context.newPage());
  await other.open();
  await other.paste(MINE.replace("mine", "other"));
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(2);
  await page.reload();
  await expect(app.picker("Function")).toHaveValue("@mine");
  await app.button("Examples").click();
  await expect(page.getByRole("list", { name: "Your drafts" }).locator("strong")).toHaveText(["@other", "@mine"]);
});

test("keys that overtake the page's timers reach the draft", async ({ app, page }) => {
  await app.open();
  // Every render now seems long, and the pause after it never ends.
  await page.evaluate(() => {
    let now = Date.now();
    Object.assign(Date, { now: () => (now += 20) });
    Object.assign(window, { setTimeout: () => 0 });
  });
  await app.editor.pressSequentially("; a last thought");
  await page.reload();
  await expect(app.editor).toContainText("; a last thought");
});

test("a reload that loses the history entry's state still finds the draft", async ({ app, page }) => {
  await app.open();
  await app.paste(MINE);
  await page.addInitScript(() => history.replaceState(null, ""));
  await page.evaluate(() => {
    // Only the draft gets these keys, as when the reload comes before their run has ended.
    Worker.prototype.postMessage = () => {};
  });
  await app.editor.pressSequentially("; a last thought");
  await page.reload();
  await expect(app.editor).toContainText("; a last thought");
});

test("the last keys in a large text reach its draft", async ({ app, page }) => {
  await app.open();
  await app.paste(`${MINE}${`;${" ".repeat(99)}\n`.repeat(2100)}`);
  await expect(app.picker("Function")).toHaveValue("@mine");
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.insertText("; a last thought\n");
  await page.reload();
  await app.settled();
  await app.editor.press("ControlOrMeta+Home");
  await expect(app.editor).toContainText("; a last thought");
});
