// Naming, exporting and deleting a model.

import { perform, settle } from "./activity.js";
import { Refusal, ask, modelPath, send } from "./api.js";
import { chip, find, onSubmit, save } from "./dom.js";
import { groupQuery } from "./groups.js";
import { shift } from "./navigation.js";
import { listAddress } from "./place.js";
import { desk, distrustLists, state, update, updateDesk, view } from "./state.js";
import { fileStem } from "./text.js";

const nameForm = find("#name-form", HTMLFormElement);
const exportForm = find("#export-form", HTMLFormElement);
const deleteForm = find("#delete-form", HTMLFormElement);
const newName = find("input", HTMLInputElement, nameForm);

/**
 * Work on the model that is shown now, whatever is shown by the time that it ends.
 * @param {HTMLFormElement} form
 * @param {string} step
 * @param {(model: Model, watch: Watch) => Promise<void>} work
 */
function manage(form, step, work) {
  const { model } = state;
  if (model) perform(form, step, (watch) => work(model, watch).finally(distrustLists));
}

/**
 * @param {Call} call
 * @param {Watch} watch
 * @returns {Promise<Blob>}
 */
function showAndSend(call, watch) {
  update({ lastCall: call });
  return send(call, watch);
}

/**
 * Has the server refuse a change to a name that no longer points to this model.
 * @param {string} id
 * @returns {Record<string, string>}
 */
function whilePointingTo(id) {
  return { "If-Match": `"${id}"` };
}

/**
 * The id of the model that has this name.
 * @param {string} name
 * @param {Watch} watch
 * @returns {Promise<string | undefined>}
 */
async function holderOf(name, watch) {
  try {
    /** @type {Alias} */
    const alias = await ask({ method: "GET", path: `v1/aliases/${name}` }, watch);
    return alias.model;
  } catch (error) {
    if (error instanceof Refusal && error.problem.code === "not_found") return undefined;
    throw error;
  }
}

/** @param {string} name */
function removeName(name) {
  manage(nameForm, "Removing the name", async ({ id }, watch) => {
    if ((await holderOf(name, watch)) !== id) {
      const detail = `"${name}" is no longer a name of this model, so it was left alone.`;
      throw new Refusal({ code: "moved", detail });
    }
    if (!confirm(`Remove the name ${name}? Calls that use it will fail.`)) return;
    const headers = whilePointingTo(id);
    await showAndSend({ method: "DELETE", path: `v1/aliases/${name}`, headers }, watch);
    newName.focus();
  });
}

onSubmit(nameForm, () =>
  manage(nameForm, "Naming", async ({ id }, watch) => {
    const name = desk(id).newName;
    const holder = await holderOf(name, watch);
    const question = `${name} names another model. Send its callers to this one?`;
    if (holder && holder !== id && !confirm(question)) return;
    const headers = holder ? whilePointingTo(holder) : { "If-None-Match": "*" };
    const json = { model: id };
    await showAndSend({ method: "PUT", path: `v1/aliases/${name}`, headers, json }, watch);
    updateDesk({ newName: "" }, id);
  }),
);

onSubmit(exportForm, (button) =>
  manage(exportForm, "Exporting", async (model, watch) => {
    const format = button?.getAttribute("value") ?? "json";
    const [path, saveAs] = [
      modelPath(model, "/export"),
      `${[fileStem(model), ...Object.values(groupQuery())].join("-")}.${format}`,
    ];
    save(
      await showAndSend({ method: "GET", path, query: { format, ...groupQuery() }, saveAs }, watch),
      saveAs,
    );
  }),
);

onSubmit(deleteForm, () => {
  const whole = state.model?.groups ? ", with all its groups" : "";
  if (!confirm(`Delete this model${whole}? It cannot be brought back.`)) return;
  manage(deleteForm, "Deleting", async (model, watch) => {
    await showAndSend({ method: "DELETE", path: modelPath(model) }, watch);
    shift(listAddress(""));
  });
});

view(
  () => [state.model?.id],
  (id = "") => {
    [nameForm, exportForm, deleteForm].forEach(settle);
    find("#model-id", HTMLElement).textContent = id;
  },
);

view(
  () => [state.model?.aliases?.join()],
  () => {
    const names = state.model?.aliases ?? [];
    const chips = names.map((name) =>
      chip(name, `Remove the name ${name}`, () => removeName(name)),
    );
    find("#names", HTMLElement).replaceChildren(...chips);
    find("button", HTMLButtonElement, deleteForm).disabled = names.length > 0;
    find(".hint", HTMLElement, deleteForm).textContent = names.length
      ? "Callers may be using this model. Remove its names above before you delete it."
      : "Calls that use its id will fail.";
  },
);

view(
  () => [desk().newName],
  (name) => {
    if (newName.value !== name) newName.value = name;
  },
);
newName.addEventListener("input", () => updateDesk({ newName: newName.value }));
