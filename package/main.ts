// Packs a built site and a built binary as the archive that docs/installing.md describes.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { thirdPartyLicences } from "./licences";

const [site, binary, destination] = process.argv.slice(2);
if (!site || !binary || !destination) throw new Error("This script is run by ./x package");

const COMPLETIONS = { bash: "backedge.bash", zsh: "_backedge", fish: "backedge.fish" };
const LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"];

const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: "utf8" });
const platform = output("rustc", "--print", "host-tuple").trim();
const name = `${output(binary, "--version").trim().replace(" ", "-")}-${platform}`;
const stage = mkdtempSync(join(tmpdir(), "backedge-"));
const inside = (...path: string[]) => join(stage, name, ...path);

try {
  cpSync(site, inside("site"), { recursive: true });
  cpSync(binary, inside("bin", "backedge"));
  for (const path of ["README.md", "CHANGELOG.md", "docs"]) cpSync(path, inside(path), { recursive: true });
  mkdirSync(inside("completions"));
  for (const [shell, file] of Object.entries(COMPLETIONS)) {
    writeFileSync(inside("completions", file), output(binary, "completions", shell));
  }
  // The site is deployed apart from the rest, so it carries its own.
  const notices = {
    ".": thirdPartyLicences({ crates: ["backedge"], target: platform, hasScripts: false }),
    site: thirdPartyLicences({
      crates: ["backedge-web", "backedge-worker"],
      target: "wasm32-unknown-unknown",
      hasScripts: true,
    }),
  };
  for (const [folder, text] of Object.entries(notices)) {
    for (const licence of LICENCES) cpSync(licence, inside(folder, licence));
    writeFileSync(inside(folder, "THIRD-PARTY-LICENSES.txt"), text);
  }

  const archive = resolve(destination, `${name}.tar.gz`);
  mkdirSync(destination, { recursive: true });
  output("tar", "-czf", archive, "-C", stage, name);
  console.log(archive);
} finally {
  rmSync(stage, { recursive: true });
}
