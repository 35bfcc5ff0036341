// Loads `bench/wasm` into the page, as the global `engine`.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";

const BUILT = "target/bench/backedge_bench_wasm";

declare global {
  const engine: {
    memory: WebAssembly.Memory;
    initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
    lay_out(nodes: Int32Array, edges: Int32Array, regions: Int32Array): number;
    Recorded: new (ir: Uint8Array, pipeline: string) => { steps(): number; seek(share: number): void; free(): void };
  };
}

export async function loadEngine(page: Page): Promise<void> {
  await page.addScriptTag({ content: `${readFileSync(`${BUILT}.js`, "utf8")}; globalThis.engine = wasm_bindgen` });
  await page.evaluate(
    async (base64) => {
      const bytes = await (await fetch(`data:;base64,${base64}`)).arrayBuffer();
      engine.memory = engine.initSync({ module: await WebAssembly.compile(bytes) }).memory;
    },
    readFileSync(`${BUILT}_bg.wasm`, "base64"),
  );
}
