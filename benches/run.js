// Times each workload in the built site and then in its peers, on data from a fresh seed.
// Usage: node run.js PYTHON [WORKLOAD...]
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { rows } from "../tests/browser/csv.js";
import { workloads } from "./workloads.js";

const PORT = 8218;
const [python, ...wanted] = process.argv.slice(2);
const [data, seed] = [mkdtempSync(join(tmpdir(), "hindsight-")), Date.now() % 100_000];
const call = (command, ...args) => execFileSync(command, args, { cwd: import.meta.dirname, encoding: "utf8" });
const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** One run in a new browser profile, so that nothing is left from the one before. */
async function timeInPage(browser, { experiment, measure = "compute", quality }, workers) {
  const page = await browser.newPage();
  await page.addInitScript((value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }), workers);
  const idle = () => page.locator("main[aria-busy=false]").waitFor({ timeout: 120_000 });
  await page.goto(`http://127.0.0.1:${PORT}/courses/finance/#/lab`);
  await idle();
  writeFileSync(join(data, "experiment.json"), JSON.stringify(experiment));
  await page.evaluate(() => performance.clearMeasures());
  await page
    .locator("input[type=file]")
    .setInputFiles([experiment.data.file, "experiment.json"].map((name) => join(data, name)));
  const timed = await page.waitForFunction(
    (name) => performance.getEntriesByName(name, "measure")[0]?.duration,
    measure,
    { polling: 250 },
  );
  await idle();
  const table = async (name) => {
    await page.getByRole("button", { name: "Export" }).click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("menuitem", { name: `Download ${name}`, exact: true }).click(),
    ]);
    return rows(readFileSync(await download.path(), "utf8"));
  };
  const result = { seconds: (await timed.jsonValue()) / 1000, ...(await quality(table)) };
  await page.close();
  return result;
}

function print(name, report, fastest) {
  const quality = ["r2", "hit_ratio", "second_chosen", "interval", "rows"].filter((key) => key in report);
  const figures = quality.map(
    (key) =>
      `${key} ${[report[key]]
        .flat()
        .map((value) => +value.toFixed(5))
        .join(" to ")}`,
  );
  const time = `${(1000 * report.seconds).toFixed(1)} ms`.padStart(12);
  console.log(
    `  ${name.padEnd(42)}${time}${`${(fastest / report.seconds).toFixed(2)}×`.padStart(9)}  ${figures.join(", ")}`,
  );
}

const server = spawn("node", [join(import.meta.dirname, "../tests/browser/serve.js"), PORT]);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });
try {
  call(python, "make_data.py", data, "--seed", seed);
  console.log(`Seed ${seed}, ${cpus()[0].model}, Chromium ${browser.version()}. Ratios are against the fastest peer.`);
  for (const name of wanted.length ? wanted : Object.keys(workloads)) {
    const own = [];
    for (const workers of [1, availableParallelism()]) {
      const runs = [];
      while (runs.length < 3) runs.push(await timeInPage(browser, workloads[name], workers));
      own.push([
        `Hindsight, ${workers} worker${workers > 1 ? "s" : ""}`,
        runs.sort((a, b) => a.seconds - b.seconds)[0],
      ]);
    }
    const inJavaScript = ["committee", "import"].includes(name) ? jsonLines(call("node", "tfjs.mjs", data, name)) : [];
    const peers = [...jsonLines(call(python, "peers.py", data, name)), ...inJavaScript].map((report) => [
      report.peer + (report.scaled_by > 1 ? " (scaled up)" : ""),
      report,
    ]);
    console.log(name);
    for (const [who, report] of [...own, ...peers])
      print(who, report, Math.min(...peers.map(([, { seconds }]) => seconds)));
  }
} finally {
  await browser.close();
  server.kill();
  rmSync(data, { recursive: true });
}
