// The main paths in Safari's engine, on the site and in the single file. Tables are checked against the replay command.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { built, expect, file, forward, fragment, replay, rows, series, walk } from "./lab.js";
import { test } from "./webkit.js";

test.skip(Boolean(process.env.SKIP_WEBKIT), "WebKitGTK is not installed");

/** Its column is over 1 MB when packed. */
function longSeries() {
  const line = (_, day) =>
    `${new Date(Date.UTC(1700, 0, 1 + day)).toISOString().slice(0, 10)},${(100 + Math.sin(day * day)).toFixed(6)}`;
  return file("long.csv", ["date,close", ...Array.from({ length: 150_000 }, line)].join("\n"));
}

/** Runs in the page. */
async function storedUploads() {
  const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
  const database = await result(indexedDB.open("hindsight"));
  return result(database.transaction("uploads").objectStore("uploads").getAllKeys()).finally(() => database.close());
}

test("WebKit gives the lab's first result @on-disk", async ({ webkit }) => {
  await webkit.open("#/lab");
  await webkit.expectText("h1", /\d%/);
  await webkit.expectReplays(["predictions", "verdict"]);
});

test("WebKit opens an example @on-disk", async ({ webkit }) => {
  await webkit.open("#/lab");
  await webkit.click("Examples");
  await webkit.click("Nine currencies, monthly");
  await webkit.expectText("main", /Source:/);
  expect((await webkit.expectReplays(["predictions"])).data.example).toBe("fx-panel");
});

for (const [size, make, table] of [
  ["short", () => series("prices.csv"), "predictions"],
  ["long", longSeries, "scores"],
]) {
  test(`WebKit reads a ${size} upload @on-disk`, async ({ webkit }) => {
    const upload = make();
    await webkit.open("#/lab");
    await webkit.upload(upload);
    await webkit.expectText(".review", upload.name);
    expect((await webkit.expectReplays([table], [upload])).data.file).toBe(upload.name);
  });

  // A driven WebKit is always a private window, whose IndexedDB takes no Blob.
  test(`WebKit keeps a ${size} upload over a reload`, async ({ webkit }) => {
    const upload = make();
    await webkit.open("#/lab");
    await webkit.upload(upload);
    await webkit.expectText(".review", upload.name);
    await expect.poll(() => webkit.run(storedUploads), "stored uploads").toEqual([upload.name]);
    await webkit.reload();
    await webkit.expectText("h1", /This backtest/);
    expect((await webkit.expectReplays([table], [upload])).data.file).toBe(upload.name);
  });
}

test("WebKit drags an edge, and selects no text on the way @on-disk", async ({ webkit }) => {
  await webkit.open(fragment(walk(forward(300, 70))));
  const { x, y } = await webkit.centre(".handle.train");
  const beyond = [await webkit.centre("h1"), { x: 500, y: 750 }];
  const selected = await webkit.drag({ x, y }, { x: x + 10, y }, ...beyond, { x: x + 40, y });
  expect((await webkit.expectReplays(["scores"])).runs[0].split.train).toBeGreaterThan(330);
  expect(selected).toBe("");
});

test.describe(() => {
  test.use({ viewport: { width: 1920, height: 1160 } });

  test("WebKit keeps a handle under the pointer on a slide that is scaled up @on-disk", async ({ webkit }) => {
    await webkit.open(fragment(walk(forward(300, 70))));
    await webkit.click("Present");
    const { x, y } = await webkit.centre(".handle.train");
    const selected = await webkit.drag({ x, y }, { x: x + 10, y }, { x: x + 30, y: 5 }, { x: x + 60, y });
    expect(Math.abs((await webkit.centre(".handle.train")).x - x - 60)).toBeLessThan(4);
    expect(selected).toBe("");
  });
});

test("WebKit takes a lesson on an example @on-disk", async ({ webkit }) => {
  await webkit.open("#/lessons/windows/5");
  await webkit.expectText(".figure", /\d/);
  const shown = await webkit.text(".figure");
  await webkit.click("Open in the lab");
  const experiment = await webkit.export("Save experiment");
  expect(JSON.parse(experiment).data.example).toBe("treasuries");
  const { value } = rows(replay(experiment, "scores")).find(
    ({ run, metric }) => run === "Rolling" && metric === "rmse",
  );
  expect(Number(shown)).toBeCloseTo(Number(value), shown.split(".")[1].length);
});

test("WebKit exports a script @on-disk", async ({ webkit }) => {
  await webkit.open(fragment(walk(forward(300, 70))));
  writeFileSync(join(webkit.folder, "script.zip"), await webkit.export("Python script"));
  writeFileSync(join(webkit.folder, "experiment.json"), await webkit.export("Save experiment"));
  const run = (command, ...words) => execFileSync(command, words, { cwd: webkit.folder, encoding: "utf8" });
  run(built("release/hindsight"), "script", "experiment.json", "--language", "python", "--into", ".");
  for (const name of ["backtest.py", "rows.csv", "splits.csv"])
    expect(run("unzip", "-p", "script.zip", name), name).toBe(readFileSync(join(webkit.folder, name), "utf8"));
});
