// Families, curves and groups, and the questions that can be asked of a model.

import assert from "node:assert/strict";

import {
  assertAccessible,
  chooseFile,
  csv,
  fit,
  loadExample,
  noise,
  option,
  pageTest,
  predict,
  press,
  runCurl,
  saved,
  unfold,
} from "./harness.js";

const claims = csv("region,age,years,claims", 60, (n) => [
  ["north", "south", "west"][n % 3],
  20 + ((7 * n) % 45),
  1 + (n % 4),
  Math.floor(noise(n) * 2.5 * (1 + (n % 4))),
]);
const cells = (page, part) =>
  page.locator(`${part} tbody tr`).first().locator("th, td").allInnerTexts();
const near = (shown, value) =>
  assert.ok(Math.abs(shown.replace(",", "") / value - 1) < 1e-3, `${shown} for ${value}`);

pageTest(
  "a count is offered Poisson's model, and predicted for one unit of exposure",
  async (page) => {
    await chooseFile(page, "#table-file", "claims.csv", claims);
    assert.equal(await option(page, "exposure").isVisible(), false);
    await press(page, "Try Poisson");
    await option(page, "exposure").selectOption("years");
    const { type, features } = await fit(page);
    assert.deepEqual([type, features], ["poisson", ["region", "age"]]);
    const [, mean] = /^claims: (\S+)\s+95% confidence/.exec(await predict(page));
    assert.match(await page.innerText("#curl-command"), /"years":1\}/);
    near(mean, (await runCurl(page)).predictions[0]);
  },
);

pageTest("successes out of trials are predicted as a share", async (page) => {
  await chooseFile(
    page,
    "#table-file",
    "seeds.csv",
    csv("dose,sown,grew", 9, (n) => [n, 20, 2 + 2 * n]),
  );
  await option(page, "type").selectOption("logistic");
  await option(page, "trials").selectOption("sown");
  await fit(page);
  assert.match(
    await predict(page),
    /^grew: 50\.0%\s+95% confidence interval: 4\d\.\d% to 5\d\.\d%$/,
  );
});

pageTest("a curve is fitted by its name, against one feature, or by its formula", async (page) => {
  const rows = csv("tube,conc,rate", 20, (n) => [
    n % 3,
    n + 1,
    (200 * (n + 1)) / (n + 5) + noise(n),
  ]);
  await chooseFile(page, "#table-file", "enzyme.csv", rows);
  await option(page, "type").selectOption("Curve");
  await option(page, "curve").selectOption("michaelis_menten");
  await page.getByRole("radio", { name: "conc" }).check();
  const named = await fit(page);
  assert.deepEqual([named.features, Math.round(named.coefficients[1].estimate)], [["conc"], 4]);
  assert.doesNotMatch(await page.textContent(".plots"), /collinear/);
  await option(page, "formula").fill("rate ~ v * conc / (k + conc)");
  await option(page, "start").fill("v,k:1");
  near(String((await fit(page)).coefficients[1].estimate), named.coefficients[1].estimate);
  assert.match(await predict(page), /prediction interval/);
});

pageTest("groups are listed, opened one by one, and saved", async (page) => {
  await chooseFile(page, "#table-file", "claims.csv", `${claims}\nisland,30,1,`);
  await unfold(page, "#fit-form");
  await option(page, "by").selectOption("region");
  await fit(page);
  await press(page, "Groups", "tab");
  assert.match(await page.innerText("#groups-panel .warning"), /^island: /);
  await assertAccessible(page);
  const [name, rows, intercept] = await cells(page, "#groups-panel");
  assert.deepEqual([name, rows], ["north", "20"]);
  near(intercept, (await runCurl(page)).groups[1].coefficients[0].estimate);
  assert.match(String((await saved(page, "Save all groups as CSV")).content), /^region,.*\nwest,/s);
  await press(page, "south");
  await page
    .locator(".report svg desc", { hasText: /^20 / })
    .first()
    .waitFor({ state: "attached" });
  await press(page, "Predict", "tab");
  await page.locator("#predict-form [data-name=region]").selectOption("west");
  assert.match(await predict(page), /^claims: \d.*prediction interval/s);
});

pageTest("a model with fixed effects predicts, without an interval", async (page) => {
  await chooseFile(page, "#table-file", "claims.csv", claims);
  await unfold(page, "#fit-form");
  await option(page, "absorb").selectOption("region");
  await option(page, "cluster").selectOption("years");
  assert.deepEqual(
    (await fit(page)).coefficients.map(({ term }) => term),
    ["age"],
  );
  assert.match(await predict(page), /^claims: [\d.]+$/);
});

