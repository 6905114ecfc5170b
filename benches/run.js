// Usage: node run.js PYTHON [WORKLOAD... | page | breadth [FEATURE...]]
import { execFileSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { timeBreadth } from "./breadth.js";
import { timePage } from "./page.js";
import { browser, close, data, run, table, visit } from "./site.js";
import { workloads } from "./workloads.js";

const [python, ...wanted] = process.argv.slice(2);
const [seed, otherData] = [Date.now() % 100_000, join(data, "other")];
const call = (command, ...args) => execFileSync(command, args, { cwd: import.meta.dirname, encoding: "utf8" });
const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A warm-up is the same workload on other data, so that it leaves compiled code behind and no result. */
async function timeInPage({ experiment, measure, quality }, workers, isWarm) {
  const page = await visit({ workers });
  if (isWarm) await run(page, experiment, { measure, folder: otherData });
  // V8 is still compiling when the page falls idle, and nobody is quicker than this.
  await page.waitForTimeout(500);
  const seconds = (await run(page, experiment, { measure })) / 1000;
  const result = { seconds, ...(await quality((name) => table(page, name))) };
  await page.close();
  return result;
}

function print(name, report, fastest) {
  const quality = [
    "r2",
    "hit_ratio",
    "second_chosen",
    "interval",
    "rows",
    "spa_p",
    "reality_check_p",
    "overfitting_probability",
  ].filter((key) => key in report);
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

async function timeBesidePeers(name) {
  const own = [];
  for (const workers of [1, availableParallelism()])
    for (const isWarm of [false, true]) {
      const runs = [];
      while (runs.length < 3) runs.push(await timeInPage(workloads[name], workers, isWarm));
      const who = `Hindsight, ${workers} worker${workers > 1 ? "s" : ""}, ${isWarm ? "after a warm-up" : "first run"}`;
      own.push([who, runs.sort((a, b) => a.seconds - b.seconds)[0]]);
    }
  const inJavaScript = ["committee", "import"].includes(name) ? jsonLines(call("node", "tfjs.mjs", data, name)) : [];
  const inR =
    name === "nested" && process.env.RSCRIPT
      ? jsonLines(call("env", "OPENBLAS_NUM_THREADS=1", process.env.RSCRIPT, "nested.R", data))
      : [];
  const peers = [...jsonLines(call(python, "peers.py", data, name)), ...inJavaScript, ...inR].map((report) => [
    report.peer + (report.scaled_by > 1 ? " (scaled up)" : ""),
    report,
  ]);
  console.log(name);
  for (const [who, report] of [...own, ...peers])
    print(who, report, Math.min(...peers.map(([, { seconds }]) => seconds)));
}

try {
  call(python, "make_data.py", data, "--seed", seed);
  console.log(`Seed ${seed}, ${cpus()[0].model}, Chromium ${browser.version()}.`);
  if (wanted[0] === "page") {
    await timePage(wanted.slice(1));
  } else if (wanted[0] === "breadth") {
    await timeBreadth(seed, wanted.slice(1));
  } else {
    call(python, "make_data.py", otherData, "--seed", seed + 1);
    console.log("Ratios are against the fastest peer.");
    for (const name of wanted.length ? wanted : Object.keys(workloads)) await timeBesidePeers(name);
  }
} finally {
  await close();
}
