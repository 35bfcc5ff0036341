// What the Rust page calls; web/src/widgets.rs declares the other side.
export { fetchText, showPassage } from "./course";
export { download } from "./download";
export { Editor } from "./editor";
export { partOfFigure, queryValue, revealVerdict, showFigure, writeQuery } from "./exercise";
export { fillScreen } from "./full-screen";
export { highlight, LinkedPanes, reveal, saveGraph } from "./graph";
export { divertPastes } from "./long-pastes";
export { GraphWatch } from "./pointing";
export { siteUrl, startWorker } from "./site";
export { readStored, storedKeys, writeStored } from "./storage";
export { chooseTheme, chosenTheme } from "./theme";

/** Copies `text`, and tells whether the browser allowed it. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

export function wasReloaded(): boolean {
  return performance.getEntriesByType("navigation").some((it) => (it as PerformanceNavigationTiming).type === "reload");
}
