import assert from "node:assert/strict";
import { test } from "node:test";
import { builtin, cellsOf, play, reaches, rude, texts, visit } from "./support.js";

/** @import { Page } from "playwright-core" */

const league = play("games = 6", [builtin("hunt"), builtin("parity"), rude("rude", "nonsense")]);
const address = league.report();

/**
 * The ships as they are drawn, in the form of an export.
 * @type {(page: Page, side: number) => Promise<object[]>}
 */
const drawnShips = (page, side) =>
  page.locator(`#seas figure:nth-child(${side + 1}) .ship`).evaluateAll((ships) =>
    ships.map((ship) => {
      const [x, y, width, height] = ["x", "y", "width", "height"].map((key) =>
        Math.round(Number(ship.getAttribute(key))),
      );
      return {
        name: ship.textContent,
        length: Math.max(width, height),
        at: String.fromCharCode(65 + x) + (y + 1),
        direction: height > 1 ? "vertical" : "horizontal",
        isSunk: ship.classList.contains("sunk"),
      };
    }),
  );

for (const rules of [
  'preset = "classic"',
  'preset = "salvo"',
  'preset = "russian"',
  "rows = 26, columns = 26",
  "rows = 5",
]) {
  test(`a replay shows what the export holds, with ${rules}`, () => {
    const { games, report } = play(`games = 2\nrules = { ${rules} }`, [builtin("hunt"), builtin("random")]);
    const { bots, fleets, shots, winner } = games[1];
    return visit(report(), async (page) => {
      const firstSinking = shots.findIndex((shot) => shot.result === "sunk");
      for (const step of [1, firstSinking, firstSinking + 1, shots.length]) {
        await page.evaluate((hash) => globalThis.location.assign(hash), `#game-2-shot-${step}`);
        await reaches(page, 2, step);
        const { by, cell, result } = shots[step - 1];
        assert.match(await page.innerText("#commentary"), new RegExp(`${bots[by]} fires at ${cell}, .*${result}\\.`));
        for (const side of [0, 1]) {
          const incoming = shots.slice(0, step).filter((shot) => shot.by !== side);
          const cells = (/** @type {boolean} */ missed) =>
            incoming.filter((shot) => (shot.result === "miss") === missed).map((shot) => shot.cell);
          assert.deepEqual(await texts(page, `#seas figure:nth-child(${side + 1}) .miss`), cells(true));
          assert.deepEqual(await texts(page, `#seas figure:nth-child(${side + 1}) .hit`), cells(false));
          const ships = fleets[side].map((ship) => ({
            ...ship,
            isSunk: cellsOf(ship).every((part) => cells(false).includes(part)),
          }));
          assert.deepEqual(await drawnShips(page, side), ships);
        }
      }
      assert.match(await page.innerText("#commentary"), new RegExp(`${winner} wins, sinking the fleet`));
    });
  });
}

test("the keyboard steps, jumps, hides the fleets and changes game", () =>
  visit(`${address}#game-3`, async (page) => {
    const last = league.games[2].shots.length;
    /** @type {[string, number, number][]} */
    const presses = [
      ["ArrowRight", 3, 1],
      ["ArrowRight", 3, 2],
      ["ArrowLeft", 3, 1],
      ["End", 3, last],
      ["ArrowRight", 3, last],
      ["Home", 3, 0],
      ["n", 4, 0],
      ["p", 3, 0],
      ["p", 2, 0],
    ];
    for (const [key, game, step] of presses) {
      await page.keyboard.press(key);
      await reaches(page, game, step);
    }
    assert.equal(new URL(page.url()).hash, "#game-2");
    assert.equal(await page.locator(".ship").count(), 10);
    await page.keyboard.press("f");
    assert.equal(await page.locator(".ship").count(), 0);
  }));

test("space plays and pauses, and play stops at the last shot", () =>
  visit(address, async (page) => {
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
    await page.click("#game-title");
    await page.locator("#viewer:focus").waitFor();
    await page.keyboard.press("Space");
    await page.clock.runFor(1000);
    await page.keyboard.press("Space");
    await page.clock.runFor(1000);
    await reaches(page, 1, 4);
    await page.keyboard.press("Space");
    await page.clock.runFor(60_000);
    await reaches(page, 1, league.games[0].shots.length);
    assert.equal(await page.innerText("#play"), "Play");
  }));

test("keys leave the viewer alone while it is out of sight", () =>
  visit(address, async (page) => {
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.inputValue("#step"), "0");
  }));

test("every game has a link in the list, and the browser can go back", () =>
  visit(address, async (page) => {
    const links = () => page.locator("#game-list a").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    const firstPage = await links();
    await page.click("#later-games");
    assert.deepEqual(
      [...firstPage, ...(await links())],
      league.games.map(({ id }) => `#game-${id}`),
    );
    for (const id of [15, 17]) {
      await page.click(`#game-list a[href="#game-${id}"]`);
      await reaches(page, id, 0);
    }
    await page.goBack();
    await reaches(page, 15, 0);
  }));

/** @param {Page} page */
const listed = async (page) => (await texts(page, "#game-list small:first-child")).map(Number);

test("each figure of the grid leads to the games that its row won, and the list filters results and faults", () =>
  visit(address, async (page) => {
    const ofPair = league.games.filter(({ bots }) => !bots.includes("rude"));
    const wonBy = (/** @type {string} */ bot) => ofPair.filter(({ winner }) => winner === bot).map(({ id }) => id);
    for (const [link, bot] of [["#games-0-1-won", "hunt"], ["#games-1-0-won", "parity"]]) {
      await page.click(`.grid a[href="${link}"]`);
      await reaches(page, wonBy(bot)[0], 0);
      assert.deepEqual(await listed(page), wonBy(bot));
    }
    await page.selectOption("#filter-result", "lost");
    assert.deepEqual(await listed(page), wonBy("hunt"));
    await page.selectOption("#filter-result", "");
    await page.selectOption("#filter-opponent", "2");
    await page.check("#filter-faults");
    assert.deepEqual(await listed(page), [league.games.filter(({ bots }) => !bots.includes("hunt"))[1].id]);
  }));

