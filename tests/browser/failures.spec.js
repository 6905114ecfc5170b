// What goes wrong through no fault of the user: the browser, its workers, its storage and the site.
import { deflateRawSync } from "node:zlib";
import { expect, forward, series, test, walk } from "./lab.js";

test("a browser without SIMD gets a plain message", async ({ page }) => {
  await page.addInitScript(() => {
    WebAssembly.validate = () => false;
    WebAssembly.instantiateStreaming = () => Promise.reject(new WebAssembly.CompileError("unknown opcode"));
  });
  await page.goto("");
  await expect(page.getByRole("alert")).toContainText("needs WebAssembly with SIMD");
});

test("a page or an engine that does not download says so", async ({ page }) => {
  await page.route("**/app-*.wasm", (route) => route.abort());
  await page.goto("#/lab");
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
  await page.unrouteAll();
  await page.route("**/engine_bg.wasm*", (route) => route.abort());
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("Could not load engine_bg.wasm");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("This backtest calls");
});

for (const part of ["reader_bg.wasm", "reader.js"]) {
  test(`an upload that fails for a cut-off ${part} is tried again`, async ({ lab, page }) => {
    await lab.open();
    await page.route(`**/${part}*`, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ body: (await response.body()).subarray(0, 3000) });
    });
    await lab.upload(series("prices.csv"));
    await expect(lab.alert).toContainText("did not download whole");
    await page.unrouteAll();
    await lab.click("Try again");
    await expect(lab.alert).toHaveCount(0);
    expect(lab.linked.data.file).toBe("prices.csv");
  });
}

test("the page never runs against a worker of another build", async ({ lab, page }) => {
  await page.route("**/engine_bg.wasm*", async (route) => {
    const build = new URL(route.request().url()).search.slice(1);
    const response = await route.fetch();
    const body = await response.body();
    body.write("x".repeat(build.length), body.indexOf(build));
    await route.fulfill({ response, body });
  });
  await lab.open();
  await expect(lab.alert).toContainText("has been updated");
  await expect(lab.headline).toContainText("No result yet");
});

test("a worker that runs out of memory is reported and replaced, and the work is kept", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70)));
  const abort = () => {
    self.onmessage = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  };
  await Promise.all(page.workers().map((worker) => worker.evaluate(abort)));
  await lab.set("Horizon", 5);
  await expect(lab.alert).toContainText("A worker stopped");
  // Each of the doomed workers may fail once.
  for (let tries = 0; tries < 16 && (await lab.alert.count()); tries++) await lab.click("Try again");
  await expect(lab.alert).toHaveCount(0);
  await expect(lab.field("Horizon")).toHaveValue("5");
  await lab.expectReplays(["scores"]);
});

const storages = {
  forbidden: () => {
    const get = () => {
      throw new DOMException("denied", "SecurityError");
    };
    Object.defineProperty(window, "localStorage", { get });
    IDBFactory.prototype.open = get;
  },
  full: () => {
    const refuse = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
    const write = Storage.prototype.setItem;
    // What was there before is still read, but cannot grow.
    Storage.prototype.setItem = function (key, value) {
      return this.getItem(key) ? refuse() : write.call(this, key, value);
    };
    IDBObjectStore.prototype.put = refuse;
  },
};

for (const [state, sabotage] of Object.entries(storages)) {
  test(`with ${state} storage, uploads and homework last as long as the tab`, async ({ lab, page }) => {
    await page.addInitScript(sabotage);
    await lab.open();
    await lab.upload(series("prices.csv"));
    await expect(page.getByText("The browser would not store it")).toBeVisible();
    await lab.expectReplays(["scores"], [series("prices.csv")]);
    await lab.click("Teaching", "link");
    await page.goto(await lab.region("Signal or noise?").getByRole("link").getAttribute("href"));
    page.on("dialog", (dialog) => dialog.accept());
    await page.getByRole("textbox", { name: "Student ID" }).fill("ab123");
    await lab.click("Begin");
    await lab.click("A signal");
    await lab.click("Open the sealed test");
    await lab.choose("Model", "Nearest neighbours");
    await expect(lab.region("Task")).toContainText("tried 2 configurations");
    await expect(lab.region("Task").getByRole("status")).toContainText("In the sealed test");
  });
}

