// A ladder that is playing, with 30 long names, several versions, and over 1,000 games of one of them.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SCREENS, becomes, botSource, browse, club, configure, longName, look, upload } from "./site-support.js";
import { texts } from "./support.js";

/** @import { Page } from "playwright-core" */

const site = await club("own", (run, cwd) => {
  const add = (/** @type {string} */ name, /** @type {string} */ source) => {
    writeFileSync(join(cwd, "bot.js"), source);
    run(`ladder add club bot.js --name ${name}`);
  };
  configure(cwd, "games", "100");
  configure(cwd, "placed_within", "5");
  for (const slow of ["admiral", "density"]) run(`ladder retire club ${slow}`);
  add("ada", botSource(false));
  const gamesOfAda = () => JSON.parse(run("ladder history club ada --format json")).versions[0].games;
  while (gamesOfAda() <= 1000) run("ladder run club --games 1000");
  for (let number = 1; number <= 30; number++) run(`ladder add club ${["hunt", "parity", "random"][number % 3]} --name ${longName(number)}`);
  add("bo", botSource(false));
  run("ladder run club --games 4000");
  add("bo", botSource(true));
});
const ada = site.invite("ada");

/** @type {(page: Page, link: string) => Promise<void>} */
async function signIn(page, link) {
  await page.goto(link, { waitUntil: "commit" });
  await page.waitForURL(`${site.url}me`);
}

/** @param {Page} page Waits until the front page has taken in more games. */
async function awaitUpdate(page) {
  await page.locator(".lead", { hasNotText: await page.innerText(".lead") }).waitFor();
}

/** @param {Page} page */
const listedIds = async (page) => (await texts(page, "#game-list small:first-child")).map(Number);

test("every lost game is listed with its log, and a link to the oldest outlasts a new version", () =>
  browse(site.url, "", { ...SCREENS.desktop, permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
    /** @type {number[]} */
    const lost = site.run("games club --bot ada --lost --format csv").trim().split("\n").slice(1).map((line) => Number.parseInt(line));
    const oldest = Math.min(...lost);
    await signIn(page, ada.link);
    const answer = await page.goto(`${site.url}bots/ada`);
    assert(((await answer?.body())?.length ?? Infinity) < 200_000);
    await page.selectOption("#filter-result", "lost");
    await page.waitForURL(/result=lost/);
    await page.click("#to-end");
    assert.doesNotMatch(await page.innerText("#commentary b"), /ada@1 wins/);
    const newest = await listedIds(page);
    assert.deepEqual(newest, newest.toSorted((a, b) => b - a));
    await page.locator("#game-list a").last().click();
    await page.locator("#game-title", { hasText: `Game ${newest[11]}` }).waitFor();
    await page.keyboard.press("n");
    await page.locator("#game-list li:first-child [aria-current=true]").waitFor();
    assert((await listedIds(page))[0] < newest[11]);
    await look(page, "own-games");

    await page.goto(`${site.url}bots/ada#game-${oldest}-shot-3`);
    await page.locator("#game-title", { hasText: new RegExp(`^Game ${oldest}$`) }).waitFor();
    assert.match(await page.innerText("#passages"), /cells are open/);
    await page.click("#shot-link");
    await page.getByText("Copied.").waitFor();
    const link = await page.evaluate(() => globalThis.navigator.clipboard.readText());
    assert.equal(link, `${site.url}games#game-${oldest}-shot-3`);

    await page.goto(`${site.url}me`);
    await upload(page, "bot.js", botSource(true));
    await becomes(page, 2, "active");
    await page.locator("#message:empty").waitFor({ state: "attached" });
    await page.click("#version-1 >> text=Its games");
    await page.locator("#game-list a", { hasText: "ada@1" }).first().waitFor();
    await page.goto(link);
    await page.locator("#commentary", { hasText: "Shot 3 of" }).waitFor();
    assert.match(await page.innerText("#passages"), /cells are open/);
  }));

test("a head-to-head figure leads to all its games, and private games are said to be so", () =>
  browse(site.url, "", SCREENS.desktop, async (page) => {
    const cell = page.locator(`.grid td:has(a[href^="bots/parity#"][href$="-won"])`);
    const links = await cell.evaluateAll((all) => all.map((it) => [it.firstElementChild?.getAttribute("href"), it.getAttribute("title")]));
    const [link, figure] = links[0];
    await page.goto(`${site.url}${link}`);
    await page.locator("#game-browser").waitFor();
    const numbers = `${await page.innerText("#list-place")} ${await page.textContent("#list-note")}`.replaceAll(",", "");
    assert(Number(/\d+/.exec(numbers)?.[0]) >= Number.parseInt(figure ?? ""), `${numbers} for ${figure}`);
    await page.goto(`${site.url}bots/ada@1`);
    await page.locator("#list-note", { hasText: /Not listed: [\d,]{5,} private games/ }).waitFor();
    const [id] = site.run("games club --bot ada --format csv").split("\n")[1].split(",");
    await page.goto(`${site.url}games/${id}`);
    await page.locator("#missing-game", { hasText: "shown only to its two entrants" }).waitFor();
  }));

