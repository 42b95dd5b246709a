// The report as the page shows it, and the viewer at /docs.

import assert from "node:assert/strict";

import { chooseFile, csv, fit, loadExample, noise, pageTest, press } from "./harness.js";

const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

pageTest("only features that can be plotted are offered", async (page) => {
  const rows = csv("upstairs,downstairs,total,street,y", 90, (n) => [
    n % 7,
    n % 11,
    (n % 7) + (n % 11),
    `s${n % 30}`,
    n + noise(n),
  ]);
  await chooseFile(page, "#table-file", "floors.csv", rows);
  await fit(page);
  const offered = await page.locator("#report-feature option").allInnerTexts();
  assert.deepEqual(offered, ["Automatic", "upstairs", "downstairs"]);
});

pageTest(
  "the report names the positive class, the threshold and the reference levels",
  async (page) => {
    await loadExample(page, "customers");
    await fit(page);
    const text = await page.innerText(".report");
    assert.match(text, /positive class is Churn = Yes\. .* threshold, 0\.5\./);
    assert.match(text, /reference level: contract = monthly; internet = dsl\./);
  },
);

pageTest("a long equation and long warnings leave the plots in sight", async (page) => {
  const names = Array.from({ length: 60 }, (_, n) => `a_rather_long_name_${n}`);
  const rows = csv([...names, "y"], 99, (n) => [
    ...names
      .map((_, place) => (n === place ? "" : noise(30 * n + (place % 30))))
      .map((cell, place) => (place % 4 ? cell || 0 : cell)),
    n,
  ]);
  await chooseFile(page, "#table-file", "wide.csv", rows);
  const { warnings } = await fit(page);
  const { y } = await page.locator(".plots > svg").first().boundingBox();
  assert.ok(y < 0.7 * page.viewportSize().height, `${y}`);
  await page.locator(".report .warnings summary").click();
  assert.equal(await page.locator(".report .warning:visible").count(), warnings.length);
});

pageTest(
  "on a phone, a plot's text is large enough, whole, and tells its levels apart",
  async (page) => {
    const level = (n) =>
      `Département des très longs noms ${["Nord", "Sud", "Est"][n % 3]} de la même région viticole`;
    const header = "MONTHLY_WHOLESALE_VOLUME_2024,region,The weight at harvest in kilogrammes";
    await chooseFile(
      page,
      "#table-file",
      "long.csv",
      csv(header, 60, (n) => [n, level(n), n + 9 * noise(n)]),
    );
    await fit(page);
    await page.getByLabel("Plot against").selectOption("region");
    await page.locator("svg title", { hasText: "against region" }).waitFor({ state: "attached" });
    const plots = await page.locator(".plots > svg").evaluateAll((all) =>
      all.map((svg) => {
        const frame = svg.getBoundingClientRect();
        return [...svg.querySelectorAll("text")].map((text) => {
          const { left, right, top, bottom } = text.getBoundingClientRect();
          return {
            text: text.textContent,
            kind: text.getAttribute("class"),
            size:
              (parseFloat(getComputedStyle(text).fontSize) * frame.width) /
              svg.viewBox.baseVal.width,
            isWhole:
              left >= frame.left &&
              right <= frame.right &&
              top >= frame.top &&
              bottom <= frame.bottom,
          };
        });
      }),
    );
    assert.equal(plots.length, 5);
    assert.deepEqual(
      plots.flat().filter(({ size, isWhole }) => size < 11 || !isWhole),
      [],
    );
    const labels = (plot, axis) => plot.filter(({ kind }) => kind === axis).map(({ text }) => text);
    assert.equal(new Set(labels(plots[0], "x")).size, 3);
    assert.equal(new Set(labels(plots[4], "y")).size, 3);
  },
  phone,
);

pageTest(
  "a prediction's warning is brought on screen",
  async (page) => {
    await loadExample(page, "customers");
    await fit(page);
    await press(page, "Predict", "tab");
    await page.locator("#predict-form").getByLabel("tenure").fill("900");
    await page.keyboard.press("Enter");
    const warning = await page.locator("#prediction .warning").boundingBox();
    assert.ok(
      warning.y > 0 && warning.y + warning.height < (await page.locator("#curl").boundingBox()).y,
    );
  },
  phone,
);

pageTest("the examples at /docs work as they stand", async (page, url) => {
  await page.goto(`${url}/docs`);
  const tryOut = async (id) => {
    const operation = page.locator(`#operations-models-${id}`);
    await operation.locator(".opblock-summary-control").click();
    await operation.getByRole("button", { name: "Try it out" }).click();
    return operation;
  };
  const execute = async (operation) => {
    const answer = page.waitForResponse(/\/v1\/models/);
    await operation.getByRole("button", { name: "Execute" }).click();
    return (await answer).status();
  };
  assert.equal(await execute(await tryOut("import")), 201);

  const fitting = await tryOut("fit");
  assert.equal(await execute(fitting), 201);
  await fitting.locator("textarea").fill('{"type":"linear","x":[1],"y":[]}');
  assert.equal(await execute(fitting), 422);
  await fitting.getByLabel("Request content type").selectOption("multipart/form-data");
  await fitting.locator("input[type=file]").setInputFiles("examples/exams.csv");
  await fitting.locator("[data-param-name=type] select").selectOption("logistic");
  await fitting.locator("[data-param-name=target] input").fill("pass");
  assert.equal(await execute(fitting), 201);
});
