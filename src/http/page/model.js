// The model that the address names: its heading, how it stands to the form, and its tabs.

import { follow, perform, settle } from "./activity.js";
import { ask, identity, modelPath } from "./api.js";
import { button, find, make } from "./dom.js";
import { shift } from "./navigation.js";
import { FIRST_TAB, modelAddress } from "./place.js";
import { fitCall } from "./plan.js";
import { desk, state, update, view } from "./state.js";
import { counted, modelTitle, moment } from "./text.js";

const section = find("#model", HTMLElement);
const title = find("#model-title", HTMLElement);
const tabs = [...find(".tabs", HTMLElement, section).querySelectorAll("button")];

follow(find("#opening", HTMLElement), {
  step: "Opening the model",
  question() {
    const { place, model } = state;
    if (model || !place.model) return undefined;
    return { method: "GET", path: `v1/models/${encodeURIComponent(place.model)}` };
  },
  async answer(call, watch) {
    /** @type {Model} */
    const model = await ask(call, watch);
    update({ lastCall: desk(model.id).origin?.call ?? call });
    // An alias may move, and the page must go on showing this model.
    shift(modelAddress(model.id, state.place.tab), model);
    return [];
  },
});

// A model never changes, but its names do, and it may be deleted.
view(
  () => [state.model?.id, state.epoch],
  () => {
    const { model } = state;
    if (!model) return settle(section);
    perform(section, "Checking the model's names", async (watch) => {
      update({ model: await ask({ method: "GET", path: modelPath(model) }, watch) });
    });
  },
);

view(
  () => [state.model, desk().origin],
  (model, origin) => {
    document.title = model ? `${modelTitle(model)} · regressd` : "regressd";
    if (!model) return;
    title.textContent = modelTitle(model);
    const table = origin?.table.file.name ?? model.tags?.table;
    const rows = counted(model.rows.used, "row") + (table ? ` of ${table}` : "");
    find("#model-facts", HTMLElement).replaceChildren(
      ...(model.aliases ?? []).map((name) => make("span", { className: "tag" }, name)),
      make("span", {}, `${rows}, ${moment(model.created_at)}`),
    );
  },
);

view(
  () => [state.model?.id],
  (id) => {
    if (!id) return;
    title.focus({ preventScroll: true });
    title.scrollIntoView({ block: "nearest" });
    // On a phone the model is below both steps, and its title alone would come into sight.
    if (title.getBoundingClientRect().top > innerHeight / 2) section.scrollIntoView();
  },
);

view(
  () => [desk().origin, state.table, ...identity(fitCall())],
  (origin, table, address, file) => {
    const notice = find("#standing", HTMLElement);
    const [ownAddress, ownFile] = identity(origin?.call);
    const isCurrent = origin && address === ownAddress && file === ownFile;
    notice.hidden = !table || Boolean(isCurrent);
    if (!origin) {
      notice.replaceChildren(
        "This model was opened from the server, not fitted from steps 1 and 2.",
      );
      return;
    }
    const { table: own, choices } = origin;
    const change =
      table?.file === own.file ? "earlier choices" : `an earlier table, ${own.file.name}`;
    const restore = () => {
      const inspection = table?.file === own.file ? state.inspection : undefined;
      update({ table: own, inspection, choices, formerTable: undefined });
    };
    notice.replaceChildren(
      `This model was fitted from ${change}, not from what steps 1 and 2 hold now. `,
      button("Bring its choices back", restore, "link"),
    );
  },
);

/** @returns {HTMLButtonElement[]} */
function offeredTabs() {
  const unsuited = state.model?.groups ? ["compare"] : ["groups"];
  return tabs.filter(({ value }) => !unsuited.includes(value));
}

/**
 * Whether the user can see this tab of a model.
 * @param {string} name
 * @returns {boolean}
 */
export function isOnTab(name) {
  const asked = offeredTabs().find((tab) => tab.value === state.place.tab);
  return Boolean(state.model) && (asked?.value ?? FIRST_TAB) === name;
}

view(
  () => [state.model, state.place.tab],
  () => {
    for (const tab of tabs) {
      const isChosen = isOnTab(tab.value);
      tab.hidden = !offeredTabs().includes(tab);
      tab.ariaSelected = String(isChosen);
      tab.tabIndex = isChosen ? 0 : -1;
      find(`#${tab.getAttribute("aria-controls")}`, HTMLElement).hidden = !isChosen;
    }
  },
);

for (const tab of tabs) {
  tab.addEventListener(
    "click",
    () => state.model && shift(modelAddress(state.model.id, tab.value)),
  );
  tab.addEventListener("keydown", ({ key }) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const offered = offeredTabs();
    const next = move && offered.at((offered.indexOf(tab) + move) % offered.length);
    if (!next) return;
    next.click();
    next.focus();
  });
}
