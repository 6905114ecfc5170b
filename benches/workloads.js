// The peers' workloads as Hindsight experiments, and how to read each one's quality from its tables.
const columns = (count) => Array.from({ length: count }, (_, index) => ({ column: `x${index + 1}` }));
const walk = (train, test, anchored = false, purge = 5) => ({ kind: "walk-forward", train, test, anchored, purge });
const sum = (values) => values.reduce((total, value) => total + value, 0);

const experiment = (file, features, split, model, study) => ({
  version: 1,
  data: { file },
  target: { column: "y", form: "as-is", horizon: 1 },
  features: columns(features),
  runs: [{ name: "A", split, model }],
  study,
});

/** As the peers define it: about the test rows' own mean. */
async function r2(table) {
  const rows = await table("predictions");
  const mean = sum(rows.map(({ actual }) => +actual)) / rows.length;
  const squares = (forecast) => sum(rows.map((row) => (row.actual - forecast(row)) ** 2));
  return { r2: 1 - squares((row) => row.predicted) / squares(() => mean) };
}

const series = (features, split, model) => ({
  experiment: experiment("series.csv", features, split, model),
  quality: r2,
});
const windows = walk(1000, 500);

export const workloads = {
  nested: {
    experiment: experiment("panel.csv", 3, walk(240, 1, true, 0), {
      kind: "select",
      metric: "hit_ratio_by_date",
      split: walk(72, 1, true, 0),
      models: [{ kind: "ols", features: ["x1", "x2"] }, { kind: "ols" }],
    }),
    quality: async (table) => ({
      hit_ratio: +(await table("scores"))[0].value,
      second_chosen: (await table("choices")).filter((row) => row.candidate === "2" && row.chosen === "true").length,
    }),
  },
  linear: series(20, walk(500, 1, true), { kind: "ridge", alpha: 1 }),
  "linear-rolling": series(20, walk(500, 1), { kind: "ols" }),
  committee: series(10, windows, {
    kind: "committee",
    members: 10,
    model: { kind: "network", layers: [32, 16], epochs: 50 },
  }),
  forest: series(20, windows, {
    kind: "bagging",
    members: 100,
    bootstrap: { kind: "iid" },
    model: { kind: "tree", depth: 8, min_leaf: 5 },
  }),
  boosting: series(20, windows, { kind: "boosting", rounds: 200, depth: 3, rate: 0.05, min_leaf: 20 }),
  bootstrap: {
    experiment: experiment(
      "series.csv",
      0,
      { kind: "holdout", test: 1 },
      { kind: "mean" },
      { kind: "bootstrap", column: "y", statistic: "sharpe", block: 20, resamples: 10_000 },
    ),
    quality: async (table) => {
      const { lower, upper } = (await table("bootstrap")).find(({ scheme }) => scheme === "stationary");
      return { interval: [+lower, +upper] };
    },
  },
  audit: {
    experiment: { version: 1, data: { file: "strategies.csv" }, audit: { returns: ["x*"], block: 14 } },
    quality: async (table) => Object.fromEntries((await table("audit")).map(({ figure, value }) => [figure, +value])),
  },
  import: {
    experiment: experiment("big.csv", 0, { kind: "holdout", test: 1 }, { kind: "mean" }),
    measure: "import",
    quality: async (table) => ({ rows: +(await table("fits"))[0].n + 1 }),
  },
};
