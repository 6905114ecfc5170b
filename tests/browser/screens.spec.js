// Pages at three sizes and pixel ratio 2, in both themes. By default it takes two steps of each lesson.
// With SCREENS set to a folder, it takes every step and saves screenshots there.
import AxeBuilder from "@axe-core/playwright";
import { join } from "node:path";
import { expect, forward, lessons, series, test, walk } from "./lab.js";

const SIZES = [
  { width: 390, height: 844 },
  { width: 1280, height: 720 },
  { width: 1920, height: 1080 },
];
const folder = process.env.SCREENS;

test.use({ deviceScaleFactor: 2 });
test.describe.configure({ timeout: 400_000 });

/** Runs in the page, and notes where each canvas has written text since it was last cleared. */
function recordText() {
  const { fillText } = CanvasRenderingContext2D.prototype;
  const width = Object.getOwnPropertyDescriptor(HTMLCanvasElement.prototype, "width");
  Object.defineProperty(HTMLCanvasElement.prototype, "width", {
    ...width,
    set(value) {
      this.texts = [];
      width.set.call(this, value);
    },
  });
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    const size = this.measureText(text);
    const corners = [
      [x - size.actualBoundingBoxLeft, y - size.actualBoundingBoxAscent],
      [x + size.actualBoundingBoxRight, y + size.actualBoundingBoxDescent],
    ].map(([x, y]) => this.getTransform().transformPoint({ x, y }));
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) =>
      corners.map((at) => at[axis]).sort((a, b) => a - b),
    );
    if (text.trim()) this.canvas.texts?.push({ text, left, right, top, bottom });
    fillText.call(this, text, x, y);
  };
}

/** Runs in the page. */
function flaws() {
  const found = document.documentElement.scrollWidth > innerWidth ? ["the page is too wide"] : [];
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const check = (texts, frame) =>
    texts.forEach((a, index) => {
      if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
        found.push(`“${a.text}” is clipped`);
      const shared = (b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
      for (const b of texts.slice(0, index))
        if (shared(b, "left", "right") > 1 && shared(b, "top", "bottom") > 3)
          found.push(`“${a.text}” hits “${b.text}”`);
    });
  for (const canvas of visible("canvas")) {
    if (canvas.width < 2 * canvas.getBoundingClientRect().width - 4) found.push("a chart is blurred");
    check(canvas.texts ?? [], { left: 0, top: 0, right: canvas.width, bottom: canvas.height });
  }
  const boxed = (one) => ({ text: one.textContent, ...one.getBoundingClientRect().toJSON() });
  for (const stage of visible(".stage"))
    check([...stage.querySelectorAll("text, .handle span")].filter((one) => one.checkVisibility()).map(boxed), {
      ...boxed(stage.parentElement),
      top: boxed(stage).top - 2,
    });
  for (const one of visible(".card, .prose, .results, .steps, button, h1, h2, h3, p"))
    if (one.clientWidth && one.scrollWidth > one.clientWidth + 2 && getComputedStyle(one).textOverflow !== "ellipsis")
      found.push(`“${one.textContent.slice(0, 40)}” overflows its ${one.tagName} ${one.className}`);
  return found;
}

let count = 0;

async function inspect(lab, name) {
  const { page } = lab;
  for (const [index, size] of SIZES.entries()) {
    // The theme changes no layout, so the two take turns.
    const colorScheme = (count + index) % 2 ? "dark" : "light";
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const frame = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30))));
    await frame().then(frame);
    await lab.idle();
    const found = await page.evaluate(flaws);
    if (index < 2 && !process.env.NO_AXE) {
      const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
      const { violations } = await new AxeBuilder({ page }).setLegacyMode().withTags(tags).analyze();
      found.push(...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`));
    }
    expect.soft(found, `${name} at ${size.width} px, ${colorScheme}`).toEqual([]);
    if (folder) await page.screenshot({ path: join(folder, `${name} ${size.width}.png`), fullPage: !index });
  }
  count++;
}

test.beforeEach(({ page }) => page.addInitScript(recordText));

for (const { slug, steps } of lessons) {
  test(`the lesson ${slug} fits every screen`, async ({ lab, page }) => {
    for (const step of folder ? Array.from({ length: steps }, (_, index) => index + 1) : [2, steps - 2]) {
      await page.goto(`#/lessons/${slug}/${step}`);
      await lab.idle();
      if (await page.getByRole("button", { name: "Reveal", exact: true }).count()) await lab.click("Reveal");
      await inspect(lab, `${slug} ${step}`);
    }
  });
}

test("the lab's tabs fit every screen", async ({ lab, page }) => {
  const choosing = {
    kind: "select",
    metric: "rmse",
    split: forward(150, 50),
    models: [{ kind: "ols" }, { kind: "knn" }],
  };
  for (const model of [{ kind: "bagging", model: { kind: "ols" } }, choosing]) {
    await lab.open(walk(forward(300, 70, { purge: 5 }), model));
    for (const tab of await page.getByRole("tab").allTextContents()) {
      if (model === choosing && !/Point|Scores/.test(tab)) continue;
      await lab.click(tab, "tab");
      await lab.panel.scrollIntoViewIfNeeded();
      await inspect(lab, `lab ${model.kind} ${tab}`);
    }
  }
});

test("the other pages fit every screen", async ({ lab, page }) => {
  for (const name of ["", "lessons", "teaching"]) {
    await page.goto(`#/${name}`);
    await lab.idle();
    await inspect(lab, `page ${name}`);
  }
  await page.goto(await lab.region("Signal or noise?").getByRole("link").getAttribute("href"));
  await inspect(lab, "page sign-in");
  await page.getByRole("textbox", { name: "Student ID" }).fill("ab123");
  await lab.click("Begin");
  await inspect(lab, "page homework");
  await lab.open();
  await lab.upload(series("prices.csv"));
  await inspect(lab, "page upload");
  for (const item of ["Link for a class…", "Printable report"]) {
    await lab.click("Export");
    await lab.click(item, "menuitem");
    await inspect(lab, `page ${item}`);
  }
  await lab.click("Present");
  await inspect(lab, "page talk");
  await lab.click("Next slide");
  await inspect(lab, "page talk, with a chart");
});
