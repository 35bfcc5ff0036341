// Has the site stored for use offline, and tells the user when the host has another build.
import { siteUrl } from "../site";
import { buildOf, SERVICE_WORKER, VERSION_FILE } from "./names";

const root = siteUrl("..");
let announced = siteUrl(".");

/** Looks now, and whenever the user or the network comes back. */
export function keepUpToDate(): void {
  // Each fails where there is no network or no storage, and the page works as well without.
  const look = () => Promise.allSettled([install(), announceNewBuild()]);
  look();
  addEventListener("online", look);
  addEventListener("focus", look);
}

async function install(): Promise<void> {
  const registration = await navigator.serviceWorker.register(root + SERVICE_WORKER);
  if (!registration.active) return;
  registration.active.postMessage("fill");
  await registration.update();
}

async function announceNewBuild(): Promise<void> {
  const response = await fetch(root + VERSION_FILE, { cache: "no-store" });
  const newest = buildOf(`${root}${(await response.text()).trim()}/`, root);
  if (!newest || newest === announced) return;
  announced = newest;
  document.querySelector(".toast")?.remove();
  if (newest !== siteUrl(".")) document.body.append(toast());
}

/** The page never reloads by itself: somebody may be lecturing from it. */
function toast(): HTMLElement {
  const element = Object.assign(document.createElement("aside"), { className: "toast", ariaLabel: "New version" });
  const button = (properties: Partial<HTMLButtonElement>) =>
    Object.assign(document.createElement("button"), properties);
  element.append(
    Object.assign(document.createElement("p"), { role: "status", textContent: "There is a new version of Backedge." }),
    button({ className: "button primary", textContent: "Reload", onclick: () => location.reload() }),
    button({ className: "icon", textContent: "×", ariaLabel: "Not now", onclick: () => element.remove() }),
  );
  return element;
}
