// Step one: choosing a table, and having the server say how it reads it.

import { follow, perform } from "./activity.js";
import { ask, send } from "./api.js";
import { button, find, make, onSubmit } from "./dom.js";
import { offerReading, onFile, replaced } from "./files.js";
import { go } from "./navigation.js";
import { isHeadedByData } from "./reading.js";
import { NO_CHOICES, state, update, view } from "./state.js";
import { counted } from "./text.js";

/** Each example with the choices that suit it. @type {Record<string, Values>} */
const EXAMPLES = {
  customers: { target: "Churn" },
  houses: { formula: "log(price) ~ log(area) + age + garage + district" },
  exams: { target: "pass" },
  calibration: { formula: "signal ~ concentration", sigma: "signal_sd" },
};
const NAMES_QUOTED = 4;

const form = find("#table-form", HTMLFormElement);

/** @param {File} file */
function choose(file) {
  const table = replaced(state.table, file);
  const hadOptions = Object.keys(state.table?.reading ?? {}).length > 0;
  const formerTable =
    hadOptions && table.reading !== state.table?.reading ? state.table : undefined;
  if (state.place.isList) go("#");
  update({ table, formerTable, inspection: undefined });
}

/** @param {Values} reading */
function reread(reading) {
  if (state.table) update({ table: { ...state.table, reading }, formerTable: undefined });
}

/** @param {string} example */
function chooseExample(example) {
  update({ table: undefined, formerTable: undefined, inspection: undefined });
  perform(form, "Fetching the example", async (watch) => {
    const address = new URL(`assets/${example}.csv`, document.baseURI).href;
    const file = new File([await send({ method: "GET", path: address }, watch)], `${example}.csv`);
    const choices = { ...NO_CHOICES, values: EXAMPLES[example] ?? {} };
    update({ table: { file, address, reading: {} }, choices });
  });
}

/**
 * @param {Column[]} columns
 * @param {Values} reading
 * @returns {HTMLElement}
 */
function askAboutHeader(columns, reading) {
  const names = columns.slice(0, NAMES_QUOTED).map(({ name }) => name);
  const start = names.join(", ") + (columns.length > NAMES_QUOTED ? ", …" : "");
  return make(
    "div",
    { className: "warning question", role: "alert" },
    make("p", {}, `The first row looks like data: ${start}`),
    button("It is data", () => reread({ ...reading, header: "false" })),
    button("It names the columns", () => reread({ ...reading, header: "true" })),
  );
}

follow(form, {
  step: "Reading the table",
  question: () => state.table && { method: "POST", path: "v1/inspect", table: state.table },
  async answer(call, watch) {
    try {
      /** @type {Inspection} */
      const inspection = await ask(call, watch);
      update({ inspection, lastCall: call });
    } catch (error) {
      // The columns of an earlier reading are not those of this one.
      if (state.table === call.table) update({ inspection: undefined, lastCall: call });
      throw error;
    }
    return [];
  },
});

view(
  () => [state.table, state.formerTable, state.inspection],
  (table, former, inspection) => {
    const { rows = 0, columns = [] } = inspection ?? {};
    const size = `${counted(rows, "row")}, ${counted(columns.length, "column")}`;
    const unread = table ? "Not read yet" : "CSV, Excel, Parquet, Arrow or JSON";
    find("#table-name", HTMLElement).textContent = table?.file.name ?? "Drop a file or choose one";
    find("#table-size", HTMLElement).textContent = inspection ? size : unread;
    const notes = find("#table-notes", HTMLElement);
    notes.replaceChildren();
    if (former) {
      const reuse = button("Use them here too", () => reread(former.reading), "link");
      const text = `The reading options of ${former.file.name} were cleared. `;
      notes.append(make("p", { className: "warning" }, text, reuse));
    }
    if (table && !table.reading.header && isHeadedByData(columns)) {
      notes.append(askAboutHeader(columns, table.reading));
    }
  },
);

for (const example of Object.keys(EXAMPLES)) {
  find("#examples", HTMLElement).append(button(example, () => chooseExample(example), "link"));
}
onFile(find("#table-file", HTMLInputElement), document.documentElement, choose);
offerReading(
  find("details", HTMLDetailsElement, form),
  () => state.table,
  ({ reading }) => reread(reading),
);
onSubmit(form, () => {});
