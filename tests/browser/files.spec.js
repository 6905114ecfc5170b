import { expect, file, projectFile, test } from "./lab.js";

const DAY = 86_400_000;
const iso = (time) => new Date(time).toISOString().slice(0, 10);
const weekdays = Array.from({ length: 2900 }, (_, day) => Date.UTC(2012, 0, 2) + day * DAY).filter(
  (time) => new Date(time).getUTCDay() % 6,
);
const price = (index, seed = 1) =>
  (100 + 9 * Math.sin((index * seed) / 37) + Math.sin(index * index * seed) + index / 50).toFixed(2);

const yahoo = file(
  "ACME.csv",
  "Date,Open,High,Low,Close,Adj Close,Volume\n" +
    weekdays
      .map(
        (time, index) =>
          `${iso(time)},${index % 97 === 50 ? "null,null,null,null,null,null" : `${`${price(index)},`.repeat(5)}${1000 + (index % 13)}`}`,
      )
      .join("\n"),
);
const fred = file(
  "UNRATE.csv",
  "observation_date,UNRATE\n" +
    Array.from(
      { length: 108 },
      (_, month) => `${iso(Date.UTC(2011, month))},${(6 + Math.sin(month / 7)).toFixed(1)}`,
    ).join("\n"),
);

test("daily prices and a monthly series join and give a result", async ({ lab, page }) => {
  await lab.open();
  await lab.upload(yahoo, fred);
  await expect(lab.headline).toContainText("This backtest calls");
  const review = lab.region("How the data was read");
  await expect(review).toContainText(/Daily data.*2012/);
  await expect(review).toContainText("stands from the end of its month, plus its publication delay");
  await expect(page.getByRole("combobox", { name: "When UNRATE is known" })).toHaveValue("1");
  const terms = await lab.expectReplays(["predictions", "coefficients"], [yahoo, fred]);
  expect(terms.some(({ term }) => term.startsWith("UNRATE"))).toBe(true);
  await lab.choose("Work at", "Monthly");
  await lab.choose("Conversion of Adj Close", "Mean");
  await lab.choose("When UNRATE is known", "2 months later");
  const { data, target } = JSON.parse(await lab.export("Save experiment"));
  expect(data).toMatchObject({
    frequency: "monthly",
    convert: { "Adj Close": "mean" },
    published_after: { UNRATE: 2 },
  });
  expect(target).toMatchObject({ column: "Adj Close", form: "log-change" });
  expect((await lab.expectReplays(["predictions"], [yahoo, fred]))[0].date).toMatch(/-01$/);
});

test("uploads outlive a reload, join later, and can be removed", async ({ lab, page }) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  await lab.open();
  expect(fetched.filter((url) => /reader|examples/.test(url))).toEqual([]);
  await lab.upload(fred);
  await lab.upload(yahoo);
  await lab.click("Join UNRATE.csv");
  const headline = await lab.headline.textContent();
  await page.reload();
  await expect(lab.headline).toHaveText(headline);
  expect(await page.evaluate(() => performance.getEntriesByName("import").length)).toBe(2);
  await lab.click("Remove UNRATE.csv");
  await page.reload();
  await expect(lab.alert).toContainText("needs the file “UNRATE.csv”");
});

test("a refusal names the place, keeps the work, and offers the way out", async ({ lab }) => {
  const lines = weekdays.slice(0, 80).map((time, index) => `${iso(time)},${index === 15 ? "0..4" : price(index)}`);
  const flawed = file("flawed.csv", ["date,close", ...lines, `${iso(weekdays[3])},99`].join("\n"));
  await lab.open();
  const headline = await lab.headline.textContent();
  await lab.upload(flawed);
  await expect(lab.alert).toContainText("Line 17, column “close”: “0..4”");
  await expect(lab.headline).toHaveText(headline);
  await lab.click("Treat as missing (keeps 80 of 81 values)");
  await expect(lab.alert).toContainText("Lines 5 and 82");
  await lab.click("Keep the last (keeps 80 of 81 rows)");
  await expect(lab.alert).toHaveCount(0);
  await lab.expectReplays(["predictions"], [flawed]);
  await lab.upload(file("report.pdf", "%PDF-1.7"));
  await expect(lab.alert).toContainText("This is a PDF");
});

test("a wide file becomes a panel, a sentinel is undone, and a role is changed", async ({ lab, page }) => {
  const line = (time, index) => `${iso(time)},${price(index)},${index ? price(index, 2) : "-99.99"},${price(index, 3)}`;
  const wide = file("tickers.csv", ["Date,AAA,BBB,<b>C</b>", ...weekdays.slice(0, 300).map(line)].join("\n"));
  await lab.open();
  await lab.upload(wide);
  const review = lab.region("How the data was read");
  await lab.click("Keep them as numbers");
  await expect(review.getByRole("row", { name: "BBB" }).first()).toContainText("300");
  await lab.click("Read −99.99 and the like as missing");
  await review.getByText("Change how it is read").click();
  await lab.choose("Role of AAA", "Ignored");
  await lab.click("Make the columns a panel");
  await expect(review).toContainText("for 2 entities");
  await expect(page.getByRole("combobox", { name: "Entity", exact: true })).toContainText("<b>C</b>");
  expect(new Set((await lab.expectReplays(["predictions"], [wide])).map(({ entity }) => entity))).toEqual(
    new Set(["BBB", "<b>C</b>"]),
  );
});

test("a workbook offers its sheets", async ({ lab }) => {
  const book = projectFile("tests/fixtures/funds.xlsx");
  await lab.open();
  await lab.upload(book);
  await lab.choose("Sheet", "Fund B");
  expect(JSON.parse(await lab.export("Save experiment")).data.sheet).toBe("Fund B");
  await lab.expectReplays(["predictions"], [book]);
});

test("a table can be dropped or pasted", async ({ lab, page }) => {
  await lab.open();
  await lab.drop(file("dropped.csv", fred.buffer));
  await expect(lab.region("dropped.csv")).toBeVisible();
  await page.evaluate(
    (text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    },
    yahoo.buffer.toString().replaceAll(",", "\t"),
  );
  await expect(lab.region("How the data was read")).toContainText(/pasted-.*Daily data/);
});

test("a way out that would drop most rows gives way to another reading", async ({ lab }) => {
  const line = (_, index) => `${iso(weekdays[Math.floor(index / 30)])},${price(index)}`;
  const ticks = file("ticks.csv", ["date,close", ...Array.from({ length: 300 }, line)].join("\n"));
  await lab.open();
  await lab.upload(ticks);
  await expect(lab.alert).toContainText("only 10 of 300 rows");
  await expect(lab.alert).not.toContainText("Keep the last");
  await lab.click("Number the rows from the top instead (keeps all 300 rows)");
  await expect(lab.region("How the data was read")).toContainText("300 periods");
  await lab.expectReplays(["predictions"], [ticks]);
});

test("a file with one series a row is turned round in the preview", async ({ lab }) => {
  const row = (name, cell) => [name, ...Array.from({ length: 150 }, (_, index) => cell(index))].join(",");
  const lines = [row("id", (index) => `V${index}`), row("north", price), row("south", (index) => price(index, 2))];
  const across = file("across.csv", lines.join("\n"));
  await lab.open();
  await lab.upload(across);
  await lab.click("Turn it round: each row is a series");
  await expect(lab.region("How the data was read")).toContainText("150 periods");
  expect(lab.linked.target.column).toBe("north");
  await lab.expectReplays(["predictions"], [across]);
});
