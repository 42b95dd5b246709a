// The user's choices applied to the table's columns. The form shows this plan and a fit sends it,
// so the two cannot differ.

import { holdsNumbers } from "./offers.js";
import { isHeadedByData } from "./reading.js";
import { SETTINGS } from "./settings.js";
import { NO_CHOICES, state, update } from "./state.js";
import { typedNumber } from "./text.js";

/**
 * Whether a fit takes the column without being told to. One with a problem stays in, so that the
 * fit says what is wrong instead of doing without it.
 * @param {Column} column
 * @returns {boolean}
 */
function isUsual({ index, ignored }) {
  return !index && !ignored;
}

/**
 * The columns that part of a formula names, in its order.
 * @param {string} text
 * @param {Column[]} columns
 * @returns {Column[]}
 */
function namedIn(text, columns) {
  // A name before a bracket is a function's.
  const names = text.matchAll(/`([^`]*)`|([\p{L}\p{N}_.]+)(?![\p{L}\p{N}_.]|\s*\()/gu);
  return [...names].flatMap(([, quoted, bare]) => {
    const name = quoted ?? bare ?? "";
    const alike = columns.filter((column) => column.name.toLowerCase() === name.toLowerCase());
    return alike.find((column) => column.name === name) ?? alike[0] ?? [];
  });
}

/**
 * The two sides of a formula, which may be unfinished.
 * @param {string} formula
 * @returns {[string, string]}
 */
function sides(formula) {
  const [, left = "", right = ""] = /^((?:`[^`]*`|[^~])*)~?(.*)$/s.exec(formula) ?? [];
  return [left, right];
}

/**
 * @param {Values} values
 * @param {Column[]} columns
 * @returns {Column | undefined}
 */
function chosenTarget({ formula, target }, columns) {
  if (formula?.trim()) return namedIn(sides(formula)[0], columns)[0];
  return columns.find(({ name }) => name === target);
}

/**
 * @param {Column | undefined} target
 * @param {string} [formula]
 * @returns {string}
 */
