// From a key press in the editor to the frame that shows the new graph, and the longest task of the page's thread.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Page } from "@playwright/test";
import { filesOf, shape } from "./inputs";
import { ms, percentile, row } from "./report";
import { open, watchNextPicture } from "./steps";

const PIPELINE = "default<O2>";
const LINES = { least: 180, most: 220 };
const FUNCTIONS_OF_A_PROGRAM = 2;
const STORES_TRIED = 5;
/** A brisk typist's. */
const PAUSE_MS = 200;

interface Subject {
  label: string;
  ir: string;
  name: string;
}

export async function typing(fresh: () => Promise<Page>, presses: number): Promise<void> {
  const whole = filesOf("programs").map((file) => ({ label: basename(file), ir: readFileSync(file, "utf8") }));
  const shapes = ["random 12", "random 12 --seed 1"].map((label) => ({ label, ir: shape(label), name: "kernel" }));
  const functions = whole.flatMap(({ ir }) => namesOfRightSize(ir).map((name) => extracted(ir, name)));

  row("Function", "Lines", "Median", "95th percentile", "Longest task", "Its CPU time");
  for (const subject of [...shapes, ...functions]) {
    const page = await fresh();
    await open(page, subject.ir, PIPELINE, subject.name);
    if (!(await findTellingStore(page, subject))) continue;
    const times: number[] = [];
    const longest = await longestTask(page, async () => {
      for (let press = 0; press < presses; press++) times.push(await toggleComment(page, press));
    });
    const at = (share: number) => ms(percentile(times, share));
    row(subject.label, body(subject).length, at(0.5), at(0.95), ...longest);
  }

  const [largest] = whole.sort((a, b) => b.ir.length - a.ir.length);
  const [name] = largest ? namesOfRightSize(largest.ir) : [];
  if (!largest || !name) return;
  const page = await fresh();
  console.log();
  row(`${largest.label}, ${(largest.ir.length / 1e6).toFixed(1)} MB`, "Longest task", "Its CPU time");
  row("Opening", ...(await longestTask(page, () => open(page, largest.ir, PIPELINE, name))));
  await findTellingStore(page, { ...largest, name });
  const typeIn = async () => {
    for (let press = 0; press < 6; press++) await toggleComment(page, press);
  };
  row("Typing", ...(await longestTask(page, typeIn)));
}

function namesOfRightSize(ir: string): string[] {
  const definitions = [...ir.matchAll(/^define [^@]*@([A-Za-z]\w*)\(.*?^\}/gms)];
  const fitting = definitions.filter(([text]) => {
    const { length } = text.split("\n");
    return LINES.least <= length && length <= LINES.most;
  });
  return fitting.slice(0, FUNCTIONS_OF_A_PROGRAM).map(([, name]) => name ?? "");
}

function extracted(input: string, name: string): Subject {
  const ir = execFileSync("llvm-extract-22", ["-S", `--func=${name}`], { input, encoding: "utf8" });
  return { label: `@${name}`, ir, name };
}

/** The function's lines, each with its number. */
function body({ ir, name }: Subject): [number, string][] {
  const lines = ir.split("\n").map((line, index): [number, string] => [index + 1, line]);
  const start = lines.findIndex(([, line]) => line.startsWith("define") && line.includes(`@${name}(`));
  return lines.slice(start, 1 + lines.findIndex(([, line], index) => index > start && line === "}"));
}

/** Goes to the last step, and puts the cursor before a `store` without which the function ends up otherwise, if any. */
async function findTellingStore(page: Page, subject: Subject): Promise<boolean> {
  const stores = body(subject).filter(([, line]) => line.startsWith("  store"));
  // The history entry holds a digest of the function at the step on screen.
  const result = async () => {
    await goTo(page, (await page.getByRole("slider", { name: "Step" }).getAttribute("max")) ?? "");
    return page.evaluate(() => history.state.settings);
  };
  const original = await result();
  for (const [number] of stores.slice(stores.length / 2).slice(0, STORES_TRIED)) {
    await page.keyboard.press("ControlOrMeta+Alt+g");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(`${number}\n`);
    await toggleComment(page, 0);
    const edited = await result();
    await toggleComment(page, 1);
    if (edited === original) continue;
    await result();
    return true;
  }
  return false;
}

async function goTo(page: Page, step: string): Promise<void> {
  await page.getByRole("slider", { name: "Step" }).fill(step);
  await page.getByRole("textbox", { name: "LLVM IR" }).focus();
  await page.locator('main[aria-busy="false"]').waitFor();
  await page.waitForTimeout(PAUSE_MS);
}

/** An even press turns the line into a comment, which gives every later instruction another id. */
async function toggleComment(page: Page, press: number): Promise<number> {
  const watch = await page.evaluateHandle(watchNextPicture);
  await page.keyboard.press(press % 2 === 0 ? ";" : "Backspace");
  const { total } = await watch.evaluate(({ time }) => time);
  await page.waitForTimeout(PAUSE_MS);
  return total;
}

interface TraceEvent {
  name: string;
  tid: number;
  dur?: number;
  tdur?: number;
  args: { name?: string };
}

/** The most wall time, and the most CPU time, that one task of the page's thread takes during `work`. */
async function longestTask(page: Page, work: () => Promise<void>): Promise<string[]> {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await work();
  await page.waitForTimeout(5 * PAUSE_MS);
  const events: TraceEvent[] = JSON.parse(`${await browser?.stopTracing()}`).traceEvents;
  const threads = events.filter(({ args }) => args.name === "CrRendererMain").map(({ tid }) => tid);
  const tasks = events.filter(({ name, tid }) => name === "RunTask" && threads.includes(tid));
  return (["dur", "tdur"] as const).map((clock) => ms(Math.max(...tasks.map((task) => task[clock] ?? 0)) / 1000));
}
