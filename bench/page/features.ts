// The step check, A/B, the reducer and links in the page, by the wall clock and with the driver's delays.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Page } from "@playwright/test";
import { filesOf, pipelineP } from "./inputs";
import { ms, row } from "./report";
import { open } from "./steps";

export async function features(fresh: () => Promise<Page>): Promise<void> {
  row("Function", "Steps", "Open", "Check every step", "Share", "Open the link", "Reduce", "A/B");
  for (const file of filesOf("features")) {
    const name = basename(file, ".ll");
    const page = await fresh();
    const button = (name: string) => page.getByRole("button", { name, exact: true }).first();
    const times: string[] = [];
    const time = async (work: () => Promise<unknown>) => {
      const start = performance.now();
      await work();
      await page.locator("main[aria-busy=false]").waitFor();
      times.push(ms(performance.now() - start));
    };
    await time(() => open(page, readFileSync(file, "utf8"), pipelineP(), name));
    const steps = await page.getByRole("slider", { name: "Step" }).getAttribute("max");
    await time(() => page.getByText(/Checked \d+ steps/).waitFor({ timeout: 600_000 }));
    await time(() => button("Share").click());
    await page.keyboard.press("Escape");
    await time(() => page.reload());
    await time(async () => {
      await button("Reduce").click();
      await page.getByText(/Reduced\. From/).waitFor();
    });
    await page.goBack();
    await page.locator("main[aria-busy=false]").waitFor();
    await page.getByRole("button", { name: "Compare A/B" }).click();
    await page.getByText("A and B do not part").waitFor();
    await time(async () => {
      await page.getByRole("textbox", { name: "Pipeline" }).fill("default<O2>");
      await page.getByText("A and B do not part").waitFor({ state: "hidden" });
    });
    row(`@${name}`, steps ?? "", ...times);
  }
}