test("an update keeps the focus, the scroll, a click that has begun, and selected text", () =>
  browse(site.url, "", SCREENS.desktop, async (page) => {
    const link = page.locator(`.standings a[href="bots/${longName(7)}"]`);
    await link.focus();
    await page.evaluate(() => globalThis.scrollTo(0, 700));
    for (let updates = 0; updates < 3; updates++) await awaitUpdate(page);
    assert(await link.evaluate((it) => it.matches(":focus")));
    assert.equal(await page.evaluate(() => globalThis.scrollY), 700);

    await page.locator(".lead").selectText();
    const selected = await page.innerText(".lead");
    await page.locator("#held").waitFor();
    assert.equal(await page.evaluate(() => globalThis.getSelection()?.toString().trim()), selected);
    await page.evaluate(() => globalThis.getSelection()?.removeAllRanges());
    await awaitUpdate(page);

    await link.hover();
    await page.mouse.down();
    const table = await page.innerText(".standings");
    for (let updates = 0; updates < 2; updates++) await page.waitForResponse(site.url);
    assert.equal(await page.innerText(".standings"), table);
    await page.mouse.up();
    await page.waitForURL(/bots\/Maximiliana/);
  }));

test("without events, a page asks by itself", () =>
  browse(site.url, "rules", SCREENS.desktop, async (page) => {
    // As behind a proxy that holds the stream back.
    await page.route("**/api/v1/events", () => {});
    await page.goto(site.url);
    await awaitUpdate(page);
  }));

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`on a ${screen}, the history has any bot, a restored version, and values by touch and keyboard`, () =>
    browse(site.url, "", options, async (page) => {
      const restored = screen === "desktop" ? 1 : 2;
      await page.locator("#history-legend", { hasText: `bo version ${3 - restored}` }).waitFor();
      if (screen === "desktop") assert.match(await page.innerText('tr:has(a[href="bots/bo"]) .change'), /^\+\d+$/);
      site.run(`ladder restore club bo@${restored}`);
      await page.locator("#history-legend", { hasText: `bo version ${restored} again` }).waitFor();
      assert.equal(await page.locator(".plot .restored").count(), restored);
      await page.selectOption("#history-choice", longName(9));
      await page.click("#history-add");
      await page.locator("#history-legend", { hasText: `${longName(9)} version 1` }).waitFor();
      assert.match(await page.innerText("#history-dates"), /\d+ \w+.*\d\d:\d\d/);
      await look(page, `class-${screen}`);
      if (options.hasTouch) await page.tap("#history-plot", { position: { x: 3, y: 50 } });
      else await page.press("#history-moment", "Home");
      await page.locator("#history-legend", { hasText: "bo had no rating yet" }).waitFor();
    }));
}

test("the projector pages through everyone, and shows entrants' games once its link has been opened", () =>
  browse(site.url, "", { viewport: { width: 1920, height: 1080 } }, async (page) => {
    await page.clock.install({ time: 0 });
    await page.goto(`${site.url}screen`);
    await page.locator("#private", { hasText: "--staff" }).waitFor();
    await look(page, "projector-private");
    await page.clock.pauseAt(3_600_000);
    await page.reload();
    let seen = 0;
    while (seen < (await page.locator("#ranking li").count())) {
      const [first, last] = (await page.innerText("#ranking-place")).split(/\D+/).map(Number);
      const view = await page.locator("#ranking-view").boundingBox();
      const row = await page.locator("#ranking li").nth(last - 1).boundingBox();
      assert(first === seen + 1 && view && row && row.y >= view.y && row.y + row.height <= view.y + view.height + 1);
      seen = last;
      await page.clock.fastForward(8000);
    }
    await page.clock.resume();
    await signIn(page, JSON.parse(site.run("ladder invite club kim --staff --format json"))[0].link);
    await page.click("nav >> text=Class");
    await page.click("text=the projector's link");
    await page.click("#switch");
    await page.click("main >> text=the projector");
    await page.locator("#seas", { hasText: /ada@|bo@/ }).waitFor();
    assert.equal(await page.locator("#private").count(), 0);
    await look(page, "projector");
  }));

