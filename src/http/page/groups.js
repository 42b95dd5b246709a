// The fits of a model that has one for each group.

import { follow, perform } from "./activity.js";
import { ask, modelPath, send } from "./api.js";
import { button, find, make, onSubmit, save } from "./dom.js";
import { figure, grid } from "./estimates.js";
import { isOnTab } from "./model.js";
import { shift } from "./navigation.js";
import { modelAddress } from "./place.js";
import { desk, state, update, updateDesk, view } from "./state.js";
import { counted, fileStem } from "./text.js";

const MOST_SHOWN = 200;

const panel = find("#groups-panel", HTMLElement);
const form = find("#groups-form", HTMLFormElement);
const chooser = find("#group", HTMLElement);
const chosen = find("input", HTMLInputElement, chooser);

/** @returns {boolean} */
export function showsOneFit() {
  return !state.model?.groups || desk().group !== "";
}

/** @returns {Values} */
export function groupQuery() {
  return desk().group ? { group: desk().group } : {};
}

/**
 * @param {Group} group
 * @returns {string}
 */
function nameOf({ key }) {
  return Object.values(key).join();
}

/**
 * @param {Group} group
 * @returns {Map<string, number | null>}
 */
function estimatesOf({ coefficients = [] }) {
  const name = (/** @type {Coefficient} */ row) =>
    row.class === undefined ? row.term : `${row.class}: ${row.term}`;
  return new Map(coefficients.map((row) => [name(row), row.estimate]));
}

/** @param {string} group */
function openGroup(group) {
  updateDesk({ group });
  if (state.model) shift(modelAddress(state.model.id));
  chosen.focus();
}

view(
  () => [state.model?.by?.join(), desk().group, ["report", "effects", "manage"].some(isOnTab)],
  (by, group, isUsed) => {
    chooser.hidden = !by || !isUsed;
    find("span", HTMLElement, chooser).textContent = `Group (${by})`;
    chosen.value = group;
  },
);
chosen.addEventListener("change", () => updateDesk({ group: chosen.value.trim() }));

follow(panel, {
  step: "Listing the groups",
  isWanted: () => isOnTab("groups"),
  question(model = state.model) {
    const query = { limit: String(MOST_SHOWN) };
    return model?.groups && { method: "GET", path: modelPath(model, "/groups"), query };
  },
  async answer(call, watch) {
    update({ lastCall: call });
    /** @type {{groups: Group[], next: string | null}} */
    const { groups, next } = await ask(call, watch);
    const fitted = groups.filter(({ error }) => !error);
    const terms = [...new Set(fitted.flatMap((group) => [...estimatesOf(group).keys()]))];
    const rows = fitted.map((group) => {
      const estimates = estimatesOf(group);
      const figures = [group.rows?.used, ...terms.map((term) => estimates.get(term))];
      return [
        button(nameOf(group), () => openGroup(nameOf(group)), "link"),
        ...figures.map(figure),
        group.warnings?.map(({ code }) => code.replaceAll("_", " ")).join(", ") ?? "",
      ];
    });
    const failures = groups.flatMap((group) =>
      group.error
        ? make("p", { className: "warning" }, `${nameOf(group)}: ${group.error.detail}`)
        : [],
    );
    const { fitted: count = 0, failed = 0 } = state.model?.groups ?? {};
    const shown = next ? ` The first ${MOST_SHOWN} are shown, and the file has all.` : "";
    return [
      make("p", {}, `Fitted: ${count} of ${counted(count + failed, "group")}.${shown}`),
      grid([Object.keys(groups[0]?.key ?? {}).join(", "), "Rows", ...terms, "Warnings"], rows),
      ...failures,
    ];
  },
});

onSubmit(form, () =>
  perform(form, "Saving", async (watch) => {
    if (!state.model) return;
    const [path, saveAs] = [
      modelPath(state.model, "/groups"),
      `${fileStem(state.model)}-groups.csv`,
    ];
    /** @type {Call} */
    const call = { method: "GET", path, headers: { Accept: "text/csv" }, saveAs };
    update({ lastCall: call });
    save(await send(call, watch), saveAs);
  }),
);
