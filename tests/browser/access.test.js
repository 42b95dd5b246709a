// The page without a mouse, and on a phone.

import assert from "node:assert/strict";

import { assertAccessible, fit, pageTest, press } from "./harness.js";

async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab never reaches ${target}`);
}

pageTest("the keyboard alone gets from a file to a prediction", async (page) => {
  const chooser = page.waitForEvent("filechooser");
  await tabTo(page, page.locator("#table-file"));
  await page.keyboard.press("Space");
  await (await chooser).setFiles("examples/exams.csv");
  await tabTo(page, page.getByRole("button", { name: "Fit the model" }));
  await page.keyboard.press("Enter");
  await page.locator("#model-title:focus").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Tab");
  await page.keyboard.type("9\n");
  assert.match(await page.locator(".answer").innerText(), /^pass: 1\s+9\d\.\d% chance/);
});

const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

for (const [name, device] of Object.entries({ phone, desktop: {} })) {
  pageTest(
    `every view fits a ${name} and passes the accessibility audit`,
    async (page) => {
      const check = async () => {
        const width = await page.evaluate(() => document.documentElement.scrollWidth);
        assert.equal(width, page.viewportSize().width);
        await assertAccessible(page);
      };
      await check();
      await press(page, "houses");
      await fit(page);
      await check();
      await press(page, "Predict", "tab");
      await press(page, "Predict");
      await page.setInputFiles("#score-file", "examples/houses.csv");
      await page.locator("#scored pre").waitFor();
      await check();
      await press(page, "Name and export", "tab");
      await check();
      await press(page, "Models", "link");
      await page.locator("#model-list a").waitFor();
      await check();
    },
    device,
  );
}

pageTest(
  "the curl command is copied",
  async (page) => {
    await press(page, "exams");
    await press(page, "Copy curl");
    await page.getByRole("button", { name: "Copied" }).waitFor();
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^curl .*v1\/inspect/);
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);
