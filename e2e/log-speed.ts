// Times the page on logs of several sizes: node --import tsx e2e/log-speed.ts URL LOG [MEGABYTES...]
// Each log is LOG, repeated as often as needed and cut at a banner.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";

const RUNS = 3;
const [url = "", source = "", ...sizes] = process.argv.slice(2);
const original = readFileSync(source);
const folder = mkdtempSync(join(tmpdir(), "backedge-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });
const session = await browser.newBrowserCDPSession();

async function cpuSeconds(): Promise<number> {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** The wall time, and the CPU time of all of the browser, from choosing the file to its first graph. */
async function firstGraph(path: string): Promise<[number, number]> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(300_000);
  await page.goto(url);
  await page.locator("main[aria-busy=false]").waitFor();
  const [start, cpu] = [performance.now(), await cpuSeconds()];
  await page.locator("input[type=file]").setInputFiles(path);
  await page.locator("main:has(.log .button) .drawing .block").first().waitFor({ state: "attached" });
  const times: [number, number] = [(performance.now() - start) / 1000, (await cpuSeconds()) - cpu];
  await page.close();
  return times;
}

console.log("| Log | Wall time | CPU time |\n| ---: | ---: | ---: |");
for (const megabytes of (sizes.length > 0 ? sizes : [20, 50, 100, 200]).map(Number)) {
  const [path, text] = [join(folder, "passes.log"), Buffer.alloc(megabytes << 20, original)];
  writeFileSync(path, text.subarray(0, text.lastIndexOf("\n", text.lastIndexOf("*** IR ")) + 1));
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await firstGraph(path));
  const [wall, cpu] = [runs.map(([wall]) => wall), runs.map(([, cpu]) => cpu)].map((all) => Math.min(...all).toFixed(1));
  console.log(`| ${megabytes} MB | ${wall} s | ${cpu} s |`);
}
await browser.close();
rmSync(folder, { recursive: true });
