// What is on the screen at full strength, or downloaded, is of the settings in the controls.
import { expect, forward, isDimmed, rows, test, walk } from "./lab.js";

const generated = (kind, model, more = {}) => ({
  version: 1,
  seed: 7,
  data: { generate: { kind } },
  target: { column: "ret", form: "sum" },
  features: [{ column: "x*" }],
  runs: [{ name: "A", split: forward(80, 20), model }],
  ...more,
});
const ols = { kind: "ols" };
const slow = { kind: "committee", model: { kind: "network", epochs: 1 } };

/** Notes, for each state that the page passes through, what `selector` says while it is not dimmed. */
function record(selector) {
  window.said = new Set();
  const look = () => {
    const element = document.querySelector(selector);
    if (element && !element.closest(".stale")) window.said.add(element.textContent.trim());
  };
  new MutationObserver(look).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
}

test("the claims stay dimmed until they are of the new model", async ({ lab, page }) => {
  await lab.open({ ...generated("curved", slow), runs: [{ name: "A", split: forward(400, 200), model: slow }] });
  const claims = lab.region("Claim against truth");
  await claims.getByRole("button", { name: "Table" }).click();
  const old = (await claims.locator("table").textContent()).trim();
  await lab.field("Epochs").fill("1300");
  await lab.field("Epochs").press("Enter");
  await page.evaluate(record, "[aria-label='Claim against truth'] table");
  await lab.idle();
  const now = (await claims.locator("table").textContent()).trim();
  expect(now).not.toBe(old);
  expect(await page.evaluate(() => [...window.said])).toEqual([now]);
});

test("the headline is one sentence about one result", async ({ lab, page }) => {
  await lab.open(walk({ kind: "shuffled", folds: 5 }));
  await page.evaluate(() => {
    window.said = new Set();
    const headline = document.querySelector("h1");
    const look = () => window.said.add(headline.textContent.trim());
    new MutationObserver(look).observe(headline, { subtree: true, childList: true, characterData: true });
  });
  await lab.click("Walk forward instead");
  const whole = (await lab.headline.textContent()).trim();
  expect(whole).toContain("within what luck gives");
  for (const sentence of await page.evaluate(() => [...window.said])) expect(whole).toContain(sentence);
});

const setbacks = {
  refused: (lab) => lab.set("Train", 5000),
  cancelled: async (lab) => {
    await lab.field("Epochs").fill("1500");
    await lab.field("Epochs").press("Enter");
    await lab.click("Cancel");
  },
};
for (const [name, setBack] of Object.entries(setbacks)) {
  test(`after a ${name} change, no download, report or slide passes off the old result`, async ({ lab, page }) => {
    await lab.open({ ...generated("curved", slow), runs: [{ name: "A", split: forward(400, 100), model: slow }] });
    await setBack(lab);
    let downloads = 0;
    page.on("download", () => downloads++);
    for (const item of ["Download predictions", "Python script"]) {
      await lab.menu(item);
      await expect(lab.alert).toContainText("no result to download");
    }
    expect(downloads).toBe(0);
    await expect(lab.chart("Cumulative profit").getByRole("button", { name: "Save as PNG" })).toBeDisabled();
    await lab.menu("Printable report");
    await expect(page.getByRole("button", { name: "Print" })).toBeDisabled();
    for (const part of [lab.headline, page.locator(".report dl"), lab.chart("Cumulative profit"), lab.chart("Claimed")])
      expect(await part.evaluate(isDimmed)).toBe(true);
    await lab.click("Back to the lab");
    await lab.click("Present");
    for (let turn = 0; turn < 3; turn++) await lab.click("Next slide");
    await expect(page.getByRole("main")).toContainText(/last good result|earlier result/);
    expect(await page.locator("figure:visible").first().evaluate(isDimmed)).toBe(true);
  });
}

test("a chart that fails says why, and Try again brings it back", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), ols));
  const abort = () => {
    self.onmessage = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  };
  await Promise.all(page.workers().map((worker) => worker.evaluate(abort)));
  await lab.click("Coefficients", "tab");
  await expect(lab.panel).toContainText("This could not be computed. A worker stopped");
  for (let tries = 0; tries < 16 && (await lab.alert.count()); tries++) await lab.click("Try again");
  await lab.expectDrawn("Coefficients over time");
});

test("a sweep names its run and stays with it", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), ols));
  await lab.click("Pin run");
  await lab.click("Pin run");
  await lab.click("Sweep");
  await lab.click(/^A /);
  await lab.click("Remove run B");
  await expect(lab.chart("Claimed hit ratio of run C, by purge")).toBeVisible();
  const swept = page.getByRole("combobox", { name: "Sweep over" }).locator("option:checked");
  await expect(swept).toHaveText("Run C, Walk-forward: purge");
  await expect(lab.headline).toContainText("Run A");
  expect(new Set(rows(await lab.export("Download trials")).map(({ run }) => run))).toEqual(new Set(["C"]));
  await lab.click("Remove run C");
  await expect(lab.notice).toContainText("Removed run C. This also ended the study “sweep”.");
  await lab.click("Undo");
  await expect(swept).toHaveText("Run C, Walk-forward: purge");
});