test("two tabs keep their own data, even under one name", async ({ lab, page }) => {
  await lab.open();
  await lab.upload(series("data.csv", 1));
  const scores = await lab.export("Download scores");
  const other = await lab.inAnotherTab();
  await other.upload(series("data.csv", 2));
  const others = await other.export("Download scores");
  expect(others).not.toBe(scores);
  await expect(page.getByRole("button", { name: "Remove data (2).csv" })).toBeVisible();
  await lab.idle();
  await lab.click("Remove data (2).csv");
  await expect(page.getByRole("button", { name: "Remove data (2).csv" })).toBeVisible();
  for (const [tab, wanted] of [
    [lab, scores],
    [other, others],
  ]) {
    await tab.page.reload();
    await tab.idle();
    expect(await tab.export("Download scores")).toBe(wanted);
  }
});

test("no more workers compute at once than the browser has cores", async ({ lab, page }) => {
  await page.addInitScript(() => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 1 });
    const post = Worker.prototype.postMessage;
    window.events = [];
    Worker.prototype.postMessage = function (message) {
      if (!this.id) this.addEventListener("message", () => window.events.push(`${this.id} answers`));
      this.id ??= window.events.length + 1;
      if (message.build) window.events.push(`${this.id} asked`);
      post.call(this, message);
    };
  });
  await lab.open();
  await lab.upload(series("prices.csv"));
  const events = (await page.evaluate(() => window.events)).map((event) => event.split(" "));
  expect(new Set(events.map(([id]) => id)).size).toBe(2);
  // A worker answers only if it was the last one asked.
  let asked;
  for (const [id, what] of events) {
    if (what === "asked") asked = id;
    else expect(id).toBe(asked);
  }
});

test("requests to other origins are forbidden", async ({ page, baseURL }) => {
  await page.goto("#/lessons");
  const elsewhere = baseURL.replace("127.0.0.1", "localhost");
  const attempt = (address) =>
    new Promise((resolve) => {
      addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
      fetch(address, { mode: "no-cors" }).then(
        () => resolve("allowed"),
        () => {},
      );
    });
  expect(await page.evaluate(attempt, elsewhere)).toBe("connect-src");
});

test("a link past a limit is refused by name", async ({ lab, page }) => {
  const wrapped = (depth, members) =>
    depth ? { kind: "bagging", members, model: wrapped(depth - 1, members) } : { kind: "knn" };
  const long = { generate: { kind: "random-walk", periods: 100_000 } };
  for (const [experiment, limit] of [
    [walk(forward(300, 70), wrapped(7, 1)), "6 levels"],
    [walk(forward(300, 70), wrapped(2, 2000)), "100,000 members"],
    [walk({ kind: "combinatorial", groups: 100, test_groups: 50 }), "5,000 splits"],
    [{ ...walk({ kind: "holdout", test: 5 }, wrapped(1, 2000)), data: long }, "limit is 2 GB"],
  ]) {
    await lab.open(experiment);
    await expect(lab.alert).toContainText(limit);
  }
  await page.goto(`#/lab?e=${deflateRawSync(" ".repeat(50_000_000)).toString("base64url")}`);
  await expect(lab.alert).toContainText("1,000,000 bytes");
});

test("without a clipboard, a link is shown whole and selected", async ({ lab, page }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await lab.open(walk(forward(300, 70)));
  await lab.click("Copy link");
  const field = page.getByRole("dialog", { name: "Copy the link" }).getByRole("textbox");
  await expect(field).toBeFocused();
  const selected = await field.evaluate((own) => own.value.slice(own.selectionStart, own.selectionEnd));
  await expect(field).toHaveValue(selected);
  const headline = await lab.headline.textContent();
  await page.keyboard.press("Escape");
  await expect(field).toHaveCount(0);
  await page.goto("about:blank");
  await page.goto(selected);
  await expect(lab.headline).toContainText(headline.split(",")[0]);
});
