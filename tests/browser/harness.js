// Starts a real browser, Chromium or with REGRESSD_BROWSER=firefox that. Every test also fails on a
// script error, a breach of the content security policy, or a request to any other address.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

import { scratchDirectory, startServer } from "./servers.js";

const downloads = scratchDirectory({ after });
const installed = (name) => execFileSync("which", [name]).toString().trim();
const isFirefox = process.env.REGRESSD_BROWSER === "firefox";
const browser = await (isFirefox
  ? firefox.launch({
      channel: "moz-firefox",
      executablePath: installed("firefox-esr"),
      downloadsPath: downloads,
    })
  : chromium.launch({ executablePath: process.env.CHROMIUM ?? installed("chromium") }));
after(() => browser.close());

/** A test that gets a page, opened on a server of its own. */
export function pageTest(name, body, { flags = [], ...device } = {}) {
  test(name, async (context) => {
    const url = await startServer(context, flags);
    const page = await browser.newPage(device);
    context.after(() => page.close());
    page.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT ?? 30_000));
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      const isRefusal = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    });
    page.on("request", (request) => {
      const address = request.url().replace(/^blob:.*|^data:.*/, `${url}/`);
      if (!address.startsWith(`${url}/`)) faults.push(`Asked for ${address}`);
    });
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "confirm") faults.push(`A script ran: ${dialog.message()}`);
      dialog.accept();
    });
    await page.goto(`${url}/`);
    await body(page, url, context);
    assert.deepEqual(faults, []);
  });
}

export function press(page, name, role = "button") {
  return page.getByRole(role, { name, exact: true }).click();
}

export function chooseFile(page, input, name, text) {
  return page.setInputFiles(input, { name, mimeType: "text/csv", buffer: Buffer.from(text) });
}

/** Drops a file on an element, with the type that Windows gives a CSV. */
export function dropFile(page, selector, name, text) {
  const drop = (element, file) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([file.text], file.name, { type: "application/vnd.ms-excel" }));
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  };
  return page.locator(selector).evaluate(drop, { name, text });
}

/** The text of a CSV file whose rows are made from their numbers. */
export function csv(header, count, row) {
  return [header, ...Array.from({ length: count }, (_, n) => row(n))].join("\n");
}

/** A fixed number from 0 to 1 that has no plain relation to `n`. */
export function noise(n) {
  return Math.round(1000 * Math.abs((Math.sin(n + 1) * 43758.5453) % 1)) / 1000;
}

export function option(page, name, form = "#fit-form") {
  return page.locator(`${form} [name=${name}]`);
}

export function unfold(page, form) {
  return page.locator(`${form} summary`).click();
}

export async function loadExample(page, example) {
  await press(page, example);
  await page.locator("#table-name", { hasText: example }).waitFor();
  await page.locator("#fit-form").waitFor();
}

/** Fits with the form as it stands, and gives the model as the API has it. */
export async function fit(page) {
  const before = page.url();
  await press(page, "Fit the model");
  await page.waitForFunction((address) => location.href !== address, before);
  await page.locator(".report").waitFor();
  return (await fetch((await page.evaluate(() => location.href)).replace("#", "v1/"))).json();
}

/** Fits a model behind the page's back. */
export async function fitElsewhere(url, query, body = "x,y\n1,2\n2,4\n3,7") {
  const answer = await fetch(`${url}/v1/models?${query}`, { method: "POST", body });
  assert.equal(answer.status, 201, await answer.clone().text());
  return answer.json();
}

/** Presses Predict, and gives the answer's text. */
export async function predict(page) {
  await press(page, "Predict", "tab");
  await press(page, "Predict");
  return page.innerText(".answer");
}

/** Keeps back the next request to such an address, until the function that it gives is called. */
export async function holdBack(page, address) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(address, (route) => released.then(() => route.continue()), { times: 1 });
  return release;
}

/** The message that the focused control points to. */
export async function problemAtFocus(page, selector) {
  const control = page.locator(`${selector}[aria-invalid]:focus`);
  return page.innerText(`#${await control.getAttribute("aria-describedby")}`);
}

/** Firefox does not tell its driver of a download, so it is taken from the disk. */
async function nextDownload() {
  for (let tries = 0; tries < 300; tries++) {
    await sleep(100);
    // An unfinished one is an empty file beside a partial one.
    const [name, partial] = readdirSync(downloads);
    if (!name || partial || name.endsWith(".part")) continue;
    const content = readFileSync(join(downloads, name));
    if (content.length === 0) continue;
    rmSync(join(downloads, name));
    return { name, content };
  }
  assert.fail("Nothing was saved.");
}

/** Presses a button that saves a file, and gives the file's name and content. */
export async function saved(page, button) {
  if (isFirefox) return press(page, button).then(nextDownload);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return { name: download.suggestedFilename(), content: readFileSync(await download.path()) };
}

/** Runs the page's curl command in a shell, and gives its answer. */
export async function runCurl(page, options = {}) {
  const command = await page.textContent("#curl-command");
  const env = { PATH: process.env.PATH, ...options.env };
  return JSON.parse(execFileSync("sh", ["-c", command], { stdio: "pipe", ...options, env }));
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
  );
}
