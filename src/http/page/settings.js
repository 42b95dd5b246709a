// The options of a fit, and when each applies. One may depend only on those above it.

import {
  LINKS,
  METHODS,
  anyColumn,
  columnList,
  covariances,
  listed,
  numberColumn,
  references,
} from "./offers.js";
import { among } from "./reading.js";

/** By least squares or maximum likelihood. @param {Plan} plan */
const isPlain = ({ values }) => !values.method;
/** @param {Plan} plan */
const isCurve = ({ type }) => type === "nonlinear";
/** @param {Plan} plan */
const hasTerms = (plan) => !isCurve(plan);
/** @param {Plan} plan */
const isPerpendicular = ({ values }) => values.method === "perpendicular";
/** @param {Plan} plan */
const hasTwoLabels = ({ type, target }) => type === "logistic" && target?.distinct === 2;
/** @param {Plan} plan */
const isUnpenalised = (plan) => isPlain(plan) && !plan.values.penalty;
/** @param {Plan} plan */
const canBeRobust = (plan) => isUnpenalised(plan) && !plan.values.sigma;

/**
 * @param {string[]} types
 * @returns {(plan: Plan) => boolean}
 */
function ofType(...types) {
  return ({ type }) => types.includes(type);
}

/**
 * @param {string} name
 * @param {string} value
 * @returns {(plan: Plan) => boolean}
 */
function given(name, value) {
  return ({ values }) => values[name] === value;
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string} placeholder
 * @param {FitSetting["applies"]} applies
 * @returns {FitSetting}
 */
function figure(name, label, placeholder, applies) {
  return { name, label, kind: "number", placeholder, applies };
}

/**
 * A column of numbers that says something about each row.
 * @param {string} name
 * @param {string} label
 * @param {FitSetting["applies"]} applies
 * @returns {FitSetting}
 */
function role(name, label, applies) {
  return { name, label, choices: numberColumn, columns: "role", applies };
}

/**
 * Columns that divide the rows.
 * @param {string} name
 * @param {string} label
 * @param {FitSetting["applies"]} [applies]
 * @returns {FitSetting}
 */
function grouping(name, label, applies) {
  return { name, label, kind: "several", choices: columnList, columns: "role", applies };
}

/** @type {FitSetting[]} */
const BASIC = [
  {
    name: "formula",
    label: "Or a formula",
    kind: "formula",
    placeholder: "log(y) ~ ns(x, 3) + a * b",
  },
  {
    name: "curve",
    label: "Curve",
    choices: among({
      logistic4: "Dose–response",
      michaelis_menten: "Michaelis–Menten",
      exponential: "Exponential",
    }),
    initial: "logistic4",
    applies: (plan) => isCurve(plan) && !plan.values.formula?.trim(),
  },
  {
    name: "start",
    label: "Parameters",
    placeholder: "a,b or a:1,b:0.5",
    applies: (plan) => isCurve(plan) && !plan.values.curve,
  },
  {
    name: "method",
    label: "Method",
    choices: ({ type }) => Object.entries(METHODS[type] ?? {}),
    applies: ({ type }) => METHODS[type],
  },
  figure("quantile", "Quantile", "0.5", given("method", "quantile")),
  role("trials", "Out of (trials)", (plan) => plan.type === "logistic" && !hasTwoLabels(plan)),
  role("exposure", "Exposure", ofType("poisson", "negative_binomial", "gamma", "tweedie")),
  {
    name: "missing",
    label: "Missing cells",
    choices: among({ "": "Drop if few", drop: "Always drop", impute: "Impute" }),
  },
];

/** @type {FitSetting[]} */
const MORE = [
  {
    name: "positive_class",
    label: "Positive class",
    choices: ({ target }) => [["", "Detect"], ...listed((target?.levels ?? []).map(String))],
    applies: hasTwoLabels,
  },
  figure("threshold", "Threshold", "0.5", hasTwoLabels),
  {
    name: "link",
    label: "Link",
    choices: ({ type }) => Object.entries(LINKS[type] ?? {}),
    applies: ({ type, values }) =>
      LINKS[type] && values.method !== "gradient_ascent" && !values.exposure,
  },
  figure("power", "Variance power", "1.5", ofType("tweedie")),
  { name: "bounds", label: "Bounds", placeholder: "a:0:10,b:0:", applies: isCurve },
  grouping("by", "A fit for each"),
  grouping(
    "absorb",
    "Fixed effects of",
    (plan) =>
      isPlain(plan) &&
      plan.values.link !== "inverse" &&
      ofType("linear", "logistic", "poisson", "gamma", "tweedie")(plan),
  ),
  {
    name: "categorical",
    label: "Treat as levels",
    kind: "several",
    choices: columnList,
    columns: "named",
    applies: hasTerms,
  },
  {
    name: "reference",
    label: "Reference levels",
    kind: "several",
    choices: references,
    applies: hasTerms,
  },
  {
    name: "intercept",
    label: "Intercept",
    choices: among({ "": "Yes", false: "No" }),
    applies: (plan) => hasTerms(plan) && !plan.values.absorb,
  },
  {
    name: "penalty",
    label: "Penalty",
    choices: among({ "": "None", ridge: "Ridge", lasso: "Lasso", elastic_net: "Elastic net" }),
    applies: (plan) => isPlain(plan) && hasTerms(plan) && !plan.values.absorb,
  },
  figure("alpha", "Alpha", "Cross-validated", ({ values }) => values.penalty),
  figure("l1_ratio", "Lasso's share", "0.5", given("penalty", "elastic_net")),
  figure("folds", "Validation folds", "None", ({ values }) => !values.absorb),
  {
    name: "dispersion",
    label: "Dispersion",
    choices: among({ "": "Fixed", estimate: "Estimated" }),
    applies: (plan) => isUnpenalised(plan) && (plan.type === "poisson" || plan.values.trials),
  },
  role(
    "sigma",
    "Known error in y",
    (plan) =>
      ofType("linear", "nonlinear")(plan) &&
      !plan.values.absorb &&
      (isUnpenalised(plan) || isPerpendicular(plan)),
  ),
  role("sigma_x", "Known error in x", isPerpendicular),
  figure(
    "variance_ratio",
    "Variance ratio, y to x",
    "",
    (plan) => isPerpendicular(plan) && !plan.values.sigma && !plan.values.sigma_x,
  ),
  role("weights", "Weights", ({ values }) => !values.sigma && !values.variance_ratio),
  role("frequency", "Frequency", undefined),
  role(
    "offset",
    "Offset",
    (plan) => !ofType("multinomial", "nonlinear")(plan) && !isPerpendicular(plan),
  ),
  grouping("cluster", "Clusters", canBeRobust),
  {
    name: "covariance",
    label: "Standard errors",
    choices: covariances,
    applies: (plan) => canBeRobust(plan) && !plan.values.cluster,
  },
  {
    name: "time",
    label: "In the order of",
    choices: anyColumn,
    columns: "role",
    applies: given("covariance", "hac"),
  },
  figure("lags", "Lags", "Automatic", given("covariance", "hac")),
  figure(
    "max_iterations",
    "Most iterations",
    "Default",
    ({ type, values }) => type !== "linear" || values.penalty,
  ),
];

/** @type {FitSetting[]} */
export const SETTINGS = [...BASIC.map((setting) => ({ ...setting, isBasic: true })), ...MORE];
