import { expect, forward, test, walk } from "./lab.js";

test("the inspector follows the purge, and the mark's button fixes the leak", async ({ lab }) => {
  await lab.open(walk(forward(300, 70)));
  const inspector = lab.region("Leak inspector");
  await expect(inspector).toContainText("No training label overlaps");
  await lab.set("Purge", 5);
  await lab.expectDrawn("14 training labels overlap");
  await expect(lab.headline).toContainText("purge too short");
  await inspector.getByRole("slider").fill("10");
  await expect(inspector).toContainText("4 training labels overlap");
  await lab.click("Purge 19");
  await expect(lab.headline).not.toContainText("purge too short");
  await expect(inspector).toContainText("No training label overlaps");
});

test("k-fold says that it trains on later periods, and finds its embargo", async ({ lab }) => {
  await lab.open(walk(forward(300, 70)));
  await lab.choose("Splitter", "Purged k-fold");
  await expect(lab.headline).toContainText("trains on later periods");
  await expect(lab.region("Leak inspector")).toContainText("250 later training rows");
  await lab.click("An embargo of 250 would clear them");
  await expect(lab.field("Embargo")).toHaveValue("250");
  await expect(lab.region("Leak inspector")).not.toContainText("later training rows");
});

test("with no purge under k-fold, the inspector judges the whole fold and offers the purge", async ({ lab }) => {
  await lab.open(walk({ kind: "k-fold", folds: 5, purge: 0, embargo: 269 }));
  const inspector = lab.region("Leak inspector");
  await lab.expectDrawn("19 training labels overlap this test row's");
  await inspector.getByRole("slider").fill("100");
  await lab.expectDrawn("This test row is clear, but 19 training labels overlap others");
  await lab.click("A purge of 19 would clear them");
  await expect(inspector).toContainText("No training label overlaps");
  await expect(lab.headline).not.toContainText("purge too short");
});

test("combinatorial splits show their paths and the spread of results", async ({ lab }) => {
  await lab.open(walk(forward(300, 70)));
  await lab.choose("Splitter", "Combinatorial");
  await expect(lab.region("Who sees what")).toContainText(/of 15.*Path 5/);
  await expect(lab.chart("Cumulative profit")).toContainText("One path");
  await lab.click("Scores", "tab");
  await expect(lab.chart("The spread of the paths")).toContainText("5 whole backtests");
  await lab.expectReplays(["paths"]);
});

test("pinned runs are named by their differences and compared on shared dates", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70)));
  await lab.click("Pin run");
  await lab.choose("Splitter", "Shuffled k-fold (leaks)");
  await expect(lab.region("Runs")).toContainText(/A walk-forward.*B shuffled k-fold/);
  await expect(lab.headline).toContainText(
    /Run B calls [78]\d% of moves, but it leaks.*same models call (4[89]|5[012])%/,
  );
  await lab.click("Scores", "tab");
  await expect(lab.region("Differences between runs")).toContainText(/682.*Better, by more than luck/);
  await expect(lab.region("All scores")).toContainText(/What luck gives.*Always long.*Balanced accuracy/);
  await lab.expectReplays(["comparisons"]);
  await page.reload();
  await expect(lab.region("Runs").getByRole("listitem")).toHaveCount(2);
});

test("many worlds arrive as dots, and a dot opens its world", async ({ lab, page }) => {
  await lab.open(walk({ kind: "shuffled", folds: 5 }));
  await lab.click("Run 40 worlds");
  const chart = lab.chart("Claimed hit ratio");
  await expect(chart).toContainText(/Over 40 worlds, run A typically claims (79|8[0-2])/);
  const box = await chart.locator("canvas").boundingBox();
  await page.mouse.move(box.x + 0.93 * box.width, box.y + 0.45 * box.height);
  const [, seed, claim] = (await chart.locator(".tip").textContent()).match(/Seed (\d+) claims ([\d.]+)%/);
  await page.mouse.click(box.x + 0.93 * box.width, box.y + 0.45 * box.height);
  await expect.poll(() => lab.linked.seed).toBe(Number(seed));
  await expect(lab.headline).toContainText(`calls ${Math.round(claim)}%`);
  await lab.click("Run 40 more");
  await expect(chart).toContainText("Over 80 worlds");
  expect(await lab.expectReplays(["trials"])).toHaveLength(80 * 12);
});

test("a sweep plots claim and truth against any setting", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 5)));
  await lab.click("Sweep");
  await lab.expectDrawn("by purge");
  await lab.choose("Sweep over", "Target: horizon");
  await page.getByRole("textbox", { name: "Values" }).fill("1, 5, 2000");
  await page.keyboard.press("Enter");
  await expect(lab.region("Claim against truth")).toContainText(/1 trial could not run.*horizon of 2,000/);
  await page.getByRole("textbox", { name: "Values" }).fill("1, 5");
  await page.keyboard.press("Enter");
  await expect(lab.chart("by horizon")).toContainText(/Claim.*Truth|Truth.*Claim/);
  await lab.expectReplays(["trials"]);
});

test("a deliberate leak is marked and shows its cost, also when that is nil", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), { kind: "ols" }));
  await page.getByText("Leak on purpose").click();
  await lab.click("Scale on all rows", "checkbox");
  await expect(lab.headline).toContainText("scale on all rows");
  await expect(page.getByText("Nothing changes here")).toBeVisible();
  await lab.click("Turn it off");
  await lab.click("Centred windows", "checkbox");
  await expect(page.getByText(/for the honest twin: \+\d\d/)).toBeVisible();
  expect((await lab.expectReplays(["comparisons", "predictions"]))[0].marks).toBe("centred-mean");
  await lab.click("Pin the twin");
  await expect(lab.region("Runs")).toContainText("centred windows");
});

test("a changing world says which truth is meant", async ({ lab }) => {
  await lab.open();
  await lab.choose("World", "A signal that breaks");
  await expect(lab.region("Claim against truth")).toContainText("under the rule of its own test dates");
});

test("the bootstrap draws once, then thousands of times, under four schemes", async ({ lab }) => {
  await lab.open({ ...walk(forward(100, 50)), data: { generate: { kind: "ar", phi: 0.8, periods: 500 } } });
  await lab.click("Resamples", "tab");
  await lab.click("A statistic on its own");
  await lab.expectDrawn("Resample 1: its mean is");
  await lab.click("Draw one");
  await lab.expectDrawn("The statistic in 2 resamples");
  await lab.click("Draw 2,000");
  await expect(lab.chart("The statistic in 2,002 resamples")).toContainText("The middle 95% run from");
  await lab.expectDrawn("The autocorrelation that each scheme keeps");
  const [iid, , , stationary] = await lab.expectReplays(["bootstrap"]);
  expect(stationary.coverage - iid.coverage).toBeGreaterThan(0.25);
  const row = lab.region("The four schemes").getByRole("row", { name: "Stationary" });
  await expect(row).toContainText(`${stationary.block}estimated`);
  await expect(row).toContainText(Number(stationary.upper).toPrecision(3));
});
