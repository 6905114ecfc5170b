// The lab as a user sees it. Every test also fails on a console error or a request to another origin.
import { test as base, expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { built, root } from "./built.js";
import { rows } from "./csv.js";
import { lessons } from "./lessons.js";

export const file = (name, contents) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });
export const projectFile = (path) => file(path.split("/").at(-1), readFileSync(join(root, path)));

/** What `command` prints in a folder that holds `files`. */
function printed(command, files, words) {
  const folder = mkdtempSync(join(tmpdir(), "hindsight-"));
  try {
    for (const { name, buffer } of files) writeFileSync(join(folder, name), buffer);
    return execFileSync(command, words, { cwd: folder, stdio: "pipe", maxBuffer: 1e8 });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const hindsight = (files, words) => String(printed(built("release/hindsight"), files, words));

export const zipped = (name, files) => file(name, printed("zip", files, ["-q", "-", ...files.map(({ name }) => name)]));

/** A table from the native replay command. */
export const replay = (experiment, table, files = []) =>
  hindsight([file("experiment.json", experiment), ...files], ["replay", "experiment.json", "--table", table]);

/** The experiment that the replay command proposes for these files. */
export const propose = (files) => JSON.parse(hindsight(files, ["propose", ...files.map(({ name }) => name)]));

/** The replay command's table for marking homework. */
export const mark = (files) => hindsight(files, ["replay", ...files.map(({ name }) => name)]);

/** The next 20 returns of a random walk, from its trailing sums. */
export const walk = (split, model = { kind: "knn" }) => ({
  version: 1,
  seed: 7,
  data: { generate: { kind: "random-walk" } },
  target: { column: "ret", form: "sum", horizon: 20 },
  features: [20, 60, 120, 250].map((window) => ({
    name: `ret sum ${window}`,
    column: "ret",
    transform: "sum",
    window,
  })),
  runs: [{ name: "A", split, model }],
});

export const fragment = (experiment) => `#/lab?e=${deflateRawSync(JSON.stringify(experiment)).toString("base64url")}`;

export const forward = (train, test, more = {}) => ({ kind: "walk-forward", train, test, ...more });

/** A file of monthly prices, which differ by `seed`. */
export function series(name, seed = 1, column = "close") {
  const line = (_, month) =>
    `${new Date(Date.UTC(2001, month)).toISOString().slice(0, 10)},${(100 + month + 5 * Math.sin(seed * month * month)).toFixed(2)}`;
  return file(name, [`date,${column}`, ...Array.from({ length: 120 }, line)].join("\n"));
}

/** What a click on `button` downloads. */
export async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

/** Whether `element` is shown as anything but current. Runs in the page. */
export const isDimmed = (element) => Boolean(element.closest(".stale"));

export class Lab {
  constructor(page) {
    this.page = page;
    this.headline = page.getByRole("heading", { level: 1 });
    this.alert = page.getByRole("alert");
    this.notice = this.region("What changed");
    this.panel = page.getByRole("tabpanel");
  }

  async open(experiment) {
    await this.page.goto(experiment ? fragment(experiment) : "#/lab");
    await this.idle();
  }

  idle() {
    return expect(this.page.getByRole("main")).toHaveAttribute("aria-busy", "false", { timeout: 60_000 });
  }

  /** The experiment in the address bar. */
  get linked() {
    const code = new URLSearchParams(this.page.url().split("?")[1]).get("e");
    return code && JSON.parse(inflateRawSync(Buffer.from(code, "base64url")));
  }

  async menu(item) {
    await this.click("Export");
    await this.click(item, "menuitem");
  }

  async drop({ name, buffer }) {
    const drop = ([name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    };
    await this.page.evaluate(drop, [name, String(buffer)]);
    await this.idle();
  }

  region(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  chart(title) {
    return this.page.locator("figure").filter({ has: this.page.getByRole("heading", { name: title }) });
  }

  field(name) {
    return this.page.getByRole("spinbutton", { name, exact: true });
  }

  /** Opens whatever `control` is folded away in. */
  async unfold(control) {
    for (const folded of await this.page.locator("details").filter({ has: control }).all())
      if ((await folded.getAttribute("open")) === null) await folded.locator("> summary").click();
  }

  async set(name, value) {
    await this.unfold(this.page.getByRole("spinbutton", { name, exact: true, includeHidden: true }));
    await this.field(name).fill(String(value));
    await this.field(name).press("Enter");
    await this.idle();
  }

  async choose(name, label) {
    await this.unfold(this.page.getByRole("combobox", { name, exact: true, includeHidden: true }));
    await this.page.getByRole("combobox", { name, exact: true }).selectOption({ label });
    await this.idle();
  }

  async click(name, role = "button") {
    await this.page
      .getByRole(role, { name, exact: typeof name === "string" })
      .first()
      .click();
    await this.idle();
  }

  async upload(...files) {
    await this.page.locator("input[type=file]").setInputFiles(files);
    await this.idle();
  }

  async export(item) {
    await this.page.getByRole("button", { name: "Export" }).click();
    return String(await saved(this.page, this.page.getByRole("menuitem", { name: item, exact: true })));
  }

  async inAnotherTab() {
    const other = new Lab(await this.page.context().newPage());
    await other.open();
    return other;
  }

  /** Checks that each table downloads exactly as the replay command prints it, and returns the last. */
  async expectReplays(tables, files) {
    const experiment = await this.export("Save experiment");
    let csv;
    for (const table of tables) {
      csv = await this.export(`Download ${table}`);
      expect(csv).toBe(replay(experiment, table, files));
    }
    expect(rows(csv).length).toBeGreaterThan(0);
    return rows(csv);
  }

  /** Checks that the chart has been painted in more than a few colours. */
  async expectDrawn(title) {
    const colours = (canvas) =>
      new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer))
        .size;
    await expect.poll(() => this.chart(title).locator("canvas").evaluate(colours)).toBeGreaterThan(50);
  }
}

export const test = base.extend({
  lab: async ({ page, baseURL }, use) => {
    const faults = [];
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (request) => new URL(request.url()).origin !== new URL(baseURL).origin && faults.push(request.url()),
    );
    await use(new Lab(page));
    expect(faults).toEqual([]);
    for (const open of page.context().pages()) await expect(open.locator("body")).not.toContainText("NaN");
  },
});

export { built, expect, lessons, rows };
