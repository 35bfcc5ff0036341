// A static host of a test's own, on which builds can be replaced and the network can fail.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sirv from "sirv";
import { seal } from "../web/seal";

/** A whole site, and the name of its build's folder. */
export interface Build {
  site: string;
  folder: string;
}

export function buildIn(site: string): Build {
  return { site, folder: readFileSync(join(site, "version.txt"), "utf8").trim() };
}

export class Host {
  /** The path of each request that was answered with a file's contents. */
  readonly downloads: string[] = [];
  /** Requests for which this holds get no answer. */
  stalls = (_path: string) => false;
  /** Requests for which this holds get a page of HTML, as from a host that has the same one for every path. */
  misses = (_path: string) => false;
  isDown = false;
  allowsAnyOrigin = false;
  readonly current = buildIn("dist");

  private readonly sites = new Map<string, ReturnType<typeof sirv>>();
  private readonly articles = new Map<string, string>();
  private readonly scratch: string[] = [];
  private readonly server = createServer((request, response) => {
    const path = request.url ?? "";
    if (this.isDown) return request.socket.destroy();
    if (this.stalls(path)) return;
    const article = this.misses(path) ? "<p>Elsewhere" : this.articles.get(path);
    if (article) return response.writeHead(200, { "Content-Type": "text/html" }).end(article);
    if (this.allowsAnyOrigin) response.setHeader("Access-Control-Allow-Origin", "*");
    const [prefix, files] = [...this.sites].findLast(([prefix]) => path.startsWith(prefix)) ?? [];
    if (!prefix || !files) return response.writeHead(404).end();
    response.on("finish", () => response.statusCode === 200 && this.downloads.push(path));
    request.url = path.slice(prefix.length - 1);
    return files(request, response);
  });

  get origin(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  start(): Promise<void> {
    return new Promise((resolve) => this.server.listen(0, "127.0.0.1", resolve));
  }

  stop(): void {
    this.server.closeAllConnections();
    this.server.close();
    for (const site of this.scratch) rmSync(site, { recursive: true });
  }

  /** Serves `build` under `path` in place of what was there, and gives its address. */
  deploy(path: string, build = this.current): string {
    this.sites.set(path, sirv(build.site, { dev: true, etag: true }));
    return this.origin + path;
  }

  /** Serves a page of somebody else's at `path`, and gives its address. */
  publish(path: string, html: string): string {
    this.articles.set(path, html);
    return this.origin + path;
  }

  /** Makes a build that has one file more, `mark.txt`. */
  build(mark: string): Build {
    const site = mkdtempSync(join(tmpdir(), "backedge-"));
    this.scratch.push(site);
    cpSync(join(this.current.site, this.current.folder), site, { recursive: true });
    cpSync("web/index.html", join(site, "index.html"));
    writeFileSync(join(site, "mark.txt"), mark);
    seal(site);
    return buildIn(site);
  }
}
