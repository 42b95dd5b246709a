// Bad input, hostile names, keys and slow fits.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { chooseFile, fit, pageTest, press, problemAtFocus, runCurl } from "./harness.js";
import { scratchDirectory } from "./servers.js";

pageTest("errors stand beside their cause", async (page) => {
  await press(page, "houses");
  await page.locator("[name=formula]").fill("price ~ area +* age");
  await press(page, "Fit the model");
  assert.match(await problemAtFocus(page, "[name=formula]"), /formula/i);

  await page.locator("[name=formula]").fill("");
  await page.getByText("More options").click();
  await page.locator("[name=folds]").fill("many");
  await press(page, "Fit the model");
  assert.match(await problemAtFocus(page, "[name=folds]"), /many/);

  await chooseFile(page, "#table-file", "typo.csv", "a,y\n1,1\n2,3\n3,4\n4,7\n5,8\nsix,9\n");
  await page.getByText("6 rows").waitFor();
  await press(page, "Fit the model");
  assert.match(await problemAtFocus(page, "[data-name=a]"), /six/);

  await chooseFile(page, "#table-file", "gaps.csv", "a,y\n1,1\n2,3\n3,4\n,7\n,8\n,9\n,2\n");
  await page.getByText("7 rows").waitFor();
  await press(page, "Fit the model");
  assert.match(await problemAtFocus(page, "[name=missing]"), /Missing cells: Impute/);

  await chooseFile(page, "#table-file", "cut.json", '[{"a":1},');
  await page.locator("#table-form .problem").waitFor();
  assert.equal(await page.isVisible("#fit-form"), false);
});

pageTest("hostile names stay text, in the page and in the shell", async (page, url, context) => {
  const names = ["<img src=x onerror=alert(1)>", "it's a, \\ $(echo b)", "__proto__"];
  const [target, labels] = ["</h1><script>alert(2)</script>", ["<i>no", "</svg><i>yes"]];
  const rows = Array.from({ length: 40 }, (_, n) =>
    [n % 7, n % 5, labels[n % 2], labels[Number(n % 3 === 0)]].join(),
  );
  const header = [...names, target].map((name) => `"${name}"`).join();
  const cwd = scratchDirectory(context);
  const file = join(cwd, "<i>it's $HOME.csv");
  writeFileSync(file, [header, ...rows].join("\n"));
  await page.setInputFiles("#table-file", file);
  await page.locator("#columns input").nth(1).uncheck();
  assert.deepEqual((await fit(page)).features, [names[0], names[2]]);
  await page.locator("#columns input").nth(1).check();
  const model = await fit(page);
  assert.deepEqual((await runCurl(page, { cwd })).coefficients, model.coefficients);
  assert.equal(await page.innerText("#model-title"), `Logistic model of ${target}`);
  assert.ok((await page.innerText(".report table")).includes(names[0]));

  await press(page, "Predict", "tab");
  await press(page, "Predict");
  assert.match(await page.locator(".answer").innerText(), /chance of <i>no/);
  assert.deepEqual((await runCurl(page)).warnings, []);
  await press(page, "Models", "link");
  await page.locator("#model-list a", { hasText: target }).first().waitFor();
  assert.equal(await page.locator("main :is(script, i, img[onerror])").count(), 0);
});

pageTest(
  "the key is asked for, and never shown",
  async (page) => {
    const give = async (key) => {
      await page.getByLabel("API key", { exact: true }).fill(key);
      await page.keyboard.press("Enter");
    };
    await give("wrong");
    await page.getByRole("alert").getByText("neither").waitFor();
    await give("only-predicts-0123456789");
    await page.getByRole("alert").getByText("can only predict").waitFor();
    await give("opens-everything-0123456789");
    await press(page, "exams");
    await press(page, "Fit the model");
    await page.locator(".report").waitFor();
    assert.doesNotMatch(await page.content(), /opens-everything/);
    const env = { REGRESSD_API_KEY: "opens-everything-0123456789" };
    assert.equal((await runCurl(page, { env })).target, "pass");
    await press(page, "Forget key");
    await page.getByRole("dialog").waitFor();
  },
  { flags: ["--api-key=opens-everything-0123456789", "--predict-key=only-predicts-0123456789"] },
);

pageTest("a slow fit shows the server's progress, and can be cancelled", async (page, url) => {
  // A lasso path over 1,500 levels, for each of many folds, from a small file.
  const rows = Array.from(
    { length: 30_000 },
    (_, n) => `g${n % 1500},${n % 97},${(n * n) % 11 < 4}`,
  );
  await chooseFile(page, "#table-file", "slow.csv", ["group,x,y", ...rows].join("\n"));
  await page.getByText("More options").click();
  await page.locator("[name=penalty]").selectOption("lasso");
  await page.locator("[name=folds]").fill("20");
  await press(page, "Fit the model");
  await page.locator("#fit-form .meter span", { hasText: /^Cross-validating: \d+%$/ }).waitFor();
  const shares = [];
  while (new Set(shares).size < 4) {
    shares.push(await page.locator("#fit-form progress").evaluate((bar) => bar.value));
  }
  assert.deepEqual(
    shares,
    shares.toSorted((a, b) => a - b),
  );
  // It moves long before the first of the twenty folds is done.
  assert.ok(
    shares.some((share) => share > 0 && share < 1 / 20),
    `${shares.at(-1)}`,
  );
  await press(page, "Cancel");
  await page.getByText("Cancelled.").waitFor();
  assert.deepEqual((await (await fetch(`${url}/v1/models`)).json()).models, []);
});
