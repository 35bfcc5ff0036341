// Recording every step as WASM, beside native `opt`; and the size of a long recording, and seeking in it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Page } from "@playwright/test";
import { loadEngine } from "./engine";
import { filesOf, pipelineP, shape } from "./inputs";
import { ms, percentile, ratio, row } from "./report";
import { open, watchNextPicture } from "./steps";

const RUNS = 5;
/** Each takes about 100,000 steps under P: in one function, and in 10,000. */
const LONG_RUNS = ["loops 7200", "functions 10600"];
/** Scattered, and starting with the end, which is the furthest from a checkpoint. */
const SEEKS = Array.from({ length: 40 }, (_, index) => 1 - ((index * 0.618034) % 1));

export async function recording(fresh: () => Promise<Page>): Promise<void> {
  const pipeline = pipelineP();
  const startUp = Math.min(...Array.from({ length: RUNS }, () => timeOpt(pipeline, "/dev/null")));
  for (const set of ["programs", "untuned"] as const) {
    const page = await fresh();
    await loadEngine(page);
    row(set, "Steps", "First run", "Best run", "opt", "Ratio", "-print-changed", "Ratio");
    const total = { steps: 0, first: 0, best: 0, plain: 0, printing: 0 };
    const print = (name: string, { steps, first, best, plain, printing }: typeof total) =>
      row(name, steps, ms(first), ms(best), ms(plain), ratio(plain, best), ms(printing), ratio(printing, best));
    for (const file of filesOf(set)) {
      const [ours, theirs] = [[] as number[], [] as number[]];
      let steps = 0;
      for (let run = 0; run < RUNS; run++) {
        const recorded = await record(page, readFileSync(file, "utf8"), pipeline, []);
        steps = recorded.steps;
        ours.push(recorded.time);
        theirs.push(timeOpt(pipeline, file) - startUp);
      }
      const printing = timeOpt(pipeline, file, "-print-changed") - startUp;
      const figures = { steps, first: ours[0] ?? 0, best: Math.min(...ours), plain: Math.min(...theirs), printing };
      print(basename(file, ".ll"), figures);
      for (const key of Object.keys(total) as (keyof typeof total)[]) total[key] += figures[key];
    }
    print("total", total);
    console.log();
  }
}

export async function seeking(fresh: () => Promise<Page>): Promise<void> {
  row("Shape", "Steps", "Time", "Recording", "Peak memory", "Median seek", "Longest seek");
  for (const name of LONG_RUNS) {
    const page = await fresh();
    await loadEngine(page);
    const { steps, time, megabytes, seeks } = await record(page, shape(name), pipelineP(), SEEKS);
    const sizes = [await retained(page, shape(name)), megabytes].map((size) => `${size.toFixed(0)} MB`);
    row(name, steps, ms(time), ...sizes, ms(percentile(seeks, 0.5)), ms(percentile(seeks, 1)));
  }

  const [page, name] = [await fresh(), LONG_RUNS[0] ?? ""];
  await open(page, shape(name), pipelineP());
  const slider = page.getByRole("slider", { name: "Step" });
  const [last, times] = [Number(await slider.getAttribute("max")), [] as number[]];
  for (const share of SEEKS) {
    const watch = await page.evaluateHandle(watchNextPicture);
    await slider.evaluate(
      (input: HTMLInputElement, step) => {
        dispatchEvent(new KeyboardEvent("keydown")); // Starts the watch's clock.
        input.valueAsNumber = step;
        input.dispatchEvent(new Event("input", { bubbles: true }));
      },
      Math.floor(share * last),
    );
    times.push((await watch.evaluate(({ time }) => time)).work);
    await page.waitForTimeout(300);
  }
  row(`${name}, to the painted graph`, last, "", "", ms(percentile(times, 0.5)), ms(percentile(times, 1)));
}

function record(page: Page, ir: string, pipeline: string, shares: number[]) {
  return page.evaluate(
    ({ ir, pipeline, shares }) => {
      const start = performance.now();
      const recorded = new engine.Recorded(new TextEncoder().encode(ir), pipeline);
      const [time, steps] = [performance.now() - start, recorded.steps()];
      const seeks = shares.map((share) => {
        const start = performance.now();
        recorded.seek(share);
        return performance.now() - start;
      });
      recorded.free();
      return { time, steps, seeks, megabytes: engine.memory.buffer.byteLength / 2 ** 20 };
    },
    { ir, pipeline, shares },
  );
}

/** The megabytes that one more recording adds, with its module and checkpoints, once the room for making one is there. */
function retained(page: Page, ir: string): Promise<number> {
  return page.evaluate(
    ({ ir, pipeline }) => {
      const [, second = 0, , fourth = 0] = Array.from({ length: 4 }, () => {
        new engine.Recorded(new TextEncoder().encode(ir), pipeline).seek(1);
        return engine.memory.buffer.byteLength / 2 ** 20;
      });
      return (fourth - second) / 2;
    },
    { ir, pipeline: pipelineP() },
  );
}

function timeOpt(pipeline: string, file: string, ...options: string[]): number {
  const start = performance.now();
  execFileSync("opt-22", [`-passes=${pipeline}`, "-disable-verify", "-disable-output", ...options, file], {
    stdio: "ignore",
  });
  return performance.now() - start;
}
