// Starts the real binary and a real Chromium. Every test also fails on a script error, a breach of
// the content security policy, or a request to any other address.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
});
after(() => browser.close());

async function startServer(context, flags) {
  const binary = process.env.REGRESSD_BINARY ?? "target/debug/regressd";
  const server = spawn(binary, ["--listen", "127.0.0.1:0", "--store", "memory", ...flags]);
  await once(server, "spawn");
  context.after(() => server.kill("SIGKILL"));
  server.stdout.pipe(process.stdout);
  for await (const line of createInterface(server.stderr)) {
    const [address] = /127\.0\.0\.1:\d+/.exec(line) ?? [];
    if (!address) continue;
    server.stderr.resume();
    return `http://${address}`;
  }
  throw new Error("The server ended without listening.");
}

/** A test that gets a page, opened on a server of its own. */
export function pageTest(name, body, { flags = [], ...device } = {}) {
  test(name, async (context) => {
    const url = await startServer(context, flags);
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await browser.newPage({ permissions, ...device });
    context.after(() => page.close());
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      const isRefusal = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== url) faults.push(`Asked for ${request.url()}`);
    });
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "confirm") faults.push(`A script ran: ${dialog.message()}`);
      dialog.accept();
    });
    await page.goto(url);
    await body(page, url);
    assert.deepEqual(faults, []);
  });
}

export function press(page, name, role = "button") {
  return page.getByRole(role, { name, exact: true }).click();
}

export function chooseFile(page, input, name, text) {
  return page.setInputFiles(input, { name, mimeType: "text/csv", buffer: Buffer.from(text) });
}

/** Fits with the form as it stands, and gives the model as the API has it. */
export async function fit(page) {
  const before = page.url();
  await press(page, "Fit the model");
  await page.waitForURL((url) => url.href !== before);
  await page.locator(".report").waitFor();
  return (await fetch(page.url().replace("#", "v1/"))).json();
}

export async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return Buffer.concat(await (await download.createReadStream()).toArray());
}

/** Copies the page's curl command, runs it in a shell, and gives its answer. */
export async function runCurl(page, options = {}) {
  await press(page, "Copy curl");
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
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
