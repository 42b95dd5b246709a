// The server's models, newest first.

import { perform } from "./activity.js";
import { ask } from "./api.js";
import { find, make } from "./dom.js";
import { allAliases } from "./manage.js";
import { modelTitle } from "./text.js";

const PAGE_LENGTH = "25";
const section = find("#models", HTMLElement);
const list = find("#model-list", HTMLElement);
const older = find("#older-models", HTMLButtonElement);

/**
 * @param {ModelEntry} model
 * @param {Alias[]} aliases
 * @returns {HTMLElement}
 */
function entry(model, aliases) {
  const names = aliases.filter((alias) => alias.model === model.id);
  const tags = names.map(({ name }) => make("span", { className: "tag" }, name));
  const made = new Date(model.created_at).toLocaleString([], {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const link = make(
    "a",
    { href: `#models/${model.id}` },
    make("strong", {}, modelTitle(model), ...tags),
    make("time", { dateTime: model.created_at }, made),
    make("span", { className: "hint" }, model.features?.join(", ") ?? ""),
    make("code", { className: "hint" }, model.id),
  );
  return make("li", {}, link);
}

/** @param {string} [cursor] Where the list so far ends. */
export function listModels(cursor) {
  perform(section, "Listing the models", async (watch) => {
    /** @type {Record<string, string>} */
    const query = cursor ? { limit: PAGE_LENGTH, cursor } : { limit: PAGE_LENGTH };
    /** @type {{models: ModelEntry[], next: string | null}} */
    const { models, next } = await ask({ method: "GET", path: "v1/models", query }, watch);
    const aliases = await allAliases(watch);
    const entries = models.map((model) => entry(model, aliases));
    if (!cursor) list.replaceChildren();
    list.append(...entries);
    if (cursor) entries[0]?.querySelector("a")?.focus();
    find("#no-models", HTMLElement).hidden = list.childElementCount > 0;
    older.hidden = next === null;
    older.onclick = () => listModels(next ?? undefined);
  });
}
