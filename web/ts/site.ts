// Where this build's files and workers come from.

/** The address of a file, by its path in the build's folder. */
export function siteUrl(path: string): string {
  return new URL(path, import.meta.url).href;
}

/** Gives a worker for the optimizer. The script in index.html has already started the first. */
export let startWorker: () => Worker;

export function useWorkers(source: () => Worker): void {
  startWorker = source;
}
