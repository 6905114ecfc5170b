// The built site in Chromium, and a folder of data for it.
import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { rows } from "../tests/browser/csv.js";

const PORT = 8218;
export const ADDRESS = `http://127.0.0.1:${PORT}/courses/finance/`;
export const data = mkdtempSync(join(tmpdir(), "hindsight-"));
const server = spawn("node", [join(import.meta.dirname, "../tests/browser/serve.js"), PORT]);
export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });

export async function close() {
  await browser.close();
  server.kill();
  rmSync(data, { recursive: true });
}

/** Runs in the page: notes tasks of over 50 ms, and when the page was last busy and idle. */
function watch() {
  window.longTasks = [];
  new PerformanceObserver((tasks) => window.longTasks.push(...tasks.getEntries().map((task) => task.duration))).observe(
    { type: "longtask" },
  );
  new MutationObserver(() => (window.settled = performance.now())).observe(document, {
    subtree: true,
    attributeFilter: ["aria-busy"],
  });
}

export async function idle(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  await page.waitForFunction(() => document.querySelector("main[aria-busy=false]"), null, {
    polling: 100,
    timeout: 300_000,
  });
}

/** In a new browser profile, so that nothing is left from before. */
export async function visit({ workers, fragment = "#/lab", before } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  if (workers)
    await page.addInitScript((value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }), workers);
  await page.addInitScript(watch);
  before?.(page);
  await page.goto(ADDRESS + fragment);
  await idle(page);
  return page;
}

/** Opens `experiment` with its file from `folder`, and gives the milliseconds of that `measure`. */
export async function run(page, experiment, { measure = "compute", folder = data } = {}) {
  writeFileSync(join(folder, "experiment.json"), JSON.stringify(experiment));
  await page.evaluate(() => (performance.clearMeasures(), (window.longTasks = [])));
  const files = [experiment.data.file, "experiment.json"].filter(Boolean);
  await page.locator("input[type=file]").setInputFiles(files.map((name) => join(folder, name)));
  const timed = await page.waitForFunction(
    (name) =>
      performance.getEntriesByName(name, "measure")[0]?.duration ??
      document.querySelector("[role=alert]")?.textContent ??
      document.querySelector(".held button")?.click(),
    measure,
    { polling: 250, timeout: 300_000 },
  );
  const milliseconds = await timed.jsonValue();
  if (typeof milliseconds === "string") throw new Error(milliseconds);
  await idle(page);
  return milliseconds;
}

export async function download(page, name) {
  await page.getByRole("button", { name: "Export" }).click();
  const [file] = await Promise.all([
    page.waitForEvent("download", { timeout: 300_000 }),
    page.getByRole("menuitem", { name: `Download ${name}`, exact: true }).click(),
  ]);
  return file.path();
}

export const table = async (page, name) => rows(readFileSync(await download(page, name), "utf8"));

/** Tasks of up to 50 ms are not reported. */
export const longestTask = (page) => page.evaluate(() => Math.round(Math.max(0, ...window.longTasks.splice(0))));