test("a result can be chosen before a bot, and the viewer then has a game with that result", () =>
  visit(address, async (page) => {
    const { bots: [first] } = league.games[0];
    for (const result of ["lost", "won"]) {
      await page.selectOption("#filter-result", result);
      const game = league.games.find(({ bots, winner }) => bots.includes(first) && (winner === first) === (result === "won"));
      await reaches(page, game?.id ?? 0, 0);
    }
  }));

test("reload and Back bring back the filter, the page, the shot, the switch and the focus", () =>
  visit(`${address}#game-3`, async (page) => {
    const state = async () => [
      await page.inputValue("#step"),
      await page.innerText("#commentary"),
      await page.inputValue("#filter-bot"),
      await page.isChecked("#show-fleets"),
      await page.locator(".ship").count(),
      await listed(page),
    ];
    for (const key of ["ArrowRight", "ArrowRight", "f"]) await page.keyboard.press(key);
    for (const change of [() => page.click("#later-games"), () => page.selectOption("#filter-bot", "1")]) {
      await change();
      const before = await state();
      for (const leave of [
        () => page.reload(),
        () => page.goto("about:blank").then(() => page.goBack()),
        () => page.click("#game-list li:last-child a").then(() => page.goBack()),
      ]) {
        await leave();
        await reaches(page, 3, 2);
        await page.locator("#viewer:focus").waitFor();
        assert.deepEqual(await state(), before);
      }
    }
  }));

test("after a click on a button, Space plays", () =>
  visit(`${address}#game-3`, async (page) => {
    await page.click("#forward");
    await page.keyboard.press("Space");
    assert.equal(await page.innerText("#play"), "Pause");
  }));

test("the link to a shot is copied, and says so", () =>
  visit(
    `${address}#game-3-shot-5`,
    async (page) => {
      await page.click("#shot-link");
      await page.getByText("Copied.").waitFor();
      assert.equal(await page.evaluate(() => globalThis.navigator.clipboard.readText()), `${address}#game-3-shot-5`);
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  ));

for (const [width, height] of [[1280, 720], [360, 740], [740, 360]]) {
  test(`the boards and the log are in sight together on a screen of ${width} by ${height}`, () =>
    visit(
      `${league.report("--bot", "rude")}#game-2-shot-3`,
      async (page) => {
        await page.locator("#viewer:focus").waitFor();
        for (const part of await page.locator("#seas svg, #passages").all()) {
          const box = (await part.boundingBox()) ?? assert.fail();
          assert(box.y >= 0 && box.y + box.height <= height && box.x + box.width <= width, JSON.stringify(box));
        }
      },
      { viewport: { width, height } },
    ));
}

test("a link to a game that is not on the page says so", () =>
  visit(`${address}#game-999`, async (page) => {
    assert.equal(await page.innerText("#missing-game"), "Game 999 is not on this page.");
  }));

test("an entrant's log follows the replay", () => {
  const { id, shots, bots } = league.games.find(({ reason }) => reason === "bad_reply") ?? assert.fail();
  const firstOwnStep = shots.findIndex(({ by }) => bots[by] === "rude") + 1;
  return visit(`${league.report("--bot", "rude")}#game-${id}-shot-${firstOwnStep}`, async (page) => {
    assert.equal((await texts(page, "#passages dd:not(.faint)")).at(-1), "shoot 1 nonsense");
    assert((await texts(page, "#passages dt")).includes(`shot ${firstOwnStep}`));
    assert.deepEqual(await texts(page, "#passages dd.faint"), ["shoot 2 nonsense", "shoot 3 nonsense"]);
    assert.match(await page.innerText(".fault"), /Answered\s+\{"shot":"nonsense"\}/);
  });
});

test("a heat map is drawn on the board that was shot at, and a key hides it", () => {
  const { games, report } = play("games = 1", [builtin("density"), builtin("hunt")], "--heat");
  return visit(`${report()}#game-1-shot-2`, async (page) => {
    await reaches(page, 1, 2);
    const cells = games[0].shots[0].heat?.flat() ?? [];
    const widths = await page.locator("#seas figure:nth-child(2) .liked").evaluateAll((all) => all.map((it) => it.getAttribute("width")));
    const largest = widths.filter((width) => Number(width) > 0.9).length;
    assert(widths.length > 50 && largest >= cells.filter((value) => value === Math.max(...cells)).length && largest < 30);
    assert.equal(await page.locator("#seas figure:nth-child(1) .liked").count(), 0);
    await page.keyboard.press("h");
    assert.equal(await page.locator(".liked").count(), 0);
  });
});

test("a key shows any bot's chances, and marks its poor shots", () => {
  const { games, report } = play("games = 1", [builtin("random"), builtin("hunt")]);
  const last = games[0].shots.length;
  return visit(`${report()}#game-1-shot-${last}`, async (page) => {
    await reaches(page, 1, last);
    assert.equal(await page.locator(".liked, .poor").count(), 0);
    await page.keyboard.press("c");
    assert((await page.locator("#seas figure:nth-child(2) .poor").count()) > 5 && (await page.locator(".liked").count()) > 0);
    assert.match(await page.innerText("#commentary"), /The chance at \w+ was/);
  });
});
