// What format version 1 left in a browser. Every later release must open it whole, so never rewrite the sample.
import { expect, projectFile, test } from "./lab.js";

const stored = JSON.parse(projectFile("tests/fixtures/version-1/storage.json").buffer);

test("stored uploads, homework and lessons open as they were left", async ({ lab, page }) => {
  await page.route("**/blank", (route) =>
    route.fulfill({ contentType: "text/html", body: '<link rel="icon" href="data:," />' }),
  );
  await page.goto("blank");
  await page.evaluate(async ({ notes, uploads, results }) => {
    Object.assign(localStorage, notes);
    const opening = indexedDB.open("hindsight", 1);
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore("uploads");
      for (const [name, text] of Object.entries(uploads)) store.put(new Blob([text]), name);
      opening.result.createObjectStore("results").put(results, "latest");
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
  }, stored);
  for (const [address, text] of Object.entries(stored.pages)) {
    await page.goto(address);
    await lab.idle();
    for (const part of text) await expect(page.getByRole("main")).toContainText(part);
    await expect(lab.alert).toHaveCount(0);
  }
});
