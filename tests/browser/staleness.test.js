// Nothing on the page passes for the result of something that it is not the result of.

import assert from "node:assert/strict";

import {
  chooseFile,
  dropFile,
  fit,
  fitElsewhere,
  holdBack,
  loadExample,
  option,
  pageTest,
  predict,
  press,
} from "./harness.js";

const pointAt = (url, name, { id }) =>
  fetch(`${url}/v1/aliases/${name}`, { method: "PUT", body: JSON.stringify({ model: id }) });
const holder = async (url, name) => (await (await fetch(`${url}/v1/aliases/${name}`)).json()).model;

pageTest("a report is marked once the steps hold something else", async (page) => {
  await loadExample(page, "houses");
  await fit(page);
  const notice = page.locator("#standing");
  assert.match(await page.innerText("#model-facts"), /580 rows of houses\.csv, .*\d:\d\d/);
  assert.equal(await notice.isVisible(), false);

  await option(page, "formula").fill("price ~ nothing");
  await press(page, "Fit the model");
  await page.locator("#fit-form .problem").waitFor();
  await notice.getByText("earlier choices").waitFor();

  await dropFile(page, "#table-title", "other.csv", "a,b\n1,2\n2,5\n3,6");
  await notice.getByText("an earlier table, houses.csv").waitFor();
  await press(page, "Bring its choices back");
  await notice.waitFor({ state: "hidden" });
  assert.match(await option(page, "formula").inputValue(), /^log\(price\)/);
  assert.equal(await page.innerText("#table-name"), "houses.csv");
});

pageTest("an answer goes when its row changes, even one that is on its way", async (page) => {
  await loadExample(page, "exams");
  await fit(page);
  await predict(page);
  const hours = page.locator("#predict-form").getByLabel("hours");
  await hours.fill("9");
  assert.equal(await page.locator(".answer").count(), 0);

  const release = await holdBack(page, /predict/);
  await press(page, "Predict");
  await hours.fill("0");
  release();
  assert.match(await predict(page), /^pass: 0/);
});

pageTest("a slow fit leaves the user where they went", async (page) => {
  await loadExample(page, "exams");
  const release = await holdBack(page, /v1\/models\?type/);
  await press(page, "Fit the model");
  await press(page, "Models", "link");
  await page.getByLabel("Search").fill("pa");
  release();
  await page.getByText("Logistic model of pass is ready.").waitFor();
  await page.locator("#model-list li").waitFor();
  assert.equal(await page.locator("#model-search:focus").inputValue(), "pa");
  await press(page, "Open it", "link");
  await page.locator(".report .points").first().waitFor();
});

pageTest("Back and Forward bring each model back with its own rows", async (page) => {
  for (const example of ["exams", "calibration"]) {
    await loadExample(page, example);
    await fit(page);
  }
  const plot = (text) => page.locator(".report svg title", { hasText: text });
  await page.goBack();
  await plot("pass against hours").waitFor({ state: "attached" });
  await page.goForward();
  await plot("signal against concentration").waitFor({ state: "attached" });

  await page.reload();
  await page.locator("#model-facts", { hasText: "calibration.csv" }).waitFor();
  await page.setInputFiles("#report-file", "examples/calibration.csv");
  await plot("signal against concentration").waitFor({ state: "attached" });
});

pageTest("a cancelled report is drawn on a second try", async (page) => {
  await loadExample(page, "exams");
  await holdBack(page, /\/report\?/);
  await press(page, "Fit the model");
  await page.locator("#report-panel").getByRole("button", { name: "Cancel" }).click();
  await press(page, "Try again");
  await page.locator(".report").waitFor();
});

pageTest("a name that has moved is neither shown nor deleted", async (page, url) => {
  const first = await fitElsewhere(url, "type=linear&target=y&alias=prices");
  const second = await fitElsewhere(url, "type=linear&target=x");
  const name = page.locator("#names li");
  await page.goto(`${url}/#models/prices/manage`);
  await name.waitFor();
  await pointAt(url, "prices", second);
  await press(page, "Remove the name prices");
  await page.getByText("no longer a name of this model").waitFor();
  await name.waitFor({ state: "detached" });
  assert.equal(await page.innerText("#model-id"), first.id);

  // It moves while the user reads the question.
  await pointAt(url, "prices", first);
  await press(page, "Models", "link");
  await page.goBack();
  await page.route(/aliases\/prices/, async (route) => {
    if (route.request().method() === "DELETE") await pointAt(url, "prices", second);
    await route.continue();
  });
  await press(page, "Remove the name prices");
  await page.locator("#name-form .problem").waitFor();
  assert.equal(await holder(url, "prices"), second.id);
});

pageTest("one model is found among many, and Back returns to it", async (page, url) => {
  await fitElsewhere(url, "type=linear&formula=y~log(x)&alias=needle");
  for (let count = 0; count < 40; count++)
    await fitElsewhere(url, `type=linear&target=y&tags=run:${count}`);
  await press(page, "Models", "link");
  await press(page, "Show older models");
  const entries = page.locator("#model-list a");
  await entries.nth(35).click();
  await page.locator(".report").waitFor();
  await page.goBack();
  assert.match(await page.innerText("#model-list a:focus"), /R² 0\.9868 · 3 rows.*run: 4$/);
  const { y } = await entries.nth(35).boundingBox();
  assert.ok(y > 0 && y < page.viewportSize().height);

  await page.getByLabel("Search").fill("needl");
  await entries.getByText("log(x)").waitFor();
  assert.equal(await entries.count(), 1);
  await entries.click();
  await page.locator("#model-facts", { hasText: "needle" }).waitFor();
  await page.goBack();
  assert.equal(await page.getByLabel("Search").inputValue(), "needl");

  await chooseFile(page, "#import-file", "table.csv", "a,b\n1,2");
  await page.locator("#import .problem").waitFor();
});
