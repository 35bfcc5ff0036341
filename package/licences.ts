// The licences of the libraries that are linked into a program, from the packages' own files.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";

interface Library {
  name: string;
  version: string;
  license: string;
  authors?: string[];
  repository?: unknown;
  folder: string;
}

interface Program {
  crates: string[];
  target: string;
  /** Whether the npm packages are part of it. */
  hasScripts: boolean;
}

const PREFACE = `Backedge includes Rust's standard library (MIT OR Apache-2.0) and the libraries below.
Libraries whose licence files have the same text are listed together.`;

const output = (program: string, ...args: string[]) =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 28 });

export function thirdPartyLicences(program: Program): string {
  const users = new Map<string, string[]>();
  const libraries = [...crates(program), ...(program.hasScripts ? npmPackages() : [])];
  for (const library of libraries) {
    const title = `${library.name} ${library.version} (${library.license})`;
    for (const text of textsOf(library, libraries)) users.set(text, [...(users.get(text) ?? []), title]);
  }
  const sections = [...users].map(([text, titles]) => `${titles.join("\n")}\n\n${text}`);
  return `${[PREFACE, ...sections].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function crates({ crates, target }: Program): Library[] {
  const packages = crates.flatMap((name) => ["--package", name]);
  const tree = output(
    "cargo",
    "tree",
    "--locked",
    "--edges=normal,no-proc-macro",
    "--prefix=none",
    "--target",
    target,
    ...packages,
  );
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  const metadata = JSON.parse(
    output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target),
  );
  return (metadata.packages as (Library & { source: string | null; manifest_path: string })[])
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

function npmPackages(): Library[] {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  return Object.entries(packages as Record<string, { dev?: boolean }>)
    .filter(([folder, { dev }]) => folder && !dev)
    .map(([folder]) => ({ ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")), folder }));
}

/** A package that was published without a licence file takes that of another from its repository. */
function textsOf(library: Library, all: Library[]): Set<string> {
  const { name, license, authors, repository } = library;
  // The text of this one names no holder.
  const isImpersonal = license === "Apache-2.0 WITH LLVM-exception";
  const siblings = all.filter(
    (other) => other.license === license && (isImpersonal || (repository && other.repository === repository)),
  );
  const files = [library, ...siblings].map(licenceFiles).find((files) => files.length > 0);
  if (files) return new Set(files.map((path) => readFileSync(path, "utf8").trim()));
  if (!/^(MIT|Apache-2\.0)((\/| OR )(MIT|Apache-2\.0))?$/.test(license)) throw new Error(`${name} has no licence file`);
  const holders = authors?.join(", ") || "its authors";
  return new Set([
    `Copyright ${holders}. The package has no licence file; LICENSE-MIT and LICENSE-APACHE have the terms.`,
  ]);
}

/** Those of its subfolders too, where a crate keeps the C that it wraps. */
function licenceFiles({ folder }: Library): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /^(licen[cs]e|copying|copyright|notice)/i.test(basename(path)))
    .map((path) => join(folder, path))
    .filter((path) => statSync(path).isFile())
    .sort();
}
