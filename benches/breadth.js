// Every other feature, at its usual size and at ten times that, in the page and through the replay command.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { built } from "../tests/browser/built.js";
import { data, download, idle, longestTask, run, visit } from "./site.js";

const forward = (train, test, more) => ({ kind: "walk-forward", train, test, ...more });
const [ols, knn, tree] = ["ols", "knn", "tree"].map((kind) => ({ kind }));

/** 2,000 days of five features, times `size`. */
const world = (size, split, model, more) => ({
  version: 1,
  data: { generate: { kind: "linear", periods: 2000 * size, features: 5 } },
  target: { column: "ret", form: "sum", horizon: 5 },
  features: [{ column: "x*" }],
  runs: [{ name: "A", split: split ?? forward(800 * size, 120 * size), model }],
  ...more,
});

/** Laid out as the Philadelphia Fed's real GDP is: a row for each quarter, and a column for each of 234 vintages. */
function vintages(size) {
  const names = Array.from({ length: 234 }, (_, index) => 1965 * 4 + 3 + index);
  const lines = [["DATE", ...(size > 1 ? ["country"] : []), ...names.map((at) => `GDP${at >> 2}Q${(at % 4) + 1}`)]];
  for (let country = 0; country < size; country++)
    for (let at = 1947 * 4; at < names.at(-1); at++) {
      const value = (vintage) =>
        100 * 1.008 ** (at - 1947 * 4) * (1 + Math.sin(at * at * (country + 1) + (vintage >> 2)) / 200);
      const cells = names.map((vintage) => (at < vintage ? value(vintage).toFixed(1) : "#N/A"));
      lines.push([`${at >> 2}:Q${(at % 4) + 1}`, ...(size > 1 ? [`C${country}`] : []), ...cells]);
    }
  writeFileSync(join(data, "vintages.csv"), lines.join("\n"));
  const select = {
    kind: "select",
    metric: "rmse",
    split: forward(40, 1, { anchored: true }),
    models: [ols, { kind: "mean" }],
  };
  return {
    ...world(1, forward(80, 1, { anchored: true }), select),
    data: { file: "vintages.csv" },
    target: { column: "GDP", form: "log-change", delay: 1 },
    features: [1, 4].map((window) => ({
      name: `growth ${window}`,
      column: "GDP",
      transform: "log-change",
      window,
      lag: 1,
    })),
  };
}

const ensembles = [{ kind: "bagging", model: tree }, { kind: "boosting" }, { kind: "average", models: [ols, knn] }];
const onBigFile = (size, split) => ({
  ...world(1, split, ols),
  data: size > 1 ? { file: "big.csv" } : { generate: { kind: "linear", periods: 100_000, features: 2 } },
  ...(size > 1 && {
    target: { column: "y", form: "as-is", horizon: 1 },
    features: [{ column: "x1" }, { column: "x2" }],
  }),
});

/** Each is an experiment by size, the table that stands for it, and any tab that shows it. */
const features = {
  knn: [(size) => world(size, null, knn), "predictions"],
  holdout: [(size) => world(size, { kind: "holdout", test: 500 * size }, ols), "predictions"],
  "walk-forward": [(size) => world(size, null, ols), "predictions"],
  "k-fold": [(size) => world(size, { kind: "k-fold", folds: 10 }, ols), "predictions"],
  combinatorial: [(size) => world(size, { kind: "combinatorial", groups: 6, test_groups: 2 }, ols), "paths", "Scores"],
  shuffled: [(size) => world(size, { kind: "shuffled", folds: 5 }, ols), "predictions"],
  stacking: [
    (size) => world(size, null, { kind: "stack", models: [ols, knn, tree], split: { kind: "k-fold", folds: 5 } }),
    "predictions",
    "Ensemble",
  ],
  "choosing among ensembles": [
    (size) =>
      world(size, null, { kind: "select", metric: "rmse", models: ensembles, split: { kind: "k-fold", folds: 3 } }),
    "choices",
    "Point in time",
  ],
  "234 vintages": [vintages, "choices", "Point in time"],
  sweep: [
    (size) =>
      world(size, null, knn, {
        study: { kind: "sweep", setting: "/runs/0/model/k", values: [1, 2, 3, 5, 8, 13, 21, 34, 55] },
      }),
    "trials",
  ],
  intervals: [(size) => world(size, null, ols), "scores", "Scores"],
  "500 splits": [(size) => world(size, forward(1000 * size, 2), ols), "splits", "Scores"],
  "standard errors": [(size) => world(size, null, ols), "coefficients", "Coefficients"],
  "100,000 points": [(size) => onBigFile(size, forward(40_000 * size, 6000 * size)), "predictions", "Scores"],
  "100,000 points, shuffled": [(size) => onBigFile(size, { kind: "shuffled", folds: 5 }), "scores"],
};

async function clock(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function timeBreadth(seed, wanted) {
  const line = (name, cells) => console.log(name.padEnd(32) + cells.map((cell) => String(cell).padStart(10)).join(""));
  line("Milliseconds", ["compute", "all drawn", "its tab", "export", "long task", "replay"]);
  for (const [name, [make, table, tab]] of Object.entries(features))
    for (const size of wanted.length && !wanted.includes(name) ? [] : [1, 10]) {
      const [page, experiment] = [await visit(), { ...make(size), seed }];
      const compute = await run(page, experiment);
      const drawn = await page.evaluate(() => window.settled - performance.getEntriesByName("compute")[0].startTime);
      const opened =
        tab &&
        (await clock(() =>
          page
            .getByRole("tab", { name: tab })
            .click()
            .then(() => idle(page)),
        ));
      const exported = await clock(() => download(page, table));
      const task = await longestTask(page);
      await page.close();
      const words = ["replay", join(data, "experiment.json"), "--table", table];
      const replayed = await clock(() => execFileSync(built("release/hindsight"), words, { stdio: "ignore" }));
      const times = [compute, drawn, opened, exported, task, replayed];
      line(
        `${name}${size > 1 ? " ×10" : ""}`,
        times.map((time) => (time ? Math.round(time) : "")),
      );
    }
}
