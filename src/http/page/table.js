// Step one: choosing a table, and having the server say how it reads it.

import { perform } from "./activity.js";
import { ask, send } from "./api.js";
import { showCurl } from "./curl.js";
import { asTable, find, make, onFile, onSubmit } from "./dom.js";
import { offerFit, withdrawFit } from "./fit.js";
import { counted } from "./text.js";

/** Each example with the options that suit it. @type {Record<string, Record<string, string>>} */
const EXAMPLES = {
  customers: { target: "Churn" },
  houses: { target: "price", formula: "log(price) ~ log(area) + age + garage + district" },
  exams: { target: "pass" },
  calibration: { target: "signal", sigma: "signal_sd", formula: "signal ~ concentration" },
};

const form = find("#table-form", HTMLFormElement);
const drop = find("#drop", HTMLElement);
const name = find("#table-name", HTMLElement);
const size = find("#table-size", HTMLElement);

/** @type {{file: File, address?: string, preset?: Record<string, string>} | undefined} */
let chosen;

/**
 * @param {Watch} watch
 * @returns {Promise<void>}
 */
async function inspect(watch) {
  if (!chosen) return;
  withdrawFit();
  name.textContent = chosen.file.name;
  size.textContent = "Not read yet";
  const table = { ...asTable(chosen.file), address: chosen.address };
  /** @type {Call} */
  const call = { method: "POST", path: "v1/inspect", table };
  showCurl(call);
  /** @type {Inspection} */
  const { rows, columns } = await ask(call, watch);
  size.textContent = `${counted(rows, "row")}, ${counted(columns.length, "column")}`;
  offerFit(table, columns, chosen.preset);
}

/** @returns {Promise<void>} */
function read() {
  return perform(form, "Reading the table", inspect);
}

/** @param {File} file */
function choose(file) {
  chosen = { file };
  form.reset();
  read();
}

/** @param {string} example */
function chooseExample(example) {
  form.reset();
  perform(form, "Fetching the example", async (watch) => {
    const address = new URL(`assets/${example}.csv`, document.baseURI).href;
    const file = new File([await send({ method: "GET", path: address }, watch)], `${example}.csv`);
    chosen = { file, address, preset: EXAMPLES[example] };
    await inspect(watch);
  });
}

for (const example of Object.keys(EXAMPLES)) {
  const button = make("button", { type: "button", onclick: () => chooseExample(example) }, example);
  find("#examples", HTMLElement).append(button);
}

onFile(find("#table-file", HTMLInputElement), choose);
onSubmit(form, read);
find("details", HTMLElement, form).addEventListener("change", read);

// The whole window takes a drop: a near miss would otherwise leave the page for the file.
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  drop.classList.add("over");
});
addEventListener("dragleave", () => drop.classList.remove("over"));
addEventListener("drop", (event) => {
  drop.classList.remove("over");
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  location.hash = "";
  choose(file);
});
