// Finding and making elements. Text goes in as text nodes only, so a name can never become markup.

/** Some browsers read a file that is being saved only after the click has returned. */
const SAVING_MS = 60_000;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}.`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [className]
 * @returns {HTMLButtonElement}
 */
export function button(label, onclick, className = "") {
  return make("button", { type: "button", className, onclick }, label);
}

/**
 * A word with a cross that removes it.
 * @param {string} word
 * @param {string} ariaLabel What the cross does.
 * @param {() => unknown} onclick
 * @returns {HTMLElement}
 */
export function chip(word, ariaLabel, onclick) {
  const cross = make("button", { type: "button", ariaLabel, onclick }, "×");
  return make("li", { className: "tag" }, word, cross);
}

/**
 * Gives a list its choices and its value. A list that has them already is left alone, since it
 * may be open.
 * @param {HTMLSelectElement} select
 * @param {[string, string][]} choices Each value with its label.
 * @param {string} chosen
 */
export function offer(select, choices, chosen) {
  const present = [...select.options].map(({ value, textContent }) => [value, textContent]);
  if (JSON.stringify(present) !== JSON.stringify(choices)) {
    select.replaceChildren(...choices.map(([value, label]) => make("option", { value }, label)));
  }
  select.value = chosen;
}

/**
 * @param {HTMLFormElement} form
 * @param {(button: HTMLElement | null) => unknown} act
 */
export function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(event.submitter);
  });
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function save(content, name) {
  const link = make("a", { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), SAVING_MS);
}
