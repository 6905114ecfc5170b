import { defineConfig } from "@playwright/test";

const PORT = 8217;

export default defineConfig({
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  webServer: { command: `node serve.js ${PORT}`, port: PORT },
  use: {
    baseURL: `http://127.0.0.1:${PORT}/courses/finance/`,
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: process.env.CHROMIUM || undefined },
  },
});
