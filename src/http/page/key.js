// The API key: asked for when the server refuses a call, and kept until the tab closes.

import { find } from "./dom.js";

const STORED_AS = "regressd-key";
const dialog = find("#key-dialog", HTMLDialogElement);
const input = find("#key", HTMLInputElement);
const refusal = find("#key-refusal", HTMLElement);
const forget = find("#forget-key", HTMLButtonElement);

/** @returns {string | null} */
export function key() {
  return sessionStorage.getItem(STORED_AS);
}

/**
 * Resolves to whether a key was given.
 * @param {string} reason Why the server refused the last one.
 * @returns {Promise<boolean>}
 */
export function askForKey(reason) {
  refusal.textContent = reason;
  refusal.hidden = key() === null;
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue !== ""), { once: true });
  });
}

dialog.addEventListener("close", () => {
  if (dialog.returnValue) sessionStorage.setItem(STORED_AS, input.value.trim());
  input.value = "";
  forget.hidden = key() === null;
});

forget.hidden = key() === null;
forget.addEventListener("click", () => {
  sessionStorage.removeItem(STORED_AS);
  location.reload();
});
