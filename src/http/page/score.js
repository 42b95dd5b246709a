// Predictions for a whole file, as a CSV to save.

import { perform, settle } from "./activity.js";
import { ask, modelPath, send } from "./api.js";
import { showCurl } from "./curl.js";
import { asTable, find, make, onFile, save } from "./dom.js";
import { counted } from "./text.js";

/** The columns to echo are named in the address, whose length proxies limit. */
const MOST_KEPT = 100;
const PREVIEW = { bytes: 8192, lines: 6 };

const form = find("#score-form", HTMLFormElement);
const result = find("#scored", HTMLElement);

/** @type {Model | undefined} */
let offered;

/** @param {Model} model */
export function offerScoring(model) {
  settle(form);
  result.replaceChildren();
  offered = model;
}

/**
 * The columns that `keep` can name.
 * @param {Column[]} columns
 * @returns {string[]}
 */
function keepable(columns) {
  const names = columns.filter(({ type }) => type !== "invalid").map(({ name }) => name);
  const isUnique = (/** @type {string} */ name) => names.indexOf(name) === names.lastIndexOf(name);
  return names.slice(0, MOST_KEPT).filter((name) => name && !name.includes(",") && isUnique(name));
}

onFile(find("#score-file", HTMLInputElement), (file) =>
  perform(form, "Scoring", async (watch) => {
    if (!offered) return;
    result.replaceChildren();
    const [table, path] = [asTable(file), modelPath(offered, "/predict")];
    /** @type {Inspection} */
    const { rows, columns } = await ask({ method: "POST", path: "v1/inspect", table }, watch);
    const kept = keepable(columns);
    const saveAs = `scored-${file.name.replace(/\..*/s, "")}.csv`;
    /** @type {Call} */
    const call = { method: "POST", path, table, accept: "text/csv", saveAs };
    if (kept.length) call.query = { keep: kept.join() };
    showCurl(call);
    const scored = await send(call, watch);
    const start = (await scored.slice(0, PREVIEW.bytes).text()).split("\n", PREVIEW.lines);
    const lost = columns.length - kept.length;
    const remark = lost ? `, without ${counted(lost, "column")} of the file` : "";
    result.append(
      make("p", {}, `The answer has ${counted(rows, "row")}${remark}. It begins:`),
      make("pre", { tabIndex: 0 }, start.join("\n")),
      make(
        "button",
        { type: "button", className: "primary", onclick: () => save(scored, saveAs) },
        `Save ${saveAs}`,
      ),
    );
  }),
);
