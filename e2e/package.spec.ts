import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { buildIn } from "./host";
import { BINARY, CANONICALIZE, fixture, test } from "./playground";

test("the archive's binary makes a link that the archive's site opens", async ({ app, host }) => {
  const folder = mkdtempSync(join(tmpdir(), "backedge-"));
  try {
    const packer = ["--import", "tsx", "package/main.ts", "dist", BINARY, folder];
    const archive = execFileSync(process.execPath, packer, { encoding: "utf8" }).trim();
    execFileSync("tar", ["-xzf", archive, "--strip-components=1"], { cwd: folder });

    const base = host.deploy("/my%20site/", buildIn(join(folder, "site")));
    const options = { cwd: folder, input: fixture("rustc-debug.ll"), encoding: "utf8" } as const;
    const link = execFileSync("bin/backedge", ["link", `-passes=${CANONICALIZE}`, "--step=3", "--base", base], options);
    await app.open(link.trim());
    await expect(app.position).toHaveText(/Step 3 of/);

    const text = (path: string) => readFileSync(join(folder, path), "utf8");
    expect(text("completions/backedge.bash")).toContain("--passes");
    expect(text("THIRD-PARTY-LICENSES.txt")).toMatch(/^clap \d/m);
    for (const name of [/^yew \d/m, /^@codemirror\/view \d/m, /SIL OPEN FONT LICENSE/]) {
      expect(text("site/THIRD-PARTY-LICENSES.txt")).toMatch(name);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
});
