// Nothing that the user made is replaced without their asking.
import { Lab, expect, file, forward, saved, series, test, walk } from "./lab.js";

const [spy, otherSpy, gold] = [series("SPY.csv", 1), series("SPY.csv", 2), series("gold.csv", 3, "gold")];
const made = ({ target, features, runs }) => ({ target, features, runs });

async function workOn(lab, ...files) {
  await lab.open();
  await lab.upload(...files);
  await lab.choose("Target form", "Its change from now");
  await lab.set("Horizon", 2);
  await lab.click("Pin run");
  await lab.choose("Model", "Ridge regression");
  return lab.linked;
}

test("Join, Leave out and Work at keep the experiment, say what else changed, and undo", async ({ lab, page }) => {
  const own = await workOn(lab, spy);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), lab.click("Join another…")]);
  await chooser.setFiles(gold);
  await lab.idle();
  expect(made(lab.linked)).toEqual(made(own));
  await expect(lab.notice).toContainText("Joined “gold.csv”.");
  await lab.click("+ Add feature");
  const joined = lab.linked;
  expect(joined.features.at(-1).column).toBe("gold");

  await lab.click("Leave this file out");
  expect(lab.linked).toEqual(own);
  await expect(lab.notice).toContainText("Left out “gold.csv”. This also left out gold");
  await lab.click("Undo");
  expect(lab.linked).toEqual(joined);

  await lab.click("Data", "tab");
  await lab.choose("Work at", "Quarterly");
  await expect(lab.alert).toHaveCount(0);
  await expect(lab.notice).toContainText("changed the windows of runs A, B");
  expect(lab.linked.target).toEqual(own.target);
  expect(lab.linked.runs.map(({ model }) => model)).toEqual(own.runs.map(({ model }) => model));
  await lab.expectReplays(["predictions"], [spy, gold]);
  await lab.click("Undo");
  expect(lab.linked).toEqual(joined);
});

test("another file with a stored file's name is kept beside it, even an unreadable one", async ({ lab, page }) => {
  const own = await workOn(lab, spy);
  await lab.upload(file("SPY.csv", "%PDF-1.7"));
  await expect(lab.alert).toContainText("This is a PDF");
  await page.reload();
  await lab.expectReplays(["scores"], [spy]);
  await lab.upload(otherSpy);
  expect(made(lab.linked)).toEqual(made(own));
  await lab.expectReplays(["scores"], [otherSpy]);
  await lab.click("Undo");
  await lab.expectReplays(["scores"], [spy]);
  for (const [name, { buffer }] of [
    ["SPY.csv", spy],
    ["SPY (3).csv", otherSpy],
  ])
    expect(await saved(page, page.getByRole("button", { name: `Save ${name}` }))).toEqual(buffer);
});

test("a colleague's link knows its file by the contents", async ({ lab, page, browser }) => {
  const own = await workOn(lab, spy);
  const headline = await lab.headline.textContent();
  const colleague = new Lab(await browser.newPage());
  await colleague.page.goto(page.url().split("#")[0] + "#/lab");
  await colleague.upload(otherSpy);
  await colleague.page.goto("about:blank");
  await colleague.page.goto(page.url());
  await expect(colleague.alert).toContainText("This is not the same file");
  await expect(colleague.headline).toContainText("No result yet");
  await colleague.click("Use “SPY.csv” anyway");
  await colleague.expectReplays(["scores"], [otherSpy]);
  await colleague.click("Undo");
  await colleague.drop(file("SPY (1).csv", spy.buffer));
  await expect(colleague.headline).toHaveText(headline);
  expect(colleague.linked).toEqual(own);
  await colleague.page.close();
});

test("a link without fingerprints finds a second download of its file, and gains them", async ({ lab }) => {
  const runs = [{ name: "mine", split: forward(40, 10), model: { kind: "mean" } }];
  await lab.open({ version: 1, data: { file: "SPY.csv" }, target: { column: "close", form: "change" }, runs });
  await lab.drop(file("SPY (1).csv", spy.buffer));
  await expect(lab.alert).toHaveCount(0);
  expect(lab.linked).toMatchObject({ runs, data: { fingerprint: expect.stringMatching(/^[0-9a-f]{16}$/) } });
});

