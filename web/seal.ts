// Moves a build's files into a folder that is named for their contents, and writes the three that stand above it.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { buildSync } from "esbuild";
import { FOLDER_PREFIX, SERVICE_WORKER, VERSION_FILE } from "./ts/offline/names";

const digest = (contents: string | Buffer) => createHash("sha256").update(contents).digest("base64");

/** `site` holds the files, with a template as its index.html. */
export function seal(site: string): void {
  const template = readFileSync(join(site, "index.html"), "utf8");
  const paths = readdirSync(site, { recursive: true, encoding: "utf8" })
    .filter((path) => path !== "index.html" && statSync(join(site, path)).isFile())
    .sort();
  const files = Object.fromEntries(
    paths.map((path) => [path.replaceAll(sep, "/"), digest(readFileSync(join(site, path)))]),
  );
  const hash = createHash("sha256").update(JSON.stringify(outerFiles(template, "", files)));
  const folder = FOLDER_PREFIX + hash.digest("hex").slice(0, 16);

  const entries = readdirSync(site).filter((entry) => entry !== "index.html");
  mkdirSync(join(site, folder));
  for (const entry of entries) renameSync(join(site, entry), join(site, folder, entry));
  for (const [name, text] of Object.entries(outerFiles(template, folder, files))) writeFileSync(join(site, name), text);
}

function outerFiles(template: string, folder: string, files: Record<string, string>): Record<string, string> {
  const boot = script("ts/boot.ts", { FOLDER: folder });
  const parts: Record<string, string> = { FOLDER: folder, BOOT: boot, POLICY: policy(boot) };
  const page = template.replace(/\{\{(\w+)\}\}/g, (whole, name) => parts[name] ?? whole);
  return {
    "index.html": page,
    [SERVICE_WORKER]: script("ts/offline/service-worker.ts", { FOLDER: folder, FILES: files, PAGE: page }),
    [VERSION_FILE]: `${folder}\n`,
  };
}

function script(path: string, constants: Record<string, unknown>): string {
  const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
  const entryPoints = [join(import.meta.dirname, path)];
  const { outputFiles } = buildSync({ entryPoints, define, bundle: true, minify: true, format: "iife", write: false });
  return outputFiles.map((file) => file.text.trim()).join("");
}

function policy(boot: string): string {
  // The engine writes this into each graph, on one line.
  const graphStyle = readFileSync(join(import.meta.dirname, "../engine/views/src/picture/picture.css"), "utf8");
  const allow = (text: string) => `'sha256-${digest(text)}'`;
  return [
    "default-src 'none'",
    `script-src 'self' 'wasm-unsafe-eval' ${allow(boot)}`,
    "worker-src 'self' blob:", // See ts/workers.ts.
    "connect-src 'self'",
    `style-src 'self' ${allow(graphStyle.replace(/\r?\n/g, ""))} ${allow("")}`, // See editor-styles.ts for the last.
    "style-src-attr 'unsafe-inline'", // Yew sets sizes and depths through the attribute.
    "font-src 'self'",
    "img-src 'self' data:", // A PNG is painted from an SVG.
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}
