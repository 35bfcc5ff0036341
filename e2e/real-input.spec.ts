// Compiler output, from the paste to the shared link.
import { expect } from "@playwright/test";
import { backedge, CANONICALIZE, fixture, type Playground, test } from "./playground";

/** An entry of `backedge trace --json`. */
interface Entry {
  step: number | null;
  pass: string;
  title: string;
  sentence: string;
}

const inputs = {
  "clang -O0 output": { file: "clang-O0-optnone.ll", name: "sum_to_zero", optnone: true },
  "C++ with exceptions": { file: "clangxx-invoke.ll", name: "_ZN2io5retryIiEET_S1_", optnone: false },
  "rustc's debug output": { file: "rustc-debug.ll", name: "_ZN3dot3dot17h118f3296da1ee085E", optnone: false },
  "rustc's release output": { file: "rustc-release.ll", name: "_ZN3dot3dot17h118f3296da1ee085E", optnone: false },
};

for (const [title, { file, name, optnone }] of Object.entries(inputs)) {
  const load = async (app: Playground) => {
    await app.open();
    await app.paste(fixture(file), CANONICALIZE);
    if (optnone) await app.press("Remove optnone");
    await app.press("Go to the input");
  };
  const native = (...args: string[]) =>
    backedge([...args, "-", `-passes=${CANONICALIZE}`, "--function", name, "--remove-optnone"], fixture(file));

  test(`${title}: roles and a split edge are drawn, and the link opens on that step`, async ({ app, stranger }) => {
    await load(app);
    while ((await app.before.locator("[data-edge][data-split]").count()) === 0) await app.press("Next step");
    await expect(app.after.locator('[data-role="split"]').first()).toBeInViewport();
    const [position, step] = [await app.position.textContent(), await app.title.textContent()];
    const split = await app.after.locator('[data-roles~="split"]').first().textContent();

    await stranger.open(await app.share());
    await expect(stranger.position).toHaveText(position ?? "");
    await expect(stranger.title).toHaveText(step ?? "");
    await expect(stranger.after.locator('[data-roles~="split"]').first()).toHaveText(split ?? "");
    await expect(stranger.page.getByText("no longer the result")).toBeHidden();

    await app.press("Go to the end");
    for (const role of ["preheader", "header", "latch", "exiting", "exit"]) {
      await expect(app.after.locator(`[data-role="${role}"] text`).first()).toHaveText(role);
    }
    await expect(app.after.locator('[data-edge="back"]').first()).toBeAttached();
    await expect(
      app.loopForm
        .getByRole("row", { name: /^LCSSA/ })
        .first()
        .locator(".current"),
    ).toContainText("✓");
  });

  test(`${title}: the browser takes the same steps as the native build`, async ({ app, page }) => {
    const [{ entries }] = JSON.parse(native("trace", "--json")) as [{ entries: Entry[] }];
    const steps = entries.filter(({ step }) => step !== null).length;
    expect(steps).toBeGreaterThan(0);

    await load(app);
    for (const entry of entries) {
      await page.keyboard.press("ArrowDown");
      await app.settled();
      await expect(app.position).toHaveText(entry.step ? `Step ${entry.step} of ${steps}` : /Declined/);
      await expect(app.title).toHaveText(entry.title);
      await expect(page.locator(".story p")).toHaveText(entry.sentence.replaceAll("`", ""));
      await expect(page.locator(".pass-tag")).toHaveText(entry.pass);
    }

    // A link holds a digest of the text after its step, and the page warns if its own differs.
    await app.open(native("link", "--step", String(steps), "--base", page.url()).trim());
    await expect(app.position).toHaveText(`Step ${steps} of ${steps}`);
    await expect(page.getByText("no longer the result")).toBeHidden();
  });
}
