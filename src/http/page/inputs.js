// A model's inputs as the fields of a form: what each starts with, and what its text stands for.

import { Refusal } from "./api.js";
import { make } from "./dom.js";
import { MILLISECONDS_A_DAY, cell, notANumber, typedNumber } from "./text.js";

/** The length of a date, and of one with hours and minutes, as a field holds them. */
const LENGTHS = { date: 10, "datetime-local": 16 };

/**
 * An offset starts at nothing, and an exposure at one unit.
 * @param {Model} model
 * @returns {ModelInput[]}
 */
export function inputsOf({ inputs, features, options }) {
  return inputs.map((input) =>
    features.includes(input.name)
      ? input
      : { ...input, typical: input.name === options.offset ? 0 : 1 },
  );
}

/**
 * @param {ModelInput} input
 * @returns {Label[] | undefined}
 */
function levelsOf({ type, levels, fill_level }) {
  if (levels && fill_level) return [...levels, fill_level];
  return levels ?? (type === "boolean" ? [false, true] : undefined);
}

/**
 * @param {ModelInput} input
 * @returns {keyof typeof LENGTHS}
 */
function dateKind({ min, max, zoned }) {
  return !zoned && Number.isInteger(min) && Number.isInteger(max) ? "date" : "datetime-local";
}

/**
 * The text that a field starts with. Older models know only the range of some inputs.
 * @param {ModelInput} input
 * @returns {string}
 */
function typicalText(input) {
  const { type, levels, min = 0, max = 0, typical = min / 2 + max / 2 } = input;
  if (type === "text") return String(input.typical_level ?? levels?.[0] ?? "");
  if (type === "boolean") return String(typical > 0.5);
  if (type === "date") {
    return new Date(typical * MILLISECONDS_A_DAY).toJSON().slice(0, LENGTHS[dateKind(input)]);
  }
  // As few digits as keep it well inside the range.
  const tolerance = Math.min(typical - min, max - typical) / 100;
  const spellings = Array.from({ length: 17 }, (_, digits) => +typical.toPrecision(digits + 1));
  return String(spellings.find((short) => Math.abs(short - typical) <= tolerance) ?? typical);
}

/**
 * @param {ModelInput} input
 * @param {string | undefined} typed
 * @param {(text: string) => void} change
 * @returns {HTMLElement}
 */
export function field(input, typed, change) {
  const { name, type, min = 0, max = 0 } = input;
  const options = levelsOf(input)?.map((level) =>
    make("option", { value: `${level}` }, `${level}`),
  );
  // A field of the type `number` would drop the comma from 9,5 and give 95.
  const control = options
    ? make("select", {}, ...options)
    : make("input", { type: type === "date" ? dateKind(input) : "text", autocomplete: "off" });
  control.dataset.name = name;
  control.value = typed ?? typicalText(input);
  control.addEventListener("input", () => change(control.value));
  const range = min < max && !options ? `Fitted on ${cell(min, type)} to ${cell(max, type)}` : "";
  return make("label", {}, input.zoned ? `${name} (UTC)` : name, control, make("small", {}, range));
}

/**
 * The row that the fields hold. Throws a refusal if a number cannot be read.
 * @param {ModelInput[]} inputs
 * @param {Map<string, string>} typed
 * @returns {Record<string, Label | null>}
 */
export function rowOf(inputs, typed) {
  const valueOf = (/** @type {ModelInput} */ input) => {
    const text = typed.get(input.name) ?? typicalText(input);
    const levels = levelsOf(input);
    if (text === input.fill_level) return null;
    if (levels) return levels.find((level) => String(level) === text) ?? null;
    if (!text.trim()) return null;
    if (input.type === "text") return text;
    if (input.type === "date") return input.zoned ? `${text}Z` : text;
    if (!Number.isNaN(typedNumber(text))) return typedNumber(text);
    throw new Refusal({ code: "invalid_value", detail: notANumber(text), column: input.name });
  };
  return Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]));
}
