// How much each feature matters on average, and tests of the user's own hypotheses.

import { follow } from "./activity.js";
import { warningsOf } from "./advice.js";
import { ask, modelPath } from "./api.js";
import { find, make, offer, onSubmit } from "./dom.js";
import { confidence, estimateCells, figure, grid, pValue } from "./estimates.js";
import { groupQuery, showsOneFit } from "./groups.js";
import { isOnTab } from "./model.js";
import { desk, state, update, updateDesk, view } from "./state.js";

const effectsPart = find("#effects", HTMLElement);
const split = find("select", HTMLSelectElement, effectsPart);
const testForm = find("#test-form", HTMLFormElement);
const hypotheses = find("textarea", HTMLTextAreaElement, testForm);

/**
 * @param {Effect} effect
 * @returns {string}
 */
function describe({ feature, kind, level = 1, reference = 0, class: label, by = {} }) {
  const change =
    kind === "slope" ? `${feature}, per unit` : `${feature}: ${level} against ${reference}`;
  const within = Object.entries(by).map(([name, value]) => `where ${name} is ${value}`);
  return [change, ...(label === undefined ? [] : [`on ${label}`]), ...within].join(", ");
}

follow(effectsPart, {
  step: "Averaging the effects",
  isWanted: () => isOnTab("effects"),
  question(model = state.model, { rows, split: by } = desk()) {
    if (!model || !rows || !showsOneFit()) return undefined;
    const query = { ...groupQuery(), ...(by && { by }) };
    return { method: "POST", path: modelPath(model, "/effects"), query, table: rows };
  },
  async answer(call, watch) {
    update({ lastCall: call });
    /** @type {{effects: Effect[], scale: string, warnings: Warning[]}} */
    const { effects, scale, warnings } = await ask(call, watch);
    const { model } = state;
    if (!model) return [];
    const event = model.classes ? (model.positive_class ?? "each class") : model.target;
    const isChance = scale === "probability";
    const unit = isChance ? `the chance of ${event}, in percentage points` : scale;
    const rows = effects.map((effect) => [
      describe(effect),
      ...estimateCells(effect, isChance ? 100 : 1),
    ]);
    return [
      make("p", { className: "hint" }, `The change in ${unit}, averaged over the rows.`),
      ...warningsOf(effectsPart, warnings),
      grid(["Feature", "Effect", `${confidence(model)} interval`, "p-value"], rows),
    ];
  },
});

/** @returns {string[]} */
function typedHypotheses() {
  return desk()
    .hypotheses.split("\n")
    .filter((line) => line.trim());
}

follow(testForm, {
  step: "Testing",
  scrolls: true,
  isWanted: () => isOnTab("effects"),
  question() {
    if (!state.model || !desk().areHypothesesSent || !showsOneFit()) return undefined;
    const json = { hypotheses: typedHypotheses() };
    return { method: "POST", path: modelPath(state.model, "/test"), query: groupQuery(), json };
  },
  async answer(call, watch) {
    update({ lastCall: call });
    /** @type {{estimates: Estimate[], joint: Test}} */
    const { estimates, joint } = await ask(call, watch);
    const rows = typedHypotheses().map((line, place) => [line, ...estimateCells(estimates[place])]);
    const together = `All together: statistic ${figure(joint.statistic)}, p-value ${pValue(joint.p_value)}.`;
    const interval = `${state.model && confidence(state.model)} interval`;
    return [
      grid(["Hypothesis", "Left less right", interval, "p-value"], rows),
      rows.length > 1 ? make("p", {}, together) : "",
    ];
  },
});

view(
  () => [state.model?.id, desk().rows, showsOneFit()],
  (_, rows, isOneFit) => {
    const { inputs = [], coefficients = [], by = [] } = state.model ?? {};
    const categories = inputs.filter(
      ({ name, levels }) => levels && !name.includes(",") && !by.includes(name),
    );
    /** @type {[string, string][]} */
    const choices = categories.map(({ name }) => [name, name]);
    offer(split, [["", "All rows"], ...choices], desk().split);
    find("label", HTMLElement, effectsPart).hidden = !rows || choices.length === 0;
    const lack = rows ? "" : "They are averaged over rows, so choose a table above.";
    find("#effects-lack", HTMLElement).textContent = isOneFit ? lack : "Name a group above.";
    testForm.hidden = !isOneFit;
    hypotheses.value = desk().hypotheses;
    hypotheses.placeholder = `${coefficients.at(-1)?.term ?? "a term"} = 0`;
  },
);

split.addEventListener("change", () => updateDesk({ split: split.value }));
hypotheses.addEventListener("input", () =>
  updateDesk({ hypotheses: hypotheses.value, areHypothesesSent: false }),
);
onSubmit(testForm, () => updateDesk({ areHypothesesSent: true }));
