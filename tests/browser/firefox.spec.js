// The main paths in stock Firefox, which Playwright cannot drive. Tables are checked against the replay command,
// as they are in Chromium, so a link gives the same numbers in both.
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test as base } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { built, expect, forward, fragment, projectFile, replay, series, walk } from "./lab.js";

class Fox {
  constructor(page, folder, site) {
    Object.assign(this, { page, folder, site });
  }

  async open(address) {
    await this.page.goto("about:blank");
    await this.page.goto(new URL(address, this.site).href);
    await this.idle();
  }

  async idle() {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await this.page.waitForSelector("main[aria-busy=false]", { timeout: 60_000 });
  }

  text(selector = "main") {
    return this.page.$eval(selector, (element) => element.innerText);
  }

  async click(name) {
    await this.page
      .locator(`::-p-xpath(//*[self::button or self::a][normalize-space() = "${name}" or @aria-label = "${name}"])`)
      .click();
    await this.idle();
  }

  async upload(...files) {
    for (const { name, buffer } of files) writeFileSync(join(this.folder, name), buffer);
    const input = await this.page.$("input[type=file]");
    await input.uploadFile(...files.map(({ name }) => join(this.folder, name)));
    await this.idle();
  }

  async download(item, name) {
    await this.click(item);
    const path = join(this.folder, name);
    const isWhole = () => existsSync(path) && statSync(path).size && !readdirSync(this.folder).join().includes(".part");
    await expect.poll(isWhole).toBe(true);
    const contents = readFileSync(path, "utf8");
    rmSync(path);
    return contents;
  }

  async export(item, name) {
    await this.click("Export");
    return this.download(item, name);
  }

  async expectReplays(tables, files) {
    const experiment = await this.export("Save experiment", "experiment.json");
    for (const table of tables)
      expect(await this.export(`Download ${table}`, `${table}.csv`)).toBe(replay(experiment, table, files));
  }
}

const test = base.extend({
  fox: async ({ baseURL }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "hindsight-"));
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX,
      defaultViewport: { width: 1440, height: 900 },
      extraPrefsFirefox: {
        "browser.download.folderList": 2,
        "browser.download.dir": folder,
        "browser.download.alwaysOpenPanel": false,
      },
    });
    const [page, faults] = [await browser.newPage(), []];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => dialog.accept());
    await use(new Fox(page, folder, baseURL));
    await browser.close();
    rmSync(folder, { recursive: true });
    expect(faults).toEqual([]);
  },
});

test("Firefox gives a link's numbers for every kind of model", async ({ fox }) => {
  const experiment = walk(forward(300, 200));
  const models = [
    { kind: "ols" },
    { kind: "stack", models: [{ kind: "knn" }, { kind: "elastic-net" }], split: { kind: "k-fold", folds: 3 } },
    { kind: "committee", members: 3, model: { kind: "network", activation: "tanh", epochs: 10 } },
    { kind: "bagging", model: { kind: "tree" } },
    { kind: "boosting" },
  ];
  const runs = models.map((model) => ({ ...experiment.runs[0], name: model.kind, model }));
  await fox.open(fragment({ ...experiment, runs, study: { kind: "bootstrap", column: "ret" } }));
  await fox.expectReplays(["predictions", "scores", "coefficients"]);
});

test("Firefox drags an edge, draws every tab, runs many worlds and saves a picture", async ({ fox }) => {
  await fox.open(fragment(walk(forward(300, 70))));
  const { x, y, width, height } = await (await fox.page.$(".handle.train")).boundingBox();
  await fox.page.mouse.move(x + width / 2, y + height / 2);
  await fox.page.mouse.down();
  await fox.page.mouse.move(x + width / 2 + 40, y + height / 2, { steps: 4 });
  await fox.page.mouse.up();
  await fox.idle();
  expect(JSON.parse(await fox.export("Save experiment", "experiment.json")).runs[0].split.train).toBeGreaterThan(330);
  for (const tab of ["Scores", "Resamples", "Ensemble", "Coefficients", "Point in time", "Data", "Forecasts"]) {
    await fox.click(tab);
    expect((await fox.text("[role=tabpanel]")).length).toBeGreaterThan(50);
  }
  await fox.click("Run 40 worlds");
  expect(await fox.text()).toContain("Over 40 worlds");
  expect(await fox.download("Save as PNG", "who-sees-what.png")).toContain("PNG");
});

test("Firefox takes a lesson and homework", async ({ fox }) => {
  await fox.open("#/lessons/shuffling/1");
  await fox.click("Reveal");
  expect(await fox.text()).toMatch(/The answer is \d/);
  await fox.open("#/teaching");
  await fox.open(await fox.page.$eval("[aria-label='Signal or noise?'] a", (link) => link.href));
  await fox.page.type("form input", "ab123");
  for (const name of ["Begin", "A signal", "Open the sealed test"]) await fox.click(name);
  expect(await fox.text()).toContain("In the sealed test");
});

for (const [where, address] of [
  ["on the site", "#/lab"],
  ["in the single file", `${pathToFileURL(built("handout/hindsight.html"))}#/lab`],
]) {
  test(`Firefox reads and keeps uploads ${where}`, async ({ fox }) => {
    await fox.open(address);
    for (const file of [projectFile("tests/fixtures/funds.xlsx"), series("prices.csv")]) {
      await fox.upload(file);
      await expect.poll(() => fox.text(".review")).toContain(file.name);
      await fox.page.reload();
      await fox.idle();
      await fox.expectReplays(["predictions"], [file]);
    }
  });
}
