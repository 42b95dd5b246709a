// A form built from the model's inputs, for one prediction.

import { perform, settle } from "./activity.js";
import { ask, modelPath } from "./api.js";
import { showCurl } from "./curl.js";
import { find, make, onSubmit } from "./dom.js";
import { MILLISECONDS_A_DAY, cell, number, percent } from "./text.js";

const form = find("#predict-form", HTMLFormElement);
const result = find("#prediction", HTMLElement);

/** @typedef {{name: string, label: HTMLElement, value: () => Label | null}} Field */

/** @type {{model: Model, fields: Field[]} | undefined} */
let offered;

/** @param {Model} model */
export function offerPrediction(model) {
  settle(form);
  result.replaceChildren();
  offered = { model, fields: model.inputs.map(field) };
  find("#predict-fields", HTMLElement).replaceChildren(...offered.fields.map(({ label }) => label));
}

/**
 * @param {ModelInput} input
 * @returns {Field}
 */
function field({ name, type, levels, min = 0, max = 0, typical = min / 2 + max / 2 }) {
  const choices = levels ?? (type === "boolean" ? [false, true] : undefined);
  if (choices) {
    const select = make("select", {}, ...choices.map((level) => make("option", {}, String(level))));
    select.dataset.name = name;
    const value = () => choices[select.selectedIndex] ?? null;
    return { name, label: make("label", {}, name, select), value };
  }
  const hasTimes = !Number.isInteger(min) || !Number.isInteger(max);
  const kind = type !== "date" ? "number" : hasTimes ? "datetime-local" : "date";
  const input = make("input", { type: kind, step: "any" });
  input.dataset.name = name;
  if (type === "date") input.valueAsNumber = Math.round(max * MILLISECONDS_A_DAY);
  else input.valueAsNumber = rounded(typical, Math.min(typical - min, max - typical) / 8);
  const range = min < max ? `Fitted on ${cell(min, type)} to ${cell(max, type)}` : "";
  const label = make("label", {}, name, input, make("small", {}, range));
  const filled = () => (type === "date" ? input.value : input.valueAsNumber);
  return { name, label, value: () => (input.value === "" ? null : filled()) };
}

/**
 * The value with as few digits as keep it within the tolerance.
 * @param {number} value
 * @param {number} tolerance
 * @returns {number}
 */
function rounded(value, tolerance) {
  const spellings = Array.from({ length: 17 }, (_, digits) =>
    Number(value.toPrecision(digits + 1)),
  );
  return spellings.find((short) => Math.abs(short - value) <= tolerance) ?? value;
}

/**
 * The interval that the model can give for a row that has no weight of its own.
 * @param {Model} model
 * @returns {string | undefined}
 */
function intervalOf({ type, coefficients, options }) {
  if (type === "multinomial" || coefficients.every((c) => c.std_error === null)) return undefined;
  const isWeighted = options.weights ?? options.sigma ?? options.error_covariance;
  return type === "linear" && !isWeighted && !options.method ? "prediction" : "confidence";
}

/**
 * @param {Model} model
 * @param {Prediction} answer
 * @param {string | undefined} interval
 * @returns {HTMLElement[]}
 */
function describe(model, answer, interval) {
  const [[value], [chance], [lower], [upper]] = [
    answer.predictions,
    answer.probabilities ?? [],
    answer.lower ?? [],
    answer.upper ?? [],
  ];
  const warnings = answer.warnings.map(({ message }) =>
    make("p", { className: "warning" }, message),
  );
  if (value === null || value === undefined) return warnings;
  const isLinear = model.type === "linear";
  const headline = make("strong", {}, isLinear ? number(Number(value)) : String(value));
  const lines = [make("p", {}, `${model.target}: `, headline)];
  const chances = typeof chance === "number" ? [chance] : (chance ?? []);
  const classes = typeof chance === "number" ? [answer.positive_class] : (answer.classes ?? []);
  chances.forEach((share, place) => {
    const words = make("span", {}, `${percent(share)} chance of ${classes[place]}`);
    lines.push(
      make(
        "p",
        { className: "chance" },
        make("progress", { value: share, ariaHidden: "true" }),
        words,
      ),
    );
  });
  if (typeof lower === "number" && typeof upper === "number") {
    const spell = isLinear ? number : percent;
    const level = number(100 * Number(model.options.confidence ?? 0.95));
    lines.push(make("p", {}, `${level}% ${interval} interval: ${spell(lower)} to ${spell(upper)}`));
  }
  return [make("div", { className: "answer" }, ...lines), ...warnings];
}

onSubmit(form, () =>
  perform(form, "Predicting", async (watch) => {
    if (!offered) return;
    const { model, fields } = offered;
    const row = Object.fromEntries(fields.map(({ name, value }) => [name, value()]));
    const interval = intervalOf(model);
    /** @type {Call} */
    const call = {
      method: "POST",
      path: modelPath(model, "/predict"),
      json: { data: [row], interval },
    };
    showCurl(call);
    result.replaceChildren();
    result.append(...describe(model, await ask(call, watch), interval));
  }),
);
