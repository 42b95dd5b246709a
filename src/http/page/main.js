// Shows the view that the address names: none for the workbench, #models, or #models/ID.

import { perform, settle } from "./activity.js";
import { ask, send } from "./api.js";
import { showCurl } from "./curl.js";
import { find } from "./dom.js";
import { showModel, shownId } from "./model.js";
import { listModels } from "./models.js";
import "./table.js";

const welcome = find("#welcome", HTMLElement);

/** @param {string} name An id or an alias. */
function openModel(name) {
  showModel(undefined);
  perform(welcome, "Opening the model", async (watch) => {
    /** @type {Call} */
    const call = { method: "GET", path: `v1/models/${encodeURIComponent(name)}` };
    showModel(await ask(call, watch));
    showCurl(call);
  });
}

function route() {
  const [view, name] = location.hash.slice(1).split("/");
  const isList = view === "models" && !name;
  settle(welcome);
  find("#workbench", HTMLElement).hidden = isList;
  find("#models", HTMLElement).hidden = !isList;
  find("#to-fit", HTMLElement).ariaCurrent = isList ? null : "page";
  find("#to-models", HTMLElement).ariaCurrent = isList ? "page" : null;
  if (isList) {
    find("#models-title", HTMLElement).focus();
    listModels();
  } else if (name && name !== shownId()) {
    openModel(name);
  }
}

addEventListener("hashchange", route);
route();
if (!location.hash) {
  // Learns whether a key is needed before a large file is sent without it.
  perform(welcome, "Connecting", async (watch) => {
    await send({ method: "GET", path: "v1/models", query: { limit: "1" } }, watch);
  });
}
