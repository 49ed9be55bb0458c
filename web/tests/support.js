// Plays tournaments with the real referee, and opens their reports in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

/**
 * A line of `referee export`.
 * @typedef {object} Exported
 * @property {number} id
 * @property {string[]} bots
 * @property {string | null} winner
 * @property {string} reason
 * @property {{ name: string, length: number, at: string, direction: string }[][]} fleets
 * @property {{ by: number, cell: string, result: string, heat?: number[][] }[]} shots
 */

export const referee = process.env.REFEREE ?? assert.fail("set REFEREE to the absolute path of a built referee");
const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
assert(executablePath, "chromium is not on PATH");

export const browser = await chromium.launch({ executablePath });
export const scratch = mkdtempSync(join(tmpdir(), "referee-report-"));
after(() => browser.close());
// Not before, as a server may still be writing there.
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** @type {(name: string, builtin?: string) => string} */
export const builtin = (name, kind = name) => `[[bot]]\nname = ${JSON.stringify(name)}\nbuiltin = "${kind}"\n`;

/** @type {(name: string, text: string) => string} */
export function rude(name, text) {
  const command = [process.execPath, fileURLToPath(new URL("rude-bot.js", import.meta.url)), text];
  return `[[bot]]\nname = ${JSON.stringify(name)}\ncommand = ${JSON.stringify(command)}\n`;
}

/**
 * @param {string} head The top of the tournament file.
 * @param {string[]} bots
 * @param {string[]} flags
 */
export function play(head, bots, ...flags) {
  const cwd = mkdtempSync(join(scratch, "run-"));
  const run = (/** @type {string[]} */ ...words) =>
    execFileSync(referee, words, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
  writeFileSync(join(cwd, "cup.toml"), `seed = 1\nlimits.move_ms = 60000\n${head}\n${bots.join("")}`);
  const leaderboard = JSON.parse(run("tournament", "cup.toml", "--format", "json", ...flags));
  /** @type {Exported[]} */
  const games = run("export")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  let pages = 0;
  const report = (/** @type {string[]} */ ...options) => {
    const path = join(cwd, `${++pages}.html`);
    run("report", "--out", path, ...options);
    return pathToFileURL(path).href;
  };
  return { leaderboard, games, report, cwd };
}

/**
 * Opens a page offline, and fails if it logs a problem, opens a dialog or asks for anything but itself.
 * @param {string} address
 * @param {(page: Page) => Promise<void>} inspect
 * @param {BrowserContextOptions} [options]
 */
export async function visit(address, inspect, options) {
  const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 900 }, ...options });
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`error: ${error.message}`));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== address.split("#")[0]) problems.push(`request: ${request.url()}`);
  });
  try {
    await page.goto(address);
    await inspect(page);
  } finally {
    await page.close();
    assert.deepEqual(problems, []);
  }
}

/** @type {(page: Page, selector: string) => Promise<string[]>} */
export const texts = (page, selector) => page.locator(selector).allTextContents();

/**
 * Waits until the viewer is at this step of this game.
 * @type {(page: Page, game: number, step: number) => Promise<void>}
 */
export const reaches = (page, game, step) => page.locator(`#shot-link[href="#game-${game}-shot-${step}"]`).waitFor();

/** @type {(ship: Exported["fleets"][0][0]) => string[]} */
export const cellsOf = ({ at, length, direction }) =>
  Array.from({ length }, (_, along) => {
    const [right, down] = direction === "vertical" ? [0, along] : [along, 0];
    return String.fromCharCode(at.charCodeAt(0) + right) + (Number(at.slice(1)) + down);
  });
