// Where this build's files are.

/** The address of a file, by its path in the build's folder. */
export function siteUrl(path: string): string {
  return new URL(path, import.meta.url).href;
}

let relay: string | undefined;

/** The address of the optimizer's worker. */
export function workerUrl(): string {
  const url = siteUrl("start-worker.js");
  if (origin !== "null") return url;
  // A sandboxed frame has an origin of its own, from which alone it may start a worker.
  const source = `importScripts(self.scriptUrl = ${JSON.stringify(url)})`;
  relay ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return relay;
}
