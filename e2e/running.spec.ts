import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { backedge, fixture, type Playground, test } from "./playground";

const PRINTS_MARKUP = `@text = constant [30 x i8] c"<img src=x onerror=alert()>%d\\00"
declare i32 @printf(ptr, ...)
define void @greet(i32 %n) {
  call i32 (ptr, ...) @printf(ptr @text, i32 %n)
  ret void
}`;

function group(app: Playground, name: string) {
  return app.page.getByRole("group", { name, exact: true });
}

async function openRunView(app: Playground): Promise<void> {
  await app.page.getByRole("tab", { name: "Run" }).click();
  await app.settled();
}

async function runSquares(app: Playground, n: string): Promise<void> {
  await app.open();
  await app.openExample("Rotate a while loop");
  await app.pipeline.fill("loop-rotate");
  await app.settled();
  await app.stepList
    .getByRole("button", { name: /Rotate/ })
    .first()
    .click();
  await openRunView(app);
  await app.page.getByRole("textbox", { name: "i32 %n" }).fill(n);
  await app.settled();
}

test("every step is checked unasked, with the command line's verdict", async ({ app, page }) => {
  const ir = fixture("false-promise.ll");
  await app.open();
  await expect(page.getByText(/same behaviour on \d+ inputs \(tested, not proved\)/)).toBeVisible();
  await expect(page.getByText(/Checked \d+ steps: no difference/)).toBeVisible();
  await app.paste(ir, "mem2reg");
  const [{ entries }] = JSON.parse(backedge(["trace", "-", "-passes=mem2reg", "--check", "--json"], ir));
  await expect(page.getByText(entries[0].check.text)).toBeVisible();
});

test("a step that changes behaviour is marked, and its counterexample can be run", async ({ app, page }) => {
  await app.open();
  await app.paste(fixture("false-promise.ll"), "mem2reg,dce");
  await expect(app.stepList.getByRole("img", { name: "changed behaviour" })).toHaveCount(1);
  await app.press("1 step changed behaviour");
  await expect(group(app, "Counterexample")).toContainText(/@f\(i32 77\).*returns 1.*returns 0/);
  await app.press("Open in Run");
  await expect(page.getByRole("textbox", { name: "i32 %n" })).toHaveAttribute("placeholder", "77");
  await expect(group(app, "Result before")).toHaveText("returns 1");
  await expect(group(app, "Result after")).toHaveText("returns 0");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});

test("a check that cannot tell says why", async ({ app, page }) => {
  await app.open();
  await app.paste("define i8 @f() {\n  %dead = add i8 1, 2\n  %q = load i8, ptr null\n  ret i8 %q\n}", "dce");
  await expect(page.getByText(/check inconclusive: .*undefined behaviour/)).toBeVisible();
  await expect(page.getByText("Checked 1 step, 1 inconclusive")).toBeVisible();
});

test("stepping goes on while a check waits its turn", async ({ app, page }) => {
  const sums = Array.from({ length: 3000 }, (_, index) => `  %dead${index} = add i64 %i, ${index}`).join("\n");
  const loop = `loop:\n  %i = phi i64 [ 0, %0 ], [ %next, %loop ]\n${sums}\n  %next = add i64 %i, 1\n  br label %loop`;
  await app.open();
  await app.paste(`define void @spin() {\n  br label %loop\n${loop}\n}`, "dce");
  await app.press("Next step");
  await expect(app.position).toContainText("2 of");
  await expect(page.getByText(/Checked \d+ of \d+ steps…/)).toBeVisible();
});

test("both graphs show how often each block and edge ran", async ({ app, page }) => {
  await runSquares(app, "10");
  await expect(group(app, "Result before")).toHaveText("returns 285");
  await expect(group(app, "Result after")).toHaveText("returns 285");
  await expect(app.before.locator('[data-block="header"]')).toContainText("header · 11×");
  await expect(app.before.locator('[data-from="body"][data-to="header"]')).toContainText("10×");
  await expect(app.after.locator('[data-block="body"]')).toContainText("body · 10×");
  await expect(page.getByRole("row", { name: /^Conditional branches/ })).toContainText("1111");
  await expect(page.getByRole("row", { name: /^Cycles \(a model\)/ })).toContainText(/\d\.\d\d/);
});

test("the walk shows which input a phi takes", async ({ app, page }) => {
  await runSquares(app, "3");
  await app.press("Next block");
  await expect(group(app, "Values before").locator("mark").first()).toHaveText("[0, %entry]");
  await expect(app.before.locator(".block[data-current]")).toHaveAttribute("data-block", "header");
  await group(app, "Path").getByTitle("Before: %header").nth(1).click();
  await expect(group(app, "Values before")).toContainText("%header, visit 2, from %body");
  await expect(group(app, "Values before").locator("mark").first()).toHaveText("[%i.next, %body]");
  await page.getByRole("slider", { name: "Place in the run" }).press("End");
  await expect(group(app, "Values after")).toContainText("returns 5");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});

test("a bad argument gets a message, and generated ones replace it", async ({ app, page }) => {
  await runSquares(app, "ten");
  await expect(app.alert).toHaveText("%n: expected a value of type i32, but found ten.");
  await expect(page.getByRole("textbox", { name: "i32 %n" })).toHaveValue("ten");
  await app.press("Generate another");
  await expect(app.alert).toBeHidden();
  await expect(group(app, "Result after")).toContainText("returns");
});

test("a link opens on the Run view with its arguments", async ({ app, stranger }) => {
  await runSquares(app, "10");
  await stranger.open(await app.share());
  await expect(stranger.page.getByRole("textbox", { name: "i32 %n" })).toHaveValue("10");
  await expect(group(stranger, "Result after")).toHaveText("returns 285");
});

test("what a program prints stays text", async ({ app, page }) => {
  await app.open();
  await app.paste(PRINTS_MARKUP);
  await openRunView(app);
  await expect(group(app, "Result after")).toContainText("<img src=x onerror=alert()>3");
  await expect(page.locator("img[onerror]")).toHaveCount(0);
});
