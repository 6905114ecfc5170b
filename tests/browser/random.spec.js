// Seeded random settings and clicks. Set RANDOM_CASES for a longer run.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { expect, forward, replay, rows, series, test, walk } from "./lab.js";

const NUMBERS = ["0", "1", "2", "3", "5", "12", "40", "0.5", "-1", "", "1e9", "1e-300", "4294967296"];
const TEXTS = ["", "1, 2", "0", "ret ~ .", "300, x", "1e308"];
const CONTROLS = "main :is(button, select, input, summary, canvas, [role=slider])";
const LEAVES = /^(Save |Open files|Join another|Play|Run$|Read it|Undo|Remove .*csv)/;

function dice(seed) {
  let state = seed * 7919 + 1;
  return (count) => (state = (state * 48271) % 2147483647) % count;
}

/** Runs in the page. */
function act([controls, leaves, choice, number, text]) {
  const name = (control) => control.ariaLabel ?? control.textContent;
  const usable = [...document.querySelectorAll(controls)].filter(
    (control) => control.checkVisibility() && !control.disabled && !new RegExp(leaves).test(name(control)),
  );
  // Menus lead to most of what there is to see.
  const weighted = [...usable, ...[1, 2, 3].flatMap(() => usable.filter((one) => one.matches("select, [role=tab]")))];
  const control = weighted[choice % weighted.length];
  for (const event of ["pointerdown", "pointerup"]) window.dispatchEvent(new PointerEvent(event));
  const enter = (value, event) => {
    control.value = value;
    control.dispatchEvent(new Event(event, { bubbles: true }));
    return `${name(control)} = ${value}`;
  };
  if (control.matches("select")) return enter(control.options[(choice >> 10) % control.length].value, "change");
  if (control.matches("[type=number]")) return enter(number, "change");
  if (control.matches("[type=text]")) return enter(text, "change");
  if (control.matches("[type=range]")) return enter(choice & 1024 ? control.min : control.max, "input");
  if (control.matches("[role=slider]")) {
    control.dispatchEvent(new KeyboardEvent("keydown", { key: choice & 1024 ? "Home" : "End", bubbles: true }));
  } else {
    const { left, top, width, height } = control.getBoundingClientRect();
    const at = { clientX: left + (width * (choice % 97)) / 97, clientY: top + height / 2 };
    control.dispatchEvent(new MouseEvent("click", { ...at, bubbles: true, cancelable: true }));
  }
  return name(control);
}

/** Runs in the page: what it shows at full strength, of the views that the address alone decides. */
function undimmed() {
  const views = ["All scores", "Differences between runs", "Method and candidates", "Today's forecast"];
  const charts = /^(Claimed|Cumulative profit|Outcome against forecast|Bias, variance)/;
  const isShown = (element) => element?.checkVisibility() && !element.closest(".stale");
  const seen = {};
  for (const selector of ["h1", ".causes", ".versus", ".question", ...views.map((name) => `[aria-label="${name}"]`)]) {
    const element = document.querySelector(selector);
    if (isShown(element)) seen[selector] = element.innerText.trim();
  }
  for (const caption of [...document.querySelectorAll("figcaption")].filter(isShown)) {
    const [title, summary] = [...caption.children].map((part) => part.textContent);
    // A study's chart says how many trials it has so far.
    if (charts.test(title) && !document.querySelector("[aria-label=Trials]")) seen[title] = summary;
  }
  return seen;
}

const FILES = [series("first.csv", 1), series("second.csv", 2, "other")];
const button = (page, name) => page.getByRole("button", { name }).filter({ visible: true });

/** In one step, since a button such as Cancel may go at any moment. */
const press = (page, name) => button(page, name).evaluateAll((buttons) => buttons.at(-1)?.click());

async function enter(page, name, value) {
  const field = page.getByRole("spinbutton", { name, exact: true }).first();
  if (!(await field.isVisible())) return;
  await field.fill(value);
  await field.press("Enter");
}

/** The moves that chance alone would seldom make. */
const MOVES = {
  pin: (page) => press(page, "Pin run"),
  remove: (page) => press(page, /^Remove run/),
  refuse: (page) => enter(page, "Train", "5000"),
  join: (page) => press(page, /^(Join .*csv|Leave this file out)/),
  cancel: async (page) => {
    await page
      .getByRole("combobox", { name: "Model", exact: true })
      .first()
      .selectOption("network", { timeout: 2000 })
      .catch(() => {});
    await page.evaluate(() => document.querySelector(".progress button")?.click());
  },
};

