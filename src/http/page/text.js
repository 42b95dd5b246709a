// Numbers, dates and counts as the page spells and reads them.

export const MILLISECONDS_A_DAY = 86_400_000;
const USUAL_DIGITS = 4;
const MOST_DIGITS = 15;

/**
 * So many significant digits, but every digit of a whole part that is short enough to read.
 * @param {number} value
 * @param {number} [digits]
 * @returns {string}
 */
export function number(value, digits = USUAL_DIGITS) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(digits - 1);
  const rounding =
    size < 10 ** digits ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 0 };
  return value.toLocaleString("en", rounding);
}

/**
 * Enough digits to tell an estimate from the ends of its interval.
 * @param {number} lower
 * @param {number} upper
 * @returns {number}
 */
export function digitsWithin(lower, upper) {
  const magnitude = (/** @type {number} */ size) => Math.floor(Math.log10(size));
  const size = Math.max(Math.abs(lower), Math.abs(upper));
  // Two digits of the half-width.
  const digits = magnitude(size) - magnitude((upper - lower) / 2) + 2;
  return Math.min(Math.max(digits || 0, USUAL_DIGITS), MOST_DIGITS);
}

/**
 * A number as people type it, with a point or a comma. It is NaN if the text is no number, or if
 * its comma could as well separate thousands, as in 1,234.
 * @param {string} typed
 * @returns {number}
 */
export function typedNumber(typed) {
  const text = typed.trim().replace("−", "-");
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) return NaN;
  const [, mark] =
    /^[-+]?[1-9]\d{0,2}([,. '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$/.exec(text) ?? [];
  // A lone point is a decimal point, as everywhere on the page.
  const isGrouped = mark && !/^[-+]?\d+\.\d+$/.test(text);
  const plain = (isGrouped ? text.replaceAll(mark, "") : text).replace(",", ".");
  const value = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
  return Number.isFinite(value) ? value : NaN;
}

/**
 * Why `typedNumber` refuses this text.
 * @param {string} typed
 * @returns {string}
 */
export function notANumber(typed) {
  const readings = [typed.replace(",", ""), typed.replace(",", ".")];
  return readings.map(typedNumber).every(Number.isFinite)
    ? `"${typed}" could be ${readings.join(" or ")}. Write one of those.`
    : `"${typed}" is not a number.`;
}

/**
 * A value of a column of this type. Dates travel as days since 1970.
 * @param {number} value
 * @param {string} type
 * @returns {string}
 */
export function cell(value, type) {
  const date = type === "date" ? new Date(value * MILLISECONDS_A_DAY).toJSON() : null;
  // Years read badly with a comma.
  const isYearLike = Number.isInteger(value) && Math.abs(value) < 10_000;
  return date?.replace(/(T00:00:00)?\.\d+Z/, "") ?? (isYearLike ? String(value) : number(value, 6));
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
 * @param {string} timestamp
 * @returns {string}
 */
export function moment(timestamp) {
  return new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

/**
 * One of the API's names, such as `least_squares`, as words.
 * @param {string} name
 * @returns {string}
 */
export function words(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/**
 * @param {ModelEntry} model
 * @returns {string}
 */
export function modelTitle({ type, target }) {
  return type ? `${words(type)} model of ${target}` : "Damaged model";
}

/**
 * @param {string} name
 * @returns {string}
 */
export function metricName(name) {
  if (/^(rmse|mae|auc|aic|bic)$/.test(name)) return name.toUpperCase();
  return words(name.replace("r_squared", "R²").replace("mcfadden", "McFadden"));
}

/**
 * Ids start with the time, so it is their ends that differ.
 * @param {string} id
 * @returns {string}
 */
export function shortId(id) {
  return id.slice(-8);
}

/**
 * A name for a model's files.
 * @param {Model} model
 * @returns {string}
 */
export function fileStem({ id, type, target, aliases }) {
  return aliases?.[0] ?? `${target.replace(/[^\p{L}\p{N}]+/gu, "_")}-${type}-${shortId(id)}`;
}
