// Workers for the optimizer. The first downloads and compiles it while the page is still loading.

/** Starts a worker at once. What it returns hands that one over, and from then on starts others. */
export function workersOf(folder: string): () => Worker {
  const url = workerUrl(`${folder}start-worker.js`);
  const missed: Event[] = [];
  const waiting = new AbortController();
  const first = new Worker(url);
  const putOff = (event: Event) => {
    event.preventDefault();
    missed.push(event);
  };
  for (const type of ["message", "error"]) first.addEventListener(type, putOff, { signal: waiting.signal });
  return () => {
    if (waiting.signal.aborted) return new Worker(url);
    waiting.abort();
    // By then the caller is listening.
    for (const event of missed) queueMicrotask(() => first.dispatchEvent(event));
    return first;
  };
}

function workerUrl(script: string): string {
  if (origin !== "null") return script;
  // A sandboxed frame has an origin of its own, from which alone it may start a worker.
  const source = `importScripts(self.scriptUrl = ${JSON.stringify(script)})`;
  return URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
}
