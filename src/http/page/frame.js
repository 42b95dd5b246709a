// Which of the page's parts are on show, and news from those that are not.

import { find, make } from "./dom.js";
import { state, update, view } from "./state.js";

view(
  () => [state.place.isList, state.place.model, state.model],
  (isList, name, model) => {
    find("#workbench", HTMLElement).hidden = isList;
    find("#models", HTMLElement).hidden = !isList;
    find("#welcome", HTMLElement).hidden = Boolean(name);
    find("#opening", HTMLElement).hidden = !name || Boolean(model);
    find("#model", HTMLElement).hidden = !model;
    find("#to-fit", HTMLElement).ariaCurrent = isList ? null : "page";
    find("#to-models", HTMLElement).ariaCurrent = isList ? "page" : null;
  },
);

view(
  () => [state.news],
  (news) => {
    const onclick = () => update({ news: undefined });
    const notice =
      news &&
      make(
        "p",
        {},
        make("span", {}, `${news.text} `, make("a", { href: news.address, onclick }, news.link)),
        make("button", { type: "button", ariaLabel: "Dismiss", onclick }, "×"),
      );
    find("#news", HTMLElement).replaceChildren(notice ?? "");
  },
);
