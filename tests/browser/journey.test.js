// What a new user does: from a file to a plotted model, a prediction and an export.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import {
  chooseFile,
  dropFile,
  fit,
  fitElsewhere,
  loadExample,
  option,
  pageTest,
  press,
  runCurl,
  saved,
} from "./harness.js";

const customers = readFileSync("examples/customers.csv", "utf8");

pageTest("a dropped file becomes a plotted model and a prediction", async (page) => {
  await dropFile(page, "#drop", "customers.csv", customers);
  await page.getByText("1,000 rows, 7 columns").waitFor();
  const column = (name) => page.locator("#columns li", { hasText: name });
  assert.match(await column("contract").innerText(), /monthly, one_year, two_year/);
  assert.match(await column("monthly_charges").innerText(), /\d+ missing/);
  assert.equal(await column("customer_id").getByRole("checkbox").isChecked(), false);

  await column("internet").getByRole("checkbox").uncheck();
  await page.getByRole("combobox", { name: "Method" }).selectOption("Firth");
  const model = await fit(page);
  assert.deepEqual([model.type, model.method, model.target], ["logistic", "firth", "Churn"]);
  assert.deepEqual(model.features, ["tenure", "contract", "monthly_charges", "support_calls"]);
  assert.ok((await page.locator(".report .points circle").count()) >= model.rows.used);

  await press(page, "Predict", "tab");
  await page.locator("#predict-form").getByLabel("tenure").fill("3");
  await page.locator("#predict-form").getByLabel("contract").selectOption("one_year");
  await press(page, "Predict");
  const shown = await page.locator(".answer").innerText();
  assert.match(await page.innerText("#curl-command"), /"tenure":3,"contract":"one_year"/);
  const { probabilities } = await runCurl(page);
  assert.ok(shown.includes(`${(100 * probabilities[0]).toFixed(1)}% chance of Yes`), shown);
  assert.match(shown, /95% confidence interval/);
});

pageTest("each example fits, and its curl command fits the same model", async (page) => {
  for (const example of ["customers", "houses", "exams", "calibration"]) {
    await loadExample(page, example);
    const model = await fit(page);
    assert.deepEqual((await runCurl(page)).coefficients, model.coefficients);
    await press(page, "Predict", "tab");
    await press(page, "Predict");
    assert.match(await page.locator(".answer").innerText(), /95% \w+ interval/);
  }
});

pageTest("dates, booleans and long ids reach the model as the form shows them", async (page) => {
  const rows = Array.from({ length: 90 }, (_, n) => {
    const [day, kind] = [`2024-01-${10 + (n % 19)}`, ["a", "b", "c"][((n * n) % 7) % 3]];
    return [day, `${day} 1${n % 10}:30:00`, n % 4 === 0, 9007199254740992n + BigInt(n % 2), kind];
  });
  await chooseFile(
    page,
    "#table-file",
    "kinds.csv",
    ["day,seen,new,shop,kind", ...rows].join("\n"),
  );
  await page.getByText("More options").click();
  await option(page, "categorical").selectOption("shop");
  assert.equal((await fit(page)).type, "multinomial");
  await press(page, "Predict", "tab");
  const field = (name) => page.locator(`#predict-form [data-name=${name}]`);
  await field("day").fill("2024-01-20");
  await field("seen").fill("2024-01-20T15:45");
  await field("new").selectOption("true");
  await field("shop").selectOption("9007199254740993");
  await press(page, "Predict");
  assert.equal(
    await page
      .locator(".answer")
      .innerText()
      .then((text) => text.match(/%/g).length),
    3,
  );
  const sent =
    '{"day":"2024-01-20","seen":"2024-01-20T15:45","new":true,"shop":"9007199254740993"}';
  assert.ok((await page.innerText("#curl-command")).includes(sent));
  assert.deepEqual((await runCurl(page)).warnings, []);
});

pageTest("a file is scored, and the report is saved", async (page) => {
  await press(page, "customers");
  await fit(page);
  await page.getByLabel("Plot against").selectOption("tenure");
  await page
    .locator(".report svg title", { hasText: "against tenure" })
    .waitFor({ state: "attached" });
  const report = await saved(page, "Save the report");
  assert.match(String(report.content), /^<!doctype html>.*against tenure/s);

  await press(page, "Predict", "tab");
  await chooseFile(page, "#score-file", "new.csv", customers);
  const lines = String((await saved(page, "Save scored-new.csv")).content)
    .trim()
    .split(/\r?\n/);
  assert.equal(lines.length, 1001);
  assert.match(lines[0], /^customer_id,tenure,.*,prediction,probability,lower,upper,warning$/);
  assert.ok(lines[1].startsWith(customers.split("\n")[1]));
});

pageTest("models are browsed, named, exported, deleted and imported", async (page, url) => {
  for (let count = 0; count < 26; count++) await fitElsewhere(url, "type=linear&target=y");
  await press(page, "Models", "link");
  await press(page, "Show older models");
  await page.locator("#model-list a").nth(25).click();
  await page.locator(".report .equation", { hasText: "2.5" }).waitFor();
  const address = page.url().replace("#", "v1/");

  await press(page, "Name and export", "tab");
  await page.getByLabel("New name").fill("line");
  await press(page, "Add the name");
  await page.locator("#names", { hasText: "line" }).waitFor();
  assert.ok(address.endsWith((await (await fetch(`${url}/v1/aliases/line`)).json()).model));
  for (const format of ["json", "onnx", "sql"]) {
    const exported = await fetch(`${address}/export?format=${format}`);
    const content = Buffer.from(await exported.arrayBuffer());
    assert.deepEqual(await saved(page, format.toUpperCase()), { name: `line.${format}`, content });
  }

  assert.ok(await page.getByRole("button", { name: "Delete this model" }).isDisabled());
  await press(page, "Remove the name line");
  await page.locator("#names li").waitFor({ state: "detached" });
  const { name, content } = await saved(page, "JSON");
  assert.equal(name, `y-linear-${address.slice(-8)}.json`);
  await press(page, "Delete this model");
  await page.getByRole("heading", { name: "Models" }).waitFor();
  assert.equal((await fetch(address)).status, 404);

  await chooseFile(page, "#import-file", name, content);
  await page.locator(".report .equation", { hasText: "2.5" }).waitFor();
});
