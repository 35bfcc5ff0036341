// Reduce and Export.
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import { fixture, type Playground, test } from "./playground";

async function reduce(app: Playground, beside: ReturnType<Playground["button"]>): Promise<void> {
  await beside.getByRole("button", { name: "Reduce" }).first().click();
  await expect(app.page.getByText(/Reduced\. From \d+ to \d+ instructions/)).toBeVisible({ timeout: 30_000 });
  await app.settled();
}

/** Lets the reducer's worker have no more requests after the reply that first holds a smaller case. */
async function stallReducer(app: Playground): Promise<void> {
  await app.page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    let advances = 0;
    Worker.prototype.postMessage = function (this: Worker, message: Uint8Array) {
      // A request to go on holds nothing but its two tags.
      if (message.length > 2 || advances++ === 0) post.call(this, message);
    };
  });
}

test("a finding is reduced to a new draft at its step, and Back returns", async ({ app }) => {
  await app.open();
  await app.openExample("D5539");
  await app.view("Graph");
  await reduce(app, app.findings.getByRole("listitem").filter({ hasText: "stranded" }));
  await expect(app.findings).toContainText("vectorize.enable stranded");
  await expect(app.editor).not.toContainText("%sum");
  await app.page.reload();
  await expect(app.findings).toContainText("vectorize.enable stranded");
  await expect(app.editor).not.toContainText("%sum");
  await app.page.goBack();
  await expect(app.editor).toContainText("%sum");
});

test("a decline and a failed check are reduced", async ({ app }) => {
  await app.open();
  await app.openExample("cannot be repaired");
  await app.stepList
    .getByRole("button", { name: /⊘|declined/i })
    .first()
    .click();
  await app.settled();
  const title = await app.title.innerText();
  await reduce(app, app.page.locator(".headline"));
  await expect(app.title).toHaveText(title);

  await app.paste(fixture("false-promise.ll"), "dce");
  await reduce(app, app.page.getByRole("group", { name: "Counterexample" }));
  await expect(app.findings).toContainText("behaviour changed");
  await expect(app.editor).not.toContainText("alloca");
});

test("a property that a loop ends without is reduced, and is still missing", async ({ app }) => {
  await app.open();
  await app.openExample("cannot be repaired");
  await expect(app.lane("Reducible").getByRole("button", { name: "Reduce", exact: true })).toHaveCount(0);
  await reduce(app, app.lane("Dedicated exits"));
  await expect(app.lane("Dedicated exits").getByRole("button", { name: "Reduce" })).toBeVisible();
  await expect(app.editor).toContainText("indirectbr");
});

test("Reduce stays in reach beside a remark that is cut short", async ({ app }) => {
  await app.page.setViewportSize({ width: 1000, height: 900 });
  await app.open();
  await app.openExample("D95789");
  await app.view("Graph");
  const lane = app.lane("Hardware loop");
  await lane
    .locator(".remark > :first-child")
    .first()
    .evaluate((it) => it.append(" and more".repeat(40)));
  await expect(lane.getByRole("button", { name: "Reduce" }).first()).toBeInViewport({ ratio: 1 });
});

test("a difference of A and B is reduced, and stays that difference", async ({ app }) => {
  await app.open();
  await app.openExample("D95789");
  await expect(app.lane("Preheader").getByRole("button", { name: "Reduce" })).toHaveCount(0);
  await reduce(app, app.lane("Hardware loop"));
  await expect(app.lane("Hardware loop")).toContainText("broken by spec-phis");
  await expect(app.editor).not.toContainText("%tripled");
});

test("Cancel offers the best case so far, and the text stays until that is taken", async ({ app }) => {
  await app.open();
  await app.openExample("D5539");
  await stallReducer(app);
  await app.page.locator(".headline").getByRole("button", { name: "Reduce" }).click();
  const dialog = app.page.getByRole("dialog", { name: "Reduce" });
  await expect(dialog).toContainText(/in ([2-9]|\d\d+) runs/);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(app.picker("Function").getByRole("option", { includeHidden: true })).toHaveCount(2);
  await dialog.getByRole("button", { name: "Open the best so far" }).click();
  await expect(app.picker("Function").getByRole("option")).toHaveCount(1);
  await expect(app.title).toContainText("A and B part");
});

test("Export gives each form, and asks nothing of Compiler Explorer", async ({ app }) => {
  await app.open();
  await app.openExample("D5539");
  await app.view("Graph");
  await app.button("Share").click();
  const link = await app.page.getByRole("textbox", { name: "Link" }).inputValue();
  await expect(app.page.getByText(`The link has ${link.length} characters`)).toBeVisible();
  await expect(app.button("Keep only this function")).toBeVisible();
  await app.button("Export…").click();
  const dialog = app.page.getByRole("dialog", { name: "Export" });
  const text = dialog.getByRole("textbox", { name: "Exported text" });
  await expect(text).toHaveValue(/loop\.loop_crit_edge:/);

  await app.view("opt command");
  await expect(text).toHaveValue(/^opt -S -passes='gvn<split-backedge-load-pre>' scale\.ll/);
  await expect(dialog.getByRole("list", { name: "Notes" })).toContainText("hints=leave-behind");

  await app.view("Compiler Explorer");
  await expect(dialog).toContainText("sends the IR to godbolt.org");
  const href = await dialog.getByRole("link", { name: "Send to Compiler Explorer" }).getAttribute("href");
  const state = Buffer.from(`${href}`.replace("https://godbolt.org/clientstate/", ""), "base64");
  const [session] = JSON.parse(inflateSync(state).toString()).sessions;
  expect(session.source).toContain("define i32 @scale");
  expect(session.source).not.toContain("@main");
  expect(session.compilers).toHaveLength(2);

  await app.view("Markdown");
  await expect(text).toHaveValue(/✗ loop %loop: vectorize\.enable stranded/);
  expect(await text.inputValue()).toContain(link);

  await app.view("lit test");
  await dialog.getByRole("checkbox", { name: /Only gvn/ }).check();
  await expect(text).toHaveValue(/; RUN: backedge opt/);
  const download = app.page.waitForEvent("download");
  await app.button("Save scale.ll").click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe(await text.inputValue());
  await app.page.keyboard.press("Escape");
  await expect(dialog).toHaveCount(0);
});