function suggestedType(target, formula = "") {
  const response = sides(formula)[0].replace(/`[^`]*`/g, "");
  if (/^\s*cbind\s*\(/.test(response)) return "logistic";
  if (response.includes("(")) return "linear";
  if (target?.distinct === 2) return "logistic";
  return target?.type === "text" ? "multinomial" : "linear";
}

/**
 * The choices that carry over to these columns. The record itself keeps them all until the next
 * edit, so a reading option that garbles the columns for a moment loses nothing.
 * @param {Choices} choices
 * @param {Column[]} columns
 * @returns {{choices: Choices, lostTarget?: string}}
 */
function carried(choices, columns) {
  const before = new Set(choices.among);
  const shared = columns.filter(({ name }) => before.has(name)).length;
  if (before.size > 0 && shared === 0) return { choices: NO_CHOICES };
  const { target, formula, ...others } = choices.values;
  const lost = formula?.trim()
    ? chosenTarget(
        { formula },
        choices.among.map((name) => /** @type {Column} */ ({ name })),
      )?.name
    : target;
  if (lost === undefined || columns.some(({ name }) => name === lost)) return { choices };
  return { choices: { ...choices, values: others }, lostTarget: lost };
}

/**
 * @param {Choices} made
 * @param {Column[]} columns
 * @returns {Plan}
 */
function resolve(made, columns) {
  const { choices, lostTarget } = carried(made, columns);
  const { formula = "" } = choices.values;
  const named = columns.filter(({ name }) => name);
  // Tables tend to end with their outcome.
  const usualTarget = formula.trim() ? undefined : (named.findLast(isUsual) ?? named[0]);
  const target = chosenTarget(choices.values, columns) ?? usualTarget;
  /** @type {Plan} */
  const plan = {
    columns,
    target,
    type: choices.types.get(target?.name ?? "") ?? suggestedType(target, formula),
    values: {},
    features: [],
    roles: new Map(target && [[target.name, "Target"]]),
    lost: lostTarget === undefined ? [] : [{ label: "Target", column: lostTarget }],
  };
  for (const setting of SETTINGS) {
    const value = choices.values[setting.name] || setting.initial;
    if (value && applies(setting, plan)) adopt(setting, value, plan);
  }
  plan.features = formula.trim() ? namedIn(sides(formula)[1], columns) : ticked(plan, choices);
  return plan;
}

/**
 * A named curve has one feature: the one that was ticked last.
 * @param {Plan} plan
 * @param {Choices} choices
 * @returns {Column[]}
 */
function ticked({ columns, roles, values }, { ticks }) {
  const free = columns.filter(({ name }) => name && !roles.has(name));
  const features = free.filter((column) => ticks.get(column.name) ?? isUsual(column));
  if (!values.curve) return features;
  const order = [...ticks.keys()];
  const recency = (/** @type {Column} */ { name }) => order.indexOf(name);
  return features
    .filter(holdsNumbers)
    .sort((a, b) => recency(b) - recency(a))
    .slice(0, 1);
}

/**
 * @param {FitSetting} setting
 * @param {Plan} plan
 * @returns {boolean}
 */
export function applies(setting, plan) {
  return !setting.applies || Boolean(setting.applies(plan));
}

/**
 * Adds to the plan as much of a value as is still on offer.
 * @param {FitSetting} setting
 * @param {string} value
 * @param {Plan} plan
 */
function adopt({ name, label, kind, choices, columns }, value, plan) {
  const offered = choices && new Map(choices(plan));
  const parts = kind === "several" ? value.split(",") : [value];
  const kept = parts.filter((part) => offered?.has(part) ?? true);
  if (kept.length > 0) plan.values[name] = kept.join();
  if (!columns) return;
  plan.lost.push(
    ...parts.filter((part) => !kept.includes(part)).map((column) => ({ label, column })),
  );
  if (columns === "role") for (const column of kept) plan.roles.set(column, label);
}

/** @type {{choices: Choices, columns: Column[], plan: Plan} | undefined} */
let latest;

/**
 * There is none until the table is read, and it is settled whether its first row is data.
 * @returns {Plan | undefined}
 */
export function currentPlan() {
  const { table, inspection, choices } = state;
  if (!table || !inspection) return undefined;
  const { columns } = inspection;
  if (!table.reading.header && isHeadedByData(columns)) return undefined;
  if (latest?.choices !== choices || latest.columns !== columns) {
    latest = { choices, columns, plan: resolve(choices, columns) };
  }
  return latest.plan;
}

/**
 * Changes the choices as the form shows them, which makes its target a choice too.
 * @param {(shown: Choices) => Partial<Choices>} change
 */
export function choose(change) {
  const { columns = [], target, lost = [] } = currentPlan() ?? {};
  const { choices } = carried(state.choices, columns);
  /** @type {Values} */
  const values = { ...choices.values, ...(target && { target: target.name }) };
  for (const { name, label } of SETTINGS) {
    if (lost.some((choice) => choice.label === label))
      values[name] = currentPlan()?.values[name] ?? "";
  }
  const shown = { ...choices, values, among: columns.map(({ name }) => name) };
  update({ choices: { ...shown, ...change(shown) } });
}

/**
 * The shortest options that say which columns are the features.
 * @param {Plan} planned
 * @returns {Values}
 */
function featureOptions({ columns, target: column, features, roles }) {
  const target = column?.name ?? "";
  const names = features.map(({ name }) => name);
  const taken = new Set(names);
  const exclude = columns
    .map(({ name }) => name)
    .filter((n) => n && !taken.has(n) && !roles.has(n));
  const isPlain = (/** @type {string} */ name) => !name.includes(",");
  const canList = names.length > 0 && names.every(isPlain);
  const canExclude = names.length > 0 && features.every(isUsual) && exclude.every(isPlain);
  if (canExclude && (exclude.length < names.length || !canList)) {
    return exclude.length ? { target, exclude: exclude.join() } : { target };
  }
  if (canList) return { target, features: names.join() };
  // A list in a query can neither be empty nor hold a comma. A formula can.
  return { formula: `\`${target}\` ~ ${names.map((name) => `\`${name}\``).join(" + ") || "1"}` };
}

/**
 * The request that Fit would send now.
 * @returns {Call | undefined}
 */
export function fitCall() {
  const planned = currentPlan();
  if (!planned) return undefined;
  const { formula = "", ...values } = planned.values;
  for (const { name } of SETTINGS.filter(({ kind }) => kind === "number")) {
    // The server's refusal of anything else quotes what was typed.
    const value = typedNumber(values[name] ?? "");
    if (!Number.isNaN(value)) values[name] = String(value);
  }
  const terms = formula.trim() ? { formula } : featureOptions(planned);
  // The tag lets the model say, in any tab and on any later day, which file it is of.
  const tags = `table:${state.table?.file.name.replaceAll(",", " ")}`;
  const query = { type: planned.type, ...terms, ...values, tags };
  return { method: "POST", path: "v1/models", query, table: state.table };
}
