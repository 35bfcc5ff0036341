// From choosing a log of passes to its first graph.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "@playwright/test";

/** The wall time, and the CPU time of all of the browser, for `source` repeated or cut to `megabytes`. */
export async function timeLog(browser: Browser, page: Page, source: string, megabytes: number) {
  const folder = mkdtempSync(join(tmpdir(), "backedge-"));
  const [path, text] = [join(folder, "passes.log"), Buffer.alloc(megabytes << 20, readFileSync(source))];
  writeFileSync(path, text.subarray(0, text.lastIndexOf("\n", text.lastIndexOf("*** IR ")) + 1));
  const session = await browser.newBrowserCDPSession();
  const cpuTime = async () => {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    return processInfo.reduce((sum, { cpuTime }) => sum + 1000 * cpuTime, 0);
  };
  try {
    await page.locator("main[aria-busy=false]").waitFor();
    const [start, cpuAtStart] = [performance.now(), await cpuTime()];
    await page.getByLabel("Open a file").setInputFiles(path);
    await page.locator("main:has(.log .button) .block").first().waitFor();
    return { wall: performance.now() - start, cpu: (await cpuTime()) - cpuAtStart };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