pageTest("every option that the form offers is one that the server takes", async (page) => {
  const rows = csv("x,w,g,two,y", 48, (n) => [
    1 + (n % 11),
    4 + (n % 3),
    "abcd"[n % 4],
    Math.round(noise(n)),
    1 + Math.floor(3 * noise(n + 50)),
  ]);
  await chooseFile(page, "#table-file", "any.csv", rows);
  await page.locator("#fit-form").waitFor();
  const { tried, refused } = await page.evaluate(async () => {
    const names = ["api", "offers", "plan", "settings"];
    const modules = await Promise.all(
      names.map((name) => import(new URL(`assets/${name}.js`, document.baseURI))),
    );
    const { address, TYPES, applies, choose, currentPlan, fitCall, SETTINGS } = Object.assign(
      {},
      ...modules,
    );
    const outcome = { tried: 0, refused: [] };
    for (const type of Object.keys(TYPES)) {
      const target = type === "logistic" ? "two" : "y";
      const ticks = new Map(["w", "g", "two", "y"].map((name) => [name, false]));
      const set = (values) =>
        choose(() => ({ values: { target, ...values }, types: new Map([[target, type]]), ticks }));
      set({});
      const plan = currentPlan();
      for (const { name, choices, columns } of SETTINGS.filter(
        (setting) => setting.choices && applies(setting, plan),
      )) {
        const values = choices(plan).map(([value]) => value);
        for (const value of columns
          ? ["w"]
          : values.filter((text) => text && !text.includes(":"))) {
          set({ [name]: value, alpha: "0.1" });
          const call = fitCall();
          const answer = await (
            await fetch(address(call), { method: "POST", body: call.table.file })
          ).json();
          outcome.tried++;
          if (
            / not apply|applies only|not go with|no option|option \w+ must be/.test(answer.detail)
          )
            outcome.refused.push(`${type} ${name}=${value}: ${answer.detail}`);
        }
      }
    }
    return outcome;
  });
  assert.deepEqual(refused, []);
  assert.ok(tried > 100, `${tried}`);
});

pageTest(
  "effects are in percentage points, by subgroup, and hypotheses are tested",
  async (page) => {
    await loadExample(page, "customers");
    const model = await fit(page);
    await press(page, "Effects", "tab");
    await page.getByText("the chance of Yes, in percentage points").waitFor();
    const [feature, effect] = await cells(page, "#effects");
    assert.equal(feature, "tenure, per unit");
    near(effect, 100 * (await runCurl(page)).effects[0].estimate);
    await page.getByLabel("For each level of").selectOption("internet");
    await page.getByText("contract: one_year against monthly, where internet is fiber").waitFor();

    await option(page, "hypotheses", "#test-form").fill("tenure = support_calls");
    await press(page, "Test");
    await page.locator("#test-form table").waitFor();
    const estimate = (term) => model.coefficients.find((row) => row.term === term).estimate;
    near((await cells(page, "#test-form"))[1], estimate("tenure") - estimate("support_calls"));
    await assertAccessible(page);
    await option(page, "hypotheses", "#test-form").fill("tenure = 0");
    assert.equal(await page.locator("#test-form table").count(), 0);
  },
);

pageTest("two models are compared, nested or not", async (page) => {
  await loadExample(page, "customers");
  const models = [];
  for (const terms of ["tenure", "internet", "tenure + contract"]) {
    await option(page, "formula").fill(`Churn ~ ${terms}`);
    models.push(await fit(page));
  }
  await press(page, "Compare", "tab");
  await page.selectOption("#rival", models[0].id);
  await page.locator("#compare-nested table").waitFor();
  const [test, statistic] = await cells(page, "#compare-nested");
  assert.equal(test, "Likelihood ratio");
  near(statistic, models[0].metrics.deviance - models[2].metrics.deviance);
  await page.selectOption("#rival", models[1].id);
  await page.locator("#compare-nested .hint", { hasText: "nested" }).waitFor();
  const auc = page.locator("#compare-rows tr", { hasText: "AUC" });
  await auc.waitFor();
  const [own, other, lead] = await auc.locator("td").allInnerTexts();
  near(own, models[2].metrics.auc);
  near(other, models[1].metrics.auc);
  near(lead, models[2].metrics.auc - models[1].metrics.auc);
  await assertAccessible(page);
});
