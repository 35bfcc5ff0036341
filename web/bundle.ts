// Trunk's post-build hook: bundles the TypeScript, and stamps the page with a hash of the files that Trunk leaves
// unhashed, so that a browser never pairs a new page with an old worker from its cache.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const site = process.env.TRUNK_STAGING_DIR;
if (!site) throw new Error("This script is run by Trunk: use ./x build");

const options = { bundle: true, minify: true, outdir: site };
await build({ ...options, entryPoints: ["web/ts/widgets.ts"], format: "esm" });
await build({ ...options, entryPoints: ["web/ts/start-worker.ts"], format: "iife" });

const hash = createHash("sha256");
for (const file of ["widgets.js", "start-worker.js", "worker.js", "worker_bg.wasm"]) {
  hash.update(readFileSync(join(site, file)));
}
const page = join(site, "index.html");
writeFileSync(page, readFileSync(page, "utf8").replaceAll("BUILD_HASH", hash.digest("hex").slice(0, 16)));
