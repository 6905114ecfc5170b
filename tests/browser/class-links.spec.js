// A link for a class holds, and homework is known by its contents.
import { Lab, expect, file, forward, mark, rows, saved, series, test, walk, zipped } from "./lab.js";

async function write(lab, { title = "Week 1", locked = [], homework = false } = {}) {
  await lab.menu("Link for a class…");
  const card = lab.region("Link for a class");
  await card.getByRole("textbox", { name: "Title" }).fill(title);
  for (const name of locked) await card.getByRole("group", { name }).getByRole("button", { name: "Locked" }).click();
  if (homework) await card.getByLabel("Homework").check();
  await lab.idle();
  return card;
}

const linkOn = (card) => card.getByRole("link").getAttribute("href");

async function visit(lab, link) {
  await lab.page.goto("about:blank");
  await lab.page.goto(link);
  await lab.idle();
}

async function signIn(lab, id) {
  await lab.page.getByRole("textbox", { name: "Student ID" }).fill(id);
  await lab.click("Begin");
}

const STEPS = ["Data", "Target and features", "Validation", "Model"];

test("the card outlasts Close, and the header copies its link", async ({ lab, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await lab.open(walk(forward(300, 70)));
  const card = await write(lab, { locked: ["Validation"] });
  const link = await linkOn(card);
  await card.getByRole("button", { name: "Close" }).click();
  await lab.menu("Link for a class…");
  expect(await linkOn(card)).toBe(link);
  await page.getByRole("banner").getByRole("button", { name: "Copy link" }).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(link.slice(link.indexOf("#")));
});

test("a locked link forgives punctuation, keeps its runs, and is refused when cut", async ({ lab, page }) => {
  await lab.open(walk(forward(300, 70)));
  await lab.click("Pin run");
  await lab.choose("Model", "Ridge regression");
  const link = new URL(await linkOn(await write(lab, { locked: STEPS })), page.url()).href;
  for (const ending of [".", ").", ","]) {
    await visit(lab, link + ending);
    await expect(lab.field("Purge")).toBeDisabled();
  }
  await expect(page.getByRole("button", { name: /^Remove run/, disabled: false })).toHaveCount(0);
  for (const end of [link.length - 9, link.indexOf("&e=") + 1, link.indexOf("&e="), link.indexOf("b=") + 9]) {
    await visit(lab, link.slice(0, end));
    await expect(lab.headline).toHaveText("This link cannot be opened");
    await expect(lab.region("Settings")).toHaveCount(0);
  }
});

test("a second assignment with the same title, and the next student, start clean", async ({ lab, page }) => {
  page.on("dialog", (dialog) => dialog.accept());
  await lab.open();
  await page.getByRole("combobox", { name: "World" }).selectOption("mystery");
  await lab.idle();
  const card = await write(lab, { homework: true });
  const first = new URL(await linkOn(card), page.url()).href;
  await lab.set("Train", 333);
  const second = new URL(await linkOn(card), page.url()).href;
  await visit(lab, first);
  await signIn(lab, "ab");
  const start = lab.linked.runs;
  await lab.click("Export");
  await expect(page.getByRole("menuitem", { name: /Link for a class|Embed/ })).toHaveCount(0);
  await page.keyboard.press("Escape");
  await lab.choose("Model", "Nearest neighbours");
  await lab.click("A signal");
  await lab.click("Open the sealed test");
  await lab.click("Not you?");
  await signIn(lab, "cd");
  await expect(lab.region("Task")).toContainText("tried 1 configuration");
  await expect(lab.page.getByRole("combobox", { name: "Model", exact: true })).toHaveValue(start[0].model.kind);
  await lab.click("Not you?");
  await visit(lab, second);
  await signIn(lab, "ab");
  await expect(lab.region("Task")).toContainText("tried 1 configuration");
  await expect(page.getByRole("button", { name: "Open the sealed test" })).toBeVisible();
});

test("homework on the teacher's own data goes from the link to the class chart", async ({ lab, page, browser }) => {
  const whole = series("prices.csv");
  await lab.open();
  await lab.upload(whole);
  const card = await write(lab, { homework: true });
  await card.getByLabel("Cut-off date").fill("2008-12-31");
  await lab.idle();
  const copy = file("prices-students.csv", await saved(page, card.getByRole("button", { name: "students' file" })));
  expect(rows(String(copy.buffer))).toEqual(
    rows(String(whole.buffer))
      .filter(({ date }) => date < "2009")
      .map(({ date, close }) => ({ date, close: String(Number(close)) })),
  );
  const link = new URL(await linkOn(card), page.url()).href;

  const handIns = [];
  for (const [id, model] of [
    ["ab", "Ridge regression"],
    ["cd", "Nearest neighbours"],
  ]) {
    const student = new Lab(await browser.newPage());
    await visit(student, link);
    await signIn(student, id);
    await student.upload(series("other.csv", 2));
    await expect(student.alert).toContainText("needs “prices-students.csv”");
    const [chooser] = await Promise.all([student.page.waitForEvent("filechooser"), student.click("Open the file…")]);
    await chooser.setFiles(copy);
    await student.idle();
    await student.choose("Model", model);
    await student.page.getByRole("textbox", { name: "Your answer" }).fill(`=I trust ${model}.`);
    const download = student.page.getByRole("button", { name: "Download the file to hand in" });
    handIns.push(file(`${id}.json`, await saved(student.page, download)));
    await student.page.close();
  }

  await lab.upload(handIns[0]);
  await lab.upload(zipped("late.zip", handIns));
  await page.reload();
  await lab.idle();
  await expect(lab.region("Marking")).toBeInViewport();
  await expect(lab.region("Marks").locator("tbody tr")).toContainText(["I trust Ridge", "I trust Nearest"]);
  await lab.expectDrawn("The class: claimed against sealed");
  const csv = String(await saved(page, page.getByRole("button", { name: "Download marks" })));
  expect(csv).toBe(mark([...handIns, whole]));
  expect(csv).toBe(mark([zipped("all.zip", handIns), whole]));
  expect(rows(csv)).toMatchObject([
    { student: "ab", tried: "2", flags: "", answer: "'=I trust Ridge regression." },
    { student: "cd", tried: "2", flags: "" },
  ]);
  expect(rows(csv).every(({ sealed }) => Number.isFinite(parseFloat(sealed)))).toBe(true);
  await lab.menu("Link for a class…");
  await lab.click("Open on all dates");
  await expect(lab.notice).toContainText("its score is not the claim");
  await expect(card).toHaveCount(0);
});
