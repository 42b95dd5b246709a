// The curl command for what the user has just done.

import { address } from "./api.js";
import { find } from "./dom.js";
import { key } from "./key.js";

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

/** @param {Call} call */
export function showCurl(call) {
  const { method, table, json, accept, saveAs } = call;
  const words = ["curl", quoted(address(call))];
  if (method !== "GET" && !(method === "POST" && (table || json))) words.push("-X", method);
  if (key()) words.push("-H", '"Authorization: Bearer $REGRESSD_API_KEY"');
  if (accept) words.push("-H", quoted(`Accept: ${accept}`));
  if (json) words.push("--json", quoted(JSON.stringify(json)));
  if (table) words.push("--data-binary", table.address ? "@-" : quoted(`@${table.file.name}`));
  if (table?.address) words.unshift("curl", "-s", quoted(table.address), "|");
  if (saveAs) words.push("-o", quoted(saveAs));
  command.textContent = words.join(" ");
  copy.textContent = "Copy curl";
  bar.hidden = false;
}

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
