// Work that a part of the page is waiting for: its progress, its cancel button and its failure.

import { diagnose, reveal } from "./advice.js";
import { Refusal, identity } from "./api.js";
import { button, find, make } from "./dom.js";
import { view } from "./state.js";

/** Work that ends sooner shows no bar, which would only flicker. */
const PATIENCE_MS = 150;
/** Failures that say nothing against the request itself. */
const PASSING = /^(unreachable|proxy|unauthorized|overloaded|store_unavailable|shutting_down)$/;

/** @type {Map<HTMLElement, AbortController>} */
const running = new Map();

/**
 * The element of this class that belongs to the part itself.
 * @param {HTMLElement} part
 * @param {string} name
 * @returns {HTMLElement}
 */
function own(part, name) {
  return find(`:scope > .${name}, :scope > .launch > .${name}`, HTMLElement, part);
}

/**
 * Takes away the part's message, wherever it stands.
 * @param {HTMLElement} part
 */
export function dismiss(part) {
  const id = `${part.id}-problem`;
  document.getElementById(id)?.remove();
  for (const field of document.querySelectorAll(`[aria-describedby="${id}"]`)) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
}

/**
 * Stops the part's work, and takes away what its last work left.
 * @param {HTMLElement} part
 */
export function settle(part) {
  running.get(part)?.abort();
  running.delete(part);
  own(part, "activity").replaceChildren();
  dismiss(part);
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
  const place = own(part, "activity");
  const step = make("span", { role: "status" }, firstStep);
  const bar = make("progress", { ariaLabel: "Progress" });
  const cancel = button("Cancel", () => controller.abort());
  const meter = make("div", { className: "meter" }, step, bar, cancel);
  const delay = setTimeout(() => place.append(meter), PATIENCE_MS);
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
    const retry = button("Try again", () => perform(part, firstStep, work), "link");
    if (controller.signal.aborted) {
      place.append(make("p", { id: `${part.id}-problem`, role: "status" }, "Cancelled. ", retry));
      if (document.activeElement === cancel) retry.focus();
    } else {
      const problem = error instanceof Refusal ? error.problem : { code: "", detail: `${error}` };
      const isAttended = [starter, cancel, document.body].includes(document.activeElement);
      explain(part, problem, isAttended, PASSING.test(problem.code) ? retry : undefined);
    }
  } finally {
    clearTimeout(delay);
    if (document.activeElement === cancel && starter instanceof HTMLElement) starter.focus();
    meter.remove();
  }
}

/**
 * Shows a problem beside its cause.
 * @param {HTMLElement} part
 * @param {Problem} problem
 * @param {boolean} isAttended Whether the user is still waiting for it, and may be taken to it.
 * @param {HTMLElement} [retry]
 */
export function explain(part, problem, isAttended, retry) {
  dismiss(part);
  const [id, { nodes, cause }] = [`${part.id}-problem`, diagnose(part, problem)];
  const message = make("p", { id, className: "problem", role: "alert" }, ...nodes);
  if (retry) message.append(" ", retry);
  if (cause) {
    cause.closest("details")?.setAttribute("open", "");
    (cause.closest("label") ?? cause).after(message);
    cause.setAttribute("aria-invalid", "true");
    cause.setAttribute("aria-describedby", id);
  } else {
    own(part, "activity").append(message);
  }
  if (!isAttended) return;
  if (cause) reveal(cause);
  message.scrollIntoView({ block: "nearest" });
}

/**
 * Keeps a part's `.result` the answer to the question that the record asks now. When the question
 * changes, the old answer goes at once and one that is on its way is stopped, so no answer is ever
 * shown beside a question that it is not for.
 * @param {HTMLElement} part
 * @param {object} inquiry
 * @param {string} inquiry.step What the wait is called.
 * @param {() => Call | undefined} inquiry.question
 * @param {(call: Call, watch: Watch) => Promise<(Node | string)[]>} inquiry.answer
 * @param {() => boolean} [inquiry.isWanted] Puts off a question until its answer would be seen.
 * @param {boolean} [inquiry.scrolls] Brings the answer on screen.
 */
export function follow(part, { step, question, answer, isWanted = () => true, scrolls }) {
  const result = own(part, "result");
  let isAsked = false;
  view(
    () => identity(question()),
    () => {
      settle(part);
      result.replaceChildren();
      isAsked = false;
    },
  );
  view(
    () => [...identity(question()), isWanted()],
    () => {
      const call = question();
      if (!call || isAsked || !isWanted()) return;
      isAsked = true;
      perform(part, step, async (watch) => {
        const nodes = await answer(call, watch);
        watch.signal.throwIfAborted();
        result.replaceChildren(...nodes);
        if (scrolls) result.scrollIntoView({ block: "nearest" });
      });
    },
  );
}
