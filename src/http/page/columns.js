// The table's columns as the server read them, each with a box that makes it a feature.

import { advise } from "./advice.js";
import { find, make } from "./dom.js";
import { holdsNumbers } from "./offers.js";
import { choose, currentPlan } from "./plan.js";
import { view } from "./state.js";
import { cell, counted } from "./text.js";

const LEVELS_SHOWN = 4;
/** Fewer columns are all in sight, and need no search. */
const FEWEST_SEARCHED = 10;

const list = find("#columns", HTMLElement);
const search = find("#column-search", HTMLInputElement);

/** @type {{column: Column, item: HTMLElement, box: HTMLInputElement, kind: HTMLElement}[]} */
let entries = [];

/**
 * @param {Column} column
 * @returns {string}
 */
function values({ type, levels, distinct, min, max, index, ignored }) {
  const remark = index ? "row names" : ignored;
  if (remark) return remark;
  if (type !== "boolean" && typeof min === "number" && typeof max === "number") {
    return `${cell(min, type)} to ${cell(max, type)}`;
  }
  const count = distinct ?? levels?.length ?? 0;
  return count > LEVELS_SHOWN ? counted(count, "level") : (levels ?? []).join(", ");
}

/**
 * @param {Column[]} columns
 * @param {boolean} isFeature
 */
function tick(columns, isFeature) {
  choose(({ ticks: before }) => {
    const ticks = new Map(before);
    for (const { name } of columns) {
      // The plan goes by the order of the ticks.
      ticks.delete(name);
      ticks.set(name, isFeature);
    }
    return { ticks };
  });
}

/**
 * @param {Column} column
 * @returns {(typeof entries)[number]}
 */
function entry(column) {
  const box = make("input", { type: "checkbox", onchange: () => tick([column], box.checked) });
  box.dataset.name = column.name;
  const kind = make("span", { className: "type" });
  const gaps = column.missing ? `${column.missing.toLocaleString("en")} missing` : "";
  const label = make(
    "label",
    {},
    box,
    make("span", { className: "name" }, column.name || "(unnamed)"),
    kind,
    make("span", { className: "values" }, values(column)),
    make("span", { className: "gaps" }, gaps),
  );
  const item = make("li", {}, label);
  if (column.problem) {
    const { nodes } = advise(find("#fit-form", HTMLElement), column.problem);
    item.append(make("p", { className: "faulty" }, ...nodes));
  }
  return { column, item, box, kind };
}

function filter() {
  const wanted = search.value.trim().toLowerCase();
  for (const { column, item } of entries) item.hidden = !column.name.toLowerCase().includes(wanted);
}

/** @returns {Column[]} */
function found() {
  return entries.filter(({ item, box }) => !item.hidden && !box.disabled).map((e) => e.column);
}

view(
  () => [currentPlan()?.columns],
  (columns = []) => {
    entries = columns.map(entry);
    list.replaceChildren(...entries.map(({ item }) => item));
    search.value = "";
    search.hidden = columns.length < FEWEST_SEARCHED;
  },
);

view(
  () => [currentPlan()],
  (planned) => {
    if (!planned) return;
    const [features, hasFormula] = [new Set(planned.features), planned.values.formula?.trim()];
    const isSingle = Boolean(planned.values.curve);
    for (const { column, box, kind } of entries) {
      const role = planned.roles.get(column.name);
      box.type = isSingle ? "radio" : "checkbox";
      box.checked = features.has(column);
      box.disabled = Boolean(
        hasFormula || role || !column.name || (isSingle && !holdsNumbers(column)),
      );
      kind.textContent = role ?? column.type;
      kind.classList.toggle("role", Boolean(role));
    }
    const count = hasFormula ? "from the formula" : `${features.size} chosen`;
    find("#feature-count", HTMLElement).textContent = count;
    find("#tick-all", HTMLElement).hidden = Boolean(hasFormula) || isSingle;
    find("#tick-none", HTMLElement).hidden = Boolean(hasFormula) || isSingle;
  },
);

search.addEventListener("input", filter);
// Enter would otherwise start a fit.
search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
find("#tick-all", HTMLElement).addEventListener("click", () => tick(found(), true));
find("#tick-none", HTMLElement).addEventListener("click", () => tick(found(), false));
