// Calls to the public API. XMLHttpRequest, unlike fetch, tells how much of a file has been sent.

import { askForKey, key } from "./key.js";
import { readingHeaders, readingQuery } from "./reading.js";

const STAGES = new Map([
  ["queued", "Waiting for the server"],
  ["fit", "Fitting"],
  ["cross_validation", "Cross-validating"],
  ["groups", "Fitting the groups"],
]);

/** The server's problem document, or one like it for a call that got no answer. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/**
 * Relative to the page, so that it works behind a proxy's prefix.
 * @param {Call} call
 * @returns {string}
 */
export function address({ path, query, table }) {
  const url = new URL(path, document.baseURI);
  const options = new URLSearchParams({ ...query, ...(table && readingQuery(table)) }).toString();
  // Lists and formulas read better with , ( ) * : ~ as they are.
  url.search = options.replace(/%(2C|28|29|2A|3A|7E)/g, decodeURIComponent);
  return url.href;
}

/**
 * @param {Call} call
 * @returns {[string, string][]}
 */
export function headersOf({ headers, table }) {
  return Object.entries({ ...headers, ...(table && readingHeaders(table)) });
}

/**
 * Equal for calls that ask the same of the same file.
 * @param {Call | undefined} call
 * @returns {[string | undefined, File | undefined]}
 */
export function identity(call) {
  return [call && JSON.stringify([address(call), headersOf(call), call.json]), call?.table?.file];
}

/**
 * @param {Model} model
 * @param {string} [rest]
 * @returns {string}
 */
export function modelPath(model, rest = "") {
  return `v1/models/${model.id}${rest}`;
}

/**
 * @param {Call} call
 * @param {Watch} watch
 * @param {(received: string) => void} [onText] Hears the answer as it grows.
 * @returns {Promise<XMLHttpRequest>}
 */
function exchange(call, { signal, progress }, onText) {
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  request.open(call.method, address(call));
  request.responseType = onText ? "text" : "blob";
  for (const [name, value] of headersOf(call)) request.setRequestHeader(name, value);
  if (call.json) request.setRequestHeader("Content-Type", "application/json");
  if (key()) request.setRequestHeader("Authorization", `Bearer ${key()}`);
  request.upload.onprogress = ({ loaded, total }) =>
    loaded < total ? progress("Sending the file", loaded / total) : progress("Working");
  request.onprogress = () => onText?.(request.responseText);
  signal.addEventListener("abort", () => request.abort());
  // A slice has no type. Browsers guess one from the file's name; the server goes by its bytes.
  request.send(call.json ? JSON.stringify(call.json) : call.table?.file.slice());
  return new Promise((resolve, reject) => {
    const also = call.table ? ", or the file has changed and must be chosen again" : "";
    const detail = `The server cannot be reached${also}.`;
    request.onload = () => resolve(request);
    request.onabort = () => reject(signal.reason);
    request.onerror = () => reject(new Refusal({ code: "unreachable", detail }));
  });
}

/**
 * Gives the body of a successful answer, asking for the key if the server wants one.
 * @param {Call} call
 * @param {Watch} watch
 * @param {(received: string) => void} [onText]
 * @returns {Promise<Blob>}
 */
export async function send(call, watch, onText) {
  const request = await exchange(call, watch, onText);
  const body = new Blob([request.response ?? ""]);
  if (request.status < 400) return body;
  /** @type {Problem} */
  const problem =
    request.getResponseHeader("Content-Type") === "application/problem+json"
      ? JSON.parse(await body.text())
      : { code: "proxy", detail: `The answer was ${request.status} ${request.statusText}.` };
  const needsKey = request.status === 401 || (request.status === 403 && key() !== null);
  if (needsKey && (await askForKey(problem.detail))) return send(call, watch, onText);
  throw new Refusal(problem);
}

/**
 * Keeps a whole number that is too long for a float, such as an id that is a level, as text.
 * @template T
 * @param {string} json
 * @returns {T}
 */
function parse(json) {
  /** @type {(name: string, value: unknown, context?: {source?: string}) => unknown} */
  const exactly = (_, value, { source = "" } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
  return JSON.parse(json, exactly);
}

/**
 * Work that was stopped while its answer was being read goes no further.
 * @param {Blob} body
 * @param {Watch} watch
 * @returns {Promise<string>}
 */
export async function read(body, { signal }) {
  const text = await body.text();
  signal.throwIfAborted();
  return text;
}

/**
 * @template T
 * @param {Call} call
 * @param {Watch} watch
 * @returns {Promise<T>}
 */
export async function ask(call, watch) {
  return parse(await read(await send(call, watch), watch));
}

/**
 * The last whole server-sent event in a stream so far.
 * @param {string} received
 * @returns {{name?: string, data: string}}
 */
function lastEvent(received) {
  const [, name, data = ""] =
    /^event: (\w+)\ndata: (.*)$/s.exec(received.split("\n\n").at(-2) ?? "") ?? [];
  return { name, data };
}

/**
 * Fits a model, following the server's progress.
 * @param {Call} call
 * @param {Watch} watch
 * @returns {Promise<Model>}
 */
export async function fit(call, watch) {
  const headers = { Accept: "text/event-stream" };
  const stream = await send({ ...call, headers }, watch, (received) => {
    const { name, data } = lastEvent(received);
    if (name !== "progress") return;
    const { stage, done, total } = JSON.parse(data);
    const step = STAGES.get(stage) ?? stage.replaceAll("_", " ");
    if (total) watch.progress(`${step}: ${Math.floor((100 * done) / total)}%`, done / total);
    else watch.progress(done ? `${step}: step ${done}` : step);
  });
  const { name, data } = lastEvent(await read(stream, watch));
  if (name === "model") return parse(data);
  const cutShort = { code: "unreachable", detail: "The connection ended before the fit did." };
  throw new Refusal(name === "error" ? JSON.parse(data) : cutShort);
}
