// Work that a part of the page is waiting for: its progress, its cancel button and its failure.

import { Refusal } from "./api.js";
import { find, make } from "./dom.js";

/** Work that ends sooner shows no bar, which would only flicker. */
const PATIENCE_MS = 150;

/** @type {Map<HTMLElement, AbortController>} */
const running = new Map();

/**
 * Stops the part's work, and takes away what its last work left.
 * @param {HTMLElement} part
 */
export function settle(part) {
  running.get(part)?.abort();
  running.delete(part);
  find(".activity", HTMLElement, part).replaceChildren();
  for (const message of part.querySelectorAll(".problem")) message.remove();
  for (const control of part.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/**
 * Runs `work` in place of whatever the part was doing.
 * @param {HTMLElement} part
 * @param {string} firstStep
 * @param {(watch: Watch) => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function perform(part, firstStep, work) {
  settle(part);
  const [controller, starter] = [new AbortController(), document.activeElement];
  running.set(part, controller);
  const place = find(".activity", HTMLElement, part);
  const step = make("span", { role: "status" }, firstStep);
  const bar = make("progress", { ariaLabel: "Progress" });
  const cancel = make("button", { type: "button", onclick: () => controller.abort() }, "Cancel");
  const meter = make("div", { className: "meter" }, step, bar, cancel);
  const delay = setTimeout(() => {
    place.append(meter);
    meter.scrollIntoView({ block: "nearest" });
  }, PATIENCE_MS);
  /** @type {Watch["progress"]} */
  const progress = (name, share) => {
    step.textContent = name;
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  };
  try {
    await work({ signal: controller.signal, progress });
  } catch (error) {
    if (running.get(part) !== controller) return;
    if (controller.signal.aborted) place.append(make("p", { role: "status" }, "Cancelled."));
    else explain(part, error instanceof Refusal ? error.problem : { code: "", detail: `${error}` });
  } finally {
    clearTimeout(delay);
    if (document.activeElement === cancel && starter instanceof HTMLElement) starter.focus();
    meter.remove();
  }
}

/**
 * The control that a problem is about: its formula, its column, or an option that it names.
 * @param {HTMLElement} part
 * @param {Problem} problem
 * @returns {HTMLElement | undefined}
 */
function cause(part, { code, detail, column }) {
  const tags = /** @type {const} */ (["input", "select", "textarea"]);
  const controls = tags.flatMap((tag) => [...part.querySelectorAll(tag)]);
  const usable = controls.filter((control) => control.matches(":enabled"));
  /** @param {string} name */
  const named = (name) => usable.find((control) => control.name === name);
  const ofColumn = usable.find(
    (control) =>
      column !== undefined && (control.dataset.name ?? (control.name && control.value)) === column,
  );
  // Quoted text is the user's own, and names no option.
  const words = detail.replace(/"(\\.|[^"\\])*"/g, "");
  const refused = words
    .split(/\W+/)
    .map(named)
    .find((control) => control?.value && code === "invalid_option");
  const suggested = words
    .match(/\w+(?==)/g)
    ?.map(named)
    .find(Boolean);
  const formula = named("formula")?.value ? named("formula") : undefined;
  if (code === "invalid_formula") return formula;
  if (code === "invalid_target") return formula ?? named("target");
  return refused ?? suggested ?? ofColumn ?? (column === undefined ? undefined : formula);
}

/**
 * @param {HTMLElement} part
 * @param {Problem} problem
 */
function explain(part, problem) {
  const id = `${part.id}-problem`;
  const message = make("p", { id, className: "problem", role: "alert" }, problem.detail);
  const control = cause(part, problem);
  if (control) {
    control.closest("details")?.setAttribute("open", "");
    control.closest("label")?.after(message);
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-describedby", id);
    control.focus();
  } else {
    find(".activity", HTMLElement, part).append(message);
  }
  message.scrollIntoView({ block: "nearest" });
}
