import { expect, file, forward, projectFile, rows, test, walk } from "./lab.js";

const panel = projectFile("public/examples/fx_panel_monthly.csv");

test("it opens on a result, with the numbers of the replay command", async ({ lab, page }) => {
  await lab.open();
  const scores = await lab.expectReplays([
    "splits",
    "coefficients",
    "fits",
    "residuals",
    "today",
    "predictions",
    "scores",
  ]);
  await expect(lab.headline).toContainText(`calls ${Math.round(100 * scores[0].value)}% of moves`);
  await expect(lab.headline).toContainText(`same models call ${Math.round(100 * scores[0].truth)}%`);
  for (const title of ["Forecast and outcome", "Cumulative profit", "Outcome against forecast"])
    await lab.expectDrawn(title);
  await expect(lab.region("Today's forecast").getByRole("row")).toHaveCount(2);
  expect(await page.evaluate(() => performance.getEntriesByType("measure").map(({ name }) => name))).toEqual([
    "compute",
    "run",
  ]);
});

test("an uploaded panel with another purge downloads what the replay command prints", async ({ lab }) => {
  await lab.open();
  await lab.upload(panel);
  const before = rows(await lab.export("Download predictions"));
  await lab.set("Purge", 3);
  const after = await lab.expectReplays(["coefficients", "predictions"], [panel]);
  expect(new Set(after.map((row) => row.entity)).size).toBe(9);
  expect(after.length).toBe(before.length - 3 * 9);
});

test("edges drag and take keys, and Back undoes a whole drag", async ({ lab, page }) => {
  await lab.open();
  const edge = await page.getByRole("slider", { name: "Train edge" }).boundingBox();
  await page.mouse.move(edge.x + 13, edge.y + 15);
  await page.mouse.down();
  await page.mouse.move(edge.x - 70, edge.y + 15, { steps: 8 });
  await page.mouse.up();
  await lab.idle();
  expect((await page.getByRole("slider", { name: "Train edge" }).boundingBox()).x).toBeCloseTo(edge.x - 83, -0.5);
  const train = await lab.field("Train").inputValue();
  expect(Number(train)).toBeLessThan(250);
  await page.getByRole("slider", { name: "Test edge" }).press("ArrowRight");
  await expect(lab.field("Test")).toHaveValue("71");
  await page.goBack();
  await expect(lab.field("Test")).toHaveValue("70");
  await expect(lab.field("Train")).toHaveValue(train);
  await page.goBack();
  await expect(lab.field("Train")).toHaveValue("300");
});

test("the purge follows the horizon until it is set", async ({ lab }) => {
  await lab.open();
  await lab.set("Horizon", 8);
  await expect(lab.field("Purge")).toHaveValue("7");
  await lab.set("Purge", 9);
  await lab.set("Horizon", 4);
  await expect(lab.field("Purge")).toHaveValue("9");
  await lab.click("Follow the horizon");
  await expect(lab.field("Purge")).toHaveValue("3");
});

test("splits and members step and play, in every view at once", async ({ lab, page }) => {
  await lab.open(
    walk(forward(300, 250), {
      kind: "bagging",
      members: 4,
      bootstrap: { kind: "moving", block: 50 },
      model: { kind: "ols" },
    }),
  );
  await lab.click("Resamples", "tab");
  await lab.expectDrawn("Its 6 blocks, laid end to end");
  const drawn = lab.chart("Which periods were drawn");
  const first = await drawn.textContent();
  await lab.click("Next member");
  await expect(drawn).not.toHaveText(first);
  await expect(drawn).toContainText(/300 training periods of split 2, \d+ were left out/);
  await lab.region("Who sees what").getByRole("button", { name: "Play" }).click();
  await expect(page.getByText("Split 3 of 3")).toBeVisible();
  await expect(drawn).toContainText("of split 3");
});

test("a fitted model opens as terms, a summary and rows", async ({ lab }) => {
  await lab.open(walk(forward(300, 70), { kind: "ols" }));
  await lab.click("Coefficients", "tab");
  await lab.expectDrawn("Coefficients over time");
  const term = rows(await lab.export("Download coefficients")).find(
    (row) => row.split === "6" && row.term === "ret sum 20",
  );
  const cells = lab.region("Fitted model").getByRole("row", { name: "ret sum 20" }).getByRole("cell");
  await expect(cells.nth(1)).toHaveText(Number(term.robust_std_error).toPrecision(3));
  await lab.click("Fit");
  await expect(lab.region("Fitted model")).toContainText(/Adjusted R².*AIC.*Ljung–Box/);
  await lab.click("Rows");
  await expect(lab.panel).toContainText("Rows 1 to 20 of 300");
  await lab.click("Scores", "tab");
  await lab.expectDrawn("Hit ratio by split");
});

test("every world and example gives a result", async ({ lab, page }) => {
  await lab.open();
  for (const [source, select, count] of [
    ["Generate", "World", 8],
    ["Examples", "Example", 5],
  ]) {
    await lab.click(source);
    const labels = await page.getByRole("combobox", { name: select }).getByRole("option").allTextContents();
    const choices = labels.filter((label) => !label.endsWith("…"));
    expect(choices.length).toBeGreaterThanOrEqual(count);
    for (const label of choices) {
      await lab.choose(select, label);
      await expect(lab.alert).toHaveCount(0);
      await expect(lab.headline).toContainText(/This backtest (calls|has|scores|misses by) −?\d/);
      await expect(lab.region("Data")).toContainText(source === "Examples" ? "Source:" : /predict|explain/);
    }
  }
});

