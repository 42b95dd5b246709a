// The address: # for a new fit, #models?search=TEXT for the list, and #models/ID/TAB for a model.

export const FIRST_TAB = "report";

/**
 * @param {string} hash
 * @returns {Place}
 */
export function placeOf(hash) {
  const [, path = "", query] = /^#?([^?]*)(.*)$/.exec(hash) ?? [];
  const [section, model, tab] = path.split("/");
  return {
    isList: section === "models" && !model,
    search: new URLSearchParams(query).get("search") ?? "",
    model: model || undefined,
    tab: tab || FIRST_TAB,
  };
}

/**
 * @param {string} id
 * @param {string} [tab]
 * @returns {string}
 */
export function modelAddress(id, tab = FIRST_TAB) {
  return tab === FIRST_TAB ? `#models/${id}` : `#models/${id}/${tab}`;
}

/**
 * @param {string} search
 * @returns {string}
 */
export function listAddress(search) {
  return search ? `#models?${new URLSearchParams({ search })}` : "#models";
}
