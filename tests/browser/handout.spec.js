import { execFileSync } from "node:child_process";
import { built, expect, series, test } from "./lab.js";

test("the single file reads an upload, keeps it, and holds the examples @on-disk", async ({ lab, page }) => {
  await lab.open();
  await lab.upload(series("prices.csv"));
  await page.reload();
  await lab.idle();
  await lab.expectReplays(["predictions"], [series("prices.csv")]);
  await lab.click("Examples");
  await page.getByRole("combobox", { name: "Example" }).selectOption({ index: 1 });
  await lab.idle();
  await lab.expectReplays(["scores"]);
});

test("its links name a site and never this computer, and open when pasted @only-on-disk", async ({ lab, page }) => {
  await lab.open();
  await lab.set("Horizon", 7);
  await page.getByRole("button", { name: "Export" }).click();
  await lab.click("Link for a class…", "menuitem");
  const card = lab.region("Link for a class");
  await page.evaluate(() => (navigator.clipboard.writeText = async (text) => (window.copied = text)));
  const copy = async () => {
    await card.locator(".copy").click();
    return page.evaluate(() => window.copied);
  };
  const link = await copy();
  expect(link).toMatch(/^hindsight\.html#\/lab\?e=/);
  await card.getByRole("textbox", { name: "Site" }).fill("example.edu/fin/");
  await page.keyboard.press("Enter");
  expect(await copy()).toBe(link.replace("hindsight.html", "https://example.edu/fin/"));
  await lab.click("Lessons", "link");
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, link);
  await expect(lab.field("Horizon")).toHaveValue("7");
});

test("the zip holds the whole site", () => {
  const listing = execFileSync("zip", ["-sf", built("handout/hindsight.zip")], { encoding: "utf8" });
  for (const part of [" index.html", " engine_bg.wasm", " reader.js", " examples/fx_panel_monthly.csv"])
    expect(listing).toContain(part);
});
