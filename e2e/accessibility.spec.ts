import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { fixture, type Playground, test } from "./playground";

const states: Record<string, (app: Playground) => Promise<unknown>> = {
  "the graphs": (app) => app.press("Options of loop-rotate"),
  "the diff": (app) => app.page.getByRole("tab", { name: "Diff" }).click(),
  "a comparison": (app) => app.openExample(/D5539/),
  "the examples": (app) => app.button("Examples").click(),
  "the pass search": (app) => app.page.getByRole("combobox", { name: "Add a pass" }).click(),
  "a shared link": (app) => app.button("Share").click(),
  "a warning": (app) => app.paste(fixture("clang-O0-optnone.ll")),
  "an error": (app) => app.paste("define void @f() {\n  nonsense\n}"),
};

for (const [name, reach] of Object.entries(states)) {
  test(`axe finds nothing wrong with ${name}`, async ({ app, page }) => {
    await app.open();
    await reach(app);
    await app.settled();
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  });
}
