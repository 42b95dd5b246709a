// The table's columns as the server read them, each with a box that makes it a feature.

import { find, make } from "./dom.js";
import { cell, counted } from "./text.js";

const LEVELS_SHOWN = 4;
const list = find("#columns", HTMLElement);

/** @type {{column: Column, box: HTMLInputElement}[]} */
let entries = [];

/**
 * @param {Column} column
 * @returns {string}
 */
function values({ type, levels, distinct, min, max, index, ignored, problem }) {
  const remark = problem ?? (index ? "row names" : ignored);
  if (remark) return remark;
  if (type !== "boolean" && typeof min === "number" && typeof max === "number") {
    return `${cell(min, type)} to ${cell(max, type)}`;
  }
  const count = distinct ?? levels?.length ?? 0;
  return count > LEVELS_SHOWN ? counted(count, "level") : (levels ?? []).join(", ");
}

/**
 * Whether a fit takes the column without being told to. One with a problem stays in, so that the
 * fit says what is wrong instead of doing without it.
 * @param {Column} column
 * @returns {boolean}
 */
export function isUsual({ index, ignored }) {
  return !index && !ignored;
}

/** @param {Column[]} columns */
export function listColumns(columns) {
  list.replaceChildren();
  entries = columns.map((column) => {
    const box = make("input", { type: "checkbox", checked: isUsual(column) });
    box.dataset.name = column.name;
    const gaps = column.missing ? `${column.missing.toLocaleString("en")} missing` : "";
    const label = make(
      "label",
      {},
      box,
      make("span", { className: "name" }, column.name || "(unnamed)"),
      make("span", { className: "type" }, column.type),
      make("span", { className: column.problem ? "values faulty" : "values" }, values(column)),
      make("span", { className: "gaps" }, gaps),
    );
    list.append(make("li", {}, label));
    return { column, box };
  });
}

/**
 * Columns that have another role, such as the target, cannot be features.
 * @param {string[]} names
 */
export function reserveColumns(names) {
  for (const { column, box } of entries) box.disabled = names.includes(column.name);
}

/**
 * The shortest options that say which columns are the features.
 * @param {string} target
 * @returns {Record<string, string>}
 */
export function featureOptions(target) {
  const free = entries.filter(({ box }) => !box.disabled);
  const taken = free.filter(({ box }) => box.checked).map(({ column }) => column);
  const left = free.filter(({ box, column }) => !box.checked && column.name);
  const [features, exclude] = [
    taken.map(({ name }) => name),
    left.map(({ column }) => column.name),
  ];
  const isPlain = (/** @type {string} */ name) => !name.includes(",");
  const canList = features.length > 0 && features.every(isPlain);
  const canExclude = features.length > 0 && taken.every(isUsual) && exclude.every(isPlain);
  if (canExclude && (exclude.length < features.length || !canList)) {
    return exclude.length ? { target, exclude: exclude.join() } : { target };
  }
  if (canList) return { target, features: features.join() };
  // A list in a query can neither be empty nor hold a comma. A formula can.
  const terms = features.map((name) => `\`${name}\``);
  return { formula: `\`${target}\` ~ ${terms.join(" + ") || "1"}` };
}
