// The options of a fit, and when each applies. One may depend only on those above it.

import { among } from "./reading.js";

/** A reference can be picked for a feature with at most so many levels. */
const MOST_REFERENCE_LEVELS = 60;

/** @type {Values} */
export const TYPES = {
  linear: "Linear",
  logistic: "Logistic",
  multinomial: "Multinomial",
};

/** @type {Record<string, Values>} */
const METHODS = {
  linear: { "": "Least squares", least_absolute: "Least absolute", perpendicular: "Perpendicular" },
  logistic: { "": "Newton (ML)", firth: "Firth", gradient_ascent: "Gradient ascent" },
  multinomial: { "": "Newton (ML)", firth: "Firth" },
};

/** @type {Record<string, Values>} */
const LINKS = {
  logistic: { "": "Logit", probit: "Probit", cloglog: "Cloglog", cauchit: "Cauchit" },
};

/** @typedef {(plan: Plan) => [string, string][]} Lister */

/**
 * @param {string[]} names
 * @returns {[string, string][]}
 */
function listed(names) {
  return names.map((name) => [name, name]);
}

/**
 * @param {Plan} plan
 * @returns {Column[]}
 */
function others({ columns, target }) {
  return columns.filter((column) => column.name && column !== target);
}

/** @param {Column} column */
const holdsNumbers = ({ type }) => type !== "text" && type !== "date";
/** A list in a query cannot hold a comma. @param {[string, string]} choice */
const isListable = ([value]) => !value.includes(",");

/** @type {Lister} */
const anyColumn = (plan) => [["", "None"], ...listed(others(plan).map(({ name }) => name))];
/** @type {Lister} */
const numberColumn = (plan) => anyColumn({ ...plan, columns: plan.columns.filter(holdsNumbers) });
/** @type {Lister} */
const columnList = (plan) => anyColumn(plan).slice(1).filter(isListable);

/** @type {Lister} */
function references({ columns, target, type, values }) {
  const asLevels = values.categorical?.split(",") ?? [];
  const hasLevels = (/** @type {Column} */ column) =>
    column === target
      ? type === "multinomial"
      : column.type === "text" || asLevels.includes(column.name);
  const pairs = columns
    .filter((column) => hasLevels(column) && (column.distinct ?? 0) <= MOST_REFERENCE_LEVELS)
    .flatMap(({ name, levels }) => (levels ?? []).map((level) => `${name}:${level}`));
  return listed(pairs).filter(isListable);
}

/** By least squares or maximum likelihood. @param {Plan} plan */
const isPlain = ({ values }) => !values.method;
/** @param {Plan} plan */
const isLogistic = ({ type }) => type === "logistic";
/** @param {Plan} plan */
const isPerpendicular = ({ values }) => values.method === "perpendicular";
/** @param {Plan} plan */
const canBeRobust = (plan) => isPlain(plan) && !plan.values.penalty && !plan.values.sigma;

/** @type {FitSetting[]} */
export const SETTINGS = [
  {
    name: "formula",
    label: "Or a formula",
    kind: "formula",
    placeholder: "log(y) ~ poly(x, 2) + a * b",
    isBasic: true,
  },
  {
    name: "method",
    label: "Method",
    choices: ({ type }) => Object.entries(METHODS[type] ?? {}),
    applies: ({ type }) => METHODS[type],
    isBasic: true,
  },
  {
    name: "missing",
    label: "Missing cells",
    choices: among({ "": "Drop if few", drop: "Always drop", impute: "Impute" }),
    isBasic: true,
  },
  {
    name: "positive_class",
    label: "Positive class",
    choices: ({ target }) => [["", "Detect"], ...listed((target?.levels ?? []).map(String))],
    applies: isLogistic,
  },
  {
    name: "threshold",
    label: "Threshold",
    kind: "number",
    placeholder: "0.5",
    applies: isLogistic,
  },
  {
    name: "link",
    label: "Link",
    choices: ({ type }) => Object.entries(LINKS[type] ?? {}),
    applies: ({ type, values }) => LINKS[type] && values.method !== "gradient_ascent",
  },
  {
    name: "categorical",
    label: "Treat as levels",
    kind: "several",
    choices: columnList,
    columns: "named",
  },
  { name: "reference", label: "Reference levels", kind: "several", choices: references },
  { name: "intercept", label: "Intercept", choices: among({ "": "Yes", false: "No" }) },
  {
    name: "penalty",
    label: "Penalty",
    choices: among({ "": "None", ridge: "Ridge", lasso: "Lasso", elastic_net: "Elastic net" }),
    applies: isPlain,
  },
  {
    name: "alpha",
    label: "Alpha",
    kind: "number",
    placeholder: "Cross-validated",
    applies: ({ values }) => values.penalty,
  },
  {
    name: "l1_ratio",
    label: "Lasso's share",
    kind: "number",
    placeholder: "0.5",
    applies: ({ values }) => values.penalty === "elastic_net",
  },
  { name: "folds", label: "Validation folds", kind: "number", placeholder: "None" },
  {
    name: "sigma",
    label: "Known error in y",
    choices: numberColumn,
    columns: "role",
    applies: (plan) =>
      plan.type === "linear" && !plan.values.penalty && (isPlain(plan) || isPerpendicular(plan)),
  },
  {
    name: "sigma_x",
    label: "Known error in x",
    choices: numberColumn,
    columns: "role",
    applies: isPerpendicular,
  },
  {
    name: "variance_ratio",
    label: "Variance ratio, y to x",
    kind: "number",
    applies: (plan) => isPerpendicular(plan) && !plan.values.sigma_x,
  },
  {
    name: "weights",
    label: "Weights",
    choices: numberColumn,
    columns: "role",
    applies: ({ values }) => !values.sigma,
  },
  { name: "frequency", label: "Frequency", choices: numberColumn, columns: "role" },
  {
    name: "offset",
    label: "Offset",
    choices: numberColumn,
    columns: "role",
    applies: (plan) => plan.type !== "multinomial" && !isPerpendicular(plan),
  },
  {
    name: "covariance",
    label: "Standard errors",
    choices: among({ "": "Default", hc1: "Robust (HC1)", hc3: "Robust (HC3)" }),
    applies: canBeRobust,
  },
  { name: "cluster", label: "Clusters", choices: anyColumn, columns: "role", applies: canBeRobust },
  {
    name: "max_iterations",
    label: "Most iterations",
    kind: "number",
    placeholder: "Default",
    applies: ({ type, values }) => type !== "linear" || values.penalty,
  },
];
