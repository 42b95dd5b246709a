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
 * The form's enabled, named controls that hold a value.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function filledFields(form) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  return Object.fromEntries(fields.filter(([, value]) => value !== ""));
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
 * @param {HTMLInputElement} input
 * @param {(file: File) => unknown} act
 */
export function onFile(input, act) {
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    // Choosing the same file again, after mending it, must count as a change.
    input.value = "";
    if (file) act(file);
  });
}

/**
 * A file with the reading options that are set in step one.
 * @param {File} file
 * @returns {Table}
 */
export function asTable(file) {
  return { file, reading: filledFields(find("#table-form", HTMLFormElement)) };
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