test("on a shared computer, a tab never hands in for whoever has signed in since, and Back signs nobody in", () =>
  browse(site.url, "", SCREENS.desktop, async (page) => {
    const [first, second] = ["cy", "di"].map(site.invite);
    await signIn(page, first.link);
    const other = await page.context().newPage();
    await other.goto(`${site.url}join?token=${second.token}`);
    await other.click("#switch");
    await page.getByText("This page was opened for cy, but di has signed in").waitFor();
    assert.equal(await page.locator("#drop-zone").count(), 0);

    // The same, when this tab has not heard of it.
    await page.route("**/api/v1/events", () => {});
    await page.reload();
    await page.route(`${site.url}me`, () => {});
    await page.context().request.post(`${site.url}join`, { data: { token: first.token, may_switch: true } });
    const [refusal] = await Promise.all([page.waitForResponse(/versions\?/), upload(page, "bot.js", botSource(false))]);
    assert.equal(refusal.status(), 409);
    assert.doesNotMatch(site.run("ladder log club --format csv"), /(cy|di),handed_in/);

    await other.goto(`${site.url}rules`);
    await other.click("header >> text=Sign out");
    await other.waitForURL(site.url);
    for (let steps = 0; steps < 3; steps++) await other.goBack().catch(() => {});
    assert.deepEqual(await page.context().cookies(), []);
  }));

test("an entrant sees all their versions, the active one always, and is told of a retirement and a revoked link", () =>
  browse(site.url, "", SCREENS.phone, async (page) => {
    writeFileSync(join(site.cwd, "eve.js"), botSource(false));
    site.run("ladder add club eve.js --name eve");
    for (let number = 2; number <= 22; number++) {
      writeFileSync(join(site.cwd, "broken.sh"), `#!/bin/sh\nexit ${number}`);
      assert.throws(() => site.run("ladder add club broken.sh --name eve"));
    }
    await signIn(page, site.invite("eve").link);
    await becomes(page, 22, "rejected");
    await becomes(page, 1, "active");
    await page.click("text=Earlier versions");
    await becomes(page, 2, "rejected");
    site.run("ladder retire club eve");
    await page.getByText("has taken your bot off the ladder").waitFor();
    await look(page, "retired");
    site.run("ladder revoke club eve");
    await page.getByText("has revoked your invitation").waitFor();
  }));

test("no page shows a parser's or a proxy's own words", () =>
  browse(site.url, "", SCREENS.desktop, async (page) => {
    for (const address of ["matches/abc", "me?before=x", "bots/%FF", "nowhere"]) {
      await page.goto(site.url + address);
      assert.equal(await page.innerText("main .notice"), "There is no such page; check the address.");
    }
    await signIn(page, ada.link);
    await page.route(/versions\?/, (route) => route.fulfill({ status: 413, body: "<h1>413 Request Entity Too Large</h1>" }));
    await upload(page, "bot.js", "");
    await page.getByText("refused the file as too large").waitFor();
    await page.click("nav >> text=Rules");
    assert.match(await page.innerText("#terms"), /May ships touch\?\s+yes/);
    assert.doesNotMatch(await page.innerText("main"), /referee (check|match|logs)/);
  }));

test("a deadline, a closing and an extension reach an open page, in the reader's own time", () =>
  browse(site.url, "", { ...SCREENS.phone, timezoneId: "Asia/Tokyo" }, async (page) => {
    await signIn(page, ada.link);
    await page.fill("#note", "half typed");
    configure(site.cwd, "closes", '"2099-01-15[Asia/Tokyo]"');
    await page.locator("header #closes", { hasText: /close at the end of Thursday,? 15 January 2099\. Time left: [\d,]+ days/ }).waitFor();
    assert.equal(await page.inputValue("#note"), "half typed");
    await look(page, "deadline");
    configure(site.cwd, "closes", "2020-01-15T09:00:00Z");
    await page.locator("#closes", { hasText: /closed on Wednesday,? 15 January 2020 at 18:00/ }).waitFor();
    await page.locator("#closed").waitFor();
    configure(site.cwd, "closes", "2099-02-01T09:00:00Z");
    await page.locator("#closed").waitFor({ state: "detached" });
    await upload(page, "bot.js", `${botSource(true)} // more`);
    await becomes(page, 3, "active");
  }));

test("an entrant's page reviews the version that plays, and leads to its worst shot", () =>
  browse(site.url, "", SCREENS.desktop, async (page) => {
    await signIn(page, ada.link);
    await page.locator("#review", { hasText: /ada@\d needs [\d.]+ shots more than density/ }).waitFor();
    await look(page, "entrant-review");
    await page.locator("#review a", { hasText: "where no ship could be" }).click();
    await page.locator("#commentary .bad", { hasText: "No ship could be at" }).waitFor();
    assert((await page.locator("#seas .poor").count()) > 0);
    await look(page, "chances");
  }));
