// Numbers, dates and counts as the page spells them.

export const MILLISECONDS_A_DAY = 86_400_000;

/**
 * @param {number} value
 * @returns {string}
 */
export function number(value) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(3);
  const digits = size < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 };
  return value.toLocaleString("en", { ...digits, useGrouping: size >= 10_000 });
}

/**
 * A value of a column of this type. Dates travel as days since 1970.
 * @param {number} value
 * @param {string} type
 * @returns {string}
 */
export function cell(value, type) {
  const date = type === "date" ? new Date(value * MILLISECONDS_A_DAY).toJSON() : null;
  return date?.replace(/(T00:00:00)?\.\d+Z/, "") ?? number(value);
}

/**
 * @param {number} share
 * @returns {string}
 */
export function percent(share) {
  if (share > 0.999) return ">99.9%";
  return share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {ModelEntry | Model} model
 * @returns {string}
 */
export function modelTitle({ type, target }) {
  if (!type) return "Damaged model";
  return `${type.charAt(0).toUpperCase()}${type.slice(1)} model of ${target}`;
}
