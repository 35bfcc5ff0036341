// Values as JSON in the browser's storage, which may be forbidden or full.

type Area = "localStorage" | "sessionStorage";

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function readStored(area: Area, key: string): unknown {
  return attempt(() => JSON.parse(window[area].getItem(key) ?? ""));
}

/** Tells whether there was room. Without a value, it removes the key. */
export function writeStored(area: Area, key: string, value: unknown): boolean {
  const write = () => {
    if (value === undefined) window[area].removeItem(key);
    else window[area].setItem(key, JSON.stringify(value));
    return true;
  };
  return attempt(write) ?? false;
}

export function storedKeys(area: Area): string[] {
  return attempt(() => Object.keys(window[area])) ?? [];
}
