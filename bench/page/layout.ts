// The first picture of a whole function from the page's worker, and the same graph from Graphviz as WASM.
import type { Page } from "@playwright/test";

const RUNS = 7;
const GRAPHVIZ_RUNS = 3;

type Edge = [from: number, to: number];

/** The least time from asking a worker that remembers no layout to having its picture. */
export function timePicture(page: Page, ir: string): Promise<{ time: number; blocks: number; edges: Edge[] }> {
  return page.evaluate(
    async ({ ir, runs }) => {
      const worker = new Worker("./start-worker.js");
      const reply = () =>
        new Promise<MessageEvent>((resolve) => worker.addEventListener("message", resolve, { once: true }));
      const ask = async (request: object) => {
        worker.postMessage(request);
        return (await reply()).data;
      };
      await reply();
      let [time, chart] = [Infinity, ""];
      for (let run = 0; run < runs; run++) {
        await ask({ Run: { case: { ir, pipeline: "verify", target: { triple: "", cpu: "", features: "" } } } });
        const start = performance.now();
        const { Shown } = await ask({
          Show: { cursor: { step: 0, decline: 0 }, view: "Graph", lens: { scope: "Whole" } },
        });
        time = Math.min(time, performance.now() - start);
        chart = Shown.drawing.Graph.charts[1];
      }
      worker.terminate();
      const { blocks, edges } = JSON.parse(chart);
      return { time, blocks: blocks.length, edges: edges.map(([from, to]: Edge) => [from, to]) };
    },
    { ir, runs: RUNS },
  );
}

/** The least time that `dot` takes over unlabelled boxes. */
export async function timeGraphviz(page: Page, edges: Edge[]): Promise<number> {
  await page.addScriptTag({ path: "node_modules/@viz-js/viz/dist/viz-global.js" });
  const source = `digraph { node [shape=box, label=""]; ${edges.map((edge) => edge.join("->")).join(";")} }`;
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
