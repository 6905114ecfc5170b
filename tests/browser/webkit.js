// WebKitGTK through its WebDriver, on a display of its own. Playwright can drive only its own build of WebKit.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base } from "@playwright/test";
import { Builder, By } from "selenium-webdriver";
import { DriverService } from "selenium-webdriver/remote/index.js";
import { expect, replay } from "./lab.js";

/** Notes errors, and keeps downloads, for which the browser would open a dialog. Runs in the page. */
function watch() {
  window.faults = [];
  addEventListener("error", (event) => window.faults.push(event.message));
  addEventListener("unhandledrejection", (event) => window.faults.push(String(event.reason)));
  const { click } = HTMLAnchorElement.prototype;
  HTMLAnchorElement.prototype.click = function () {
    if (!this.download) return click.call(this);
    const reader = new FileReader();
    reader.onload = () => (window.saved = reader.result.split(",")[1]);
    fetch(this.href).then(async (response) => reader.readAsDataURL(await response.blob()));
  };
}

class WebKit {
  faults = [];

  constructor(driver, folder, site) {
    Object.assign(this, { driver, folder, site });
  }

  /** Runs `script` in the page, and waits for what it promises. */
  run(script, ...values) {
    return this.driver.executeScript(script, ...values);
  }

  async collectFaults() {
    this.faults.push(...(await this.run(() => window.faults?.splice(0) ?? [])));
  }

  async load(navigate) {
    await this.collectFaults();
    await navigate();
    await this.run(watch);
    await this.idle();
  }

  open(fragment) {
    return this.load(() => this.driver.get(this.site + fragment));
  }

  reload() {
    return this.load(() => this.driver.navigate().refresh());
  }

  async idle() {
    const busy = async () => {
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      return document.querySelector("main")?.getAttribute("aria-busy");
    };
    await expect.poll(() => this.run(busy), { timeout: 60_000, intervals: [50] }).toBe("false");
  }

  text(selector = "main") {
    return this.run((selector) => document.querySelector(selector)?.innerText ?? "", selector);
  }

  /** Waits for `words` in `selector`, with no refusal beside them. */
  async expectText(selector, words) {
    const shown = async () => ({ refusal: await this.text("[role=alert]"), text: await this.text(selector) });
    await expect.poll(shown).toEqual({ refusal: "", text: expect.stringMatching(words) });
  }

  async click(name) {
    const path = `//*[self::button or self::a or self::option][normalize-space() = "${name}"]`;
    await this.driver.findElement(By.xpath(path)).click();
    await this.idle();
  }

  async upload({ name, buffer }) {
    writeFileSync(join(this.folder, name), buffer);
    await this.driver.findElement(By.css("input[type=file]")).sendKeys(join(this.folder, name));
    await this.idle();
  }

  centre(selector) {
    return this.run((selector) => {
      const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
      return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
    }, selector);
  }

  /** Presses at the first point and moves through the others. Gives all that was selected on the way. */
  async drag(start, ...path) {
    let selected = "";
    await this.driver.actions().move(start).press().perform();
    for (const point of path) {
      await this.driver.actions().move(point).perform();
      selected += await this.run(() => String(getSelection()));
    }
    await this.driver.actions().release().perform();
    await this.idle();
    return selected;
  }

  async export(item) {
    await this.run(() => delete window.saved);
    await this.click("Export");
    await this.click(item);
    await expect.poll(() => this.run(() => Boolean(window.saved)), item).toBe(true);
    return Buffer.from(await this.run(() => window.saved), "base64");
  }

  /** Checks that each table downloads exactly as the replay command prints it, and returns the experiment. */
  async expectReplays(tables, files) {
    const experiment = await this.export("Save experiment");
    for (const table of tables)
      expect(String(await this.export(`Download ${table}`))).toBe(replay(experiment, table, files));
    return JSON.parse(experiment);
  }
}

export const test = base.extend({
  display: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp", "-noreset"]);
      const [number] = await once(server.stdout, "data");
      await use(`:${parseInt(number)}`);
      server.kill();
    },
    { scope: "worker" },
  ],
  webkit: async ({ baseURL, display, viewport }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "hindsight-"));
    const service = new DriverService.Builder("WebKitWebDriver")
      .setLoopback(true)
      .setEnvironment({ ...process.env, DISPLAY: display, GDK_BACKEND: "x11", XDG_CACHE_HOME: folder })
      .build();
    const driver = await new Builder()
      .disableEnvironmentOverrides()
      .usingServer(await service.start())
      .withCapabilities({ browserName: "MiniBrowser", unhandledPromptBehavior: "accept" })
      .build();
    const webkit = new WebKit(driver, folder, baseURL);
    try {
      await driver.manage().setTimeouts({ implicit: 20_000 });
      await driver.manage().window().setRect(viewport);
      await use(webkit);
      await webkit.collectFaults();
    } finally {
      await driver.quit().finally(() => service.kill());
      rmSync(folder, { recursive: true, maxRetries: 5 });
    }
    expect(webkit.faults).toEqual([]);
  },
});
