import { expect, file, forward, mark, rows, saved, test, walk } from "./lab.js";

test("a link carries a task as text, and locks and hides steps", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70)));
  await lab.menu("Link for a class…");
  await page.getByRole("textbox", { name: "Title" }).fill("Week <b>1</b>");
  await page.getByRole("textbox", { name: "Task" }).fill("Beat it.");
  const share = lab.region("Link for a class");
  await share.getByRole("group", { name: "Data" }).getByRole("button", { name: "Hidden" }).click();
  await share.getByRole("group", { name: "Validation" }).getByRole("button", { name: "Locked" }).click();
  await expect(share.getByRole("button", { name: "QR code" })).toBeVisible();
  await page.goto(await share.getByRole("link").getAttribute("href"));
  await expect(lab.region("Task")).toHaveText("Week <b>1</b>Beat it.");
  await expect(lab.region("Data")).toHaveCount(0);
  await expect(lab.field("Purge")).toBeDisabled();
  await lab.idle();
  await page.locator(".handle.test").press("ArrowRight");
  await expect(lab.alert).toContainText("locks the step “Validation”");
  await lab.set("Horizon", 5);
  await page.reload();
  await expect(lab.region("Task")).toContainText("Beat it.");
  await expect(lab.field("Horizon")).toHaveValue("5");
});

test("homework goes from the guide's link to one table for marking", async ({ lab, page }) => {
  await page.goto("#/teaching");
  await page.goto(await lab.region("Signal or noise?").getByRole("link").getAttribute("href"));
  page.on("dialog", (dialog) => dialog.accept());
  const [task, files] = [lab.region("Task"), []];
  for (const [id, model] of [
    ["AB 123", "Ridge regression"],
    ["cd456", "Nearest neighbours"],
  ]) {
    await page.getByRole("textbox", { name: "Student ID" }).fill(id);
    await lab.click("Begin");
    await expect(task).toContainText("tried 1 configuration");
    await expect(lab.headline).not.toContainText("fresh data");
    await lab.choose("Model", model);
    await page.reload();
    await expect(task).toContainText("tried 2 configurations");
    await lab.click("A signal");
    await lab.click("Open the sealed test");
    await page.reload();
    await expect(task.getByRole("status")).toContainText("In the sealed test");
    await expect(task.getByRole("button", { name: "Open the sealed test" })).toHaveCount(0);
    const sealed = (await task.getByRole("status").textContent()).match(/ratio of (\S+) and/)[1];
    files.push({ sealed, ...file(`${id}.json`, await saved(page, task.getByRole("button", { name: "Download" }))) });
    await lab.click("Not you?");
  }
  await lab.open();
  const all = [...files.map(({ name, buffer }) => file(name, buffer)), file("essay.json", "{")];
  await lab.upload(...all);
  for (const [index, { sealed }] of files.entries())
    await expect(lab.region("Marks").locator("tbody tr").nth(index)).toContainText(sealed);
  const csv = String(await saved(page, page.getByRole("button", { name: "Download marks" })));
  expect(csv).toBe(mark(all));
  const [first, second] = rows(csv);
  expect(first).toMatchObject({ student: "ab123", tried: "2", sees_signal: "true", flags: "" });
  expect(first.sealed_sharpe).not.toBe(second.sealed_sharpe);
  await expect(lab.region("Marks")).toContainText("not a homework file");
});

test("a talk shows one view at a time, and the truth only once revealed", async ({ lab, page }) => {
  await lab.open();
  await lab.click("Present");
  await expect(lab.headline).not.toContainText("fresh data");
  await expect(lab.region("Who sees what")).toBeVisible();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await expect(lab.region("Who sees what")).toHaveCount(0);
  await expect(lab.region("Claim against truth")).toContainText("The truth is hidden");
  await page.keyboard.press("t");
  await expect(lab.headline).toContainText("On fresh data");
  await page.keyboard.press("Escape");
  await expect(lab.region("Settings")).toBeVisible();
});

test("charts save as pictures with their marks, and a report holds the settings", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70, { purge: 3 })));
  for (const figure of [lab.chart("Cumulative profit"), lab.region("Who sees what")]) {
    const svg = String(await saved(page, figure.getByRole("button", { name: "Save as SVG" })));
    const read = (svg) => {
      const picture = new DOMParser().parseFromString(svg, "image/svg+xml");
      return [picture.querySelector("text").textContent, picture.querySelectorAll("path, polyline").length];
    };
    const [title, lines] = await page.evaluate(read, svg);
    expect(title).toMatch(/(Cumulative profit|Who sees what) ⚠ purge too short/);
    expect(lines).toBeGreaterThan(5);
    expect(svg).not.toContain("var(--");
    const png = await saved(page, figure.getByRole("button", { name: "Save as PNG" }));
    expect([String(png.subarray(1, 4)), png.length > 10_000]).toEqual(["PNG", true]);
  }
  await lab.menu("Printable report");
  await expect(page.getByRole("article")).toContainText(
    /over 20 periods.*purge 3.*⚠ purge too short.*What luck gives/i,
  );
  await lab.expectDrawn("Cumulative profit");
});

test("a run downloads as a script, or says why it cannot", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70)));
  for (const [item, name] of [
    ["Python script", "backtest.py"],
    ["R script", "backtest.R"],
  ]) {
    const zip = await lab.export(item);
    for (const part of [name, "rows.csv", "splits.csv"]) expect(zip).toContain(part);
  }
  await lab.choose("Model", "Neural network");
  expect(await lab.export("Python script")).toContain("backtest.py");
  await lab.open(
    walk(forward(300, 70), {
      kind: "select",
      rule: "record",
      metric: "rmse",
      models: [{ kind: "ols" }, { kind: "mean" }],
    }),
  );
  await lab.menu("Python script");
  await expect(page.getByRole("alert")).toContainText("record");
});
