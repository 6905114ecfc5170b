// Check a backtest, from a dropped file to its report.
import AxeBuilder from "@axe-core/playwright";
import { expect, file, forward, fragment, projectFile, replay, rows, test, walk } from "./lab.js";

const reference = (name) => ({ ...projectFile(`tests/reference/audit-${name}/data.csv`), name: `${name}.csv` });
const check = (page, title) =>
  page.getByRole("list", { name: "Checks" }).getByRole("listitem").filter({ hasText: title });

async function open(lab, data) {
  await lab.page.goto("#/check");
  await lab.idle();
  await lab.drop(data);
  await expect(lab.page.getByRole("list", { name: "Checks" })).toBeVisible();
}

/** Each table equals the command's, and the report has the verdict with every method. */
async function expectReport(lab, data, tables) {
  const audit = await lab.export("Save experiment");
  for (const table of tables) expect(await lab.export(`Download ${table}`)).toBe(replay(audit, table, [data]));
  const headline = await lab.headline.textContent();
  expect(rows(replay(audit, "verdict", [data]))[0].sentence).toContain(headline);
  await lab.menu("Printable report");
  const report = lab.page.getByRole("article", { name: "Report" });
  await expect(report).toContainText(data.name);
  await expect(report.getByRole("heading", { level: 1 })).toHaveText(headline);
  await expect(report.locator(".checks details:not([open])")).toHaveCount(0);
  await expect(lab.page.getByRole("button", { name: "Print" })).toBeEnabled();
}

test("returns are set against their benchmark and every try @on-disk", async ({ lab, page }) => {
  const data = reference("returns");
  await open(lab, data);
  await expect(page.getByRole("combobox", { name: "Benchmark" })).toHaveValue("market");
  await expect(lab.headline).toHaveText("Your best strategy does better than luck explains, even as the best of 30.");
  await check(page, "Deflated Sharpe ratio").getByText("83%").click();
  await expect(check(page, "Deflated Sharpe ratio").getByText("would reach a Sharpe ratio of 0.55")).toBeVisible();
  const first = lab.region("Every try").getByRole("rowheader").first();
  await expect(first).toHaveText("s3");
  await lab.click("Strategy");
  await expect(first).toHaveText("s1");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await lab.set("Tried in all", 100000);
  await expect(lab.headline).toHaveText("Your best strategy is no better than the best of 100,000 lucky ones.");
  await expectReport(lab, data, ["audit", "strategies", "checks"]);
});

test("positions pay their costs, and earning their own return is marked", async ({ lab, page }) => {
  const data = reference("positions");
  await open(lab, data);
  await expect(page.getByRole("combobox", { name: "Asset" })).toHaveValue("ret");
  await lab.set("Cost", 0.18);
  await expect(check(page, "Deflated Sharpe ratio")).toContainText("31%");
  await lab.set("Delay", 0);
  await expect(lab.headline).toContainText("looks ahead");
  await expect(check(page, "own period's return").getByRole("img")).toHaveAccessibleName("Failed");
  await page.goBack();
  await expect(lab.headline).toContainText("no better than the best of 7");
  await page.reload();
  await expect(lab.field("Cost")).toHaveValue("0.18");
  await expect(lab.headline).toContainText("no better than the best of 7");
  await expectReport(lab, data, ["audit", "strategies"]);
});

test("forecasts dropped in the lab are offered a check, and scored as they are", async ({ lab, page }) => {
  const data = reference("forecasts");
  await lab.open();
  await lab.drop(data);
  await page.getByRole("link", { name: "Check it as a backtest" }).click();
  await expect(lab.headline).toContainText("“first”, the best of 3, calls 73% of moves");
  await expect(check(page, "cannot be told")).toContainText("1 of 3");
  await expect(lab.region("Tests")).toContainText("−3.01");
  await expectReport(lab, data, ["scores", "tests"]);
});

test("a refusal names the column, and leaves no other file's verdict standing", async ({ lab, page }) => {
  await open(lab, reference("returns"));
  const line = (_, month) =>
    `${2000 + Math.floor(month / 12)}-${1 + (month % 12)},${Math.sin(month * month).toFixed(3)},${(Math.cos(month * month) / 100).toFixed(5)}`;
  await lab.drop(file("mixed.csv", ["date,alpha,beta", ...Array.from({ length: 120 }, line)].join("\n")));
  await expect(lab.alert).toContainText("as large as those of “beta”");
  await expect(lab.headline).toHaveText("No result yet");
  await lab.click("They are in one unit");
  await expect(lab.headline).toContainText("best of 2");
  await lab.set("Tried in all", 0);
  await expect(lab.alert).toContainText("“tried” is 0");
  await page.goto("#/");
  await expect(page.getByRole("list", { name: "Recent work" })).toContainText("Check of returns.csv");
});

test("a link asks for its file, and keeps its settings once it has it", async ({ lab, page }) => {
  const audit = { version: 1, data: { file: "single.csv" }, audit: { returns: ["mine"], tried: 186 } };
  await page.goto(fragment(audit));
  await expect(lab.alert).toContainText("needs the file “single.csv”");
  await lab.drop(reference("single"));
  await expect(check(page, "Deflated Sharpe ratio")).toContainText("96%");
});

test("rules mined on a coin toss are luck, with their truth beside them", async ({ lab, page }) => {
  await page.goto("#/");
  await page.getByRole("link", { name: "Check your own backtest" }).click();
  await page.getByRole("link", { name: "Try 1,000 rules on a coin toss" }).click();
  await expect(lab.headline).toHaveText("Your best rule is no better than the best of 1,000 lucky ones.");
  await expect(page.getByText(/On fresh data from the same world it has −?0\.0\d/)).toBeVisible();
  await page.getByRole("combobox", { name: "Mine rules on" }).selectOption("fx-panel");
  await expect(page.getByText("Nine currencies, monthly", { exact: true }).first()).toBeVisible();
  await expect(lab.headline).toContainText("Your best rule");
});

test("the lab's runs and a choice's candidates open in one click", async ({ lab, page }) => {
  const choice = {
    kind: "select",
    metric: "rmse",
    split: { kind: "holdout", test: 60 },
    models: [{ kind: "ols" }, { kind: "knn" }],
  };
  const experiment = walk(forward(300, 70), choice);
  experiment.runs.push({ name: "B", split: { kind: "shuffled", folds: 5 }, model: { kind: "knn" } });
  await lab.open(experiment);
  await lab.click("Scores", "tab");
  await expect(lab.region("Tests")).toContainText("Clark–West");
  await lab.expectReplays(["tests"]);
  await page.getByRole("link", { name: "Is the best run more than luck?" }).click();
  await expect(lab.headline).toContainText("Your best run looks ahead");
  await page.getByRole("link", { name: "Open in the lab" }).click();
  await lab.click("Point in time", "tab");
  await page.getByRole("link", { name: "Is the best candidate more than luck?" }).click();
  await expect(lab.headline).toContainText("Your best candidate");
});
