// What a first visit downloads, and how soon it shows a graph.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import type { Browser } from "@playwright/test";
import { ms, percentile, row } from "./report";

const VISITS = 5;
/** Smaller files share one row. */
const NOTABLE_BYTES = 100_000;

/** Every file counts, since the first visit stores the whole site for use offline. */
export function weigh(site: string): void {
  const paths = readdirSync(site, { recursive: true, encoding: "utf8" }).map((path) => join(site, path));
  const rows = new Map<string, number[]>();
  for (const path of paths.filter((path) => statSync(path).isFile())) {
    const bytes = readFileSync(path);
    const brotli = brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } });
    const sizes = [bytes, gzipSync(bytes, { level: 9 }), brotli].map(({ length }) => length);
    for (const name of [bytes.length > NOTABLE_BYTES ? basename(path) : "the rest", "total"]) {
      rows.set(
        name,
        sizes.map((size, index) => size + (rows.get(name)?.[index] ?? 0)),
      );
    }
  }
  row("File", "Plain", "gzip", "Brotli");
  for (const [name, sizes] of [...rows].sort(([, [a = 0]], [, [b = 0]]) => a - b)) {
    row(name, ...sizes.map((size) => `${(size / 1000).toFixed(0)} kB`));
  }
}

export async function timeFirstGraph(browser: Browser, url: string): Promise<void> {
  const times: number[] = [];
  for (let visit = 0; visit < VISITS; visit++) {
    const page = await browser.newPage();
    await page.goto(url, { waitUntil: "commit" });
    const drawn = await page.waitForFunction(() => document.querySelector(".block") && performance.now());
    times.push((await drawn.jsonValue()) as number);
    await page.close();
  }
  console.log(
    `\nFirst graph, with empty caches: median ${ms(percentile(times, 0.5))}, worst ${ms(percentile(times, 1))}`,
  );
}
