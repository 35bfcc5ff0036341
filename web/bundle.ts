// Trunk's post-build hook: bundles the scripts and styles, and lays the site out as docs/offline.md describes.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { writeFonts } from "./fonts";
import { seal } from "./seal";

const site = process.env.TRUNK_STAGING_DIR;
if (!site) throw new Error("This script is run by Trunk: use ./x build");

const pageBindings = join(site, "backedge-web.js");
const workerBindings = join(site, "worker.js");
const options = { bundle: true, minify: true, outdir: site, logLevel: "warning" } as const;

/** Joins wasm-bindgen's scripts to ours. */
const bindings: Plugin = {
  name: "bindings",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/widgets\.js$/ }, () => ({ path: join(import.meta.dirname, "ts/widgets.ts") }));
    onResolve({ filter: /^bindings:page$/ }, () => ({ path: pageBindings }));
    onResolve({ filter: /^bindings:worker$/ }, () => ({ path: workerBindings }));
    onLoad({ filter: /[\\/]worker\.js$/ }, ({ path }) => ({
      contents: `${readFileSync(path, "utf8")}\nexport default wasm_bindgen;`,
    }));
  },
};

// wasm-bindgen lists the one module of widgets again for each function that it imports from there.
const logOverride = { "duplicate-object-key": "silent" } as const;

await Promise.all([
  build({ ...options, entryPoints: ["web/ts/page.ts"], format: "esm", plugins: [bindings], logOverride }),
  build({ ...options, entryPoints: ["web/ts/start-worker.ts"], format: "iife", plugins: [bindings] }),
  build({ ...options, entryPoints: ["static/site.css"], external: ["*.woff2"] }),
  writeFonts(site),
]);
rmSync(pageBindings);
rmSync(workerBindings);

// Trunk leaves the tag of a program that it does not start, and a blank line for each of its other tags.
const page = join(site, "index.html");
writeFileSync(
  page,
  readFileSync(page, "utf8")
    .replace(/<link data-trunk.*/g, "")
    .replace(/\s+\n/g, "\n"),
);
seal(site);
