// The page's entry point.
import startRust from "bindings:page";
import { fetchAndSetAside } from "./offline/store";
import { keepUpToDate } from "./offline/updates";
import { siteUrl, useWorkers } from "./site";

export async function start(workers: () => Worker): Promise<void> {
  useWorkers(workers);
  await startRust({ module_or_path: fetchAndSetAside(siteUrl("."), "backedge-web_bg.wasm") });
  // Nothing is fetched for later until the first graph is there.
  const observer = new MutationObserver(() => {
    if (!document.querySelector('main[aria-busy="false"]')) return;
    observer.disconnect();
    keepUpToDate();
  });
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
}
