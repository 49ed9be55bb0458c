import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browse, club, longName, look, serve, stop } from "./site-support.js";
import { builtin, play, texts } from "./support.js";

/** @import { Page } from "playwright-core" */

const PROJECTOR = { viewport: { width: 1920, height: 1080 } };
const bots = Array.from({ length: 34 }, (_, number) => builtin(longName(number), ["hunt", "parity", "random"][number % 3]));
const cup = play('schedule = "knockout"\ngames = 5\nrules.rows = 6\nrules.columns = 6', bots);
const results = join(cup.cwd, "results", readdirSync(join(cup.cwd, "results")).find((name) => name.endsWith(".db")) ?? "");
/** @type {{ match: number, round: number, wins: number[] }[]} */
const ties = cup.leaderboard.bracket.filter((/** @type {{ match: number | null }} */ tie) => tie.match !== null);
const { url } = await serve(cup.cwd, results);

/** @type {(page: Page, selector: string) => Promise<void>} */
async function assertInView(page, selector) {
  const box = (await page.locator(selector).boundingBox()) ?? assert.fail(selector);
  const panel = (await page.locator("#bracket").boundingBox()) ?? assert.fail();
  assert(box.y >= panel.y && box.y + box.height <= Math.min(panel.y + panel.height, 1080) && box.x + box.width <= 1920, selector);
}

test("the projector shows every score in its turn, keeps the tie and the final in view, and ends on the winner", () =>
  browse(url, "screen", PROJECTOR, async (page) => {
    for (const [index, { match, wins }] of ties.entries()) {
      await page.locator("#caption", { hasText: index === ties.length - 1 ? /^Final/ : new RegExp(`match ${match}$`) }).waitFor();
      assert.equal(await page.locator(".current b, #winner:visible").count(), 0);
      await page.keyboard.press(".");
      assert.match(await page.innerText("#commentary"), /^Shot 1: /);
      await page.keyboard.press("ArrowRight");
      assert.deepEqual((await texts(page, ".current b")).map(Number), wins);
      assert.match(await page.innerText("#commentary b"), new RegExp(`match ${Math.max(...wins)}–${Math.min(...wins)}`));
      await assertInView(page, ".current .tie");
      await assertInView(page, ".round:last-child .tie");
      if (index === 9 || index === 27) await look(page, `knockout-${index}`);
      await page.keyboard.press("ArrowRight");
      if (index === 20) await page.reload();
    }
    await page.locator("#winner").waitFor();
    assert.deepEqual(await texts(page, "#winner"), [cup.leaderboard.standings[0].bot]);
    await look(page, "winner");
    await page.click("#restart");
    await page.locator("#caption", { hasText: /match 1$/ }).waitFor();
  }));

test("it waits to be begun, can be paused, and waits between rounds", () =>
  browse(url, "", PROJECTOR, async (page) => {
    await page.clock.install();
    await page.goto(`${url}screen`);
    await page.getByText("Paused").waitFor();
    await page.keyboard.press("Space");
    await page.clock.runFor(1000);
    await page.keyboard.press("Space");
    const commentary = await page.innerText("#commentary");
    await page.clock.runFor(60_000);
    assert(/^Shot \d+: /.test(commentary) && commentary === (await page.innerText("#commentary")));
    await page.click("#pause");
    await page.clock.runFor(30_000);
    await page.locator("#caption", { hasText: /match 2$/ }).waitFor();
    await page.clock.runFor(60_000);
    assert.match(await page.innerText("#show"), /match 2[^]*This round is over/);
    await page.click("#pause");
    await page.locator("#caption", { hasText: /^Round 2/ }).waitFor();
  }));

test("the front page hides the results until they are asked for", () =>
  browse(url, "", PROJECTOR, async (page) => {
    assert.doesNotMatch(await page.content(), /Maximiliana/);
    await look(page, "knockout-front");
    for (const address of ["games#game-1", `bots/${longName(1)}`, "matches/33"]) {
      await page.goto(url + address);
      assert.doesNotMatch(await page.content(), /Maximiliana/);
    }
    await page.click("text=Show the results");
    await page.click(".round:last-child .won b a");
    await page.getByText(/Final, game \d/).waitFor();
    await look(page, "match");
  }));

test("tabs that were left open from the ladder give nothing of its final away", async () => {
  const ladder = await club("all");
  await browse(ladder.url, "screen#57", PROJECTOR, async (page) => {
    const front = await page.context().newPage();
    await front.goto(ladder.url);
    await stop(ladder.server);
    await serve(cup.cwd, results, new URL(ladder.url).port);
    await front.getByText("Its results are hidden").waitFor();
    await page.locator("#caption", { hasText: /^Round 1, match 1$/ }).waitFor();
  });
});
