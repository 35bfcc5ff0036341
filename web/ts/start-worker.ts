// The entry point of the optimizer's worker.
import startRust from "bindings:worker";
import { fetchAndSetAside } from "./offline/store";

/** Set if `workerUrl` could not start this script directly. */
const { scriptUrl = location.href } = self as { scriptUrl?: string };

// A rejected promise would not reach the page, but a reported error does.
startRust({ module_or_path: fetchAndSetAside(new URL(".", scriptUrl).href, "worker_bg.wasm") }).catch(reportError);
