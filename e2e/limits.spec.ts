// Input at the stated limits. logs.spec.ts has that of a log.
import { deflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import { test } from "./playground";

const OVER = (64 << 20) + 1;
const pack = (text: string | Buffer) => deflateSync(text, { level: 1 }).toString("base64url");

test("IR that is too large, in a file or inside a link, is refused, and the text stays", async ({ app, page }) => {
  await app.open();
  await page.evaluate((size) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(size)], "large.ll"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, OVER);
  await expect(app.alert).toContainText("large.ll was not opened. It is over the limit of 64 MB");
  const buffer = Buffer.from(`#v1.${pack("{}")}.${pack(Buffer.alloc(OVER, " "))}`);
  await page.getByLabel("Open a file").setInputFiles({ name: "case.backedge", mimeType: "text/plain", buffer });
  await expect(app.alert).toContainText("unpacks to more than the limit of 64 MB");
  await expect(app.editor).toContainText("@countdown");
});

test("the worker's stack holds a type that is nested 256 deep, and a deeper one is refused", async ({ app }) => {
  const nested = (depth: number) =>
    `define void @f(ptr %p) {\n  %v = load ${"[1 x ".repeat(depth)}i8${"]".repeat(depth)}, ptr %p\n  ret void\n}\n`;
  await app.open();
  await app.paste(nested(256), "dce");
  await expect(app.position).toHaveText("Step 1 of 1");
  await app.paste(nested(257));
  await expect(app.alert).toContainText("at most 256 deep");
});

test("thousands of functions are listed a part at a time", async ({ app }) => {
  await app.open();
  await app.paste(Array.from({ length: 5002 }, (_, n) => `define void @f${n}() { ret void }\n`).join(""));
  await app.picker("Function").selectOption("2 functions from @f5000 on…");
  await expect(app.picker("Function").locator("option")).toHaveText([
    "5000 functions from @f0 on…",
    "@f5000",
    "@f5001",
  ]);
  await expect(app.picker("Function")).toHaveValue("@f5000");
});
