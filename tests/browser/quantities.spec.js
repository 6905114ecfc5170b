import { expect } from "@playwright/test";
import { file, projectFile, test } from "./lab.js";

async function type(lab, name, text) {
  await lab.unfold(lab.page.getByRole("textbox", { name, exact: true, includeHidden: true }));
  const field = lab.page.getByRole("textbox", { name, exact: true });
  await field.fill(text);
  await field.blur();
  await lab.idle();
}

async function derive(lab, name, formula) {
  await type(lab, "New column", name);
  await type(lab, "Its formula", formula);
  await lab.click("Add the column");
}

test("sales open as a quantity, with their season and no word of trading", async ({ lab, page }) => {
  const sales = projectFile("public/examples/us_retail_sales_monthly.csv");
  await lab.open();
  await lab.upload(sales);
  await lab.click("Looks right");
  await expect(lab.headline).toContainText(/misses by [\d,]+ on average, .* less than repeating last season/);
  await expect(lab.field("Season")).toHaveValue("12");
  for (const title of ["The path ahead", "Error by horizon", "Did the intervals hold?"]) await lab.expectDrawn(title);
  await expect(lab.region("Today's forecast")).toContainText("90% interval");
  await page.getByRole("slider", { name: "Origin" }).fill("0");
  await expect(lab.chart("The path ahead")).toContainText(/known by \w+ 201\d/);
  for (const tab of ["Forecasts", "Scores"]) {
    await lab.click(tab, "tab");
    await expect(lab.panel).not.toContainText(/profit|always long|Sharpe/i, { useInnerText: true });
  }
  await lab.expectDrawn("Cumulative gain in squared error");
  await lab.choose("Model", "Exponential smoothing");
  await lab.expectReplays(["verdict", "scores", "predictions", "today", "subperiods"], [sales]);

  await lab.click("A return");
  await expect(lab.headline).toContainText("of moves");
});

test("a formula is completed, tried as it is typed, and forecast between dates", async ({ lab, page }) => {
  const data = file("data.csv", projectFile("tests/reference/derived/data.csv").buffer);
  await lab.open();
  await lab.upload(data);
  await lab.click("Looks right");
  await type(lab, "Its formula", "bill - lon");
  await lab.click("`long rate`");
  await expect(page.locator("form.formula svg")).toBeVisible();
  await type(lab, "Its formula", "lag(bill, -1)");
  await expect(page.locator("form.formula")).toContainText("would look ahead");
  await expect(page.getByRole("button", { name: "Add the column" })).toBeDisabled();

  await derive(lab, "premium", "log(price / lag(price, 1)) - lag(bill, 1) / 1200");
  await lab.choose("Forecast", "premium");
  await type(lab, "From", "1982");
  await type(lab, "To", "2012-06");
  await type(lab, "First test", "1998-01");
  const predictions = await lab.expectReplays(["subperiods", "predictions"], [data]);
  expect([predictions[0].date, predictions.at(-1).date]).toEqual(["1998-01-01", "2012-05-01"]);
  await type(lab, "To", "June");
  await expect(lab.alert).toContainText("is no date");
});

test("a formula on generated data has a truth too", async ({ lab }) => {
  await lab.open();
  await derive(lab, "size", "abs(ret)");
  await lab.choose("Forecast", "size");
  await expect(lab.headline).toContainText("On fresh data");
  await expect(lab.alert).toHaveCount(0);
});
