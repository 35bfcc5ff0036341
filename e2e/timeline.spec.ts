import { expect } from "@playwright/test";
import { test } from "./playground";

test.beforeEach(({ app }) => app.open());

test("a lane names the steps that broke and restored it, and leads there", async ({ app }) => {
  await app.press(/^restored by loop-rotate/);
  await expect(app.findings).toContainText("rotated: the latch %loop exits");
  await app.press(/^broken by break-crit-edges/);
  await expect(app.position).toHaveText(/Step 1 of/);
});

test("a decline leads to the step that took its property away", async ({ app }) => {
  await app.openExample(/^D95789/);
  await app.pipeline.fill("spec-phis<back-edges=split>,hardware-loops");
  await app.stepList.getByRole("button", { name: /^⊘.*hardware/ }).click();
  await app.press(/has been unrotated since step 1, by spec-phis/);
  await expect(app.findings).toContainText("no longer rotated");
});

test("hundreds of steps fit, and are examined while the user steps", async ({ app }) => {
  const loop = (n: number) => `
pre${n}:
  br label %test${n}
test${n}:
  %i${n} = phi i32 [ 0, %pre${n} ], [ %next${n}, %body${n} ]
  %more${n} = icmp slt i32 %i${n}, %n
  br i1 %more${n}, label %body${n}, label %pre${n + 1}
body${n}:
  store volatile i32 %i${n}, ptr %p
  %next${n} = add i32 %i${n}, 1
  br label %test${n}`;
  const loops = Array.from({ length: 150 }, (_, n) => loop(n)).join("");
  await app.paste(`define void @f(ptr %p, i32 %n) {${loops}\npre150:\n  ret void\n}`, "loop-rotate");
  await app.press("Go to the end");
  await expect(app.position).toHaveText(/Step 600 of 600/);
  const table = app.loopForm.getByRole("table").first();
  await expect(table.getByRole("columnheader").filter({ hasText: "1–596" })).toBeVisible();
  await expect(app.lane("Rotated")).toContainText("established by loop-rotate, step 597");
  await expect(app.loopForm.getByRole("table")).toHaveCount(3);
  await app.press("Show 13 more loops");
  await expect(app.loopForm.getByRole("table")).toHaveCount(16);
  await expect(app.loopForm).toContainText("134 more loops not listed");
});
