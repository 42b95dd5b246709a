// Step two: the target, the type and the options, as the plan has them.

import { control, foldedTitle, withValue } from "./controls.js";
import { button, find, make, offer } from "./dom.js";
import { TYPES, betterType } from "./offers.js";
import { applies, choose, currentPlan } from "./plan.js";
import { SETTINGS } from "./settings.js";
import { view } from "./state.js";
import { words } from "./text.js";

const form = find("#fit-form", HTMLFormElement);
const target = find("[name=target]", HTMLSelectElement, form);
const type = find("[name=type]", HTMLSelectElement, form);
const more = find("#more", HTMLDetailsElement);

/**
 * @param {string} name
 * @param {string} value
 */
function set(name, value) {
  choose(({ values }) => ({ values: withValue(values, name, value) }));
}

/** @param {string} chosen */
function setType(chosen) {
  choose(({ types }) => ({ types: new Map(types).set(currentPlan()?.target?.name ?? "", chosen) }));
}

const controls = SETTINGS.map((setting) => {
  const made = control(setting, (value) => set(setting.name, value), "input");
  find(setting.isBasic ? "#basic-fields" : "#more-fields", HTMLElement).append(made.element);
  return { setting, ...made };
});

/** @param {Plan} planned */
function drawTarget(planned) {
  const names = planned.columns.map(({ name }) => name).filter((name) => name);
  /** @type {[string, string][]} */
  const choices = planned.target ? names.map((name) => [name, name]) : [["", "In the formula"]];
  offer(target, choices, planned.target?.name ?? "");
  target.disabled = Boolean(planned.values.formula?.trim());
  offer(type, Object.entries(TYPES), planned.type);
  const notes = planned.lost.map(({ label, column }) =>
    make("p", { className: "warning" }, `${label} was "${column}", which this table cannot give.`),
  );
  const better = betterType(planned);
  if (better) {
    const choice = button(`Try ${words(better.type)}`, () => setType(better.type), "link");
    notes.push(make("p", { className: "hint" }, `${planned.target?.name} ${better.why}. `, choice));
  }
  find("#fit-notes", HTMLElement).replaceChildren(...notes);
}

/** @param {Plan} planned */
function drawSettings(planned) {
  for (const { setting, element, show } of controls) {
    element.hidden = !applies(setting, planned);
    show(planned.values[setting.name] ?? "", planned);
  }
  const folded = SETTINGS.filter(({ name, isBasic }) => !isBasic && planned.values[name]);
  find("summary", HTMLElement, more).textContent = foldedTitle("More options", folded.length);
}

view(
  () => [currentPlan()],
  (planned) => {
    form.hidden = !planned;
    if (!planned) return;
    drawTarget(planned);
    drawSettings(planned);
  },
);

target.addEventListener("change", () => set("target", target.value));
type.addEventListener("change", () => setType(type.value));
