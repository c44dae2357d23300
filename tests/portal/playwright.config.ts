// Playwright's settings for the tests and the benchmark, which site.sh starts.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: process.env.PORTAL_TESTS,
  testMatch: "*.spec.ts",
  outputDir: "/run/build/portal-tests",
  reporter: "list",
  forbidOnly: true,
  // The tests share one cluster. Their patience is for a busy machine, and is spent only on a failure.
  workers: 1,
  maxFailures: 3,
  timeout: 150_000,
  expect: { timeout: 40_000 },
  use: {
    actionTimeout: 40_000,
    viewport: { width: 1280, height: 800 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: ["--disable-gpu"] },
  },
});
