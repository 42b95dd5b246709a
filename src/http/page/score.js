// Predictions for a whole file, as a CSV to save.

import { follow } from "./activity.js";
import { warningsOf } from "./advice.js";
import { ask, modelPath, read, send } from "./api.js";
import { button, find, make, onSubmit, save } from "./dom.js";
import { offerReading, onFile } from "./files.js";
import { isOnTab } from "./model.js";
import { intervalName, intervalOf, predictedName } from "./predict.js";
import { forModel } from "./rows.js";
import { desk, state, update, updateDesk, view } from "./state.js";
import { counted } from "./text.js";

const PREVIEW = { bytes: 8192, lines: 6 };

const form = find("#score-form", HTMLFormElement);

/** @returns {Call | undefined} */
function question() {
  const [{ model }, { toScore: table }] = [state, desk()];
  if (!model || !table) return undefined;
  const interval = intervalOf(model);
  const query = interval ? { interval } : undefined;
  return { method: "POST", path: modelPath(model, "/predict"), query, table };
}

/**
 * @param {Model} model
 * @param {Prediction} answer
 * @returns {HTMLElement}
 */
function tally(model, { predictions }) {
  const rows = counted(predictions.length, "row");
  const unscored = predictions.filter((value) => value === null).length;
  if (unscored > 0) {
    const text = `${unscored.toLocaleString("en")} of ${rows} got no prediction.`;
    return make("p", { className: "warning" }, make("strong", {}, text));
  }
  const interval = intervalOf(model) ? `, with its ${intervalName(model)}` : "";
  return make("p", {}, `Each of ${rows} got a prediction of ${predictedName(model)}${interval}.`);
}

follow(form, {
  step: "Scoring",
  question,
  isWanted: () => isOnTab("predict"),
  scrolls: true,
  async answer(call, watch) {
    const saveAs = `scored-${call.table?.file.name.replace(/(\.\w+)?(\.gz|\.zst)?$/, "")}.csv`;
    const query = { ...call.query, keep: "*" };
    const asCsv = { ...call, query, headers: { Accept: "text/csv" }, saveAs };
    // Only an answer in JSON says in words what was wrong with the rows.
    /** @type {Prediction} */
    const answer = await ask(call, watch);
    const scored = await send(asCsv, watch);
    const start = (await read(scored.slice(0, PREVIEW.bytes), watch)).split("\n", PREVIEW.lines);
    update({ lastCall: asCsv });
    return [
      state.model ? tally(state.model, answer) : "",
      ...warningsOf(form, answer.warnings),
      make("pre", { tabIndex: 0 }, start.join("\n")),
      button(`Save ${saveAs}`, () => save(scored, saveAs), "primary"),
    ];
  },
});

view(
  () => [desk().toScore],
  (table) => {
    find("#score-name", HTMLElement).textContent = table?.file.name ?? "No file yet";
  },
);

onFile(find("#score-file", HTMLInputElement), find("#predict-panel", HTMLElement), (file) =>
  updateDesk({ toScore: forModel(desk().toScore, file) }),
);
offerReading(
  find("details", HTMLDetailsElement, form),
  () => desk().toScore,
  (toScore) => updateDesk({ toScore }),
);
onSubmit(form, () => {});
