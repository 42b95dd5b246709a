// Naming, exporting and deleting a model.

import { perform, settle } from "./activity.js";
import { ask, modelPath, send } from "./api.js";
import { showCurl } from "./curl.js";
import { filledFields, find, make, onSubmit, save } from "./dom.js";

const nameForm = find("#name-form", HTMLFormElement);
const exportForm = find("#export-form", HTMLFormElement);
const deleteForm = find("#delete-form", HTMLFormElement);
const names = find("#names", HTMLElement);

/** @type {Model} */
let model;
/** @type {() => void} */
let onDeleted;

/**
 * @param {Model} managed
 * @param {() => void} whenDeleted
 */
export function offerManagement(managed, whenDeleted) {
  [model, onDeleted] = [managed, whenDeleted];
  [exportForm, deleteForm].forEach(settle);
  find("#model-id", HTMLElement).textContent = model.id;
  names.replaceChildren();
  perform(nameForm, "Listing the names", listNames);
}

/**
 * @param {Watch} watch
 * @returns {Promise<Alias[]>}
 */
export async function allAliases(watch) {
  /** @type {{aliases: Alias[]}} */
  const { aliases } = await ask({ method: "GET", path: "v1/aliases" }, watch);
  return aliases;
}

/**
 * @param {Call} call
 * @param {Watch} watch
 * @returns {Promise<Blob>}
 */
function showAndSend(call, watch) {
  showCurl(call);
  return send(call, watch);
}

/** @param {Watch} watch */
async function listNames(watch) {
  const own = (await allAliases(watch)).filter((alias) => alias.model === model.id);
  const items = own.map(({ name }) => {
    const properties = { ariaLabel: `Remove the name ${name}`, onclick: () => removeName(name) };
    return make(
      "li",
      { className: "tag" },
      name,
      make("button", { type: "button", ...properties }, "×"),
    );
  });
  names.replaceChildren(...items);
}

/** @param {string} name */
function removeName(name) {
  if (!confirm(`Remove the name ${name}? Calls that use it will fail.`)) return;
  perform(nameForm, "Removing the name", async (watch) => {
    await showAndSend({ method: "DELETE", path: `v1/aliases/${name}` }, watch);
    await listNames(watch);
    find("input", HTMLElement, nameForm).focus();
  });
}

onSubmit(nameForm, () =>
  perform(nameForm, "Naming", async (watch) => {
    const { alias = "" } = filledFields(nameForm);
    const isTaken = (await allAliases(watch)).some((a) => a.name === alias && a.model !== model.id);
    if (isTaken && !confirm(`${alias} names another model. Send its callers to this one?`)) return;
    await showAndSend(
      { method: "PUT", path: `v1/aliases/${alias}`, json: { model: model.id } },
      watch,
    );
    nameForm.reset();
    await listNames(watch);
  }),
);

onSubmit(exportForm, (button) =>
  perform(exportForm, "Exporting", async (watch) => {
    const format = button?.getAttribute("value") ?? "json";
    const [path, saveAs] = [modelPath(model, "/export"), `model.${format}`];
    save(await showAndSend({ method: "GET", path, query: { format }, saveAs }, watch), saveAs);
  }),
);

onSubmit(deleteForm, () => {
  if (!confirm("Delete this model? It cannot be brought back.")) return;
  perform(deleteForm, "Deleting", async (watch) => {
    await showAndSend({ method: "DELETE", path: modelPath(model) }, watch);
    onDeleted();
  });
});
