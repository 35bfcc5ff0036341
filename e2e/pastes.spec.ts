// Whatever people paste: parts of modules, old IR, IR inside other text, and what is no IR at all.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { test } from "./playground";

const LOOP = `define void @spin(i32* %p) #0 {
entry:
  br label %loop
loop:
  %v = load i32* %p
  %more = call i1 @poll(i32 %v)
  br i1 %more, label %loop, label %exit, !llvm.loop !9
exit:
  ret void
}
`;

/** A file of the material beside the repository. Without that, the test is skipped. */
function shared(name: string): string {
  const path = join(import.meta.dirname, "..", "..", "shared", name);
  test.skip(!existsSync(path), `needs ../shared/${name}`);
  return readFileSync(path, "utf8");
}

/** A review from the line that holds `first`, up to `last` or else to its end. */
function quoted(review: string, first: string, last?: string): string {
  const text = shared(`reviews/${review}.txt`);
  const rest = text.slice(text.lastIndexOf("\n", text.indexOf(first)) + 1);
  return last ? rest.slice(0, rest.indexOf(last) + last.length) : rest;
}

const repairs = (page: Page) => page.getByRole("group", { name: "Repairs" });

test.beforeEach(({ app }) => app.open());

test("each repair is listed and leads to its line, and a mistake is still an error", async ({ app, page }) => {
  await expect(repairs(page)).toBeHidden();
  const issue = `Is this a bug?\n\`\`\`llvm\n${LOOP.replaceAll("  ", "\u00a0 ")}\`\`\`\n`;
  await app.paste(issue, "break-crit-edges");
  await expect(repairs(page).getByRole("listitem")).toContainText([
    "non-breaking",
    "code fence",
    "Declared @poll",
    "#0: contents unknown",
    "!9: contents unknown",
    "typed pointers",
    "load i32* %p",
  ]);
  await expect(app.loopForm).toContainText("!9 (contents unknown)");
  await repairs(page).getByRole("button", { name: "Line 8" }).click();
  await page.keyboard.type("x");
  await expect(app.alert).toContainText("Line 8, column 1");

  await app.paste(issue.replace("i32 %v)", "i32 %w)"));
  await expect(app.alert).toContainText("Line 8, column 29");
  await expect(repairs(page)).toBeHidden();
});

test("a RUN line offers its passes and target", async ({ app, page }) => {
  await app.paste(`; RUN: opt -mtriple=x86_64 -mcpu=haswell -lcssa -loop-rotate -odd-flag < %s\n${LOOP}`);
  const offers = page.getByRole("list", { name: "RUN lines" });
  await expect(offers).toContainText("-odd-flag, which Backedge lacks");
  await app.press("Use it");
  await expect(app.pipeline).toHaveValue("lcssa,loop(loop-rotate)");
  await expect(app.picker("Target")).toHaveValue(/Haswell/);
  await expect(offers).toBeHidden();
});

