import { defineConfig } from "@playwright/test";
import { pathToFileURL } from "node:url";
import { built } from "./lab.js";

const PORT = 8217;
const chromium = { launchOptions: { executablePath: process.env.CHROMIUM || undefined } };

export default defineConfig({
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  webServer: { command: `node serve.js ${PORT}`, port: PORT },
  use: { baseURL: `http://127.0.0.1:${PORT}/courses/finance/`, viewport: { width: 1440, height: 900 } },
  projects: [
    { name: "site", grepInvert: /@only-on-disk/, use: chromium },
    {
      name: "single file",
      grep: /on-disk/,
      use: { ...chromium, baseURL: pathToFileURL(built("handout/hindsight.html")).href, offline: true },
    },
  ],
});
