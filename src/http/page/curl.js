// The curl command for what the user has just done.

import { address, headersOf } from "./api.js";
import { find } from "./dom.js";
import { key } from "./key.js";
import { state, view } from "./state.js";

const bar = find("#curl", HTMLElement);
const command = find("#curl-command", HTMLElement);
const copy = find("#curl-copy", HTMLButtonElement);

/**
 * One word of a POSIX shell.
 * @param {string} text
 * @returns {string}
 */
function quoted(text) {
  return /^[\w@./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {Call} call
 * @returns {string}
 */
function curl(call) {
  const { method, table, json, saveAs } = call;
  const words = ["curl", quoted(address(call))];
  if (method !== "GET" && !(method === "POST" && (table || json))) words.push("-X", method);
  if (key()) words.push("-H", '"Authorization: Bearer $REGRESSD_API_KEY"');
  for (const [name, value] of headersOf(call)) words.push("-H", quoted(`${name}: ${value}`));
  if (json) words.push("--json", quoted(JSON.stringify(json)));
  if (table) words.push("--data-binary", table.address ? "@-" : quoted(`@${table.file.name}`));
  if (table?.address) words.unshift("curl", "-s", quoted(table.address), "|");
  if (saveAs) words.push("-o", quoted(saveAs));
  return words.join(" ");
}

view(
  () => [state.lastCall],
  (call) => {
    bar.hidden = !call;
    command.textContent = call ? curl(call) : "";
    copy.textContent = "Copy curl";
  },
);

copy.addEventListener("click", async () => {
  getSelection()?.selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    copy.textContent = "Copied";
  } catch {
    // Browsers give no clipboard to a page on plain HTTP, other than on localhost.
    copy.textContent = "Selected: now copy it";
  }
});
