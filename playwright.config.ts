import { defineConfig } from "@playwright/test";

const port = process.env.PORT ?? "4173";
const site = `http://127.0.0.1:${port}/some/where/`;

export default defineConfig({
  testDir: "e2e",
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  retries: process.env.CI ? 1 : 0, // A test that passes only at the second try is listed as flaky.
  reporter: "list",
  // These only end a test that hangs. Speed is the benchmarks' business, and a busy machine must not fail a test.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    baseURL: site,
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block", // Each test would copy the whole site. offline.spec.ts allows them.
    reducedMotion: "reduce", // Without a GPU, each glide is costly. The tests of graphs and of stepping keep it.
    launchOptions: { executablePath: process.env.CHROMIUM || undefined },
  },
  webServer: { command: `node --import tsx e2e/serve.ts ${site}`, url: site },
});
