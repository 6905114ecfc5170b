import { expect, file, forward, propose, test, walk } from "./lab.js";

/** Seeded noise around zero. */
function noise(seed, count) {
  const next = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  return Array.from({ length: count }, () => 2 * (next() + next() + next()));
}

const month = (index) => new Date(Date.UTC(1975, index)).toISOString().slice(0, 10);
const table = (name, header, ...columns) =>
  file(
    name,
    [header, ...columns[0].map((_, row) => [month(row), ...columns.map((own) => own[row].toFixed(4))])].join("\n"),
  );

// The market moves in the month in which last month's jobs come out.
const [jobs, orders] = [noise(11, 500), noise(222, 500)];
const returns = noise(3333, 500).map((own, row) => own + (jobs[row - 1] ?? 0));
const files = [table("market.csv", "date,ret", returns), table("news.csv", "date,Jobs change,Orders", jobs, orders)];

test("the page asks the replay command's question, and gives its verdict", async ({ lab, page }) => {
  await lab.open();
  await lab.upload(...files);
  expect(JSON.parse(await lab.export("Save experiment"))).toEqual(propose(files));
  const question = page.getByRole("group", { name: "The question" });
  await expect(question).toContainText(
    "Forecasting next month's ret from its past, and from Jobs change and Orders a month after each is dated, with a linear regression.",
  );
  await lab.expectReplays(["verdict"], files);
  expect(await lab.export("Download verdict")).toContain(
    `luck,hit_ratio,,"${(await lab.headline.textContent()).trim()}"`,
  );
  await lab.click("Looks right");
  for (const [words, control] of [
    ["next month's ret", "Forecast"],
    ["a month after each is dated", "When Jobs change is known"],
    ["a linear regression", "Model"],
  ]) {
    await question.getByRole("link", { name: words }).click();
    await expect(page.getByRole("combobox", { name: control, exact: true })).toBeFocused();
  }
});

test("one control delays a whole file, and a figure that comes too early is suspect", async ({ lab, page }) => {
  await lab.open();
  await lab.upload(...files);
  const features = page.getByRole("list", { name: "Features" });
  await lab.choose("When the columns of news.csv are known", "3 months later");
  await expect(features).toContainText(/Jobs change, 3 months ago.*Orders, 3 months ago/);
  await lab.choose("When the columns of news.csv are known", "At the end of its month");
  await expect(features).not.toContainText("ago");
  await expect(lab.headline).toContainText(/too good to be true: “Jobs change”.*1 month later, the score is [45]\d%/);
  await lab.click("It is known by then");
  await page.reload();
  await expect(lab.headline).toContainText("better than luck explains");
});

test("a column that is too good to be true is left out, with the reason", async ({ lab, page }) => {
  const days = returns.map((_, row) => new Date(Date.UTC(2020, 0, row + 1)).toISOString().slice(0, 10));
  await lab.open();
  await lab.upload(
    file("daily.csv", ["date,ret,mood", ...days.map((day, row) => [day, returns[row], jobs[row]])].join("\n")),
  );
  await expect(page.getByRole("group", { name: "The question" })).toContainText(
    "Left out “mood” as too good to be true",
  );
  await expect(lab.headline).not.toContainText("better than luck");
});

test("what an average gains is measured on every split", async ({ lab }) => {
  await lab.open(walk(forward(300, 2), { kind: "average", models: [{ kind: "ols" }, { kind: "mean" }] }));
  const scores = await lab.expectReplays(["scores"]);
  const squared = Number(scores.find(({ metric }) => metric === "rmse").value) ** 2;
  await lab.click("Ensemble", "tab");
  await expect(lab.region("Errors of the members")).toContainText(`Together${squared.toPrecision(3)}`);
});

test("a run on revised figures does not call them known at the time", async ({ lab }) => {
  await lab.open({
    version: 1,
    data: { example: "uk-vintages" },
    target: { column: "real_gdp", form: "log-change", delay: 1 },
    runs: [{ name: "A", split: forward(60, 10), model: { kind: "mean" }, leaks: ["revised-data"] }],
  });
  await lab.click("Point in time", "tab");
  await lab.region("Every point in time").getByRole("button", { name: "×" }).first().click();
  await expect(lab.region("Opened cell")).toContainText("Today's revised figures");
});
