import { expect, rows, test } from "./lab.js";

async function openExample(lab, name) {
  await lab.open();
  await lab.click("Examples");
  await lab.choose("Example", name);
  await lab.click("Point in time", "tab");
  await lab.click("Choose among candidates at each date");
  await lab.page.getByText("Add many, or by formula").click();
}

async function enter(lab, name, text) {
  await lab.page.getByRole("textbox", { name, exact: true }).fill(text);
  await lab.page.keyboard.press("Enter");
  await lab.idle();
}

/** Opens a date's validations, then the last one's first candidate, and checks its intercept against the export. */
async function openDownToACoefficient(lab) {
  const split = (await lab.page.getByText(/^Date \d+ of/).textContent()).match(/\d+/)[0];
  await lab
    .region("Every point in time")
    .locator("tr.marked")
    .getByRole("button", { name: /splits?$/ })
    .click();
  await lab.idle();
  const validation = lab.region("Validation splits").getByRole("row").last();
  const inner = (await validation.getByRole("rowheader").textContent()).match(/\d+/)[0];
  await validation.getByRole("button").first().click();
  const terms = await lab.expectReplays(["validation-coefficients"]);
  const { estimate } = terms.find((row) => row.split === split && row.inner_split === inner && row.candidate === "1");
  const shown = lab.region("Fitted model").getByRole("row", { name: "intercept" }).getByRole("cell").first();
  expect(Number((await shown.textContent()).replace("−", "-"))).toBe(Number(Number(estimate).toPrecision(3)));
  await expect(lab.region("Validation rows")).toBeVisible();
}

test("the workflow runs on the currency panel, and opens down to a coefficient", async ({ lab }) => {
  await openExample(lab, "Nine currencies, monthly");
  await enter(lab, "Formula", "ret ~ mom3 + vol3");
  await lab.click("Add all subsets of features");
  await enter(lab, "Grid", "10, 1000");
  await expect(lab.region("Candidates on this date").getByRole("row")).toHaveCount(1 + 3 + 13 + 2);
  for (const title of ["The model chosen at each date", "Validation scores over time"]) await lab.expectDrawn(title);
  await expect(lab.region("Method and candidates")).toContainText("The method: choose at each date");
  await expect(lab.panel.getByRole("link", { name: "Is the best candidate more than luck?" })).toBeVisible();
  await expect(lab.region("The cost of hindsight")).toContainText("Select on the test");
  await openDownToACoefficient(lab);
  await lab.expectReplays(["choices", "candidates", "validations", "predictions"]);

  await lab.click("Forecasts", "tab");
  await lab.expectDrawn("Hits by entity and date");
  await expect(lab.panel).toContainText("Today's choice is");
  await expect(lab.region("Today's forecast").getByRole("row")).toHaveCount(10);
  await lab.page.getByText("Positions and costs").click();
  await lab.click("In proportion");
  await lab.set("Cost", 0.05);
  await expect(lab.chart("Cumulative profit")).toContainText(/after costs of.*worst drawdown.*turnover/);
  await lab.expectReplays(["trade"]);
});

test("the workflow runs on the UK vintages, and the time machine shows what was known", async ({ lab, page }) => {
  await openExample(lab, "UK economy as first reported");
  const asOf = page.getByRole("slider", { name: "As of" });
  await asOf.fill("0");
  while ((await asOf.getAttribute("aria-valuetext")) !== "2008 Q3") await asOf.press("ArrowRight");
  await lab.expectDrawn("real_gdp as known in 2008 Q3");
  await expect(lab.chart("as known in 2008 Q3")).toContainText(/was 0\.2[01]\d for 2008 Q2, which now reads −0\.5[34]/);
  await lab.expectDrawn("The triangle of revisions");
  await expect(lab.region("The cost of hindsight")).toContainText(/Revised data.*Select on the test/);
  await openDownToACoefficient(lab);
  await lab.region("Every point in time").locator("tr.marked").getByRole("button", { name: "×" }).click();
  await expect(lab.region("Snapshot").getByRole("row").nth(1)).toContainText("2008 Q3––");
  await lab.click("Track record");
  await lab.expectReplays(["snapshots", "choices", "predictions"]);
});

test("unchanged work is reused, also after a reload, and gives the same result", async ({ lab, page }) => {
  await lab.open();
  await lab.choose("World", "Macro panel with revisions");
  const timeline = lab.region("Who sees what");
  const fitted = async () => Number((await timeline.textContent()).match(/Fitted ([\d,]+) model/)[1].replace(",", ""));
  const [first, forecasts] = [await fitted(), rows(await lab.export("Download predictions"))];
  await lab.click("+ Add model");
  expect(await fitted()).toBeGreaterThan(0);
  expect(await fitted()).toBeLessThan(first / 2);
  await lab.click("Remove Ridge regression");
  await expect(async () => {
    await page.waitForTimeout(1200);
    await page.reload();
    await lab.idle();
    expect(await fitted()).toBe(0);
  }).toPass();
  expect(rows(await lab.export("Download predictions"))).toEqual(forecasts);
  await expect(timeline).toContainText(/inner splits/);
});

test("an analyst sets a committee against a regression on the currencies, and takes the evidence", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.click("Examples");
  await lab.choose("Example", "Nine currencies, monthly");
  await expect(lab.region("Settings")).toContainText("(momentum)");
  await lab.click("Pin run");
  await lab.choose("Model", "Neural network");
  await lab.set("Epochs", 5);
  await lab.choose("Wrap it in an ensemble", "Committee");
  await lab.region("Validation").getByText("More", { exact: true }).click();
  await lab.click("Anchored");
  await lab.click("Use this for all");
  await lab.set("Seed", 8);
  const { runs, seed } = JSON.parse(await lab.export("Save experiment"));
  expect([seed, ...runs.map(({ split }) => split.anchored)]).toEqual([8, true, true]);
  await lab.expectReplays(["comparisons"]);
  const [{ difference }] = rows(await lab.export("Download comparisons"));
  await expect(page.locator(".versus")).toContainText(`${Math.abs(100 * difference).toFixed(1)} points`);
  await lab.click("Export");
  await lab.click("Printable report", "menuitem");
  await expect(page.getByRole("article")).toContainText(
    /European Central Bank.*Run A.*After any costs.*Run B.*After any costs/,
  );
});
