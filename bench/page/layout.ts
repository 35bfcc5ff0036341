// One graph through the page's worker, through our layout alone, and through Graphviz, all as WASM.
import type { Page } from "@playwright/test";
import { Chart } from "../../web/ts/graph/chart";
import { holds } from "../../web/ts/graph/geometry";
import { loadEngine } from "./engine";
import { open } from "./steps";

const RUNS = 7;
const GRAPHVIZ_RUNS = 2;

/** Opens a shape, and gives the least time from asking a worker that remembers no layout to having its picture. */
export async function timePicture(page: Page, ir: string): Promise<{ time: number; chart: Chart }> {
  // Requests are bytes that only the page can write, so they are overheard and made again.
  const overheard = await page.evaluateHandle(() => {
    const requests: Uint8Array[] = [];
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (this: Worker, request: Uint8Array) {
      requests.push(request);
      post.call(this, request);
    };
    return requests;
  });
  await open(page, ir, "verify");
  const { time, chart } = await overheard.evaluate(async (requests, runs) => {
    const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
    const [run, ...later] = requests.slice(requests.findLastIndex((request) => text(request).includes("@kernel(")));
    const worker = new Worker(new URL("start-worker.js", document.querySelector<HTMLLinkElement>("[rel=icon]")?.href));
    const reply = () =>
      new Promise<MessageEvent>((resolve) => worker.addEventListener("message", resolve, { once: true }));
    await reply();
    let [time, chart] = [Infinity, ""];
    for (let turn = 0; turn < runs; turn++) {
      worker.postMessage(run);
      await reply();
      for (const request of later) {
        const start = performance.now();
        worker.postMessage(request);
        const { data } = await reply();
        const taken = performance.now() - start;
        const [, after] = text(data).match(/\{"blocks":[^}]*\}/g) ?? [];
        if (!after) continue;
        [time, chart] = [Math.min(time, taken), after];
        break;
      }
    }
    worker.terminate();
    return { time, chart };
  }, RUNS);
  return { time, chart: new Chart(chart) };
}

/** The least time that the layout takes over the chart's boxes, edges and regions. */
export async function timeLayout(page: Page, { blocks, edges, regions }: Chart): Promise<number> {
  const index = new Map<unknown, number>(
    [blocks, regions].flatMap((all) => all.map((part, at) => [part, at] as const)),
  );
  const numbers = [
    blocks.flatMap(({ width, height, region }) => [width, height, index.get(region) ?? -1]),
    edges.flatMap(({ from, to, label }) => [index.get(from) ?? -1, index.get(to) ?? -1, label ? 1 : 0]),
    regions.flatMap((region) => [
      regions.findLastIndex((outer) => outer !== region && holds(outer, region)),
      region.isLoop ? blocks.findIndex(({ id }) => id.slice(1) === region.id.slice(1)) : -1,
    ]),
  ];
  await loadEngine(page);
  return page.evaluate(
    ({ numbers, runs }) => {
      const graph = numbers.map((list) => Int32Array.from(list)) as [Int32Array, Int32Array, Int32Array];
      const once = () => {
        const start = performance.now();
        engine.lay_out(...graph);
        return performance.now() - start;
      };
      return Math.min(...Array.from({ length: runs }, once));
    },
    { numbers, runs: RUNS },
  );
}

/** The least time that `dot` takes over unlabelled boxes. */
export async function timeGraphviz(page: Page, { edges }: Chart): Promise<number> {
  await page.addScriptTag({ path: "node_modules/@viz-js/viz/dist/viz-global.js" });
  const source = `digraph { node [shape=box, label=""]; ${edges.map(({ from, to }) => `${from.id}->${to.id}`).join(";")} }`;
  return page.evaluate(
    async ({ source, runs }) => {
      const viz = await (globalThis as unknown as { Viz: typeof import("@viz-js/viz") }).Viz.instance();
      const once = () => {
        const start = performance.now();
        viz.renderString(source, { format: "plain" });
        return performance.now() - start;
      };
      return Math.min(...Array.from({ length: runs }, once));
    },
    { source, runs: GRAPHVIZ_RUNS },
  );
}
