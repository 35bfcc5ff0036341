// Times the built page in Chromium: layout beside Graphviz, the largest shapes, and key press to painted step.
import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { chromium, type Page } from "@playwright/test";
import sirv from "sirv";
import { timeGraphviz, timeLayout, timePicture } from "./layout";
import { timeLog } from "./logs";
import { timeSteps } from "./steps";
import { typing } from "./typing";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    shapes: { type: "string", default: "../shared/workloads/shapes.py" },
    presses: { type: "string", default: "100" },
    programs: { type: "string" },
    log: { type: "string", default: "e2e/fixtures/logs/clang-print-changed.txt" },
  },
});
const shape = (words: string) =>
  execFileSync(values.shapes, words.split(" "), { encoding: "utf8", maxBuffer: 1 << 28 });
const ms = (time: number) => `${time.toFixed(time < 100 ? 1 : 0)} ms`;
const row = (...cells: (string | number)[]) => console.log(`| ${cells.join(" | ")} |`);

const parts: Record<string, (fresh: () => Promise<Page>) => Promise<void>> = {
  async layout(fresh) {
    row("Shape", "Blocks", "First picture", "Layout", "@viz-js/viz", "Ratio");
    for (const name of ["random 300", "random 3000", "latches 3000", "irreducible 3000", "diamonds 10000"]) {
      const [page, ir] = [await fresh(), shape(name)];
      const { time, chart } = await timePicture(page, ir);
      const ours = await timeLayout(page, chart);
      // Graphviz takes minutes over the others.
      const theirs = name.startsWith("random") ? await timeGraphviz(page, chart) : undefined;
      const rival = theirs ? [ms(theirs), `${(theirs / ours).toFixed(0)}x`] : ["not run", ""];
      row(name, chart.blocks.length, ms(time), ms(ours), ...rival);
    }
  },

  async steps(fresh) {
    row("Shape", "View", "Median", "95th percentile", "With the wait for a frame");
    for (const name of ["random 30", "random 95", "random 3000"]) {
      for (const isWhole of name === "random 30" ? [false] : [false, true]) {
        const times = await timeSteps(await fresh(), shape(name), isWhole, Number(values.presses));
        const at = (share: number, part: "work" | "total") => {
          const sorted = times.map((time) => time[part]).sort((a, b) => a - b);
          return ms(sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN);
        };
        row(name, isWhole ? "Show all" : "default", at(0.5, "work"), at(0.95, "work"), at(0.95, "total"));
      }
    }
  },

  typing: (fresh) => typing(fresh, { shape, programs: values.programs, presses: Number(values.presses) / 5 }),

  async logs(fresh) {
    row("Log", "Wall time", "CPU time");
    for (const megabytes of [20, 100, 200]) {
      const runs = [];
      for (let run = 0; run < 2; run++) runs.push(await timeLog(browser, await fresh(), values.log, megabytes));
      row(`${megabytes} MB`, ms(Math.min(...runs.map((it) => it.wall))), ms(Math.min(...runs.map((it) => it.cpu))));
    }
  },
};

const server = createServer(sirv("dist", { dev: true }));
await new Promise<void>((resolve) => server.listen(Number(process.env.PORT ?? 0), "127.0.0.1", resolve));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
    const part = parts[name];
    if (!part) throw new Error(`There is no part "${name}": choose from ${Object.keys(parts).join(", ")}`);
    await part(async () => {
      for (const context of browser.contexts()) await context.close();
      // The policy would refuse the scripts that the layout benchmark adds.
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, bypassCSP: true });
      page.setDefaultTimeout(120_000);
      // tsx names functions with a helper of its own, which those that run in the page would miss.
      await page.addInitScript("globalThis.__name = (named) => named");
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      await page.locator(".block").first().waitFor();
      return page;
    });
    console.log();
  }
} finally {
  await browser.close();
  server.close();
}
