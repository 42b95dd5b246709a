// The server's own report on a model, shown in place.

import { perform } from "./activity.js";
import { modelPath, send } from "./api.js";
import { showCurl } from "./curl.js";
import { asTable, find, make, onFile, save } from "./dom.js";

const panel = find("#report-panel", HTMLElement);
const place = find("#report", HTMLElement);
const feature = find("#report-feature", HTMLSelectElement);
const saveButton = find("#report-save", HTMLButtonElement);

/** @type {{model: Model, table?: Table} | undefined} */
let subject;

/**
 * @param {Model} model
 * @param {Table} [table]
 */
export function showReport(model, table) {
  subject = { model, table };
  place.replaceChildren();
  const choices = model.features.map((name) => make("option", { value: name }, name));
  feature.replaceChildren(make("option", { value: "" }, "Automatic"), ...choices);
  load(() => {});
}

/** @param {(call: Call) => void} announce */
function load(announce) {
  if (!subject) return;
  const { model, table } = subject;
  feature.disabled = !table;
  saveButton.disabled = true;
  /** @type {Record<string, string>} */
  const query = feature.value ? { feature: feature.value } : {};
  /** @type {Call} */
  const call = {
    method: "POST",
    path: modelPath(model, "/report"),
    query,
    table,
    saveAs: "report.html",
  };
  announce(call);
  perform(panel, "Drawing the report", async (watch) => {
    const report = await send(call, watch);
    const html = await report.text();
    watch.signal.throwIfAborted();
    // Its head has only a style sheet, which the page links to and its policy would refuse inline.
    const parsed = new DOMParser().parseFromString(html.slice(html.indexOf("<body>")), "text/html");
    place.replaceChildren(find(".report", HTMLElement, parsed));
    saveButton.disabled = false;
    saveButton.onclick = () => {
      showCurl(call);
      save(report, "report.html");
    };
  });
}

feature.addEventListener("change", () => load(showCurl));
onFile(find("#report-file", HTMLInputElement), (file) => {
  subject &&= { model: subject.model, table: asTable(file) };
  load(showCurl);
});
