// Predictions for a typed row and for a file.

import assert from "node:assert/strict";

import {
  chooseFile,
  csv,
  dropFile,
  fit,
  loadExample,
  noise,
  option,
  pageTest,
  predict,
  press,
  problemAtFocus,
  saved,
  unfold,
} from "./harness.js";

const field = (page, name) => page.locator(`#predict-form [data-name=${name}]`);
/** y = 1000 + x, all but exactly. */
const line = csv("x,y", 30, (n) => [n, (1000 + n + (n % 2 ? 0.001 : -0.001)).toFixed(3)]);

async function scoredRows(page, name) {
  const { content } = await saved(page, `Save scored-${name}`);
  const [header, ...rows] = String(content)
    .trim()
    .split(/\r?\n/)
    .map((row) => row.split(","));
  return rows.map((row) => Object.fromEntries(header.map((column, place) => [column, row[place]])));
}

pageTest(
  "a typed number is read as meant, and its answer has the digits that matter",
  async (page) => {
    await chooseFile(page, "#table-file", "line.csv", line);
    await fit(page);
    await press(page, "Predict", "tab");
    for (const [typed, value] of [
      ["9,5", 9.5],
      ["0,125", 0.125],
      ["1,234.5", 1234.5],
      ["1.234,5", 1234.5],
      ["1 234", 1234],
      ["-2e1", -20],
    ]) {
      await field(page, "x").fill(typed);
      await predict(page);
      assert.ok((await page.innerText("#curl-command")).includes(`{"x":${value}}`), typed);
    }
    await field(page, "x").fill("2.4");
    assert.match(await predict(page), /^y: 1,002\.(4|3999)\s+.*: 1,002\.397\d to 1,002\.402\d?$/);
    for (const [typed, refusal] of [
      ["1,234", /1234 or 1\.234/],
      ["0x10", /not a number/],
    ]) {
      await field(page, "x").fill(typed);
      await press(page, "Predict");
      assert.match(await problemAtFocus(page, "[data-name=x]"), refusal);
    }
  },
);

pageTest("the form starts at typical values, and names the scale of its answer", async (page) => {
  const rows = csv("area,zone,y", 41, (n) => [
    n < 40 ? 100 + n : 90_000,
    n % 4 ? "town" : "farm",
    50 + n + noise(n),
  ]);
  await chooseFile(page, "#table-file", "lots.csv", rows);
  await option(page, "formula").fill("I(log(y)) ~ log(area) + zone");
  await fit(page);
  assert.match(await predict(page), /^log\(y\): 4\.\d+/);
  assert.deepEqual(
    [await field(page, "area").inputValue(), await field(page, "zone").inputValue()],
    ["120", "town"],
  );
});

pageTest("a scored file is read by its own options, and never becomes the table", async (page) => {
  await chooseFile(
    page,
    "#table-file",
    "comma.csv",
    `${line.replaceAll(",", ";").replaceAll(".", ",")}\n-999;5`,
  );
  await unfold(page, "#table-form");
  await option(page, "decimal", "#table-form").selectOption("Comma");
  await option(page, "na_values", "#table-form").fill("-999");
  await fit(page);
  await press(page, "Predict", "tab");
  await dropFile(page, "#score-form h2", "point.csv", "x,note\n12.5,a\n2.125,b\n-999,c\n-1,d");
  const predictions = async () =>
    (await scoredRows(page, "point.csv")).map(({ prediction }) => prediction.slice(0, 6));
  assert.deepEqual((await predictions()).slice(0, 3), ["1012.4", "1002.1", ""]);
  assert.equal(await page.innerText("#table-name"), "comma.csv");

  // Its own missing values join those that the model remembers.
  await unfold(page, "#score-form");
  await option(page, "na_values", "#score-form").fill("-1");
  await page.keyboard.press("Tab");
  await page.getByText("2 of 4 rows got no prediction.").waitFor();
});

pageTest(
  "scoring keeps every column, gives intervals, and owns up to failed rows",
  async (page) => {
    await loadExample(page, "houses");
    await fit(page);
    await press(page, "Predict", "tab");
    const spare = Array.from({ length: 120 }, (_, n) => `c${n}`);
    const rows = csv(["", "area,age,garage,district", ...spare, "numéro"], 600, (n) => [
      `r${n}`,
      100,
      5,
      "no",
      n < 7 ? "Centre" : "Moon",
      ...spare.map(() => 1),
      `00${n}`,
    ]);
    await chooseFile(page, "#score-file", "new.csv", rows);
    await page.getByText("593 of 600 rows got no prediction.").waitFor();
    assert.match(await page.innerText("#scored"), /"district".*Moon/);
    const [first] = await scoredRows(page, "new.csv");
    assert.deepEqual([first[""], first.numéro], ["r0", "000"]);
    assert.ok(+first.lower < +first.prediction && +first.prediction < +first.upper);
  },
);