test("a model is built from the inside out, and features are added and changed", async ({ lab }) => {
  await lab.open(walk(forward(300, 70)));
  await lab.choose("Model", "Ridge regression");
  await lab.choose("Wrap it in an ensemble", "Bagging");
  await lab.choose("Bootstrap", "Circular blocks");
  await lab.click("Remove Return, past 250 days");
  await lab.click("Return, past 20 days");
  await lab.choose("Transform", "Z-score");
  await lab.set("Lag", 2);
  const saved = JSON.parse(await lab.export("Save experiment"));
  expect(saved.runs[0].model).toEqual({
    kind: "bagging",
    members: 25,
    bootstrap: { kind: "circular" },
    model: { kind: "ridge", alpha: 1 },
  });
  expect(saved.features.map(({ name }) => name)).toEqual(["ret z-score 20 lag 2", "ret sum 60", "ret sum 120"]);
});

test("bad input gets a message beside its cause, and the last result stays", async ({ lab, page }) => {
  await lab.open();
  const headline = await lab.headline.textContent();
  await lab.set("Train", 5000);
  await expect(lab.region("Validation").getByRole("alert")).toContainText(/5,000.*1,001 usable periods/);
  await expect(lab.headline).toHaveText(headline);
  await lab.set("Train", 300);
  await lab.choose("Target form", "Its log change from now");
  await expect(lab.region("Target and features").getByRole("alert")).toContainText(/“ret” is -\d/);
  await lab.choose("Target form", "Sum of its next values");
  await lab.set("Neighbours", 0);
  await expect(lab.region("Model").getByRole("alert")).toContainText(/from 1 to \d/);
  await page.goto("#/lab?e=broken");
  await expect(lab.alert).toContainText("link is broken");
  await expect(lab.headline).toHaveText(headline);
});

test("a link carries the experiment but asks for the file", async ({ lab, page, browser }) => {
  await lab.open();
  await lab.upload(panel);
  await lab.set("Test", 7);
  const [headline, link] = [await lab.headline.textContent(), page.url()];
  expect(link.length).toBeLessThan(700);
  const other = await browser.newPage();
  await other.goto(link);
  await expect(other.getByRole("alert")).toContainText("needs the file “fx_panel_monthly.csv”");
  await other.locator("input[type=file]").setInputFiles(panel);
  await expect(other.getByRole("heading", { level: 1 })).toHaveText(headline);
  await other.close();
});

test("an experiment file opens with its data, before it or after it", async ({ lab }) => {
  const [experiment, data] = ["experiment.json", "data.csv"].map((name) =>
    projectFile(`tests/reference/panel/${name}`),
  );
  await lab.open();
  await lab.upload(experiment);
  await expect(lab.alert).toContainText("data.csv");
  await lab.upload(data);
  await expect(lab.headline).toContainText("Run rolling calls 51%");
  await lab.upload(...["experiment.json", "data.csv"].map((name) => projectFile(`tests/reference/collinear/${name}`)));
  await expect(lab.headline).toContainText("Run ols calls 64%");
  await lab.upload(file("newer.json", '{ "version": 2 }'));
  await expect(lab.alert).toContainText("version 2");
});

test("long work asks first, can be cancelled, and gives way to a newer request", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 1), { kind: "bagging", members: 2000, model: { kind: "network" } }));
  await expect(page.getByRole("status")).toContainText("This will take about");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await lab.click("Cancel");
  await expect(page.getByRole("status")).toContainText("Cancelled");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await lab.choose("Model", "Linear regression");
  await lab.set("Members", 2);
  await expect(lab.headline).toContainText("This backtest calls");
});

test("one worker gives the same numbers as several", async ({ lab, page }) => {
  await page.addInitScript(() =>
    Object.defineProperty(navigator, "hardwareConcurrency", { value: Number(sessionStorage.workers ?? 1) }),
  );
  await lab.open(walk(forward(300, 5), { kind: "bagging", model: { kind: "knn" } }));
  await lab.expectReplays(["predictions"]);
  expect(page.workers().length).toBe(1);
  await page.evaluate(() => (sessionStorage.workers = 3));
  await page.reload();
  await lab.idle();
  await lab.expectReplays(["predictions"]);
  expect(page.workers().length).toBe(3);
});

test.describe("on a touch screen", () => {
  test.use({ hasTouch: true, viewport: { width: 390, height: 800 } });

  test("each edge follows a finger, and the page stays still", async ({ lab, page }) => {
    const screen = await page.context().newCDPSession(page);
    for (const [split, names] of [
      [{ kind: "k-fold", folds: 5 }, ["Embargo"]],
      [forward(300, 70), ["Train", "Purge", "Test"]],
    ]) {
      await lab.open(walk(split));
      for (const name of names) {
        const edge = page.getByRole("slider", { name: `${name} edge` });
        const [before, box] = [Number(await edge.getAttribute("aria-valuenow")), await edge.boundingBox()];
        const at = (step) => [{ x: box.x + box.width / 2 + 6 * step, y: box.y + box.height / 2 - step }];
        await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
        for (const step of [1, 2, 3, 4])
          await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(step) });
        await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
        await lab.idle();
        expect(Number(await edge.getAttribute("aria-valuenow")), name).toBeGreaterThan(before);
        expect(await page.evaluate(() => scrollY)).toBe(0);
      }
    }
  });
});
