// One model, in three tabs.

import { find } from "./dom.js";
import { offerManagement } from "./manage.js";
import { offerPrediction } from "./predict.js";
import { showReport } from "./report.js";
import { offerScoring } from "./score.js";
import { modelTitle } from "./text.js";

const section = find("#model", HTMLElement);
const title = find("#model-title", HTMLElement);
const tabs = [...find(".tabs", HTMLElement, section).querySelectorAll("button")];

/** @type {Model | undefined} */
let shown;

/** @returns {string | undefined} */
export function shownId() {
  return shown?.id;
}

/**
 * @param {Model | undefined} model Nothing clears the view.
 * @param {Table} [table] Rows to plot.
 */
export function showModel(model, table) {
  shown = model;
  section.hidden = !model;
  find("#welcome", HTMLElement).hidden = Boolean(model);
  if (!model) return;
  title.textContent = modelTitle(model);
  select(tabs[0]);
  showReport(model, table);
  offerPrediction(model);
  offerScoring(model);
  offerManagement(model, () => {
    showModel(undefined);
    location.hash = "models";
  });
  title.focus({ preventScroll: true });
  section.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement | undefined} chosen */
function select(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    tab.tabIndex = tab === chosen ? 0 : -1;
    find(`#${tab.getAttribute("aria-controls")}`, HTMLElement).hidden = tab !== chosen;
  }
}

tabs.forEach((tab, place) => {
  tab.addEventListener("click", () => select(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = move && tabs.at((place + move) % tabs.length);
    if (!next) return;
    select(next);
    next.focus();
  });
});
