// What is fitted is what the form shows, and the form keeps what the user chose.

import assert from "node:assert/strict";

import {
  chooseFile,
  csv,
  fit,
  loadExample,
  noise,
  option,
  pageTest,
  press,
  problemAtFocus,
  unfold,
} from "./harness.js";

const cars = csv("mpg,power,weight,load,origin", 40, (n) => {
  const power = ["?", "-999", "NA"][n] ?? 60 + n;
  return [
    30 - n / 4 + noise(n),
    power,
    900 + 500 * noise(n + 50),
    1 + (n % 3),
    ["eu", "us", "jp", "NA"][n % 4],
  ];
});
const box = (page, name) => page.locator(`#columns [data-name="${name}"]`);

pageTest("choices outlast a reading option and a mended file", async (page) => {
  await chooseFile(page, "#table-file", "cars.csv", cars);
  await option(page, "target").selectOption("mpg");
  await box(page, "weight").uncheck();
  await unfold(page, "#fit-form");
  await option(page, "weights").selectOption("load");
  await unfold(page, "#table-form");
  // The wrong delimiter leaves one column, for a moment.
  await option(page, "delimiter", "#table-form").selectOption(";");
  await page.getByText("1 column").waitFor();
  await option(page, "delimiter", "#table-form").selectOption("");
  await page.getByText("5 columns").waitFor();
  await option(page, "na_values", "#table-form").fill("-999");
  const chosen = ({ target, features, options }) => [target, features, options.weights];
  const model = await fit(page);
  assert.deepEqual(chosen(model), ["mpg", ["power", "origin"], "load"]);
  // -999 is missing as well as NA and ?, not in their place.
  assert.deepEqual([model.inputs[0].min, model.inputs[1].levels], [64, ["eu", "jp", "us"]]);

  await chooseFile(page, "#table-file", "cars.csv", `${cars}\n20,99,1000,1,eu`);
  await page.getByText("41 rows").waitFor();
  const mended = await fit(page);
  assert.deepEqual([chosen(mended), mended.inputs[0].min], [chosen(model), 64]);

  await chooseFile(page, "#table-file", "other.csv", cars.replace("load", "cargo"));
  await page.getByText('Weights was "load"').waitFor();
  assert.equal(await option(page, "target").inputValue(), "mpg");
  assert.equal(await option(page, "na_values", "#table-form").inputValue(), "");
  await press(page, "Use them here too");
  assert.equal(await option(page, "na_values", "#table-form").inputValue(), "-999");
});

pageTest("NA can be a level, and an unrelated table starts afresh", async (page) => {
  await loadExample(page, "houses");
  await unfold(page, "#fit-form");
  await option(page, "penalty").selectOption("ridge");
  await chooseFile(
    page,
    "#table-file",
    "regions.csv",
    csv("region,y", 30, (n) => [["EU", "NA"][n % 2], n]),
  );
  await unfold(page, "#table-form");
  await option(page, "usual_missing", "#table-form").selectOption("Are values");
  await page.locator("#columns li", { hasText: "EU, NA" }).waitFor();
  const { inputs, options } = await fit(page);
  assert.deepEqual(
    [inputs[0].levels, options.penalty, options.formula],
    [["EU", "NA"], undefined, undefined],
  );
});

pageTest("a first row that looks like data is asked about", async (page) => {
  const rows = csv("19,female,16884.924", 20, (n) => [
    20 + n,
    ["male", "female"][n % 2],
    900 * n + noise(n),
  ]);
  await chooseFile(page, "#table-file", "bare.csv", rows);
  await page.getByText("The first row looks like data: 19, female").waitFor();
  assert.equal(await page.isVisible("#fit-form"), false);
  await press(page, "It is data");
  await page.getByText("21 rows").waitFor();
  assert.equal((await fit(page)).target, "x3");

  await chooseFile(
    page,
    "#table-file",
    "years.csv",
    csv("2020,2021", 9, (n) => [n, n + noise(n)]),
  );
  await press(page, "It names the columns");
  assert.equal((await fit(page)).target, "2021");
  await chooseFile(page, "#table-file", "more.csv", "2020,2021,2022\n1,2,3\n2,2,5");
  await page.locator("#columns li", { hasText: "2022" }).waitFor();
});

pageTest("with a formula, the target, type and features are the formula's", async (page) => {
  await loadExample(page, "customers");
  const shown = () =>
    Promise.all(["target", "type"].map((name) => option(page, name).inputValue()));
  assert.deepEqual(await shown(), ["Churn", "logistic"]);
  await option(page, "formula").fill("log(monthly_charges) ~ tenure + internet");
  assert.deepEqual(await shown(), ["monthly_charges", "linear"]);
  const ticked = await page.locator("#columns label:has(:checked) .name").allInnerTexts();
  const { target, type, features } = await fit(page);
  assert.deepEqual([target, type, features], [...(await shown()), ticked]);
});

pageTest("only the options that apply are shown and sent", async (page) => {
  await loadExample(page, "exams");
  await unfold(page, "#fit-form");
  assert.equal(await option(page, "alpha").isVisible(), false);
  await option(page, "threshold").fill("0,3");
  assert.equal((await fit(page)).threshold, 0.3);
  await option(page, "type").selectOption("linear");
  assert.equal(await option(page, "threshold").isVisible(), false);
  assert.equal((await fit(page)).type, "linear");
});

pageTest("many features are searched, and ticked together", async (page) => {
  const names = Array.from({ length: 80 }, (_, n) => `${n % 20 ? "room" : "porch"}_${n}`);
  const rows = csv([...names, "price"], 30, (n) =>
    [...names, ""].map((_, place) => noise(81 * n + place)),
  );
  await chooseFile(page, "#table-file", "wide.csv", rows);
  await press(page, "Tick none");
  await page.getByLabel("Find a column").fill("PORCH");
  assert.equal(await page.locator("#columns li:visible").count(), 4);
  await press(page, "Tick all");
  assert.deepEqual((await fit(page)).features, ["porch_0", "porch_20", "porch_40", "porch_60"]);
});

pageTest("a message leads to the control that mends it", async (page) => {
  const rows = csv("température,y", 9, (n) => [n === 4 ? "inconnu" : n, 2 * n + noise(n)]);
  await chooseFile(page, "#table-file", "old.csv", Buffer.from(rows, "latin1"));
  const message = await problemAtFocus(page, "[name=charset]");
  assert.match(message, /Encoding: Western/);
  assert.doesNotMatch(message, /charset|Content-Type/);
  await option(page, "charset", "#table-form").selectOption("windows-1252");
  await press(page, "Fit the model");
  assert.doesNotMatch(await problemAtFocus(page, "[data-name=température]"), /na_values/);
  await page.locator(".problem").getByRole("button", { name: "Missing values" }).click();
  await page.keyboard.type("inconnu\n");
  await page.getByText("1 missing").waitFor();
  assert.deepEqual((await fit(page)).features, ["température"]);

  await page.evaluate(() => (location.hash = "models/nothing"));
  assert.doesNotMatch(await page.innerText("#opening .problem"), /\/v1\//);
});
