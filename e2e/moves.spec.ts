import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { test } from "./playground";

const WHILE = `define void @f(i1 %skip, i32 %n) {
entry:
  br i1 %skip, label %out, label %"the head"
"the head":
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %out
body:
  %next = mul i32 %i, %n
  br label %"the head"
out:
  ret void
}
`;

test("moves are made on the graph, by pointer and by key, and their link opens on them", async ({
  app,
  page,
  stranger,
}) => {
  await app.open();
  await app.paste(WHILE, "");
  const menu = page.getByRole("region", { name: "Moves" });
  const make = async (title: RegExp) => {
    await expect(app.button("Make a move")).toBeVisible();
    await page.keyboard.press("m");
    await menu.getByRole("button", { name: title }).press("Enter");
    await expect(menu).toBeHidden();
    await app.settled();
  };

  await app.after.locator('[data-block="body"] .name').click();
  await app.press("Make a move");
  await expect(menu.getByRole("button", { name: /^Rotate.*has no preheader/ })).toBeDisabled();
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await menu.getByRole("button", { name: /^Insert a preheader/ }).click();
  await expect(app.title).toHaveText('Insert a preheader for %"the head"');
  await app.settled();

  // A click beside an edge selects it.
  const tip = await app.after.locator('[data-from*="head"][data-to="out"] .tip').boundingBox();
  await page.mouse.click((tip?.x ?? 0) + (tip?.width ?? 0) + 1, (tip?.y ?? 0) + 2);
  await expect(app.selection).toContainText("critical edge");
  await make(/^Split the edge/);
  await expect(app.findings).toContainText("dedicated exits");

  // The graph has the focus again, with its cursor on the preheader.
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await make(/^Rotate/);
  await expect(app.stepList).toContainText("Rotate the loop");
  const pipeline = await app.pipeline.inputValue();
  expect(pipeline).toMatch(/^insert-preheader<@f;%"the\\20head">,split-edge<[^,]*;%out>,rotate-loop<[^,]*>$/);

  await stranger.open(await app.share());
  await expect(stranger.pipeline).toHaveValue(pipeline);
  await expect(stranger.title).toHaveText(`${await app.title.textContent()}`);
  await stranger.press("Remove insert-preheader");
  await expect(stranger.stepList).toContainText("Cannot rotate");

  await app.press("Continue from here");
  await expect(app.pipeline).toHaveValue("");
});
