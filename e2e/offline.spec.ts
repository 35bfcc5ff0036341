import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { Build } from "./host";
import { Playground, test } from "./playground";

test.use({ serviceWorkers: "allow" });

const MINE = "define void @mine() {\n  ret void\n}\n";

function filesOf({ site, folder }: Build): string[] {
  const paths = readdirSync(join(site, folder), { recursive: true, encoding: "utf8" });
  return paths.filter((path) => statSync(join(site, folder, path)).isFile()).map((path) => `${folder}/${path}`);
}

/** Waits until the site at `root` has all of `build`, and a service worker that has finished taking over. */
async function stored(page: Page, root: string, build: Build): Promise<void> {
  const wanted = filesOf(build).map((path) => root + path);
  const isReady = async ({ root, wanted }: { root: string; wanted: string[] }) => {
    const isWhole = (await Promise.all(wanted.map((url) => caches.match(url)))).every(Boolean);
    const { scope, active, installing, waiting } = (await navigator.serviceWorker.getRegistration(root)) ?? {};
    return isWhole && scope === root && active?.state === "activated" && !installing && !waiting;
  };
  await expect.poll(() => page.evaluate(isReady, { root, wanted }), { intervals: [100] }).toBe(true);
}

/** The builds that the page has taken files from. */
function buildsIn(page: Page): Promise<string[]> {
  return page.evaluate(() => [
    ...new Set(performance.getEntriesByType("resource").flatMap(({ name }) => name.match(/build-\w+/) ?? [])),
  ]);
}

const comeBack = (page: Page) => page.evaluate(() => dispatchEvent(new Event("focus")));

test("after one visit, which downloads each file once, a permalink opens without a network", async ({ app, host }) => {
  const root = host.deploy("/any/path/");
  await app.open(root);
  await stored(app.page, root, host.current);
  const files = filesOf(host.current).map((path) => `/any/path/${path}`);
  const large = (path: string) => path.includes("/build-") && !path.endsWith(".svg"); // Icons have a cache apart.
  expect(host.downloads.filter(large).sort()).toEqual(files.filter(large).sort());

  await app.press("Next step");
  const [link, title] = [await app.share(), await app.title.textContent()];
  host.isDown = true;
  await app.page.context().setOffline(true);
  await app.page.reload();
  await expect(app.title).toHaveText(`${title}`);
  await app.open(link.replace("#", "index.html?from=mail#"));
  await expect(app.title).toHaveText(`${title}`);
  await expect(app.after.locator("svg")).toBeVisible();
  const fetchAll = (paths: string[]) => Promise.all(paths.map(async (path) => (await fetch(path)).ok));
  expect(await app.page.evaluate(fetchAll, files)).not.toContain(false);
  await app.open(`${root}#/learn/preheaders`);
  await expect(app.page.getByRole("complementary", { name: "Lesson" })).toContainText("preheader");

  // A network that never answers is as good as none.
  await app.page.context().setOffline(false);
  [host.isDown, host.stalls] = [false, () => true];
  await app.page.goto("about:blank");
  await app.open(link);
  await expect(app.title).toHaveText(`${title}`);
});

test("each tab keeps to its own build when another is deployed", async ({ app, host, context }) => {
  const [first, second, third] = [host.current, host.build("second"), host.build("third")];
  const root = host.deploy("/site/");
  await app.open(root);
  await app.paste(MINE);
  await stored(app.page, root, first);

  host.deploy("/site/", second);
  const other = new Playground(await context.newPage());
  await other.open(root);
  expect(await buildsIn(other.page)).toEqual([second.folder]);
  await stored(other.page, root, second);

  // The host has the first build no more, and the service worker starts afresh. So does the optimizer.
  const devtools = await context.newCDPSession(app.page);
  await devtools.send("ServiceWorker.enable");
  await devtools.send("ServiceWorker.stopAllWorkers");
  await app.page.workers()[0]?.evaluate(() => postMessage("on purpose"));
  const restarted = app.page.waitForEvent("worker");
  await app.press("Try again");
  expect((await restarted).url()).toContain(first.folder);
  await expect(app.after.locator("svg")).toBeVisible();
  expect(await buildsIn(app.page)).toEqual([first.folder]);

  await comeBack(app.page);
  await Promise.all([app.page.waitForEvent("load"), app.button("Reload").click()]);
  await app.settled();
  await expect(app.editor).toContainText("@mine");
  expect(await buildsIn(app.page)).toEqual([second.folder]);

  host.deploy("/site/", third);
  await comeBack(app.page);
  await stored(app.page, root, third);
  expect(await app.page.evaluate(() => caches.keys())).toEqual([second, third].map((it) => `${root}${it.folder}/`));
});

test("a build that is deployed in part does not replace a whole one", async ({ app, host, context }) => {
  const root = host.deploy("/site/");
  await app.open(root);
  await stored(app.page, root, host.current);

  const next = host.build("next");
  host.deploy("/site/", next);
  host.misses = (path) => path.endsWith("mark.txt");
  await app.page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const worker = registration.installing;
    while (worker && worker.state !== "redundant") await new Promise((changed) => (worker.onstatechange = changed));
  });
  host.isDown = true;
  const other = new Playground(await context.newPage());
  await other.open(root);
  await expect(other.after.locator("svg")).toBeVisible();
  expect(await buildsIn(other.page)).toEqual([host.current.folder]);

  [host.isDown, host.misses] = [false, () => false];
  await comeBack(app.page);
  await stored(app.page, root, next);
});

test("two copies on one origin, one inside the other, each work offline", async ({ app, host }) => {
  const copies = [
    { root: host.deploy("/"), build: host.current },
    ...[host.build("inner")].map((build) => ({ root: host.deploy("/inner/", build), build })),
  ];
  for (const { root, build } of copies) {
    await app.open(root);
    await stored(app.page, root, build);
  }
  host.isDown = true;
  for (const { root, build } of copies) {
    await app.open(root);
    await expect(app.after.locator("svg")).toBeVisible();
    expect(await buildsIn(app.page)).toEqual([build.folder]);
  }
});

test("a page whose build has gone before it has loaded says so", async ({ app, host }) => {
  host.misses = (path) => path.endsWith("page.js");
  await app.page.goto(host.deploy("/site/"));
  await expect(app.alert).toContainText("reload the page");
});

test("the policy stops inline scripts and styles, and requests elsewhere", async ({ app, host, breaches }) => {
  await app.open();
  await app.page.evaluate((elsewhere) => {
    for (const tag of ["script", "style"]) {
      document.head.append(Object.assign(document.createElement(tag), { textContent: "/* inline */" }));
    }
    setTimeout("0");
    return fetch(elsewhere).catch(() => {});
  }, host.deploy("/site/"));
  await expect
    .poll(() => breaches.map((breach) => breach.split(" ")[0]).sort())
    .toEqual(["connect-src", "script-src", "script-src-elem", "style-src-elem"]);
  expect(host.downloads).toEqual([]);
  breaches.length = 0;
});
