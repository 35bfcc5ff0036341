// Takes the README's picture from a running `./x serve`: npx tsx e2e/screenshot.ts [URL]
import { writeFileSync } from "node:fs";
import { chromium } from "@playwright/test";

const viewport = { width: 1440, height: 790 };
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });
const page = await browser.newPage({ viewport, colorScheme: "light", reducedMotion: "reduce" });
await page.goto(process.argv[2] ?? "http://127.0.0.1:8080/");
await page.getByText("no difference").waitFor({ timeout: 120_000 });
await page.evaluate(() => document.fonts.ready);

const devtools = await page.context().newCDPSession(page);
const clip = { x: 0, y: 0, ...viewport, scale: 1.5 };
const { data } = await devtools.send("Page.captureScreenshot", { format: "webp", quality: 85, clip });
writeFileSync("docs/page.webp", data, "base64");
await browser.close();
