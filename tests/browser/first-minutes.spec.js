// What a newcomer meets in the lab.
import { expect, test } from "./lab.js";

test("all four steps are in view on a laptop, and one change shows a leak", async ({ lab, page }) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  await lab.open();
  for (const name of ["World", "Splitter", "Model"])
    await expect(page.getByRole("combobox", { name, exact: true })).toBeInViewport({ ratio: 1 });
  const claim = async () => Number((await lab.headline.textContent()).match(/(\d+)%/)[1]);
  const honest = await claim();
  await lab.choose("Splitter", "Shuffled k-fold (leaks)");
  expect(await claim()).toBeGreaterThan(honest + 15);
  await lab.click("Test it honestly");
  expect(await claim()).toBe(honest);
});

test("a random forest, tuning and all features are offered by name", async ({ lab, page }) => {
  await lab.open();
  await page.getByRole("combobox", { name: "Tune a setting" }).selectOption({ index: 1 });
  await lab.idle();
  const { kind, models } = lab.linked.runs[0].model;
  expect([kind, new Set(models.map(({ k }) => k)).size]).toEqual(["select", models.length]);
  expect(models.length).toBeGreaterThan(2);
  await lab.click("Undo");
  await lab.choose("Model", "Random forest");
  expect(lab.linked.runs[0].model).toMatchObject({ kind: "bagging", model: { kind: "tree", feature_share: 0.5 } });
  await lab.expectReplays(["scores"]);
  await lab.open({
    version: 1,
    data: { generate: { kind: "linear" } },
    target: { column: "ret", form: "sum" },
    features: [{ column: "x1" }],
    runs: [{ name: "A", split: { kind: "holdout", test: 100 }, model: { kind: "ols" } }],
  });
  await lab.click("Add all");
  expect(lab.linked.features.map(({ column }) => column)).toEqual(expect.arrayContaining(["x1", "x2", "x3"]));
});
