// Starts the real server on loopback, perhaps behind nginx, and opens its pages in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import axe from "axe-core";
import { browser, referee, scratch } from "./support.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */

/** Whatever happens to a test, no server outlives this. */
const LIFETIME_MS = 10 * 60 * 1000;

/** @type {ChildProcess[]} */
const started = [];
after(() => Promise.all(started.map(stop)));

/** @param {ChildProcess} child */
export async function stop(child) {
  if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, "exit");
}

/** @type {Record<string, BrowserContextOptions>} */
export const SCREENS = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true },
};

/** @type {(cwd: string, results: string, port?: string) => Promise<{ url: string, server: ChildProcess }>} */
export async function serve(cwd, results, port = "0") {
  const words = ["serve", results, "--listen", `127.0.0.1:${port}`, "-j", "1"];
  const server = spawn(referee, words, { cwd, stdio: ["ignore", "pipe", "ignore"], timeout: LIFETIME_MS });
  started.push(server);
  const [url] = await once(createInterface(server.stdout), "line");
  return { url, server };
}

/**
 * A sandboxed ladder on a small board.
 * @param {string} replays
 * @param {(run: (words: string) => string, cwd: string) => void} [prepare] Called before it is served.
 */
export async function club(replays, prepare) {
  const cwd = mkdtempSync(join(scratch, "club-"));
  const run = (/** @type {string} */ words) => execFileSync(referee, words.split(" "), { cwd, stdio: "pipe", maxBuffer: Infinity }).toString();
  run("ladder new club --sandbox --size 6 --games 10 --move-ms 30000 --start-ms 60000");
  configure(cwd, "replays", `"${replays}"`);
  configure(cwd, "placed_within", "200");
  prepare?.(run, cwd);
  /** @type {(name: string) => { token: string, link: string }} */
  const invite = (name) => JSON.parse(run(`ladder invite club ${name} --format json`))[0];
  return { cwd, run, invite, ...(await serve(cwd, "club")) };
}

/** @type {(cwd: string, key: string, value: string) => void} Sets a key of the ladder's settings, in one step. */
export function configure(cwd, key, value) {
  const file = join(cwd, "club/ladder.toml");
  const rest = readFileSync(file, "utf8").replace(new RegExp(`^${key} = .*$`, "m"), "");
  writeFileSync(`${file}.new`, `${key} = ${value}\n${rest}`);
  renameSync(`${file}.new`, file);
}

/** @param {number} number Names like these differ only at their ends. */
export const longName = (number) => `Maximiliana-Featherstonehaugh-Wolfeschlegel-${number}`;

/** @type {(page: Page, name: string, text: string) => Promise<void>} */
export const upload = (page, name, text) => page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(text) });

/** @type {(page: Page, version: number, stage: string) => Promise<void>} */
export const becomes = (page, version, stage) => page.locator(`#version-${version} .heading .${stage}`).waitFor();

/**
 * Runs nginx with the manual's own settings, and a certificate that is made for the test.
 * @type {(cwd: string, url: string) => Promise<{ url: string, certificate: string }>}
 */
export async function behindNginx(cwd, url) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  const [certificate, key] = ["certificate.pem", "key.pem"].map((name) => join(cwd, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1";
  const more = ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", certificate];
  execFileSync("openssl", [...request.split(" "), ...more], { stdio: "pipe" });
  const manual = readFileSync(new URL("../../docs/serving.md", import.meta.url), "utf8");
  const location = manual.split("```nginx")[1].split("```")[0].replace("http://127.0.0.1:8080/", url);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${cwd}/${use};`);
  writeFileSync(
    join(cwd, "nginx.conf"),
    `daemon off; master_process off; pid ${cwd}/nginx.pid; events {}
    http { ${folders.join(" ")} access_log off;
      server { listen 127.0.0.1:${port} ssl; ssl_certificate ${certificate}; ssl_certificate_key ${key}; ${location} } }`,
  );
  const words = ["-e", join(cwd, "nginx.log"), "-c", join(cwd, "nginx.conf")];
  started.push(spawn("/usr/sbin/nginx", words, { stdio: "ignore", timeout: LIFETIME_MS }));
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  const address = `https://127.0.0.1:${port}/club/`;
  for (let tries = 0; !(await context.request.get(`${address}healthz`).catch(() => undefined)); tries++) {
    assert(tries < 400, "nginx did not start");
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  await context.close();
  return { url: address, certificate };
}

/**
 * Opens a page, and fails if a script throws, the security policy is broken, or anything is asked of another place.
 * @type {(site: string, path: string, options: BrowserContextOptions, use: (page: Page) => Promise<void>) => Promise<void>}
 */
export async function browse(site, path, options, use) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true, ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const problems = [];
  // The tests ask for some things that are refused, and cut the connection.
  page.on("console", (message) => message.text().startsWith("Failed to load") || problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(`error: ${error.message}`));
  page.on("request", (request) => request.url().startsWith(site) || problems.push(`request: ${request.url()}`));
  try {
    await page.goto(new URL(path, site).href);
    await use(page);
  } finally {
    await context.close();
    assert.deepEqual(problems, []);
  }
}

/**
 * Checks that the page fits the screen, and that axe-core finds nothing serious in light or dark.
 * With SCREENSHOTS set, it also takes pictures.
 * @type {(page: Page, name: string) => Promise<void>}
 */
export async function look(page, name) {
  const width = await page.evaluate(() => globalThis.document.documentElement.scrollWidth);
  assert(width <= (page.viewportSize()?.width ?? 0), `${name} is ${width} wide`);
  await page.evaluate(axe.source);
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    /** @type {axe.AxeResults} */
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(serious.map(({ id, nodes }) => `${name}, ${colorScheme}: ${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`), []);
    if (!process.env.SCREENSHOTS) continue;
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `site-${name}-${colorScheme}.png`), fullPage: true });
  }
}

/**
 * A JavaScript bot that logs, and shoots the first open cell. A clever one first shoots beside a hit.
 * @param {boolean} isClever
 */
export const botSource = (isClever) => `
require("readline").createInterface(process.stdin).on("line", (line) => {
  const { type, board } = JSON.parse(line);
  if (type !== "shoot") return console.log(type === "place" ? '{"ships":"random"}' : "{}");
  const open = board.flatMap((marks, y) => [...marks].flatMap((mark, x) => (mark === "." ? [[x, y]] : [])));
  const isNear = ([x, y]) => [board[y][x - 1], board[y][x + 1], board[y - 1]?.[x], board[y + 1]?.[x]].includes("x");
  const [x, y] = (${isClever} && (open.find(isNear) ?? open.find(([x, y]) => (x + y) % 2))) || open[0];
  console.error(open.length + " cells are open");
  console.log(JSON.stringify({ shot: String.fromCharCode(65 + x) + (y + 1) }));
});`;
