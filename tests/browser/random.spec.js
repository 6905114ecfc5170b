// Seeded random settings and clicks. Set RANDOM_CASES for a longer run.
import { expect, test } from "./lab.js";

const NUMBERS = ["0", "1", "2", "3", "5", "12", "40", "0.5", "-1", "", "1e9", "1e-300", "4294967296"];
const TEXTS = ["", "1, 2", "0", "ret ~ .", "300, x", "1e308"];
const CONTROLS = "main :is(button, select, input, summary, canvas, [role=slider])";
const LEAVES = /^(Save as|Open files|Join another|Play|Run$|Read it)/;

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

for (let seed = 1; seed <= Number(process.env.RANDOM_CASES ?? 4); seed++) {
  test(`random use, seed ${seed}`, async ({ lab, page }) => {
    const [roll, done, main] = [dice(seed), [], page.getByRole("main")];
    const settles = (timeout) => page.waitForSelector("main[aria-busy=false]", { timeout }).then(Boolean, () => false);
    await lab.open();
    for (let step = 0; step < 60; step++) {
      const throws = [roll(1 << 30), NUMBERS[roll(NUMBERS.length)], TEXTS[roll(TEXTS.length)]];
      done.push(await page.evaluate(act, [CONTROLS, LEAVES.source, ...throws]));
      // Some actions come before the last has finished.
      if (roll(3)) await settles(700);
      expect(await main.innerText(), done.join("; ")).not.toMatch(/\b(NaN|inf|undefined)\b/);
    }
    // What is on show after all that is what a new visit computes.
    // Work that is slow by choice is cancelled, and a page that hangs fails here.
    const cancel = page.getByRole("button", { name: /^(Cancel|Stop)$/ });
    for (let tries = 0; tries < 3 && !(await settles(15_000)); tries++) await cancel.first().click({ timeout: 2000 });
    await lab.idle();
    // Back to the last settings that have a result.
    while ((await lab.alert.count()) || (await page.locator(".held").count())) {
      await page.goBack();
      await lab.idle();
    }
    const runs = lab.region("Runs").locator(".run");
    if (await runs.count()) await runs.first().click();
    await page.waitForTimeout(300);
    const headline = await lab.headline.innerText();
    await page.evaluate(() => indexedDB.deleteDatabase("hindsight"));
    await page.reload();
    await lab.idle();
    expect(await lab.headline.innerText(), done.join("; ")).toBe(headline);
  });
}
