// What the Rust page calls; web/src/widgets.rs declares the other side.
export { Editor } from "./editor";
export { LinkedPanes } from "./panes";
export { chooseTheme, chosenTheme } from "./theme";

/** The address of the worker that belongs to this build. */
export function workerUrl(): string {
  return `./start-worker.js${new URL(import.meta.url).search}`;
}

/** Offers `text` as a file to save. */
export function download(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Copies `text`, and tells whether the browser allowed it. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
