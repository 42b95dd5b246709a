// The server's models, newest first: searching them, and importing one.

import { perform, settle } from "./activity.js";
import { ask } from "./api.js";
import { find, make, onSubmit } from "./dom.js";
import { onFile } from "./files.js";
import { go, shift } from "./navigation.js";
import { listAddress, modelAddress } from "./place.js";
import { MODELS_A_PAGE, state, update, view } from "./state.js";
import { counted, metricName, modelTitle, moment, number, shortId, words } from "./text.js";

/** The API's limit. */
const MOST_AT_ONCE = 1000;

const section = find("#models", HTMLElement);
const importer = find("#import", HTMLElement);
const search = find("#model-search", HTMLInputElement);
const list = find("#model-list", HTMLElement);
const older = find("#older-models", HTMLButtonElement);

/**
 * @param {ModelEntry} model
 * @returns {HTMLElement}
 */
function entry(model) {
  const { id, created_at, aliases, formula, features, method, rows, tags, metrics } = model;
  const names = (aliases ?? []).map((name) => make("span", { className: "tag" }, name));
  const figures = Object.entries(metrics ?? {}).flatMap(([name, value]) =>
    typeof value === "number" ? `${metricName(name)} ${number(value)}` : [],
  );
  const labels = Object.entries(tags ?? {}).map(([name, value]) => `${name}: ${value}`);
  const facts = [
    ...figures,
    model.groups && counted(model.groups.fitted, "group"),
    rows && counted(rows.used, "row"),
    method && words(method),
    ...labels,
  ];
  const link = make(
    "a",
    { href: modelAddress(id) },
    make("strong", {}, modelTitle(model), ...names),
    make("time", { dateTime: created_at }, moment(created_at)),
    make("span", { className: "hint terms" }, formula ?? features?.join(", ") ?? ""),
    make("code", { className: "hint" }, shortId(id)),
    make("span", { className: "hint facts" }, facts.filter(Boolean).join(" · ")),
  );
  return make("li", {}, link);
}

/**
 * The newest models that match.
 * @param {Values} filters
 * @param {number} count
 * @param {Watch} watch
 * @returns {Promise<{models: ModelEntry[], next: string | null}>}
 */
export async function newestModels(filters, count, watch) {
  const query = { ...filters, limit: String(Math.min(count, MOST_AT_ONCE)) };
  /** @type {{models: ModelEntry[], next: string | null}} */
  const page = await ask({ method: "GET", path: "v1/models", query }, watch);
  if (!page.next || page.models.length >= count) return page;
  const rest = await newestModels(
    { ...filters, cursor: page.next },
    count - page.models.length,
    watch,
  );
  return { models: [...page.models, ...rest.models], next: rest.next };
}

/** @param {ModelEntry[]} models */
function drawList(models) {
  // Entries that are the same stay, and so keep the focus and a click that has begun.
  const present = new Map([...list.children].map((item) => [item.textContent, item]));
  const items = models.map(entry).map((item) => present.get(item.textContent) ?? item);
  for (const item of present.values()) if (!items.includes(item)) item.remove();
  items.forEach((item, place) => {
    if (list.children[place] !== item) list.insertBefore(item, list.children[place] ?? null);
  });
}

view(
  () => [state.place.isList && state.place.search],
  (text) => {
    if (text === false || text === list.dataset.search) return;
    list.dataset.search = text;
    list.replaceChildren();
    if (search.value !== text) search.value = text;
  },
);

view(
  // News may be of a model that has just been fitted.
  () => [state.place.isList, state.listLength, state.epoch, state.news],
  () => {
    if (!state.place.isList) return settle(section);
    const text = state.place.search.trim();
    perform(section, "Listing the models", async (watch) => {
      const { models, next } = await newestModels(
        text ? { search: text } : {},
        state.listLength,
        watch,
      );
      drawList(models);
      older.hidden = next === null;
      find("#no-models", HTMLElement).hidden = models.length > 0 || text !== "";
      find("#no-match", HTMLElement).hidden = models.length > 0 || text === "";
    });
  },
);

view(
  () => [state.place.isList],
  (isList) => {
    if (!isList) return;
    const links = [...list.querySelectorAll("a")];
    const opened = links.find(({ hash }) => hash === modelAddress(state.lastOpened ?? ""));
    (opened ?? find("#models-title", HTMLElement)).focus();
  },
);

search.addEventListener("input", () => {
  shift(listAddress(search.value));
  update({ listLength: MODELS_A_PAGE });
});
onSubmit(find("#search-form", HTMLFormElement), () => {});
older.addEventListener("click", () => update({ listLength: state.listLength + MODELS_A_PAGE }));

onFile(find("#import-file", HTMLInputElement), section, (file) =>
  perform(importer, "Importing", async (watch) => {
    /** @type {Call} */
    const call = { method: "POST", path: "v1/models/import", table: { file, reading: {} } };
    update({ lastCall: call });
    /** @type {Model} */
    const model = await ask(call, watch);
    if (state.place.isList) go(modelAddress(model.id), model);
  }),
);
