// A control made from its description, which shows a value and tells of changes but keeps none.

import { chip, make, offer } from "./dom.js";

/**
 * @template Context
 * @typedef {{element: HTMLElement, show(value: string, context: Context): void}} Control
 */

/**
 * Values with one changed. An empty one is left out.
 * @param {Values} values
 * @param {string} name
 * @param {string} value
 * @returns {Values}
 */
export function withValue(values, name, value) {
  return Object.fromEntries(Object.entries({ ...values, [name]: value }).filter(([, v]) => v));
}

/**
 * @template Context
 * @param {Setting<Context>} setting
 * @param {(value: string) => void} change
 * @param {"input" | "change"} typing Whether text counts at each key, or once it is finished.
 * @returns {Control<Context>}
 */
export function control({ name, label, kind, choices, placeholder = "" }, change, typing) {
  const caption = make("span", {}, label);
  if (!choices) {
    const properties = { name, placeholder, spellcheck: false, autocapitalize: "off" };
    const input =
      kind === "formula" ? make("textarea", { ...properties, rows: 2 }) : make("input", properties);
    input.addEventListener(typing, () => change(input.value));
    const show = (/** @type {string} */ value) => {
      if (input.value !== value) input.value = value;
    };
    const className = kind === "formula" ? "wide" : "";
    return { element: make("label", { className }, caption, input), show };
  }
  const select = make("select", { name, onchange: () => change(select.value) });
  const element = make("label", {}, caption, select);
  if (kind !== "several") {
    return { element, show: (value, context) => offer(select, choices(context), value) };
  }
  const chips = make("ul", { className: "row chips" });
  return {
    element: make("div", {}, element, chips),
    show(value, context) {
      const chosen = value ? value.split(",") : [];
      const others = choices(context).filter(([choice]) => !chosen.includes(choice));
      offer(select, [["", chosen.length ? "Add another" : "None"], ...others], "");
      select.onchange = () => change([...chosen, select.value].join());
      const remove = (/** @type {string} */ word) => () => {
        change(chosen.filter((other) => other !== word).join());
        select.focus();
      };
      chips.replaceChildren(...chosen.map((word) => chip(word, `Remove ${word}`, remove(word))));
    },
  };
}

/**
 * The label of a folded set of controls, which tells that some of them are at work.
 * @param {string} title
 * @param {number} set
 * @returns {string}
 */
export function foldedTitle(title, set) {
  return set ? `${title} (${set} set)` : title;
}
