// The one script inside index.html. It runs even if none of the build's files can be had, and then says so.
import { holdBuild } from "./offline/names";
import { workersOf } from "./workers";

declare const FOLDER: string;

const folder = new URL(`${FOLDER}/`, location.href).href;
holdBuild(folder);
boot().catch(apologise);

async function boot(): Promise<void> {
  const workers = workersOf(folder);
  const page = await import(`${folder}page.js`);
  await page.start(workers);
}

function apologise(error: unknown): void {
  console.error(error);
  const message = Object.assign(document.createElement("p"), { className: "placeholder", role: "alert" });
  message.textContent =
    origin === "null"
      ? "Backedge could not be loaded. Open it from a web server, and give a sandboxed frame allow-same-origin."
      : "Backedge could not be loaded. Check the connection, and reload the page.";
  document.body.replaceChildren(message);
}
