// The server's own report on a model, shown in place.

import { follow } from "./activity.js";
import { advise } from "./advice.js";
import { identity, modelPath, read, send } from "./api.js";
import { find, offer, save } from "./dom.js";
import { groupQuery, showsOneFit } from "./groups.js";
import { isOnTab } from "./model.js";
import { desk, state, update, updateDesk, view } from "./state.js";
import { fileStem } from "./text.js";

/** Plots are drawn at about the size that they are shown at, so that their text stays readable. */
const PLOT_WIDTH = String(matchMedia("(max-width: 30rem)").matches ? 340 : 440);

const panel = find("#report-panel", HTMLElement);
const against = find("#report-feature", HTMLSelectElement);
const saveButton = find("#report-save", HTMLButtonElement);

/** @returns {Call | undefined} */
function question() {
  const [{ feature }, rows] = [desk(), showsOneFit() ? desk().rows : undefined];
  if (!state.model) return undefined;
  const query = { width: PLOT_WIDTH, ...groupQuery(), ...(rows && feature && { feature }) };
  return { method: "POST", path: modelPath(state.model, "/report"), query, table: rows };
}

/** @param {string[]} names */
function offerFeatures(names) {
  /** @type {[string, string][]} */
  const choices = names.map((name) => [name, name]);
  offer(against, [["", "Automatic"], ...choices], desk().feature);
  against.disabled = names.length === 0;
}

view(
  () => [state.model?.id],
  () => offerFeatures(desk().feature ? [desk().feature] : []),
);
view(
  () => identity(question()),
  () => (saveButton.disabled = true),
);
against.addEventListener("change", () => updateDesk({ feature: against.value }));

follow(panel, {
  step: "Drawing the report",
  question,
  isWanted: () => isOnTab("report"),
  async answer(call, watch) {
    const file = await send(call, watch);
    const html = await read(file, watch);
    // Its head has only a style sheet, which the page links to and its policy would refuse inline.
    const parsed = new DOMParser().parseFromString(html.slice(html.indexOf("<body>")), "text/html");
    const report = find(".report", HTMLElement, parsed);
    for (const remark of report.querySelectorAll("p.warning, .plots + .hint")) {
      remark.replaceChildren(...advise(panel, remark.textContent).nodes);
    }
    offerFeatures(JSON.parse(find(".plots", HTMLElement, report).dataset.features ?? "[]"));
    saveButton.disabled = false;
    saveButton.onclick = () => {
      const saveAs = `${state.model && fileStem(state.model)}.html`;
      update({ lastCall: { ...call, saveAs } });
      save(file, saveAs);
    };
    return [report];
  },
});
