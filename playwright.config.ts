import { defineConfig } from "@playwright/test";

const port = process.env.PORT ?? "4173";
const site = `http://127.0.0.1:${port}/some/where/`;

export default defineConfig({
  testDir: "e2e",
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    baseURL: site,
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: process.env.CHROMIUM || undefined },
  },
  webServer: { command: `node --import tsx e2e/serve.ts ${site}`, url: site },
});