test("a UTF-16 file opens, and bitcode and source get their commands", async ({ app, page }) => {
  const open = (name: string, buffer: Buffer) =>
    page.getByLabel("Open a file").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
  await open("spin.ll", Buffer.from(`\ufeff${LOOP.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(app.picker("Function")).toHaveValue(/spin/);
  await open("spin.bc", Buffer.from([0x42, 0x43, 0xc0, 0xde, 0x35, 0x14, 0, 0]));
  await expect(app.alert).toContainText("llvm-dis");
  await app.paste("int twice(int x) { return 2 * x; }");
  await expect(app.alert).toContainText("-S -emit-llvm file.c");
});

const samples: Record<string, { shows: RegExp; repair?: string }> = {
  "clang-O1-debug-records.ll": { shows: /sum_to_zero/ },
  "explorer-filtered-c.ll": { shows: /sum_to_zero/, repair: "no triple, data layout, function attribute or loop hint" },
  "explorer-filtered-demangled.txt": { shows: /int io::retry<int>\(int\)/, repair: "#5" },
  "lone-function.txt": { shows: /scan/, repair: "!5 and !9: contents unknown" },
  "issue-fenced.md": { shows: /total/, repair: "code fence" },
  "typed-pointers.ll": { shows: /total/, repair: "typed pointers" },
};

for (const [name, { shows, repair }] of Object.entries(samples)) {
  test(`${name} loads`, async ({ app, page }) => {
    await app.paste(shared(`pastes/${name}`), "loop-simplify");
    await expect(app.picker("Function")).toHaveValue(shows);
    await expect(app.after.locator('[data-role="latch"]').first()).toBeAttached();
    if (repair) await expect(repairs(page)).toContainText(repair);
    else await expect(repairs(page)).toBeHidden();
  });
}

test("a loop fragment is drawn among the blocks outside it", async ({ app, page }) => {
  await app.view("Run");
  await app.paste(shared("pastes/lone-loop-fragment.txt"), "simplifycfg");
  await expect(page.getByRole("tab", { name: "Run" })).toBeHidden();
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Graph");
  await expect(repairs(page)).toContainText("%0, %2 and %1");
  await expect(app.position).toContainText("0 steps");
  await expect(page.getByText("no pass runs on them")).toBeVisible();
  await expect(app.after.getByText("outside the fragment")).toHaveCount(2);
  await expect(app.after.locator('[data-role="preheader"]')).toBeAttached();
});

test("a diff shows its own change, and then takes passes", async ({ app, page, stranger }) => {
  await app.pipeline.fill("loop-rotate");
  await app.settled();
  await app.paste(shared("pastes/issue-diff.md"));
  await expect(app.position).toHaveText("Step 1 of 1");
  await expect(app.button("Continue from here")).toBeHidden();
  await expect(app.before.locator('[data-block="test"]')).toBeAttached();
  await expect(app.after.locator('[data-block="body.lr.ph"]')).toBeAttached();
  await stranger.open(await app.share());
  await expect(stranger.after.locator('[data-block="body.lr.ph"]')).toBeAttached();

  await app.press("Run my passes on the side before");
  await expect(app.pipeline).toHaveValue("loop-rotate");
  await expect(app.stepList).toContainText("Rotate");
  await expect(app.button("Continue from here")).toBeVisible();
  await app.press("Show the diff");
  await app.press("Keep only the side after");
  await expect(repairs(page)).toBeHidden();
  await expect(app.pipeline).toHaveValue("loop-rotate");
});

const reviews = [
  { review: "D5539", first: "RUN: opt < %s -basicaa -gvn", preset: "d5539/leave-behind", step: "Split the critical" },
  { review: "D36404", first: " declare void @bar()", preset: "d36404/into-headers", step: "%check_3 to %check_1" },
];

for (const { review, first, preset, step } of reviews) {
  test(`the diff that ${review} quotes shows its fault`, async ({ app }) => {
    await app.paste(quoted(review, first));
    await app.picker("Preset").selectOption(preset);
    await expect(app.stepList).toContainText(step);
  });
}

test("the Swift function of D89479 shows its fault and the fix", async ({ app }) => {
  await app.paste(quoted("D89479", "@wobble(", "\n}\n"));
  await app.picker("Preset").selectOption("d89479/cost-regressed");
  await app.press("Use x86-64");
  await expect(app.stepList).toContainText("%bb31 into selects");
  await app.picker("Preset").selectOption("d89479/expensive-unless-native");
  await expect(app.stepList).toContainText("Keep the branch in %bb31");

  await app.paste(quoted("D89479", "define i16 @test9_loop"));
  await expect(app.alert).toContainText("stops short of a whole function");
});

test("the nest of D17442 gets no dedicated exit under its RUN line", async ({ app }) => {
  await app.paste(quoted("D17442", "RUN: opt -loop-instsimplify", "\n}\n"));
  await app.press("Use it");
  await expect(app.stepList).toContainText("No dedicated exit for %L2");
});
