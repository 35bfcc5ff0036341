import { expect } from "@playwright/test";
import { fixture, test } from "./playground";

const BROKEN = "define i32 @f(i32 %x) {\n  %y = add i32 %x, %nope\n  ret i32 %y\n}\n";

test.beforeEach(({ app }) => app.open());

test("an error is marked in place, and goes when it is fixed", async ({ app, page }) => {
  await app.paste(BROKEN);
  await expect(app.alert).toContainText("Line 2, column 20");
  await expect(app.alert).toContainText("%y = add i32 %x, %nope");
  await expect(page.locator(".fault")).toHaveText("%nope");

  await app.button("Go to it").click();
  for (const _ of "%nope") await page.keyboard.press("Delete");
  await page.keyboard.type("1");
  await expect(app.after).toContainText("%y = add i32 %x, 1");
  await expect(app.alert).toBeHidden();
  await expect(page.locator(".fault")).toBeHidden();
});

test("an edit is drawn without a pause in typing, but an error waits for one", async ({ app, page }) => {
  await page.clock.install({ time: 0 });
  await page.reload();
  await app.paste(BROKEN.replace("%nope", "1"), "verify");
  await page.clock.pauseAt(600_000);
  await app.editor.fill(BROKEN.replace("%nope", "2"));
  await expect(app.after).toContainText("%y = add i32 %x, 2");

  const worker = page.workers()[0];
  const asked = await worker?.evaluateHandle(() => ({
    done: new Promise((resolve) =>
      addEventListener("message", ({ data }) => new TextDecoder().decode(data).includes("%nope") && resolve(true)),
    ),
  }));
  await app.editor.fill(BROKEN);
  await asked?.evaluate(({ done }) => done);
  await page.clock.runFor(200);
  await expect(app.alert).toBeHidden();
  await page.clock.runFor(200);
  await expect(app.alert).toContainText("Line 2, column 20");
});

test("IR that reads but does not verify is refused at its line", async ({ app }) => {
  await app.paste("define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n");
  await expect(app.alert).toContainText("Line 2");
});

test("an empty editor asks for IR", async ({ app, page }) => {
  await app.editor.fill("");
  await expect(page.getByRole("status").filter({ hasText: "Paste LLVM IR" })).toBeVisible();
  await expect(app.after).toBeHidden();
});

test("an unknown pass gets the nearest name", async ({ app }) => {
  await app.pipeline.fill("lcssa,loop-rotat");
  await expect(app.alert).toContainText("loop-rotate");
  await expect(app.pipeline).toHaveAttribute("aria-invalid", "true");
});

test("optnone is explained, and its removal can be undone", async ({ app, page }) => {
  await app.paste(fixture("clang-O0-optnone.ll"), "lcssa");
  await expect(app.position).toContainText("0 steps");
  await app.press("Remove it and run mem2reg");
  await expect(app.pipeline).toHaveValue("mem2reg,lcssa");
  await expect(app.position).toContainText("Step 1 of");
  await app.editor.press("ControlOrMeta+z");
  await expect(page.getByText("blocks the passes")).toBeVisible();
});

test("passes are found, reordered, set and removed, and the text follows", async ({ app, page }) => {
  await app.pipeline.fill("dce");
  const search = page.getByRole("combobox", { name: "Add a pass" });
  await search.fill("critical");
  await search.press("Enter");
  await search.click();
  await page.getByRole("option", { name: /^simplifycfg/ }).click();
  await expect(app.pipeline).toHaveValue("dce,break-crit-edges,simplifycfg");

  await app.press("Move dce down");
  const cards = page.getByRole("list", { name: "Passes", exact: true });
  await cards.getByText("simplifycfg", { exact: true }).dragTo(cards.getByText("break-crit-edges", { exact: true }));
  await expect(app.pipeline).toHaveValue("simplifycfg,break-crit-edges,dce");

  await app.press("Options of simplifycfg");
  await page.getByRole("checkbox", { name: /^keep-loops/ }).uncheck();
  await app.press("Remove dce");
  await expect(app.pipeline).toHaveValue("simplifycfg<no-keep-loops>,break-crit-edges");
  await expect(app.alert).toBeHidden();
});

test("a chosen or dropped file opens on its function with a loop", async ({ app, page }) => {
  const text = fixture("rustc-debug.ll").replace(/^define/m, "define void @straight() {\n  ret void\n}\n$&");
  await page.getByLabel("Open a file").setInputFiles("e2e/fixtures/clangxx-invoke.ll");
  await expect(app.picker("Function")).toHaveValue(/io::retry<int>/);

  const dataTransfer = await page.evaluateHandle((contents) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([contents], "dot.ll"));
    return transfer;
  }, text);
  await app.editor.dispatchEvent("drop", { dataTransfer });
  await expect(app.picker("Function")).toHaveValue("dot::dot · 1 loop");
  await expect(app.picker("Target")).toHaveValue(/Module's own.*x86/);
});

test("markup in names stays text", async ({ app, page }) => {
  const name = "<img src=x>&amp;</text>'";
  await app.paste(
    `define void @"${name}"(i1 %c) {\nentry:\n  br label %"${name}"\n"${name}":
      br i1 %c, label %"${name}", label %exit\nexit:\n  ret void\n}\n`,
    "break-crit-edges",
  );
  for (const part of [app.title, app.before, app.after, app.loopForm, app.stepList, app.picker("Function")]) {
    await expect(part).toContainText("<img src=x>&amp;");
  }
  await expect(page.locator("img")).toHaveCount(0);
  await page.getByRole("tab", { name: "Diff" }).click();
  await expect(page.getByRole("region", { name: "Text diff" })).toContainText(name);
  await expect(page.locator("img")).toHaveCount(0);
});
