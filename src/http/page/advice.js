// The server's messages in the page's terms: an option becomes a link to the control that sets it.

import { button, make } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** Quoted text is the user's own, and names no option. */
const QUOTED = String.raw`"(?:\\.|[^"\\])*"`;
/** A word, with what may introduce it as an option, and any value that it is given. */
const MENTION = new RegExp(
  String.raw`${QUOTED}|(\b(?:[Tt]he option|[Aa]dd|in) )?\b([a-z][a-z_\d]*)\b(=(?:[.,](?= |$|\.)|\S*[^\s,.:;])?)?`,
  "g",
);
const SENTENCE = new RegExp(String.raw`(?:${QUOTED}|[^])+?(?:\.\s+(?=[A-Z])|$)`, "g");
/** Advice that is only for programs. */
const FOR_PROGRAMS = /\/v1\/|\bcurl\b|In a URL|na_values replaces/;

/**
 * The controls that a part's messages can be about: its own, then those of the parts that it
 * names in `data-also`.
 * @param {HTMLElement} part
 * @returns {Field[]}
 */
function fieldsOf(part) {
  const others = (part.dataset.also ?? "").split(" ").map((id) => document.getElementById(id));
  const tags = /** @type {const} */ (["input", "select", "textarea"]);
  const fields = [part, ...others].flatMap((scope) =>
    tags.flatMap((tag) => [...(scope?.querySelectorAll(tag) ?? [])]),
  );
  return fields.filter((field) => field.matches(":enabled") && !field.closest("[hidden]"));
}

/** @param {HTMLElement} field */
export function reveal(field) {
  field.closest("details")?.setAttribute("open", "");
  field.focus({ preventScroll: true });
  field.scrollIntoView({ block: "center" });
}

/**
 * A control as the page labels it, such as "First row: Data".
 * @param {Field} field
 * @param {string} value
 * @returns {string}
 */
function caption(field, value) {
  const label = field.labels?.[0]?.firstChild?.textContent?.trim();
  const choices = field instanceof HTMLSelectElement ? [...field.options] : [];
  const choice = choices.find((option) => option.value === value)?.text ?? value;
  return value ? `${label}: ${choice}` : `${label}`;
}

/**
 * A message, and the controls that it mentions.
 * @param {HTMLElement} part
 * @param {string} message
 * @param {boolean} [isAboutOptions] Whether even a plain word, such as weights, means an option.
 * @returns {{nodes: (Node | string)[], mentions: {field: Field, isAdvised: boolean}[]}}
 */
export function advise(part, message, isAboutOptions = false) {
  const fields = fieldsOf(part);
  const sentences = (message.match(SENTENCE) ?? []).filter(
    (sentence) => !FOR_PROGRAMS.test(sentence.replace(new RegExp(QUOTED, "g"), "")),
  );
  const text = (sentences.join("") || message).replace(/as in Content-Type: \S+ /, "as in ").trim();
  /** @type {ReturnType<typeof advise>} */
  const { nodes, mentions } = { nodes: [], mentions: [] };
  let end = 0;
  for (const { 0: whole, 1: lead = "", 2: name = "", 3: given, index } of text.matchAll(MENTION)) {
    const field = name && fields.find((f) => f.name === name);
    const isMeant = isAboutOptions || given || name.includes("_") || /option|in/.test(lead);
    if (!field || !isMeant) continue;
    const verb = /option/.test(lead) ? "" : lead.replace("Add", "Set").replace("add", "set");
    const link = button(caption(field, given?.slice(1) ?? ""), () => reveal(field), "link");
    nodes.push(text.slice(end, index) + verb, link);
    mentions.push({ field, isAdvised: Boolean(given) });
    end = index + whole.length;
  }
  return { nodes: [...nodes, text.slice(end)], mentions };
}

/**
 * @param {HTMLElement} part
 * @param {Warning[]} warnings
 * @returns {HTMLElement[]}
 */
export function warningsOf(part, warnings) {
  return warnings.map(({ message }) =>
    make("p", { className: "warning" }, ...advise(part, message).nodes),
  );
}

/**
 * A problem's text, and the control that is most likely to mend it.
 * @param {HTMLElement} part
 * @param {Problem} problem
 * @returns {{nodes: (Node | string)[], cause?: Field}}
 */
export function diagnose(part, { code, detail, column }) {
  const { nodes, mentions } = advise(part, detail, code === "invalid_option");
  const fields = fieldsOf(part);
  const named = (/** @type {string} */ name) => fields.find((f) => f.name === name && f.value);
  const refused = mentions.find(({ field }) => code === "invalid_option" && field.value)?.field;
  const advised = mentions.find(({ isAdvised }) => isAdvised)?.field;
  const ofColumn = fields.find(
    (field) =>
      column !== undefined && (field.dataset.name ?? (field.name && field.value)) === column,
  );
  const formula = named("formula");
  if (code === "invalid_formula") return { nodes, cause: formula };
  if (code === "invalid_target") return { nodes, cause: formula ?? named("target") };
  const inFormula = column === undefined ? undefined : formula;
  return { nodes, cause: refused ?? advised ?? ofColumn ?? inFormula ?? mentions[0]?.field };
}
