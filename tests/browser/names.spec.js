import { expect, file, forward, rows, saved, test, walk } from "./lab.js";

const MARKUP = `<img src=x onerror="window.ran=1">&amp;]]>`;
const [target, feature, entities] = [
  `=1+1 ret ${MARKUP}`,
  `@x"'); \u0007 stop("{{ 7*7 }}`,
  [`=HYPERLINK("a")`, MARKUP],
];
const quoted = (cells) => cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(",");
const lines = Array.from({ length: 240 }, (_, row) => [
  new Date(Date.UTC(2001, row >> 1)).toISOString().slice(0, 10),
  entities[row % 2],
  Math.sin(row * row),
  Math.cos(row * row * 3),
]);
const table = file(`${MARKUP}.csv`, [["date", "country", target, feature], ...lines].map(quoted).join("\n"));

test("names stay text in the page, its pictures, the report and the tables", async ({ lab, page }) => {
  const expectOnlyText = async () => {
    expect(await page.evaluate(() => [document.images.length, window.ran])).toEqual([0, undefined]);
    await expect(page.getByRole("main")).toContainText(MARKUP);
  };
  await lab.open();
  await lab.upload(table);
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await lab.idle();
    await expectOnlyText();
  }
  await lab.click("Coefficients", "tab");
  const read = (svg) => {
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml");
    return [picture.querySelectorAll("parsererror, img").length, picture.documentElement.textContent];
  };
  for (const figure of [lab.region("Who sees what"), lab.chart("Coefficients over time")]) {
    const svg = String(await saved(page, figure.getByRole("button", { name: "Save as SVG" })));
    expect(await page.evaluate(read, svg)).toEqual([0, expect.stringContaining("<img")]);
  }
  for (const name of ["predictions", "coefficients", "snapshots", "today"]) {
    const csv = await lab.export(`Download ${name}`);
    expect(rows(csv).length).toBeGreaterThan(0);
    expect(csv).toMatch(/,"?'[=@]/);
    expect(csv).not.toMatch(/(^|,)"?[=@]/m);
  }
  await page.getByRole("button", { name: "Export" }).click();
  await lab.click("Printable report", "menuitem");
  await expectOnlyText();
});

test("a name that is written from the right leaves the figures beside it as they are", async ({ lab }) => {
  const experiment = walk(forward(300, 70));
  experiment.runs = ["A\u202e", "B"].map((name) => ({ ...experiment.runs[0], name }));
  await lab.open(experiment);
  const [digit, sign] = await lab.headline.evaluate((headline) => {
    const texts = document.createTreeWalker(headline, NodeFilter.SHOW_TEXT);
    while (!texts.nextNode().data.includes("%"));
    const end = texts.currentNode.data.indexOf("%");
    return [end - 1, end].map((start) => {
      const range = new Range();
      range.setStart(texts.currentNode, start);
      range.setEnd(texts.currentNode, start + 1);
      return range.getBoundingClientRect().left;
    });
  });
  expect(digit).toBeLessThan(sign);
});
