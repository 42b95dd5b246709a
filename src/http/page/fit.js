// The fit itself, and where its model goes.

import { dismiss, perform } from "./activity.js";
import { Refusal, fit } from "./api.js";
import { find, onSubmit } from "./dom.js";
import { go } from "./navigation.js";
import { modelAddress } from "./place.js";
import { choose, fitCall } from "./plan.js";
import { state, update, updateDesk, view } from "./state.js";
import { modelTitle } from "./text.js";

const form = find("#fit-form", HTMLFormElement);

/**
 * Whether the user has done nothing since.
 * @param {State} then
 * @returns {boolean}
 */
function isAsLeft(then) {
  const parts = /** @type {const} */ (["place", "table", "choices", "desks"]);
  return parts.every((part) => state[part] === then[part]);
}

/**
 * Makes a failure known to a user who has moved on, and keeps it off another table's columns.
 * @param {Table} table
 * @param {unknown} error
 * @returns {never}
 */
function fail(table, error) {
  if (!(error instanceof Refusal)) throw error;
  const text = `The fit of "${table.file.name}" failed.`;
  if (state.place.isList) update({ news: { text, link: "See why", address: "#" } });
  if (state.table?.file === table.file) throw error;
  throw new Refusal({ code: "", detail: `${text} ${error.problem.detail}` });
}

/**
 * @param {Watch} watch
 * @returns {Promise<void>}
 */
async function fitAsChosen(watch) {
  choose(() => ({}));
  const [started, call] = [state, fitCall()];
  const { table, choices } = started;
  if (!call || !table) return;
  update({ lastCall: call, news: undefined });
  const model = await fit(call, watch).catch((error) => fail(table, error));
  const [isAwaited, address] = [isAsLeft(started), modelAddress(model.id)];
  updateDesk({ origin: { table, choices, call }, rows: table }, model.id);
  if (isAwaited) go(address, model);
  else update({ news: { text: `${modelTitle(model)} is ready.`, link: "Open it", address } });
}

onSubmit(form, () => perform(form, "Fitting", fitAsChosen));
view(
  () => [state.table],
  () => dismiss(form),
);
