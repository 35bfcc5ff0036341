// The worker's entry point. Its own query string is the build's hash; see bundle.ts.
declare function importScripts(url: string): void;
declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

importScripts(`./worker.js${location.search}`);
// A rejected promise would not reach the page, but a reported error does.
wasm_bindgen({ module_or_path: `./worker_bg.wasm${location.search}` }).catch(reportError);
