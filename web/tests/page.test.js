import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { builtin, cellsOf, play, reaches, rude, texts, visit } from "./support.js";

const HOSTILE = `</script><!--<script><img src=x onerror=alert(1)>"'&amp;`;

const field = (/** @type {number} */ size) =>
  Array.from({ length: size }, (_, at) => builtin(`entry-${at + 1}`, ["hunt", "parity", "random"][at % 3]));

const league = play(
  "games = 10",
  ["random", "hunt", "parity"].map((name) => builtin(name)).concat(rude("rude", "oops")),
);
const swiss = play('schedule = "swiss"\ngames = 2', field(15));
const knockout = play('schedule = "knockout"\ngames = 3', field(19));
const hostile = play(`name = ${JSON.stringify(HOSTILE)}\ngames = 2\nschedule = "knockout"`, [
  rude(HOSTILE, HOSTILE),
  builtin("W".repeat(100), "hunt"),
]);

test("each interval is drawn to scale around its Elo", () =>
  visit(league.report(), async (page) => {
    /** @type {{ elo: number, elo_low: number, elo_high: number }[]} */
    const standings = league.leaderboard.standings;
    const drawn = await page.locator(".interval div").evaluateAll((intervals) =>
      intervals.map((interval) => {
        const [bar, dot] = ["::before", "::after"].map((part) => globalThis.getComputedStyle(interval, part));
        return [parseFloat(bar.left), parseFloat(dot.left), parseFloat(bar.left) + parseFloat(bar.width)];
      }),
    );
    const scale = (drawn[0][1] - drawn[3][1]) / (standings[0].elo - standings[3].elo);
    assert(scale > 0);
    standings.forEach(({ elo_low, elo, elo_high }, row) => {
      const misses = [elo_low, elo, elo_high].map(
        (end, at) => drawn[0][1] + (end - standings[0].elo) * scale - drawn[row][at],
      );
      assert(
        misses.every((pixels) => Math.abs(pixels) < 1.5),
        `row ${row} is off by ${misses}`,
      );
    });
  }));

test("the grid holds the share of games that each row won", () =>
  visit(league.report(), async (page) => {
    const names = await texts(page, ".grid thead th");
    /** @type {(row: string, column: string) => string} */
    const share = (row, column) => {
      const won = league.games.filter(({ bots, winner }) => bots.includes(column) && winner === row);
      return row === column ? "" : String(won.length * 10);
    };
    assert.equal(names.length, 4);
    assert.deepEqual(
      await texts(page, ".grid tbody td"),
      names.flatMap((row) => names.map((column) => share(row, column))),
    );
  }));

test("a card's histogram and heat maps count that bot's games", () =>
  visit(league.report(), async (page) => {
    const sides = league.games.flatMap((game) =>
      game.bots.includes("parity") ? [{ game, side: game.bots.indexOf("parity") }] : [],
    );
    const ownShots = sides.map(({ game, side }) => game.shots.filter(({ by }) => by === side).map(({ cell }) => cell));
    const wins = ownShots.filter((_, at) => sides[at].game.winner === "parity" && sides[at].game.reason === "sunk");
    let counted = 0;
    for (const bar of await texts(page, "#bot-2 .bar")) {
      const numbers = (bar.match(/\d+/g) ?? []).map(Number);
      const [least, most, height] = [numbers[0], ...numbers.slice(-2)];
      assert.equal(height, wins.filter(({ length }) => length >= least && length <= most).length, bar);
      counted += height;
    }
    assert(counted > 0 && counted === wins.length);

    const fleets = sides.map(({ game, side }) => game.fleets[side].flatMap(cellsOf));
    for (const [figure, chosen] of [fleets, ownShots.map((cells) => cells.slice(0, 10))].entries()) {
      const tips = await texts(page, `#bot-2 figure:nth-child(${figure + 2}) .heat`);
      assert.equal(tips.length, 100);
      for (const [cell, words] of tips.map((tip) => tip.split(": "))) {
        const share = (100 * chosen.filter((cells) => cells.includes(cell)).length) / chosen.length;
        assert(Math.abs(Number(/\d+/.exec(words) ?? 0) - share) <= 1.3, `${cell}: ${words}, not ${share}`);
      }
    }
  }));

test("a card's fault leads to the end of its game", () =>
  visit(league.report(), async (page) => {
    const { id, shots } = league.games.find(({ reason }) => reason === "bad_reply") ?? assert.fail();
    assert.match(
      await page.innerText("#bot-3 .faults"),
      new RegExp(`bad reply × 3 First in game ${id}: .*"oops" is no cell`),
    );
    await page.click("#bot-3 .faults a");
    await reaches(page, id, shots.length);
  }));

test("in a large field, the leaderboard and the picker bring up any card", () =>
  visit(swiss.report(), async (page) => {
    await page.click('.standings a[href="#bot-8"]');
    await page.locator("#bot-8").waitFor();
    assert.deepEqual(await texts(page, ".card h3"), ["entry-9"]);
    await page.selectOption("#card-choice", "13");
    assert.deepEqual(await texts(page, ".card h3"), ["entry-14"]);
  }));

