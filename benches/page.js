// How the page itself answers: its first visit, a drag, Cancel, the lessons, and its memory.
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { lessons } from "../tests/browser/lessons.js";
import { ADDRESS, browser, idle, longestTask, run, visit } from "./site.js";
import { workloads } from "./workloads.js";

const spread = (values) => {
  const sorted = values.toSorted((a, b) => a - b).map(Math.round);
  return `median ${sorted[sorted.length >> 1]} ms, worst ${sorted.at(-1)} ms, of ${sorted.length}`;
};

/** When each result was drawn, and how long after its request. */
const drawings = (page) =>
  page.evaluate(() =>
    performance.getEntriesByName("run").map(({ startTime, duration }) => ({ at: startTime + duration, duration })),
  );

async function firstVisit() {
  const [times, bodies] = [[], new Map()];
  const before = (page) =>
    page.on("response", (response) => response.url().startsWith("http") && bodies.set(response.url()));
  while (times.length < 5) {
    const page = await visit({ before });
    times.push((await drawings(page))[0].at);
    await page.close();
  }
  let total = 0;
  for (const url of bodies.keys()) total += gzipSync(await (await fetch(url)).arrayBuffer()).length;
  console.log(`First result: ${spread(times)}. Downloaded by then: ${Math.round(total / 1000)} kB gzipped.`);
}

async function drag() {
  const page = await visit();
  const { x, y, width, height } = await page.getByRole("slider", { name: "Train edge" }).boundingBox();
  await page.waitForTimeout(500);
  await longestTask(page);
  await page.evaluate(() => {
    performance.clearMeasures();
    window.frames_ = [];
    const note = (time) => (window.frames_.push(time), requestAnimationFrame(note));
    requestAnimationFrame(note);
  });
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  for (let step = 1; step <= 60; step++) {
    await page.mouse.move(x + width / 2 - 2 * step, y + height / 2);
    await page.waitForTimeout(50);
  }
  await page.mouse.up();
  const frames = await page.evaluate(() => window.frames_.slice(1).map((time, index) => time - window.frames_[index]));
  console.log(`Drag: frames ${spread(frames)}. Scores ${spread((await drawings(page)).map((one) => one.duration))}.`);
  console.log(`  Longest task over 50 ms: ${await longestTask(page)}`);
  await page.close();
}

async function cancel() {
  const [page, times] = [await visit(), []];
  await run(page, workloads.committee.experiment);
  console.log(`Longest task over 50 ms, from opening the committee's files to its result: ${await longestTask(page)}`);
  for (const epochs of [801, 802, 803]) {
    await page.getByRole("spinbutton", { name: "Epochs" }).fill(String(epochs));
    await page.keyboard.press("Enter");
    await page.waitForTimeout(1000);
    const press = (button) =>
      new Promise((done) => {
        const start = performance.now();
        const look = () =>
          document.querySelector("main[aria-busy=false] .held")
            ? done(performance.now() - start)
            : requestAnimationFrame(look);
        button.click();
        look();
      });
    times.push(await page.getByRole("button", { name: "Cancel" }).evaluate(press));
  }
  console.log(`Cancel: ${spread(times)}.`);
  await page.close();
}

async function course() {
  const [page, steps] = [await visit({ fragment: "#/" }), []];
  for (const lesson of lessons)
    for (let step = 1; step <= lesson.steps; step++) {
      await longestTask(page);
      const start = await page.evaluate((address) => {
        performance.clearMeasures();
        location.href = address;
        return performance.now();
      }, `${ADDRESS}#/lessons/${lesson.slug}/${step}`);
      await idle(page);
      const [drawn, settled] = [(await drawings(page))[0].at, await page.evaluate(() => window.settled)];
      const name = `${lesson.slug} ${step}`;
      steps.push({ name, drawn: drawn - start, finished: settled - start, task: await longestTask(page) });
    }
  for (const [key, label, limit] of [
    ["drawn", "Lesson steps draw", 1000],
    ["finished", "They finish, with all their worlds", 3000],
    ["task", "Their longest task over 50 ms", 50],
  ]) {
    const over = steps.filter((step) => step[key] > limit).map((step) => `${step.name}: ${Math.round(step[key])}`);
    console.log(`${label}: ${spread(steps.map((step) => step[key]))}. Over ${limit} ms: ${over.join(", ") || "none"}.`);
  }
  await page.close();
}

/** Gives a reading of the largest tab's resident megabytes, which holds its workers too. */
async function memoryGauge() {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const tabs = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  const read = () => execFileSync("ps", ["-o", "rss=", "-p", tabs.join()], { encoding: "utf8" });
  return () => Math.round(Math.max(...read().trim().split(/\s+/)) / 977);
}

async function largeFile() {
  const page = await visit();
  const [gauge, readings] = [await memoryGauge(), []];
  const timer = setInterval(() => readings.push(gauge()), 25);
  const features = workloads.linear.experiment.features.slice(0, 8);
  const runs = [{ name: "A", split: { kind: "walk-forward", train: 400_000, test: 60_000 }, model: { kind: "ols" } }];
  const before = gauge();
  await run(page, { ...workloads.import.experiment, features, runs }, { measure: "import" });
  const reading = Math.max(...readings);
  clearInterval(timer);
  console.log(`A million rows, with a regression on all 8 features: the tab goes from ${before} MB to a peak of`);
  console.log(`  ${reading} MB, and rests at ${gauge()} MB. Longest task over 50 ms: ${await longestTask(page)}`);
  await page.close();
}

async function manyChanges() {
  const page = await visit();
  const [gauge, readings] = [await memoryGauge(), []];
  const change = async (first) => {
    const field = document.querySelector(".field input[type=number]");
    for (let seed = first; seed < first + 200; seed++) {
      field.value = seed;
      field.dispatchEvent(new Event("change", { bubbles: true }));
      do await new Promise(requestAnimationFrame);
      while (document.querySelector("main[aria-busy=true]"));
    }
  };
  for (let first = 100; first < 1100; first += 200) {
    await page.evaluate(change, first);
    await page.requestGC();
    readings.push(gauge());
  }
  console.log(`The tab's megabytes after each 200 of 1,000 changes of the seed: ${readings.join(", ")}.`);
  await page.close();
}

export async function timePage(wanted) {
  for (const part of [firstVisit, drag, cancel, course, largeFile, manyChanges])
    if (!wanted.length || wanted.includes(part.name)) await part();
}
