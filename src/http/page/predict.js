// One prediction, from a form of the model's inputs.

import { dismiss, follow, perform } from "./activity.js";
import { warningsOf } from "./advice.js";
import { ask, modelPath } from "./api.js";
import { find, make, onSubmit } from "./dom.js";
import { confidence } from "./estimates.js";
import { field, inputsOf, rowOf } from "./inputs.js";
import { desk, state, update, updateDesk, view } from "./state.js";
import { digitsWithin, number, percent } from "./text.js";

/** Without an interval, nothing says which digits matter. */
const LONE_DIGITS = 7;

const form = find("#predict-form", HTMLFormElement);

/**
 * The interval that the model can give for a row that has no weight of its own.
 * @param {Model} model
 * @returns {string | undefined}
 */
export function intervalOf({ type, method, coefficients, absorbed, options }) {
  const hasErrors = coefficients
    ? coefficients.some(({ std_error }) => std_error !== null)
    : !options.penalty && !options.absorb && !/least_absolute|perpendicular/.test(method);
  if (type === "multinomial" || absorbed?.length || !hasErrors) return undefined;
  const isWeighted = options.weights ?? options.sigma ?? options.error_covariance;
  return method === "least_squares" && !isWeighted ? "prediction" : "confidence";
}

/**
 * @param {Model} model
 * @returns {string}
 */
export function intervalName(model) {
  return `${confidence(model)} ${intervalOf(model)} interval`;
}

/**
 * What the predictions are of. They undo any transform of the target but one in `I()`.
 * @param {Model} model
 * @returns {string}
 */
export function predictedName({ target, options: { formula } }) {
  return /^\s*I\s*\((.*?)\)\s*~/s.exec(String(formula))?.[1] ?? target;
}

/**
 * @param {Prediction} answer
 * @returns {HTMLElement[]}
 */
function chances({ probabilities: [chance] = [], classes = [], positive_class, threshold }) {
  const line = (/** @type {number} */ share, /** @type {string} */ words) => {
    const bar = make("progress", { value: share, ariaHidden: "true" });
    return make("p", { className: "chance" }, bar, `${percent(share)} chance of ${words}`);
  };
  if (typeof chance !== "number") {
    return (chance ?? []).map((share, place) => line(share, String(classes[place])));
  }
  const rule = threshold === undefined ? "" : `, which is predicted above ${percent(threshold)}`;
  return [line(chance, `${positive_class}${rule}`)];
}

/**
 * @param {Model} model
 * @param {Prediction} answer
 * @returns {HTMLElement}
 */
function describe(model, answer) {
  const [[value], [lower], [upper]] = [answer.predictions, answer.lower ?? [], answer.upper ?? []];
  const hasInterval = typeof lower === "number" && typeof upper === "number";
  const digits = hasInterval ? digitsWithin(lower, upper) : LONE_DIGITS;
  const isChance = model.type === "logistic";
  const spell = isChance ? percent : (/** @type {number} */ end) => number(end, digits);
  const shown =
    model.classes || value === null ? `${value ?? "no prediction"}` : spell(Number(value));
  return make(
    "div",
    { className: "answer" },
    make("p", {}, `${predictedName(model)}: `, make("strong", {}, shown)),
    ...(model.classes ? chances(answer) : []),
    hasInterval ? make("p", {}, `${intervalName(model)}: ${spell(lower)} to ${spell(upper)}`) : "",
  );
}

/**
 * @param {Model} model
 * @returns {Call}
 */
function predictCall(model) {
  const json = { data: [rowOf(inputsOf(model), desk().row)], interval: intervalOf(model) };
  return { method: "POST", path: modelPath(model, "/predict"), json };
}

view(
  () => [state.model?.id],
  () => {
    const fields = (state.model ? inputsOf(state.model) : []).map((input) =>
      field(input, desk().row.get(input.name), (text) => {
        dismiss(form);
        updateDesk({ row: new Map(desk().row).set(input.name, text), isRowSent: false });
      }),
    );
    dismiss(form);
    find("#predict-fields", HTMLElement).replaceChildren(...fields);
  },
);

follow(form, {
  step: "Predicting",
  question: () => (state.model && desk().isRowSent ? predictCall(state.model) : undefined),
  scrolls: true,
  async answer(call, watch) {
    /** @type {Prediction} */
    const answer = await ask(call, watch);
    return state.model ? [describe(state.model, answer), ...warningsOf(form, answer.warnings)] : [];
  },
});

onSubmit(form, () => {
  updateDesk({ isRowSent: false });
  perform(form, "Reading the row", async () => {
    update({ lastCall: state.model && predictCall(state.model) });
    updateDesk({ isRowSent: true });
  });
});
