// Keeps the record's place, and with it the model, in step with the address.

import { placeOf } from "./place.js";
import { state, update } from "./state.js";

/** @param {Model} [known] The model at the address, if it is at hand. */
function arrive(known = state.model) {
  const place = placeOf(location.hash);
  const model = known?.id === place.model ? known : undefined;
  update({ place, model, lastOpened: model?.id ?? state.lastOpened, epoch: state.epoch + 1 });
}

/**
 * Goes to an address, as a step that Back undoes.
 * @param {string} address
 * @param {Model} [model]
 */
export function go(address, model) {
  history.pushState(null, "", address);
  arrive(model);
}

/**
 * Changes the address without a step in the history.
 * @param {string} address
 * @param {Model} [model]
 */
export function shift(address, model) {
  history.replaceState(null, "", address);
  arrive(model);
}

addEventListener("hashchange", () => arrive());
