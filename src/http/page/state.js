// The one record of which table, options and model belong together. Controls change it through
// `update`, and views are drawn from it through `view`.

import { placeOf } from "./place.js";

/** @type {Choices} */
export const NO_CHOICES = { among: [], values: {}, types: new Map(), ticks: new Map() };
/** @type {Desk} */
const CLEAR_DESK = {
  feature: "",
  row: new Map(),
  isRowSent: false,
  newName: "",
  split: "",
  hypotheses: "",
  areHypothesesSent: false,
  rival: "",
  group: "",
};
export const MODELS_A_PAGE = 25;

/**
 * Never changed in place, so a part that is the same object has the same content.
 * @type {Readonly<State>}
 */
export let state = {
  place: placeOf(location.hash),
  choices: NO_CHOICES,
  desks: new Map(),
  listLength: MODELS_A_PAGE,
  epoch: 0,
};

/** @type {(() => void)[]} */
const views = [];

/** @param {Partial<State>} change */
export function update(change) {
  state = { ...state, ...change };
  for (const refresh of views) refresh();
}

/**
 * Draws whenever one of the parts has changed.
 * @template {unknown[]} Parts
 * @param {() => [...Parts]} parts
 * @param {(...parts: NoInfer<Parts>) => void} draw
 */
export function view(parts, draw) {
  /** @type {Parts | undefined} */
  let drawn;
  views.push(() => {
    const present = parts();
    if (drawn?.every((part, place) => part === present[place])) return;
    drawn = present;
    draw(...present);
  });
}

/**
 * The work on a model, by default the one that is shown.
 * @param {string} [id]
 * @returns {Desk}
 */
export function desk(id = state.model?.id ?? "") {
  return state.desks.get(id) ?? CLEAR_DESK;
}

/**
 * @param {Partial<Desk>} change
 * @param {string} [id]
 */
export function updateDesk(change, id = state.model?.id) {
  if (id) update({ desks: new Map(state.desks).set(id, { ...desk(id), ...change }) });
}

/** Has names and lists fetched again. */
export function distrustLists() {
  update({ epoch: state.epoch + 1 });
}
