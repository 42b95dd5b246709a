// Tables of figures, and of estimates with their intervals.

import { make } from "./dom.js";
import { digitsWithin, number } from "./text.js";

/** Smaller p-values all say the same. */
const LEAST_P_VALUE = 0.0001;
const UNDEFINED = "–";

/**
 * The first cell of each row is its heading.
 * @param {string[]} head
 * @param {(Node | string)[][]} rows
 * @returns {HTMLElement}
 */
export function grid(head, rows) {
  const line = (/** @type {(Node | string)[]} */ [name = "", ...cells]) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, name),
      ...cells.map((text) => make("td", {}, text)),
    );
  const top = make("tr", {}, ...head.map((name) => make("th", { scope: "col" }, name)));
  const table = make("table", {}, make("thead", {}, top), make("tbody", {}, ...rows.map(line)));
  return make("div", { className: "scrolls", tabIndex: 0 }, table);
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function figure(value) {
  return typeof value === "number" ? number(value) : UNDEFINED;
}

/**
 * @param {number | null} p
 * @returns {string}
 */
export function pValue(p) {
  if (p === null) return UNDEFINED;
  return p < LEAST_P_VALUE ? `< ${LEAST_P_VALUE}` : number(p, 2);
}

/**
 * @param {Model} model
 * @returns {string}
 */
export function confidence(model) {
  return `${number(100 * Number(model.options.confidence ?? 0.95))}%`;
}

/**
 * The estimate, its interval and its p-value.
 * @param {Estimate | undefined} row
 * @param {number} [scale]
 * @returns {string[]}
 */
export function estimateCells(row, scale = 1) {
  const { estimate = null, lower = null, upper = null, p_value = null } = row ?? {};
  if (estimate === null || lower === null || upper === null) {
    return [figure(estimate && scale * estimate), UNDEFINED, pValue(p_value)];
  }
  const spell = (/** @type {number} */ value) => number(scale * value, digitsWithin(lower, upper));
  return [spell(estimate), `${spell(lower)} to ${spell(upper)}`, pValue(p_value)];
}
