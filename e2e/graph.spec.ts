import { readFileSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";
import { type Playground, test } from "./playground";

/** A chain of blocks, with a dead instruction in each of the `dead` ones. */
function chain(length: number, dead: number[]): string {
  const block = (n: number) =>
    `b${n}:\n  %v${n} = load volatile i32, ptr %p\n${dead.includes(n) ? `  %dead${n} = add i32 %v${n}, 1\n` : ""}  br label %b${n + 1}\n`;
  const blocks = Array.from({ length }, (_, n) => block(n)).join("");
  return `define void @chain(ptr %p) {\n${blocks}b${length}:\n  ret void\n}\n`;
}

const block = (pane: Locator, name: string) => pane.locator(`[data-block="${name}"]`);

async function exported(app: Playground, group: string, format: string): Promise<Buffer> {
  await app.button("Export").click();
  const download = app.page.waitForEvent("download");
  await app.page.getByRole("group", { name: group }).getByRole("button", { name: format }).click();
  return readFileSync(await (await download).path());
}

/** Starts a list of the blocks that are animated, each with the transform that it starts from. */
function recordGlides(page: Page) {
  return page.evaluateHandle(() => {
    const glides: Record<string, string> = {};
    const { animate } = Element.prototype;
    Element.prototype.animate = function (frames, options) {
      const [name, { transform }] = [this.getAttribute("data-block"), frames as { transform?: string[] }];
      if (name) glides[name] = transform?.[0] ?? "";
      return animate.call(this, frames, options);
    };
    return glides;
  });
}

test.use({ reducedMotion: "no-preference" });
test.beforeEach(({ app }) => app.open());

test("a large function opens on the change, and a neighbour opens at a click", async ({ app, page }) => {
  await app.paste(chain(60, [30]), "dce");
  await expect(page.getByText("5 of 61 blocks")).toBeVisible();
  await expect(block(app.before, "b30")).toContainText("%dead30");
  await expect(block(app.before, "b32")).not.toContainText("load");
  await block(app.before, "b32").click();
  await expect(block(app.after, "b32")).toContainText("load");
  await expect(page.getByText("6 of 61 blocks")).toBeVisible();
});

test("of a whole large graph, only what is near the screen has elements", async ({ app }) => {
  await app.paste(chain(150, [20, 120]), "dce");
  await app.press("Show all");
  const changed = app.before.locator('.block[data-change="edited"]');
  await expect(changed).toBeInViewport();
  const first = await changed.getAttribute("data-block");
  expect(await app.before.locator(".block").count()).toBeLessThan(30);

  await app.press("Next step");
  await expect(block(app.before, first === "b20" ? "b120" : "b20")).toBeInViewport();
  await expect(block(app.before, first ?? "")).toHaveCount(0);

  const minimap = app.after.locator(".minimap");
  await minimap.click({ position: { x: 15, y: 4 } });
  await expect(block(app.after, "b1")).toContainText("%v1 = load");

  await app.press("Fit");
  await expect(app.after.locator(".block")).toHaveCount(0);
  await expect(app.after.locator("canvas.far")).toBeVisible();
  await expect(minimap).toBeHidden();

  await app.press("Just the change");
  await expect(changed).toBeInViewport();
});

test("a changed block that is out of view is counted, and a key goes there", async ({ app, page }) => {
  const ir = chain(30, [])
    .replace("b0:\n", "b0:\n  %far = add i32 1, 2\n")
    .replace("ret void", "store i32 %far, ptr %p\n  ret void");
  await app.paste(ir, "early-cse");
  const elsewhere = app.button("1 changed block out of view");
  await expect(elsewhere).toBeVisible();
  await expect(block(app.after, "b30")).not.toBeInViewport();
  await app.button("Fit").focus();
  await page.keyboard.press("n");
  await expect(block(app.after, "b30")).toBeInViewport();
  await app.press("Fit");
  await expect(elsewhere).toBeHidden();
});

test("search finds a value far from the change", async ({ app, page }) => {
  await app.paste(chain(60, [5]), "dce");
  await app.button("Fit").press("/");
  await page.keyboard.type("v47");
  await expect(page.getByRole("option", { name: "%v47 load in %b47" })).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(app.after.locator('.row[data-marks~="found"]')).toContainText("%v47 = load");
  await expect(block(app.after, "b47")).toBeInViewport();
});

test("a loop folds at its caption, and stays folded from step to step", async ({ app }) => {
  await app.after.locator("[data-loop] .handle").click();
  await expect(app.after.locator(".folded")).toContainText("2 blocks, 2 of them changed");
  await expect(app.before.locator("[data-loop]")).toHaveCount(0);
  await app.press("Next step");
  await app.after.locator(".folded").click();
  await expect(app.before.locator("[data-loop]")).toHaveCount(1);
});

test("the keyboard follows edges, folds and zooms, and the graph reads as text", async ({ app, page }) => {
  const cursor = app.after.locator('.block[data-marks~="cursor"]');
  await app.after.getByRole("application").focus();
  await expect(cursor).toHaveAttribute("data-block", "loop.loop_crit_edge");
  await page.keyboard.press("ArrowUp");
  await expect(cursor).toHaveAttribute("data-block", "loop");
  await expect(app.after.locator("[aria-live]")).toContainText("%loop: header, exiting, changed. In the loop %loop.");
  await expect(app.position).toHaveText(/Step 1 of/);
  await page.keyboard.press("f");
  await expect(cursor).toHaveClass(/folded/);
  await page.keyboard.press("f");
  await expect(cursor).not.toHaveClass(/folded/);
  const width = async () => (await cursor.boundingBox())?.width ?? 0;
  const start = await width();
  await page.keyboard.press("+");
  await expect.poll(width).toBeGreaterThan(start * 1.1);

  await app.after.getByText("The graph as text").press("Enter");
  const latch = app.after.getByRole("listitem").filter({ hasText: /^%loop.loop_crit_edge: split, latch/ });
  await expect(latch).toContainText("Goes to %loop (back edge).Added: br label %loop");
});

test("a step that removes an instruction moves no block, and keeps the elements of the others", async ({ app }) => {
  await app.paste(chain(3, [1, 2]), "dce");
  const last = await block(app.after, "b3").elementHandle();
  const place = await last?.getAttribute("transform");
  await app.press("Next step");
  expect(await last?.evaluate((element) => element.isConnected && element.getAttribute("transform"))).toBe(place);
});

const UNSWITCH = `define void @f(ptr %p, i1 %c, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  store volatile i32 0, ptr %p
  br i1 %c, label %then, label %latch
then:
  store volatile i32 %i, ptr %p
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}`;

for (const reducedMotion of ["no-preference", "reduce"] as const) {
  test(`a clone grows out of its origin, unless motion is to be reduced (${reducedMotion})`, async ({ app, page }) => {
    await page.emulateMedia({ reducedMotion });
    await app.paste(UNSWITCH, "simple-loop-unswitch<nontrivial>");
    await app.press("Go to the input");
    // Steps that follow each other closely are not animated.
    await page.waitForTimeout(400);
    const glides = await recordGlides(page);
    await app.press("Next step");
    await expect(app.after.locator('[data-block="loop.us"]')).toBeAttached();
    const grown = Object.values(await glides.jsonValue());
    if (reducedMotion === "reduce") expect(grown).toEqual([]);
    else expect(grown).toContainEqual(expect.stringContaining("scale(0.5)"));
  });
}

test("names with <, & and quotes stay text in the page and in every export", async ({ app, page }) => {
  const name = `"<img src=x>&amp;'\\22"`;
  await app.paste(`define void @${name}() {\n${name}:\n  %"<b>" = add i32 1, 1\n  ret void\n}\n`, "dce");
  await expect(app.before.locator(".name")).toHaveText(name);
  await app.before.getByText("The graph as text").press("Enter");
  await expect(app.before.getByRole("listitem")).toContainText(`Removed: %"<b>" = add`);
  await expect(page.locator(".graphs :is(img, b)")).toHaveCount(0);

  const names = await page.evaluate(
    (svg) =>
      [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll(".name")].map((it) => it.textContent),
    String(await exported(app, "Both graphs", "SVG")),
  );
  expect(names).toEqual([name, name]);
  const dot = String(await exported(app, "The result only", "DOT"));
  expect(dot).toContain("&lt;img src=x&gt;&amp;amp;");
  expect(dot).not.toContain("cluster_Before");
  const png = await exported(app, "Both graphs", "PNG");
  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  expect(png.readUInt32BE(16)).toBeGreaterThan(800);
});

test("blocks that steps and edits have patched are as if they were drawn afresh", async ({ app, page }) => {
  const blocks = () =>
    page.locator(".viewport .block").evaluateAll((blocks) => {
      const describe = (element: Element) => {
        const attributes = [...element.attributes].map(({ name, value }) => `${name}=${value}`);
        return `${element.tagName} ${attributes.sort()} ${element.textContent}`;
      };
      return blocks.map((block) => [block, ...block.querySelectorAll("*")].map(describe));
    });
  const expectFresh = async () => {
    const patched = await blocks();
    await app.view("Diff");
    await app.view("Graph");
    expect(patched).toEqual(await blocks());
  };
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.setViewportSize({ width: 1900, height: 1400 });
  await app.paste(UNSWITCH, "break-crit-edges,loop-rotate");
  await app.press("Go to the input");
  const row = await app.after.locator(".row", { hasText: "%more =" }).elementHandle();
  // A new first instruction gives all the others new ids.
  await app.paste(UNSWITCH.replace("entry:", "entry:\n  %first = add i32 %n, 1"));
  expect(await row?.evaluate((row) => row.isConnected)).toBe(true);
  await expectFresh();
  for (const button of ["Next step", "Go to the end"]) {
    await app.press(button);
    await expectFresh();
  }
});
