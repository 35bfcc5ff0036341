// What wasm-bindgen writes for the page and for the worker; bundle.ts finds the files.
declare module "bindings:*" {
  export default function start(options: { module_or_path: string | Promise<Response> }): Promise<unknown>;
}
