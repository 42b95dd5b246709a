// The rows that a model is shown with. It holds none, so they come from a file.

import { find } from "./dom.js";
import { offerReading, onFile, replaced } from "./files.js";
import { showsOneFit } from "./groups.js";
import { isOnTab } from "./model.js";
import { desk, state, updateDesk, view } from "./state.js";

const bar = find("#rows", HTMLElement);
const useLoaded = find("#rows-loaded", HTMLButtonElement);
const useNone = find("#rows-none", HTMLButtonElement);

/**
 * A file for the model to read, in place of one that it had.
 * @param {Table | undefined} former
 * @param {File} file
 * @returns {Table}
 */
export function forModel(former, file) {
  return { ...replaced(former, file), remembered: state.model?.reading.na_values };
}

/** @returns {Table | undefined} */
function loaded() {
  return desk().origin?.table ?? state.table;
}

view(
  () => [
    desk().rows,
    desk().origin?.table,
    loaded(),
    ["report", "effects", "compare"].some(isOnTab) && showsOneFit(),
  ],
  (rows, training, offered, isUsed) => {
    bar.hidden = !isUsed;
    const name = rows === training ? "the training table" : rows?.file.name;
    useNone.hidden = !rows || Boolean(training);
    find("#rows-name", HTMLElement).textContent = rows ? `Rows: ${name}` : "No rows yet";
    useLoaded.hidden = !offered || offered.file === rows?.file;
    useLoaded.textContent = `Use ${offered?.file.name}`;
  },
);

useLoaded.addEventListener("click", () => updateDesk({ rows: loaded() }));
useNone.addEventListener("click", () => updateDesk({ rows: undefined }));
onFile(find("#report-file", HTMLInputElement), bar, (file) =>
  updateDesk({ rows: forModel(desk().rows, file) }),
);
offerReading(
  find("details", HTMLDetailsElement, bar),
  () => (desk().rows === desk().origin?.table ? undefined : desk().rows),
  (rows) => updateDesk({ rows }),
);