/** Waits until the page is idle. Work that is slow by choice is cancelled, and a page that hangs fails. */
async function settle(lab) {
  const settles = () => lab.page.waitForSelector("main[aria-busy=false]", { timeout: 2500 }).then(Boolean, () => false);
  for (let tries = 0; tries < 4 && !(await settles()); tries++) await press(lab.page, /^(Cancel|Stop)$/);
  await lab.idle();
}

/** The table as the replay command prints it, or nothing if that refuses. */
function replayed(experiment, table) {
  try {
    return replay(JSON.stringify(experiment), table, FILES);
  } catch (error) {
    expect(error.status).toBe(2);
  }
}

/** `early` is what was on show just after the move. `fresh` is another tab. */
async function expectCurrent(lab, fresh, early, story) {
  const { page, linked } = lab;
  const seen = await page.evaluate(undimmed);
  await page.getByRole("button", { name: "Export" }).click();
  const refusal = page.getByText("no result to download");
  const download = page.waitForEvent("download", { timeout: 0 }).catch(() => {});
  await page.getByRole("menuitem", { name: "Download predictions" }).click();
  await lab.idle();
  if (await refusal.count()) {
    expect(
      Object.keys(seen).filter((view) => !seen[view].includes("No result")),
      story,
    ).toEqual([]);
    return "refused";
  }
  expect(readFileSync(await (await download).path(), "utf8"), story).toBe(replayed(linked, "predictions"));
  const chosen = new URLSearchParams(page.url().split("?")[1]).get("run") ?? linked.runs[0].name;
  const verdict = rows(replayed(linked, "verdict")).find(({ run }) => run === chosen);
  expect(seen.h1, story).toContain(verdict.sentence);

  await fresh.page.goto("about:blank");
  await fresh.page.goto(page.url());
  await fresh.idle();
  const wanted = await fresh.page.evaluate(undimmed);
  for (const [view, text] of Object.entries(seen)) expect(wanted[view], `${view} after ${story}`).toBe(text);
  for (const [view, text] of Object.entries(early)) {
    // The headline gains its truth later, before its marks.
    expect(wanted[view], `${view} just after ${story}`).toContain(view === "h1" ? text.split(/\.\s|\.$/)[0] : text);
  }
  return "current";
}

for (let seed = 1; seed <= Number(process.env.RANDOM_CASES ?? 4); seed++) {
  test(`random use, seed ${seed}`, async ({ lab, page }) => {
    test.setTimeout(600_000);
    const roll = dice(seed);
    const fresh = await lab.inAnotherTab();
    await page.bringToFront();
    await lab.open(walk(forward(300, 60)));
    // From here on the address is the page's own, with its defaults spelled out.
    await lab.set("Test", 70);
    for (const own of seed % 2 ? FILES.toReversed() : []) await lab.upload(own);
    const done = [];
    const standings = new Set();
    const moves = Object.keys(MOVES);
    for (let step = 0; step < 30; step++) {
      const before = { linked: lab.linked, url: page.url() };
      const move = step % 3 ? undefined : moves[(step / 3 + seed) % moves.length];
      const throws = [roll(1 << 30), NUMBERS[roll(NUMBERS.length)], TEXTS[roll(TEXTS.length)]];
      done.push(move ?? (await page.evaluate(act, [CONTROLS, LEAVES.source, ...throws])));
      await MOVES[move]?.(page);
      const early = { url: page.url(), seen: await page.evaluate(undimmed) };
      await settle(lab);
      expect(await page.getByRole("main").innerText(), done.join("; ")).not.toMatch(/\b(NaN|inf|undefined)\b/);
      const standing = await expectCurrent(lab, fresh, early.url === page.url() ? early.seen : {}, done.join("; "));
      standings.add(standing);
      if (!isDeepStrictEqual(lab.linked, before.linked) && (standing === "refused" || !roll(3))) {
        done.push("Undo");
        await button(page, "Undo").click();
        await settle(lab);
        const withoutTab = (url) => url.replace(/&tab=.*/, "");
        expect(lab.linked, done.join("; ")).toEqual(before.linked);
        expect(withoutTab(page.url()).split("&run=")[1], done.join("; ")).toBe(
          withoutTab(before.url).split("&run=")[1],
        );
        await expectCurrent(lab, fresh, {}, done.join("; "));
      }
    }
    expect([...standings].sort()).toEqual(["current", "refused"]);
  });
}