test("a reload and a copied link open on the same run and tab", async ({ lab, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const experiment = walk({ kind: "shuffled", folds: 5 });
  experiment.runs.push({ name: "honest & plain", split: forward(300, 70), model: ols });
  await lab.open(experiment);
  await lab.click(/^honest/);
  await lab.click("Point in time", "tab");
  await lab.click("Copy link");
  const other = await lab.inAnotherTab();
  await other.page.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await page.reload();
  for (const own of [lab, other]) {
    await expect(own.headline).toContainText("Run honest & plain");
    await expect(own.page.getByRole("tab", { selected: true })).toHaveText("Point in time");
  }
});

test("the question before long work is in sight wherever the page is scrolled", async ({ lab, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await lab.open(walk(forward(300, 70), { ...slow, members: 200 }));
  await lab.set("Epochs", 20_000);
  await expect(page.getByRole("status")).toContainText("This will take about");
  await expect(page.getByRole("button", { name: "Run", exact: true })).toBeInViewport();
});

test("views find a bagging or a choice inside another ensemble", async ({ lab }) => {
  await lab.open(
    generated("linear", { kind: "committee", members: 2, model: { kind: "bagging", members: 3, model: ols } }),
  );
  await lab.click("Resamples", "tab");
  await expect(lab.panel.getByText("not bagged")).toBeHidden();
  await expect(lab.panel).toContainText(/Member 1 of 3.*inside “Committee”/);
  const select = { kind: "select", metric: "rmse", split: forward(40, 20), models: [ols, { kind: "mean" }] };
  await lab.open(generated("linear", { kind: "screen", keep: 2, model: select }));
  await lab.click("Point in time", "tab");
  await lab.expectDrawn("The model chosen at each date");
  await lab.expectReplays(["choices", "validations"]);
});

test("draws, weights and out-of-bag scores download", async ({ lab }) => {
  const runs = [
    { name: "A", split: forward(300, 300), model: { kind: "bagging", members: 5, model: ols } },
    {
      name: "B",
      split: forward(300, 300),
      model: { kind: "stack", split: forward(100, 50), models: [ols, { kind: "knn" }] },
    },
  ];
  await lab.open(generated("linear", ols, { runs, study: { kind: "bootstrap", column: "ret", resamples: 50 } }));
  for (const table of ["weights", "out-of-bag", "resamples", "draws"]) await lab.expectReplays([table]);
});

test("sentences say what they are of", async ({ lab, page }) => {
  await lab.open({ ...walk(forward(300, 70), ols), study: { kind: "worlds", count: 5 } });
  await lab.region("Claim against truth").getByRole("button", { name: "Table" }).click();
  for (const row of await lab.region("Claim against truth").getByRole("row", { name: "Truth:" }).allTextContents())
    expect(row).not.toContain(" at ");

  const two = generated("linear", { kind: "last" }, { metric: "rmse" });
  two.runs.push({ name: "B", split: forward(400, 20), model: ols });
  await lab.open(two);
  await expect(page.locator(".versus")).toContainText(/differs by \+.* shared test dates. Worse, by more than luck/);

  await lab.open(generated("panel", { kind: "committee", members: 3, model: ols }));
  await lab.click("Ensemble", "tab");
  await expect(lab.chart("The members' forecasts")).toContainText(/test rows for \S+.*They all forecast the same/);

  await lab.open(generated("linear", { kind: "boosting", rounds: 5, rate: 1, model: { kind: "last" } }));
  await lab.click("Ensemble", "tab");
  await expect(lab.chart("Error by round")).toContainText("Training error rises");

  await lab.open({
    ...walk({ kind: "shuffled", folds: 5 }),
    study: { kind: "bootstrap", column: "ret", resamples: 50 },
  });
  await expect(lab.region("Details")).not.toContainText("⚠");
});

test("slips are refused in plain words, and change nothing", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), ols));
  const before = page.url();
  await lab.set("Train", "");
  await expect(lab.region("Validation").getByRole("alert")).toHaveText(
    "“train” needs a number, unless the walk is anchored and has a first test date.",
  );
  await expect(lab.field("Train")).toHaveValue("300");
  await lab.set("Seed", 1.5);
  await expect(lab.alert).toContainText("must be a whole number");
  await expect(lab.field("Seed")).toHaveValue("7");
  const edge = await page.getByRole("slider", { name: "Purge edge" }).boundingBox();
  await page.mouse.move(edge.x + 13, edge.y + 15);
  await page.mouse.down();
  await page.mouse.move(edge.x + 13, edge.y + 16);
  await page.mouse.up();
  await page.getByRole("combobox", { name: "Wrap it in an ensemble" }).press("ArrowDown");
  await page.keyboard.press("Escape");
  await lab.idle();
  expect(page.url()).toBe(before);
});

test("a slow drag is one step back", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), ols));
  const edge = await page.getByRole("slider", { name: "Train edge" }).boundingBox();
  await page.mouse.move(edge.x + 13, edge.y + 15);
  await page.mouse.down();
  for (const step of [1, 2, 3]) {
    await page.mouse.move(edge.x - 20 * step, edge.y + 15);
    await page.waitForTimeout(900);
  }
  await page.mouse.up();
  await page.goBack();
  await expect(lab.field("Train")).toHaveValue("300");
});

test("the report gives its settings in words, and no instructions for the mouse", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), ols));
  await lab.menu("Printable report");
  await expect(page.locator(".report dl")).toContainText(/Random walk; periods \d+.*The sum of ret over 20 periods/);
  expect(await page.getByRole("article").innerText()).not.toMatch(/Drag an edge|kind /i);
});

test("on a phone the run is chosen beside the headline, and an opened cell comes into sight", async ({ lab, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await lab.open(walk(forward(300, 70), ols));
  await lab.click("Pin run");
  await page.evaluate(() => scrollTo(0, 0));
  const menu = page.getByRole("combobox", { name: "Run shown" });
  await expect(menu).toBeInViewport();
  await menu.selectOption("A");
  await expect(lab.headline).toContainText("Run A");
  await lab.click("Point in time", "tab");
  await lab.region("Every point in time").getByRole("button").first().click();
  await expect(lab.region("Opened cell").getByRole("heading").first()).toBeInViewport();
});
