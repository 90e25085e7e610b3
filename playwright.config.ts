import { defineConfig } from "@playwright/test";

const SECONDS = 1000;

export default defineConfig({
  testDir: "e2e/journeys",
  outputDir: "test-results/journeys",
  // `npm test` runs Vitest's workers beside this one.
  workers: 1,
  timeout: 1500 * SECONDS,
  expect: { timeout: 60 * SECONDS },
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 860 },
    actionTimeout: 60 * SECONDS,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM_PATH || undefined,
      args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
    },
  },
});
