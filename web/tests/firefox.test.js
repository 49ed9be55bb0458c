// The main paths in Debian's own Firefox. Playwright cannot drive that build, so this uses Puppeteer.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { behindNginx, botSource, club } from "./site-support.js";

test("in Firefox, through nginx with TLS: sign in, hand in, read a log, follow the standings, play, and watch", async (context) => {
  const site = await club("all");
  const { url } = await behindNginx(site.cwd, site.url);
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath: "/usr/bin/firefox-esr", acceptInsecureCerts: true, timeout: 120_000 });
  context.after(() => firefox.close());
  const page = await firefox.newPage();
  page.setDefaultTimeout(60_000);
  await page.setViewport({ width: 1280, height: 800 });
  /** @type {unknown[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  /** @type {(selector: string, text?: string) => Promise<unknown>} */
  const shows = (selector, text = "") =>
    page.waitForFunction((where, what) => globalThis.document.querySelector(where)?.textContent.includes(what), {}, selector, text);

  await page.goto(`${url}healthz`);
  await page.evaluate((link) => globalThis.location.assign(link), `${url}join#token=${site.invite("ada").token}`);
  await page.waitForSelector("#drop-zone");
  writeFileSync(join(site.cwd, "bot.js"), botSource(true));
  await (await page.$("input#file"))?.uploadFile(join(site.cwd, "bot.js"));
  await shows("#version-1 .heading", "active");
  await page.waitForSelector(".opponents a");
  await page.goto(await page.$eval(".opponents a", (link) => link.href));
  await shows("#passages", "cells are open");
  await page.keyboard.press("ArrowRight");
  await shows("#commentary", "Shot 1 of");

  await page.goto(url);
  await shows("#history-legend", "ada version 1");
  await page.focus('.standings a[href="bots/ada"]');
  site.run("ladder add club random --name late");
  await shows(".standings", "late@1");
  assert.equal(await page.evaluate(() => globalThis.document.activeElement?.textContent), "ada@1");

  await page.goto(`${url}screen`);
  await page.waitForSelector("#seas .miss");
  await page.goto(`${url}play`);
  await page.click("#begin");
  await shows("#prompt", "press Ready");
  await page.click("#ready");
  await shows("#prompt", "Your turn");
  await page.click("#their-board [data-cell=B2]");
  await shows("#prompt", "You: B2");
  assert.deepEqual(errors, []);
});
