import { expect, type Page } from "@playwright/test";
import { test } from "./playground";

const TROUBLE = "; trouble\ndefine void @troubled() {\n  ret void\n}\n";

/** Makes the real worker run `fault` whenever it is given a text with `; trouble` in it. */
async function sabotage(page: Page, fault: string): Promise<void> {
  await page.route("**/start-worker.js*", async (route) => {
    const response = await route.fetch();
    const trap = `addEventListener("message", (event) => {
      if (!new TextDecoder().decode(event.data).includes("; trouble")) return;
      event.stopImmediatePropagation();
      console.log("sabotaged");
      ${fault}
    });`;
    await route.fulfill({ response, body: trap + (await response.text()) });
  });
}

const crashes = {
  "a panic": `postMessage("on purpose");`,
  "a trap": `throw new WebAssembly.RuntimeError("on purpose");`,
};
for (const [name, fault] of Object.entries(crashes)) {
  test(`after ${name} the text stays and a new worker takes over`, async ({ app }) => {
    await sabotage(app.page, fault);
    await app.open();
    await app.paste(TROUBLE);
    await expect(app.alert).toContainText(/The optimizer stopped.*on purpose/);
    await expect(app.editor).toContainText("@troubled");
    await app.paste(TROUBLE.replace("; trouble", ""));
    await expect(app.alert).toBeHidden();
    await expect(app.picker("Function")).toHaveValue("@troubled");
  });
}

test("a hung worker is stopped, with a message", async ({ app, page }) => {
  await page.clock.install();
  await sabotage(page, "for (;;);");
  await app.open();
  const hung = page.waitForEvent("console", (message) => message.text() === "sabotaged");
  await app.editor.fill(TROUBLE);
  await hung;
  await page.clock.fastForward(21_000);
  await expect(app.alert).toContainText("no answer for 20 seconds");
  await expect(app.editor).toContainText("@troubled");
  await app.openExample("Rotate a while loop");
  await expect(app.after.locator("svg")).toBeVisible();
});

test("an edit does not wait for a hung worker", async ({ app, page }) => {
  await sabotage(page, "for (;;);");
  await app.open();
  const hung = page.waitForEvent("console", (message) => message.text() === "sabotaged");
  await app.editor.fill(TROUBLE);
  await hung;
  await app.paste(TROUBLE.replace("; trouble", ""));
  await expect(app.picker("Function")).toHaveValue("@troubled");
  await expect(app.alert).toBeHidden();
});

test("a worker that is killed in mid-run takes no text with it, even through a reload", async ({ app, page }) => {
  await sabotage(page, "close();");
  await app.open();
  const killed = page.workers()[0]?.waitForEvent("close");
  await app.editor.fill(TROUBLE);
  await killed;
  await page.unrouteAll();
  await page.reload();
  await expect(app.picker("Function")).toHaveValue("@troubled");
  await expect(app.editor).toContainText("; trouble");
});

test("a failed download is reported, and can be tried again", async ({ app, page }) => {
  await page.route("**/worker_bg.wasm*", (route) => route.abort(), { times: 1 });
  await app.open();
  await expect(app.alert).toContainText("The optimizer stopped");
  await app.press("Try again");
  await expect(app.after.locator("svg")).toBeVisible();
});

test("the page asks for nothing but its own files", async ({ app, context, baseURL }) => {
  const requests: string[] = [];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  await app.open();
  await app.paste(TROUBLE);
  await app.share();
  expect(requests.some((request) => request.includes("worker_bg.wasm"))).toBe(true);
  expect(requests.filter((request) => !request.startsWith(`GET ${baseURL}`))).toEqual([]);
});
