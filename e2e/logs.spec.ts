import { expect } from "@playwright/test";
import { fixture, type Playground, test } from "./playground";

const log = (name: string) => fixture(`logs/${name}.txt`);
const panel = (app: Playground) => app.page.getByRole("region", { name: "Log", exact: true });
const sentence = (app: Playground) => app.page.locator(".story > p");

/** Too long for the editor: other functions, then one whose hint is lost. */
const LONG = log("rustc-print-changed").repeat(8) + log("clang-print-changed");

async function openFile(app: Playground, buffer: Buffer): Promise<void> {
  await app.page.locator("input[type=file]").setInputFiles({ name: "passes.log", mimeType: "text/plain", buffer });
  await expect(panel(app)).toContainText("dumps of");
  await app.settled();
}

test("a log opens on the pass that first harmed a hint", async ({ app }) => {
  await app.open();
  await app.paste(log("clang-print-changed"));
  await expect(app.title).toContainText("JumpThreadingPass");
  await expect(app.findings).toContainText("unroll.count=4 is on only some latches");
  await expect(app.after).toContainText("select.unfold");
  await app.press("Next step");
  await expect(app.title).toContainText("SimplifyCFGPass");
  await expect(app.lane("Hint: unroll.count=4")).toContainText("lost by SimplifyCFGPass");

  await app.paste(log("clang-module-scope"));
  await expect(app.title).toContainText("SimplifyCFGPass");
  await expect(app.findings).toContainText("unroll.count=4 stranded: it is left only on non-latches");

  await app.paste(log("clang-changed-diff"));
  await expect(app.findings).toContainText("merged into the loop %do.body1");
  await expect(panel(app)).toContainText("unknown; -print-module-scope would print them");
});

test("every form of log is read, and what is inferred is marked", async ({ app }) => {
  await app.open();
  const rotations = [
    ["clang-after-all-unnamed", "LoopRotatePass", "matched by structure"],
    ["opt-loop-func-scope", "LoopRotatePass", "From the dump at line"],
    ["opt14-legacy", "loop-rotate", "Inferred: it prints one loop"],
    ["opt14-newpm", "LoopRotatePass", "Inferred: it prints one loop"],
    ["rustc-print-changed", "LoopRotatePass", "Inferred: it prints one loop"],
  ] as const;
  for (const [name, pass, words] of rotations) {
    await app.paste(log(name));
    await expect(panel(app)).toContainText("No hint was lost");
    await expect(panel(app)).not.toContainText("not read");
    await app.lane("Rotated").getByText(`established by ${pass}`).first().click();
    await expect(app.title).toContainText(pass);
    await expect(sentence(app)).toContainText(words);
  }
  await expect(app.picker("Function")).toContainText("steps::steps");

  await app.paste(log("opt-before-after-all"));
  await expect(app.picker("Function").getByRole("option")).toHaveText(["@idle", "@thrice"]);
  await expect(app.loopForm).toContainText("removed by LoopDeletionPass");
});

test("a long log stays out of the editor and the drafts, and a link holds one function", async ({ app, stranger }) => {
  await app.open();
  await openFile(app, Buffer.from(`\ufeff${LONG.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(app.editor).toBeHidden();
  await expect(app.picker("Function").getByRole("option").first()).toHaveText("✕ @scan · 4 findings");
  await app.press(/✕ SimplifyCFGPass, step 6/);
  expect(await app.page.evaluate(() => JSON.stringify(localStorage))).not.toContain("IR Dump");

  await stranger.open(await app.share());
  await expect(stranger.findings).toContainText("unroll.count=4 lost");
  await expect(stranger.picker("Function").getByRole("option")).toHaveCount(1);

  await app.press("Close the log");
  await app.paste(LONG);
  await expect(panel(app)).toContainText("The pasted log");
  await expect(app.editor).toBeHidden();
});

test("a step is replayed with our own pass, and the log can be returned to", async ({ app }) => {
  await app.open();
  await openFile(app, Buffer.from(LONG));
  await app.press(/✕ JumpThreadingPass, step 5/);
  await app.press("Replay in Backedge");
  await expect(app.pipeline).toHaveValue("jump-threading");
  await expect(app.page.getByText("≠ Backedge's jump-threading")).toBeVisible();
  await app.press("Back to the log");
  await expect(app.title).toContainText("JumpThreadingPass");
  await expect(panel(app)).toContainText("passes.log");
});

test("a log over the limit is refused", async ({ app }) => {
  await app.open();
  await app.page.evaluate((head) => {
    const megabyte = new Blob([new Uint8Array(1 << 20).fill(10)]);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([head, ...Array(512).fill(megabyte)], "huge.log"));
    window.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
  }, log("opt14-legacy"));
  await expect(app.alert).toContainText("huge.log was not opened. It is over the limit of 512 MB.");
});
