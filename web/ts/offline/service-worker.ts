// Keeps one whole build for when there is no network, and the builds of the tabs that are still open.
// It remembers nothing: the address of a file says which build it belongs to.
import { buildOf } from "./names";
import { store } from "./store";

declare const FOLDER: string;
/** The digest of each file in the folder. */
declare const FILES: Record<string, string>;
/** This build's index.html. */
declare const PAGE: string;

/** TypeScript cannot load its types for service workers beside those for pages. */
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
};

/** A network that takes longer than this over the page counts as absent. */
const PATIENCE_MS = 3000;

const root = new URL(".", location.href).href;
const folder = `${root}${FOLDER}/`;

self.addEventListener("install", (event) => event.waitUntil(fill().then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim().then(sweep)));
// A page has opened. Another program on this origin may have emptied the cache since the last one.
self.addEventListener("message", (event) => event.waitUntil(fill()));

self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET") return;
  const build = buildOf(request.url, root);
  const address = request.url.split(/[?#]/)[0];
  if (build) event.respondWith(file(request, build));
  else if (request.mode === "navigate" && [root, `${root}index.html`].includes(`${address}`)) {
    event.respondWith(page(request));
  }
});

async function fill(): Promise<void> {
  const storeAll = () => Promise.all(Object.entries(FILES).map(([path, digest]) => store(folder, path, digest)));
  await navigator.locks.request(folder, { mode: "shared" }, storeAll); // The worker before this may still be sweeping.
}

/** Deletes the other builds of this copy of the site, but for those that a page holds. */
async function sweep(): Promise<void> {
  for (const name of await caches.keys()) {
    if (name === folder || buildOf(name, root) !== name) continue;
    await navigator.locks.request(name, { ifAvailable: true }, (isFree) => isFree && caches.delete(name));
  }
}

async function file(request: Request, cacheName: string): Promise<Response> {
  const stored = await caches.match(request.url, { cacheName }).catch(() => undefined);
  return stored ?? fetch(request);
}

/** The host's page, which names the newest build, or else ours. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request.url, { cache: "no-cache", redirect: "manual" }).catch(() => undefined);
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh, late]);
  if (response && response.status < 500) return response;
  return new Response(PAGE, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}
