// How files get into a build's cache. Only those with the right digest are stored under their own address.

const unchecked = (url: string) => `${url}?unchecked`;

/**
 * Fetches a file, and leaves a copy for `store`. WebAssembly can be too large for the HTTP cache of some browsers, and
 * would be downloaded twice.
 */
export function fetchAndSetAside(folder: string, path: string): Promise<Response> {
  const url = folder + path;
  return new Promise((resolve) => {
    let download: Promise<Response> | undefined;
    const obtain = async () => {
      const cache = await caches.open(folder);
      const isStored = await cache.match(url);
      download = fetch(url);
      const copy = isStored ? undefined : download.then((response) => response.clone());
      resolve(download);
      if (copy) await cache.put(unchecked(url), await copy);
    };
    // Storage may be forbidden or full.
    exclusively(url, obtain).catch(() => resolve(download ?? fetch(url)));
  });
}

/** Stores a file unless it is there already, from the nearest place that has it whole. */
export function store(folder: string, path: string, digest: string): Promise<void> {
  const url = folder + path.split("/").map(encodeURIComponent).join("/");
  return exclusively(url, async () => {
    const cache = await caches.open(folder);
    if (await cache.match(url)) return;
    const sources = [
      () => cache.match(unchecked(url)),
      () => fetch(url, { cache: "force-cache" }),
      () => fetch(url, { cache: "reload" }),
    ];
    for (const source of sources) {
      const response = await source();
      const bytes = await response?.arrayBuffer();
      await cache.delete(unchecked(url));
      if (!response || !bytes || (await digestOf(bytes)) !== digest) continue;
      const headers = { "Content-Type": response.headers.get("Content-Type") ?? "" };
      return cache.put(url, new Response(bytes, { headers }));
    }
    throw new Error(`${url} is missing, or is not this build's`);
  });
}

/** The page and the service worker may want a file at the same moment. */
async function exclusively(url: string, work: () => Promise<void>): Promise<void> {
  await navigator.locks.request(url, work);
}

async function digestOf(bytes: ArrayBuffer): Promise<string> {
  return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))));
}
