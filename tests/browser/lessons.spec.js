import { expect, lessons, replay, rows, test } from "./lab.js";

for (const { slug, steps } of lessons) {
  test(`every step of the lesson ${slug} draws, and fills in its figures @on-disk`, async ({ lab, page }) => {
    await page.goto(`#/lessons/${slug}`);
    const [text, results] = [lab.region("Lesson"), lab.region("Results")];
    for (let step = 1; step <= steps; step++) {
      await expect(text).toContainText(`step ${step} of`);
      await lab.idle();
      if (await text.getByRole("button", { name: "Reveal" }).count()) {
        await lab.click("Reveal");
        await expect(text).toContainText(/The answer is −?\d/);
      }
      expect(await text.locator(".figure").allTextContents(), `step ${step}`).not.toContain("…");
      await expect(text).not.toContainText("{{");
      await expect(lab.alert).toHaveCount(0);
      await expect(
        results.locator("canvas, .stage svg, table, .checks").filter({ visible: true }).first(),
      ).toBeVisible();
      for (const answer of await text.locator(".answers li").all()) {
        await answer.getByRole("button").click();
        await expect(answer).toContainText(/(Right|Not quite)\. \S/);
      }
      if (step < steps) await text.getByRole("link", { name: "Next ›" }).click();
    }
    await page.goto("#/lessons");
    await page.reload();
    await expect(page.getByRole("listitem").filter({ hasText: "Done" }).getByRole("link")).toHaveAttribute(
      "href",
      `#/lessons/${slug}`,
    );
  });
}

test("the front page's figures follow its slider, and are those of the lab that it opens", async ({ lab, page }) => {
  await page.goto("");
  await lab.idle();
  const figure = page.locator(".figure").first();
  expect(parseFloat(await figure.textContent())).toBeGreaterThan(70);
  await lab.set("Horizon", 1);
  await lab.click("Another world");
  const shown = await figure.textContent();
  await page.locator(".term").focus();
  await expect(page.getByRole("tooltip")).toBeVisible();
  await lab.click("Open in the lab", "link");
  const [{ value }] = rows(replay(await lab.export("Save experiment"), "scores"));
  expect(shown).toBe(`${(100 * value).toFixed(1)}%`);
  expect(Number(value)).toBeLessThan(0.6);
});

test("a lesson resumes where it was left, and the lab keeps its work meanwhile", async ({ lab, page }) => {
  await lab.open();
  await lab.set("Horizon", 7);
  await lab.click("Lessons", "link");
  await page.getByRole("listitem").nth(1).getByRole("link").click();
  await lab.click("Next ›", "link");
  await lab.click("Lab", "link");
  await expect(lab.field("Horizon")).toHaveValue("7");
  await page.goto("#/lessons/purging");
  await expect(lab.region("Lesson")).toContainText("step 2 of");
  await page.goto("#/lessons/nothing");
  await expect(lab.alert).toContainText("no lesson “nothing”");
});
