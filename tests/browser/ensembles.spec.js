import { expect, forward, test, walk } from "./lab.js";

const curved = (model, noise = 1) => ({
  version: 1,
  seed: 3,
  data: { generate: { kind: "curved", periods: 700, noise } },
  target: { column: "ret", form: "sum" },
  features: [{ column: "x*" }],
  runs: [{ name: "A", split: forward(400, 100), model }],
});

async function openEnsemble(lab, experiment) {
  await lab.open(experiment);
  await lab.click("Ensemble", "tab");
}

test("a committee is built in two steps, and shows its losses, its fan and its gain", async ({ lab, page }) => {
  await openEnsemble(lab, curved({ kind: "ols" }));
  await lab.choose("Model", "Neural network");
  await page.getByRole("textbox", { name: "Layers" }).fill("12, 6");
  await page.keyboard.press("Enter");
  await lab.choose("Units", "tanh");
  await lab.click("Committee");
  await expect(lab.chart("Loss while training")).toContainText("Each starts from other weights");
  for (const title of ["Loss while training", "forecasts around their average", "Error against the number"])
    await lab.expectDrawn(title);
  const [, one, all] = (await lab.chart("Error against the number").textContent()).match(
    /([\d.]+) for one member and ([\d.]+) for all 10/,
  );
  expect(Number(all)).toBeLessThan(Number(one));
  expect(JSON.parse(await lab.export("Save experiment")).runs[0].model.model).toMatchObject({
    layers: [12, 6],
    activation: "tanh",
  });
  await lab.expectReplays(["predictions"]);
  await lab.set("Rate", 1000);
  await expect(lab.region("Model").getByRole("alert")).toContainText("diverged");
});

test("members of one long split spread over the workers and give the same numbers", async ({ lab }) => {
  const experiment = curved({ kind: "committee", members: 40, model: { kind: "network" } });
  experiment.runs[0].split = { kind: "holdout", test: 100 };
  await lab.open(experiment);
  await lab.expectReplays(["predictions", "scores"]);
});

test("a fold ensemble shows who has not seen a row, and the false score", async ({ lab }) => {
  await openEnsemble(lab, curved({ kind: "fold-ensemble", model: { kind: "tree", depth: 30, min_leaf: 1 } }));
  await expect(lab.panel).toContainText("Member 1 of 5");
  await expect(lab.chart("What each member trained on")).toContainText("Member 3 did not see");
  const scores = lab.region("Scores on the training rows");
  await expect(scores.getByRole("row", { name: "Members that trained" })).toContainText("100.0%4.0");
  await expect(scores.getByRole("row", { name: "Out of fold, purged" })).toContainText(/[56]\d\.\d%1\.0/);
  await lab.choose("Train on", "Its own fold");
  await expect(lab.chart("What each member trained on")).toContainText("Members 1, 2, 4, 5 did not see");
});

test("bagging shows out-of-bag scores and who may vote", async ({ lab }) => {
  const forest = {
    kind: "bagging",
    bootstrap: { kind: "iid" },
    model: { kind: "tree", depth: 30, min_leaf: 1, feature_share: 0.5 },
  };
  await openEnsemble(lab, walk(forward(500, 170), forest));
  const scores = lab.region("Scores on the training rows");
  await expect(scores).toContainText(/Out of bag, plain.*[78]\d\.\d%.*The backtest.*The truth/);
  await expect(lab.chart("How many members may vote")).toContainText("no member may vote");
  await lab.click("Next member");
  for (const title of ["What each member trained on", "forecasts around their average"])
    await expect(lab.chart(title)).toContainText("Member 2");
  await lab.choose("Bootstrap", "Circular blocks");
  await lab.set("Block", 50);
  await expect(lab.chart("How many members may vote")).toContainText("Purging takes the vote");
});

test("an average shows its error correlations and its gain, and takes more members", async ({ lab }) => {
  await openEnsemble(lab, curved({ kind: "ols" }));
  await lab.click("Average");
  await lab.expectDrawn("How alike their errors are");
  await expect(lab.panel).toContainText(/less error than the typical member, and .* than the one that turned out best/);
  await lab.click("+ Add model");
  await lab.choose("Model", "Lasso and elastic net");
  await expect(lab.region("Errors of the members")).toContainText("4. Lasso and elastic net");
  await lab.expectReplays(["predictions"]);
});

test("a stack shows its inner splits and weights, and both of its leaks", async ({ lab, page }) => {
  await openEnsemble(lab, curved({ kind: "tree", depth: 30, min_leaf: 1 }));
  await lab.click("Stack");
  await expect(lab.region("Who sees what")).toContainText("Inside split 2: the 4 inner splits");
  await lab.expectDrawn("weights over time");
  await page.getByText("Leak on purpose").click();
  await lab.click("Stack in sample", "checkbox");
  await expect(page.getByText(/for the honest twin/)).toBeVisible();
  await page.getByText("Inner splits", { exact: true }).click();
  await lab.choose("Inner splitter", "Shuffled k-fold (leaks)");
  await expect(lab.headline).toContainText(/stack in sample.*inner folds shuffled/);
});

test("boosting steps through its rounds and shows where it stops", async ({ lab }) => {
  await openEnsemble(lab, curved({ kind: "boosting", rounds: 200 }, 2));
  await lab.expectDrawn("Round 1 fits what is left");
  await lab.click("Next round");
  await lab.expectDrawn("Round 2 fits what is left");
  await lab.set("Stop early", 0.3);
  await expect(lab.chart("Error by round")).toContainText(
    /Early stopping keeps \d{1,2} rounds.*Training.*Validation.*Truth.*Stops here/,
  );
  await lab.expectReplays(["predictions"]);
});

test("one click compares all ensembles, and the error splits into bias, variance and noise", async ({ lab }) => {
  await openEnsemble(lab, curved({ kind: "tree" }));
  await lab.click("Compare all ensembles");
  await expect(lab.region("Runs").getByRole("listitem")).toHaveText([
    /^A regression tree/,
    /committee/,
    /fold-ensemble/,
    /bagging/,
    /average/,
    /stack/,
    /boosting/,
  ]);
  await lab.click("Split the error into bias and variance");
  await lab.expectDrawn("Bias, variance and noise");
  const parts = await lab.expectReplays(["bias-variance"]);
  expect(Number(parts[3].variance)).toBeLessThan(parts[0].variance / 2);
});