test("a knockout's bracket has every match and its winner", () =>
  visit(knockout.report(), async (page) => {
    /** @type {{ match: number | null, winner: string }[]} */
    const ties = knockout.leaderboard.bracket;
    const winners = ties.filter((tie) => tie.match !== null).map((tie) => tie.winner);
    assert.equal(winners.length, 18);
    assert.deepEqual([...(await texts(page, ".ties .won > a")), ...(await texts(page, ".tree .won > a"))], winners);
  }));

test("a score in the bracket leads to its games, and the final is called the final", () =>
  visit(knockout.report(), async (page) => {
    await page.click(".round:last-child .won b a");
    await page.locator("#viewer:focus").waitFor();
    assert.equal(await page.innerText("#game-place"), "Final, game 1");
    assert.equal(await page.locator("#game-list a").count(), 3);
    await page.click("#all-matches");
    assert.equal(await page.locator("#game-list a").count(), 12);
  }));

test("a Swiss shows its stages and byes, and a bot's results add up to its points", () =>
  visit(swiss.report(), async (page) => {
    assert.deepEqual(await texts(page, "#stages i"), ["bye", "bye", "bye", "bye"]);
    for (const { bot, points, buchholz, byes } of swiss.leaderboard.standings) {
      await page.selectOption("#card-choice", String(Number(bot.slice(6)) - 1));
      assert.deepEqual((await texts(page, ".card .figures dd")).slice(0, 2).map(Number), [points, buchholz]);
      const earned = (await texts(page, ".card .stages small")).map(parseFloat);
      assert.deepEqual([earned.length, earned.reduce((sum, one) => sum + one)], [4, points]);
      assert.equal((await texts(page, ".card .stages li")).filter((line) => line.includes("a bye")).length, byes);
    }
  }));

for (const width of [360, 768]) {
  test(`a screen ${width} wide keeps Buchholz and the interval's figures`, () =>
    visit(
      swiss.report(),
      async (page) => {
        const [{ buchholz }] = swiss.leaderboard.standings;
        const shown = await page.locator(".standings tbody tr").first().innerText();
        assert(shown.includes(buchholz.toFixed(1)) && shown.includes(" to "), shown);
      },
      { viewport: { width, height: 800 } },
    ));
}

test("long names that differ only at the end are not cut off anywhere", () => {
  const names = ["alice", "bruno"].map((name) => builtin(`a-very-long-name-for-a-battleship-bot-by-${name}`, "hunt"));
  return visit(
    play('games = 2\nschedule = "knockout"', names).report(),
    async (page) => {
      for (const place of [".tie p > a", ".grid tbody th a", ".grid thead span", "#seas b", "#game-list span"]) {
        const shown = await page.locator(place).evaluateAll((all) =>
          all.map((it) => (it.scrollWidth > it.clientWidth + 1 && it.clientWidth > 0 ? "cut" : it.textContent)),
        );
        assert(/alice/.test(shown.join()) && /bruno/.test(shown.join()) && !shown.includes("cut"), `${place}: ${shown}`);
      }
    },
    { viewport: { width: 360, height: 800 } },
  );
});

test("names, faults and logs stay text", () =>
  visit(`${hostile.report(`--bot=${HOSTILE}`)}#game-2-end`, async (page) => {
    assert.equal(await page.title(), `${HOSTILE} in ${HOSTILE}`);
    for (const selector of [
      "h1",
      ".standings",
      ".card h3",
      "#filter-bot",
      "#game-list",
      "#seas",
      "#commentary",
      "#passages",
    ]) {
      // Some of these shorten a name.
      assert((await page.textContent(selector))?.includes(HOSTILE.slice(0, 11)), selector);
    }
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.locator("script").count(), 3);
  }));

test("the tables need no script", () =>
  visit(
    league.report(),
    async (page) => {
      assert.equal(await page.locator(".interval").count(), 4);
      assert(await page.isVisible(".grid"));
    },
    { javaScriptEnabled: false },
  ));

const pages = {
  league: league.report(),
  swiss: swiss.report(),
  knockout: knockout.report(),
  entrant: `${league.report("--bot", "rude")}#game-2-end`,
  hostile: `${hostile.report(`--bot=${HOSTILE}`)}#game-2-end`,
};

for (const [screen, width] of Object.entries({ phone: 360, desktop: 1280 })) {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    test(`every kind of page fits a ${screen}, in ${colorScheme}`, async () => {
      for (const [name, address] of Object.entries(pages)) {
        const options = { viewport: { width, height: 800 }, colorScheme, hasTouch: screen === "phone" };
        await visit(
          address,
          async (page) => {
            const { scrollWidth, colours } = await page.locator("body").evaluate((body) => {
              const { color, backgroundColor } = globalThis.getComputedStyle(body);
              return { scrollWidth: body.ownerDocument.documentElement.scrollWidth, colours: [color, backgroundColor] };
            });
            assert(scrollWidth <= width, `${name} is ${scrollWidth} wide`);
            const [ink, paper] = colours.map((colour) => Number(/\d+/.exec(colour)));
            assert((colorScheme === "dark" ? ink - paper : paper - ink) > 150, `${name} has ${colours}`);
            const folder = process.env.SCREENSHOTS;
            if (folder)
              await page.screenshot({ path: join(folder, `${name}-${screen}-${colorScheme}.png`), fullPage: true });
          },
          options,
        );
      }
    });
  }
}
