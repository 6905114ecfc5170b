// Slides that a clicker can drive, and frames for other pages.
import { Lab, expect, forward, lessons, series, test, walk } from "./lab.js";

/** Whatever is cut off, or can only be reached by scrolling. Runs in the page. */
function outOfSight() {
  const panes = [...document.querySelectorAll("html, main, main > section")].filter(
    (pane) => pane.scrollHeight > pane.clientHeight + 1 || pane.scrollWidth > pane.clientWidth + 1,
  );
  const parts = [...document.querySelectorAll("main :is(p, h1, h2, h3, button, input, canvas, svg, table)")];
  const outside = parts.filter((part) => {
    const { left, top, right, bottom, height } = part.getBoundingClientRect();
    const isSeen = height > 0 && part.checkVisibility();
    return isSeen && (left < -1 || top < -1 || right > innerWidth + 1 || bottom > innerHeight + 1);
  });
  return [...panes, ...outside].map((part) => `${part.tagName} ${part.className} ${part.textContent.slice(0, 30)}`);
}

const SCREENS = [
  { width: 1280, height: 720 },
  { width: 1920, height: 1080 },
];

async function expectFits(page, name) {
  for (const screen of SCREENS) {
    await page.setViewportSize(screen);
    await expect.soft.poll(() => page.evaluate(outOfSight), { message: name, timeout: 2000 }).toEqual([]);
  }
}

for (const { slug, steps, guesses, checks } of lessons) {
  test(`the lesson ${slug} is presented by keys alone, with every answer and nothing out of sight`, async ({
    lab,
    page,
  }) => {
    test.slow();
    await page.goto(`#/lessons/${slug}`);
    await page.getByRole("button", { name: "Present" }).press("Enter");
    const [text, bar] = [lab.region("Lesson"), page.getByRole("group", { name: "Slides" })];
    const slide = () =>
      text.evaluate(
        (pane) =>
          [...pane.querySelectorAll("h2, .box, li.right, .answer b")].length + pane.innerText.replace(/[−+\d.%…]/g, ""),
      );
    const turn = async (key) => {
      const before = await slide();
      await page.keyboard.press(key);
      await expect.poll(slide).not.toBe(before);
      await lab.idle();
    };
    const found = { guesses: 0, checks: 0 };
    const slides = [];
    await lab.idle();
    for (;;) {
      slides.push(await slide());
      await expectFits(page, `${await bar.locator(".note").textContent()}, slide ${slides.length}`);
      found.guesses += await text.getByText(/The answer is −?\d/).count();
      found.checks += await text.getByText("Right.", { exact: true }).count();
      if (await bar.getByRole("link", { name: /lesson/ }).count()) break;
      await turn(["ArrowRight", "PageDown", "Space"][slides.length % 3]);
    }
    expect(found).toEqual({ guesses, checks });
    await page.keyboard.press("ArrowRight");
    await expect(bar).toContainText(`step ${steps} of ${steps}`);
    for (const earlier of slides.slice(-4, -1).reverse()) {
      await turn("PageUp");
      await expect.poll(slide).toBe(earlier);
    }
  });
}

test("a clicker turns the slide and leaves the slider that was touched", async ({ lab, page }) => {
  await lab.open();
  await lab.click("Present");
  const handle = page.locator(".handle.test");
  await handle.focus();
  const before = lab.linked;
  await page.keyboard.press("PageDown");
  await expect(page.getByRole("group", { name: "Slides" })).toContainText("Slide 2");
  expect(lab.linked).toEqual(before);
});

test("a handle follows the pointer on a slide that is scaled up", async ({ lab, page }) => {
  await page.setViewportSize(SCREENS[1]);
  await lab.open(walk(forward(300, 70)));
  await lab.click("Present");
  const handle = page.locator(".handle.test");
  const { x, y, width, height } = await handle.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 60, y + height / 2, { steps: 3 });
  await page.mouse.up();
  await lab.idle();
  expect(Math.abs((await handle.boundingBox()).x - x - 60)).toBeLessThan(4);
});

for (const model of [
  { kind: "bagging", model: { kind: "tree" } },
  { kind: "boosting", model: { kind: "tree" } },
  { kind: "stack", split: { kind: "k-fold", folds: 3 }, models: [{ kind: "ols" }, { kind: "knn" }] },
]) {
  test(`every slide of ${model.kind} in the lab fits the screen`, async ({ lab, page }) => {
    await lab.open(walk(forward(300, 70), model));
    await lab.click("Present");
    const place = page.getByRole("group", { name: "Slides" }).locator(".note");
    for (;;) {
      await lab.idle();
      const text = await place.textContent();
      await expectFits(page, text);
      if (/(\d+) of \1$/.test(text)) break;
      await page.keyboard.press("Space");
    }
    await page.keyboard.press("Space");
    await expect(place).toBeVisible();
  });
}

test("a lesson's step and a view of the lab work inside another page", async ({ lab, page }) => {
  const code = page.getByRole("textbox", { name: "Embed code" });
  await page.goto("#/lessons/purging/3");
  await page.getByText("Embed this step").click();
  const ofLesson = await code.inputValue();
  await lab.open(walk(forward(300, 70)));
  await lab.menu("Embed a view…");
  const ofLab = await code.inputValue();
  await page.route("**/course.html", (route) => route.fulfill({ contentType: "text/html", body: ofLesson + ofLab }));
  await page.goto("course.html");
  for (const frame of [0, 1].map((index) => page.locator("iframe").nth(index).contentFrame())) {
    await expect(frame.getByRole("main")).toHaveAttribute("aria-busy", "false");
    await expect(frame.locator("canvas, .stage svg").first()).toBeVisible();
    await expect(frame.getByRole("banner")).toHaveCount(0);
  }
  const frame = page.locator("iframe").nth(1).contentFrame();
  const picture = () => frame.locator("canvas").evaluate((canvas) => canvas.toDataURL());
  const before = await picture();
  await frame.getByRole("slider", { name: /Horizon/ }).press("Home");
  await expect.poll(picture).not.toBe(before);
});

test("a frame on an uploaded file takes no other in its place", async ({ lab, page, browser }) => {
  await lab.open();
  await lab.upload(series("prices.csv"));
  await lab.menu("Embed a view…");
  const reader = new Lab(await browser.newPage());
  await reader.page.goto(await page.getByRole("link", { name: "Preview" }).evaluate((link) => link.href));
  await reader.idle();
  await reader.upload(series("gold.csv", 2, "gold"));
  await expect(reader.alert).toContainText("needs “prices.csv”");
  await reader.upload(series("prices.csv"));
  await reader.expectDrawn("Claimed");
  await reader.page.close();
});
