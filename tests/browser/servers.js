// The real binary, alone or as it is deployed: behind nginx under a prefix, and on PostgreSQL.

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** The directory of a PostgreSQL's socket. With it, servers run as deployed. */
const POSTGRES = process.env.REGRESSD_DEPLOYED_ON;

export function scratchDirectory(context) {
  const directory = mkdtempSync(join(tmpdir(), "regressd-"));
  context.after(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Runs a program until the test ends, and gives the first match in its log. */
async function start(context, program, flags, ready, signal) {
  const child = spawn(program, flags);
  await once(child, "spawn");
  context.after(() => child.kill(signal));
  child.stdout.pipe(process.stdout);
  const log = [];
  for await (const line of createInterface(child.stderr)) {
    log.push(line);
    if (!ready.test(line)) continue;
    child.stderr.resume();
    return ready.exec(line)[0];
  }
  throw new Error(`${program} ended without listening:\n${log.join("\n")}`);
}

function newDatabase() {
  const name = `page_${randomUUID().slice(0, 8)}`;
  execFileSync("createdb", ["--host", POSTGRES, "--username", "regressd", name]);
  return `postgres:///${name}?user=regressd&host=${POSTGRES}`;
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** With the settings that the manual gives. */
async function startNginx(context, upstream) {
  const [directory, port] = [scratchDirectory(context), await freePort()];
  chmodSync(directory, 0o777);
  const [, location] = /```nginx\n(.*?)```/s.exec(readFileSync("docs/operations.md", "utf8"));
  const spools = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  const settings = `daemon off; pid nginx.pid; error_log stderr notice; events {}
    http { access_log off; ${spools.map((name) => `${name}_temp_path ${name};`).join(" ")}
      server { listen 127.0.0.1:${port}; ${location.replace("127.0.0.1:8080", upstream)} } }`;
  writeFileSync(join(directory, "nginx.conf"), settings);
  const flags = ["-p", directory, "-c", "nginx.conf", "-e", "stderr"];
  await start(context, "/usr/sbin/nginx", flags, /start worker process/, "SIGTERM");
  return `http://127.0.0.1:${port}/stats`;
}

/** Gives the address of a new server, without a slash at its end. */
export async function startServer(context, flags) {
  const binary = process.env.REGRESSD_BINARY ?? "target/debug/regressd";
  const all = ["--listen", "127.0.0.1:0", "--store", POSTGRES ? newDatabase() : "memory", ...flags];
  const address = await start(context, binary, all, /127\.0\.0\.1:\d+/, "SIGKILL");
  return POSTGRES ? startNginx(context, address) : `http://${address}`;
}
