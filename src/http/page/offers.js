// What the lists of step two offer, given the table and the choices above them.

/** A reference can be picked for a feature with at most so many levels. */
const MOST_REFERENCE_LEVELS = 60;
/** Amounts whose greatest is so many times their least are seldom symmetric. */
const WIDE_RANGE = 50;

/** @type {Values} */
export const TYPES = {
  linear: "Linear",
  logistic: "Logistic",
  multinomial: "Multinomial",
  poisson: "Poisson: counts",
  negative_binomial: "Negative binomial: counts that vary more",
  gamma: "Gamma: positive amounts",
  tweedie: "Tweedie: amounts with zeros",
  nonlinear: "Curve",
};

/** @type {Record<string, Values>} */
export const METHODS = {
  linear: {
    "": "Least squares",
    least_absolute: "Least absolute",
    huber: "Huber: resists outliers",
    quantile: "Quantile",
    perpendicular: "Perpendicular",
  },
  logistic: { "": "Newton (ML)", firth: "Firth", gradient_ascent: "Gradient ascent" },
  multinomial: { "": "Newton (ML)", firth: "Firth" },
};

/** @type {Record<string, Values>} */
export const LINKS = {
  logistic: { "": "Logit", probit: "Probit", cloglog: "Cloglog", cauchit: "Cauchit" },
  gamma: { "": "Log", inverse: "Inverse" },
};

/** @typedef {(plan: Plan) => [string, string][]} Lister */

/**
 * @param {string[]} names
 * @returns {[string, string][]}
 */
export function listed(names) {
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
export const holdsNumbers = ({ type }) => type !== "text" && type !== "date";
/** A list in a query cannot hold a comma. @param {[string, string]} choice */
const isListable = ([value]) => !value.includes(",");

/** @type {Lister} */
export const anyColumn = (plan) => [["", "None"], ...listed(others(plan).map(({ name }) => name))];
/** @type {Lister} */
export const numberColumn = (plan) =>
  anyColumn({ ...plan, columns: plan.columns.filter(holdsNumbers) });
/** @type {Lister} */
export const columnList = (plan) => anyColumn(plan).slice(1).filter(isListable);

/** @type {Lister} */
export function references({ columns, target, type, values }) {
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

/** @type {Lister} */
export function covariances({ type, values }) {
  const hasLeverages = type !== "multinomial" && !values.absorb;
  return Object.entries({
    "": "Classical",
    hc1: "Robust (HC1)",
    ...(hasLeverages && { hc3: "Robust (HC3)" }),
    ...(!values.frequency && { hac: "Newey–West" }),
  });
}

/**
 * A type that may suit the target better than a linear model, which is never wrong for a mean.
 * @param {Plan} plan
 * @returns {{type: string, why: string} | undefined}
 */
export function betterType({ type, target, values }) {
  const { min, max, levels } = target ?? {};
  const isNumber = target?.type === "number" && typeof min === "number" && typeof max === "number";
  if (type !== "linear" || !isNumber || min < 0 || values.formula?.includes("(")) return undefined;
  if (min > 0)
    return max > WIDE_RANGE * min
      ? { type: "gamma", why: "is positive and ranges widely" }
      : undefined;
  return (levels ?? [max]).every(Number.isInteger)
    ? { type: "poisson", why: "looks like a count" }
    : { type: "tweedie", why: "looks like an amount that can be zero" };
}
