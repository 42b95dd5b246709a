// Step two: the fit's options, and the fit.

import { perform, settle } from "./activity.js";
import { fit } from "./api.js";
import { featureOptions, isUsual, listColumns, reserveColumns } from "./columns.js";
import { showCurl } from "./curl.js";
import { filledFields, find, make, onSubmit } from "./dom.js";
import { showModel } from "./model.js";

const form = find("#fit-form", HTMLFormElement);
const target = find("[name=target]", HTMLSelectElement, form);
const type = find("[name=type]", HTMLSelectElement, form);
const formula = find("[name=formula]", HTMLTextAreaElement, form);
const columnChoices = [...form.querySelectorAll("select")].filter((s) => "column" in s.dataset);

/** @type {{table: Table, columns: Column[]} | undefined} */
let offered;

export function withdrawFit() {
  settle(form);
  form.hidden = true;
}

/**
 * @param {Table} table
 * @param {Column[]} columns
 * @param {Record<string, string>} [preset]
 */
export function offerFit(table, columns, preset = {}) {
  offered = { table, columns };
  form.reset();
  listColumns(columns);
  const named = columns.filter(({ name }) => name);
  for (const select of [target, ...columnChoices]) {
    select.replaceChildren(...(select === target ? [] : [make("option", { value: "" }, "None")]));
    for (const { name } of named) select.append(make("option", { value: name }, name));
  }
  // Tables tend to end with their outcome.
  target.value = (named.findLast(isUsual) ?? named[0])?.name ?? "";
  for (const [name, value] of Object.entries(preset)) {
    Object.assign(find(`[name=${name}]`, HTMLElement, form), { value });
  }
  find("details", HTMLDetailsElement, form).open = "sigma" in preset;
  suggestType();
  enableWhatApplies();
  form.hidden = false;
}

function suggestType() {
  const column = offered?.columns.find(({ name }) => name === target.value);
  if ((column?.distinct ?? column?.levels?.length) === 2) type.value = "logistic";
  else type.value = column?.type === "text" ? "multinomial" : "linear";
}

function enableWhatApplies() {
  for (const label of form.querySelectorAll("label")) {
    if (!label.dataset.types) continue;
    label.hidden = label.dataset.types !== type.value;
    label.control?.toggleAttribute("disabled", label.hidden);
  }
  target.disabled = find("#features", HTMLFieldSetElement).disabled = formula.value !== "";
  const roles = [target, ...columnChoices.filter((select) => !select.disabled)];
  reserveColumns(roles.map((select) => select.value).filter((name) => name));
}

target.addEventListener("change", suggestType);
form.addEventListener("input", enableWhatApplies);
form.addEventListener("change", enableWhatApplies);

onSubmit(form, () =>
  perform(form, "Fitting", async (watch) => {
    const { target: chosen, ...options } = filledFields(form);
    const query = { type: type.value, ...(chosen ? featureOptions(chosen) : {}), ...options };
    /** @type {Call} */
    const call = { method: "POST", path: "v1/models", query, table: offered?.table };
    showCurl(call);
    const model = await fit(call, watch);
    showModel(model, call.table);
    location.hash = `models/${model.id}`;
  }),
);
