// What the build, the page and the service worker agree on. A build is known by the address of its folder, which
// also names its cache and its lock, so two copies of the site on one origin share neither.

export const FOLDER_PREFIX = "build-";
export const SERVICE_WORKER = "offline.js";
/** Holds the name of the newest build's folder. */
export const VERSION_FILE = "version.txt";

/** The folder that `url` lies in, if that is one of the builds of the site at `root`. */
export function buildOf(url: string, root: string): string | undefined {
  const name = url.startsWith(root) && new RegExp(`^${FOLDER_PREFIX}[0-9a-f]{16}/`).exec(url.slice(root.length));
  return name ? root + name[0] : undefined;
}

/** Keeps a build's cache from being deleted for as long as this page is open. */
export function holdBuild(folder: string): void {
  // Where there are no locks, there are no caches either.
  navigator.locks?.request(folder, { mode: "shared" }, () => new Promise(() => {})).catch(() => {});
}