test("pinned runs outlast Compare all ensembles and another world", async ({ lab }) => {
  await lab.open(walk(forward(300, 70), { kind: "ols" }));
  await lab.click("Pin run");
  await lab.choose("Model", "Ridge regression");
  const { runs } = lab.linked;
  await lab.click("Ensemble", "tab");
  await lab.click("Compare all ensembles");
  expect(lab.linked.runs.slice(0, 2)).toEqual(runs);
  expect(lab.linked.runs.length).toBe(8);
  await lab.click("Undo");
  await lab.page.getByRole("combobox", { name: "World" }).selectOption("linear");
  await lab.idle();
  expect(lab.linked).toMatchObject({ runs, data: { generate: { kind: "linear" } } });
  await lab.page.getByRole("combobox", { name: "World" }).selectOption("panel");
  await lab.idle();
  await expect(lab.alert).toHaveCount(0);
  await expect(lab.notice).toContainText("changed the windows of runs A, B");
  expect(lab.linked.runs.map(({ model }) => model)).toEqual(runs.map(({ model }) => model));
});

test("the last experiment outlasts the front page, a restart and other work", async ({ lab, page }) => {
  const own = await workOn(lab, spy);
  await lab.click("Hindsight", "link");
  await lab.click("Open the lab", "link");
  expect(lab.linked).toEqual(own);
  await expect(lab.headline).toContainText("Run B");

  const later = await lab.inAnotherTab();
  await page.close();
  await later.set("Horizon", 3);
  await later.click("My file");
  await later.click("SPY.csv");
  expect(later.linked).toEqual(own);
  await later.page.getByText("Recent work").click();
  await later.click("Start afresh on this data");
  expect(later.linked.runs.length).toBe(1);
  await later.click(/^Random walk/, "link");
  await expect(later.field("Horizon")).toHaveValue("3");
  await later.click("SPY.csv: 2 runs", "link");
  expect(later.linked).toEqual(own);
});

test("a removed file comes back with Undo, and the browser is asked to keep the storage", async ({ lab, page }) => {
  await page.addInitScript(() => (StorageManager.prototype.persist = async () => (window.asked = true)));
  await workOn(lab, spy);
  expect(await page.evaluate(() => window.asked)).toBe(true);
  await lab.click("Remove SPY.csv");
  await expect(lab.alert).toContainText("needs the file");
  await lab.click("Undo");
  await page.reload();
  await lab.expectReplays(["scores"], [spy]);
});

test("a file that is dropped on another page opens in the lab", async ({ lab, page }) => {
  await page.goto("#/lessons");
  await lab.idle();
  await lab.drop(spy);
  await expect(lab.region("How the data was read")).toContainText("SPY.csv");
});

test("windows that a coarser frequency had no room for come back with the finer one", async ({ lab }) => {
  const own = await workOn(lab, spy);
  await lab.click("Data", "tab");
  await lab.choose("Work at", "Quarterly");
  await expect(lab.notice).toContainText("the horizon and the windows count quarters");
  expect(lab.linked.runs).not.toEqual(own.runs);
  await lab.choose("Work at", "Monthly");
  expect(made(lab.linked)).toEqual(made(own));
});

test("another splitter keeps the purge, and the first comes back as it was left", async ({ lab }) => {
  const split = { ...forward(500, 50), purge: 30, anchored: true };
  await lab.open(walk(split, { kind: "ols" }));
  await lab.choose("Splitter", "Hold-out");
  expect(lab.linked.runs[0].split).toMatchObject({ kind: "holdout", purge: 30 });
  await lab.choose("Splitter", "Walk-forward");
  expect(lab.linked.runs[0].split).toEqual(split);
});

test("a file that shares only its name gets an experiment of its own", async ({ lab, page }) => {
  const own = await workOn(lab, spy);
  await lab.upload(file("SPY.csv", gold.buffer));
  expect(lab.linked).toMatchObject({ target: { column: "gold" }, runs: [{ name: "A" }] });
  await page.getByText("Recent work", { exact: true }).click();
  await page.getByRole("link", { name: /SPY.csv: 2 runs/ }).click();
  await lab.idle();
  expect(lab.linked).toEqual(own);
});

test("Undo goes on from where Back left off, and the furthest state stays listed", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), { kind: "ols" }));
  await lab.set("Train", 310);
  await lab.set("Train", 320);
  await lab.click("Pin run");
  await page.goBack();
  await lab.idle();
  await lab.click("Undo");
  expect(lab.linked.runs).toMatchObject([{ split: { train: 310 } }]);
  await page.getByText("Recent work", { exact: true }).click();
  await expect(page.getByRole("link", { name: /2 runs/ })).toBeVisible();
});

test("the browser's own undo in a number box changes the experiment too", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70), { kind: "ols" }));
  const box = page.getByRole("spinbutton", { name: "Train", exact: true });
  await box.selectText();
  await box.pressSequentially("400");
  await box.press("Enter");
  await lab.idle();
  await box.press("Control+z");
  await lab.idle();
  await expect(box).toHaveValue(String(lab.linked.runs[0].split.train));
});
