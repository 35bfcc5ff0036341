// Times the built page in Chromium; see docs/performance.md.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { chromium, type Page } from "@playwright/test";
import sirv from "sirv";
import { features } from "./features";
import { shape } from "./inputs";
import { timeGraphviz, timeLayout, timePicture } from "./layout";
import { timeLog } from "./logs";
import { recording, seeking } from "./recording";
import { ms, percentile, row } from "./report";
import { timeSteps } from "./steps";
import { typing } from "./typing";
import { timeFirstGraph, weigh } from "./visit";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    presses: { type: "string", default: "100" },
    log: { type: "string", default: "e2e/fixtures/logs/clang-print-changed.txt" },
  },
});

const parts: Record<string, (fresh: () => Promise<Page>) => Promise<void>> = {
  async visit() {
    weigh("dist");
    await timeFirstGraph(browser, url);
  },

  recording,
  seeking,
  typing: (fresh) => typing(fresh, Number(values.presses) / 5),
  features,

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
        const at = (share: number, part: "work" | "total") =>
          ms(
            percentile(
              times.map((time) => time[part]),
              share,
            ),
          );
        row(name, isWhole ? "Show all" : "default", at(0.5, "work"), at(0.95, "work"), at(0.95, "total"));
      }
    }
  },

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
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
    const part = parts[name];
    if (!part) throw new Error(`There is no part "${name}": choose from ${Object.keys(parts).join(", ")}`);
    console.log(`## ${name}\n`);
    await part(async () => {
      for (const context of browser.contexts()) await context.close();
      // The policy would refuse the scripts that the benchmarks add.
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, bypassCSP: true });
      page.setDefaultTimeout(120_000);
      // tsx names functions with a helper of its own, which those that run in the page would miss.
      await page.addInitScript("globalThis.__name = (named) => named");
      await page.goto(url);
      await page.locator(".block").first().waitFor();
      return page;
    });
    console.log();
  }
} finally {
  await browser.close();
  server.close();
}
