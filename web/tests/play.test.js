import assert from "node:assert/strict";
import { test } from "node:test";
import { SCREENS, becomes, botSource, browse, club, look, upload } from "./site-support.js";

/** @import { Page } from "playwright-core" */

const site = await club("own");

/** @param {Page} page Where each of the reader's ships begins. */
const fleet = (page) =>
  page.locator("#own-board .ship").evaluateAll((all) => all.map((it) => ["x", "y"].map((key) => Math.floor(Number(it.getAttribute(key))))));

/** @type {(page: Page, cell: number[]) => Promise<{ x: number, y: number }>} */
async function middleOf(page, [x, y]) {
  const box = (await page.locator(`#own-board [data-cell=${"ABCDEF"[x]}${y + 1}]`).boundingBox()) ?? assert.fail();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** @param {Page} page */
async function begin(page) {
  await page.selectOption("#opponent", "random");
  await page.click("#begin");
  await page.locator("#own-board:focus").waitFor();
}

test("a ship is dragged by touch, Escape puts one back, and the fleet outlasts a reload and another page", () =>
  browse(site.url, "play", SCREENS.phone, async (page) => {
    /** @type {string[]} */
    const questions = [];
    page.on("dialog", (dialog) => {
      questions.push(dialog.type());
      return dialog.type() === "confirm" ? dialog.dismiss() : dialog.accept();
    });
    await begin(page);
    const [start] = await fleet(page);
    const target = start[0] + start[1] === 0 ? [1, 1] : [0, 0];
    const touch = await page.context().newCDPSession(page);
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [await middleOf(page, start)] });
    await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [await middleOf(page, target)] });
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await page.locator(".ship.held").waitFor({ state: "detached" });
    const placed = await fleet(page);
    assert.deepEqual(placed[0], target);

    const last = await middleOf(page, placed[placed.length - 1]);
    await page.touchscreen.tap(last.x, last.y);
    await page.locator(".ship.held").waitFor({ state: "attached" });
    await page.click("#rotate");
    for (const key of ["ArrowDown", "ArrowRight", "Escape"]) await page.press("#own-board", key);
    assert.deepEqual(await fleet(page), placed);

    await page.click("#begin");
    await page.reload();
    await page.locator("#duel").waitFor();
    await page.click("nav >> text=Rules");
    await page.click("nav >> text=Play");
    await page.locator("#duel").waitFor();
    assert.deepEqual(await fleet(page), placed);
    assert.deepEqual(questions.slice(0, 2), ["confirm", "beforeunload"]);
  }));

test("shots that are typed during a slow request are all fired", () =>
  browse(site.url, "play", SCREENS.desktop, async (page) => {
    await begin(page);
    await page.click("#ready");
    await page.locator("#their-board:focus").waitFor();
    /** @type {(value?: unknown) => void} */
    let release = () => {};
    const released = new Promise((resolve) => (release = resolve));
    await page.route("**/play/*", (route) => released.then(() => route.continue()));
    for (const key of ["Enter", "ArrowRight", "Enter", "Enter", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    release();
    await page.locator("#duel:not([aria-busy])").waitFor();
    assert.deepEqual(await page.locator("#their-board :is(.miss, .hit)").allTextContents(), ["A1", "B1", "B2"]);
  }));

test("on a small phone, the main button and an error are in view", () =>
  browse(site.url, "play", { ...SCREENS.phone, viewport: { width: 320, height: 480 } }, async (page) => {
    const isInView = async (/** @type {string} */ selector) => {
      const box = (await page.locator(selector).boundingBox()) ?? assert.fail();
      return box.y > 50 && box.y + box.height <= 480;
    };
    await begin(page);
    assert(await isInView("#ready"));
    await page.tap("#ready");
    await page.locator("#their-board:focus").waitFor();
    await page.context().setOffline(true);
    await page.tap("#their-board [data-cell=A1]");
    await page.locator("#prompt", { hasText: /^The server cannot be reached/ }).waitFor();
    assert(await isInView("#prompt"));
  }));

test("an entrant whose own bot fails sees the traceback, the last request and the hint", () =>
  browse(site.url, site.invite("ada").link, SCREENS.phone, async (page) => {
    await page.waitForURL(`${site.url}me`);
    // It passes its check, in which it is asked to play far fewer games.
    const failing = 'if (JSON.parse(line).games === 100) globalThis.isTired = true; if (type === "shoot" && globalThis.isTired) throw new Error("worn out");';
    await upload(page, "bot.js", botSource(false).replace('  if (type !== "shoot")', `${failing}\n$&`));
    await becomes(page, 1, "active");
    await page.click("nav >> text=Play");
    await page.click("#begin");
    await page.click("#ready");
    await page.tap("#their-board [data-cell=A1]");
    await page.locator("#own-fault .fault").waitFor();
    const fault = await page.innerText("#own-fault");
    assert.match(fault, /Asked\s+\{"type":"shoot"[^]*Stderr[^]*worn out[^]*Hint/);
    assert(!fault.includes(site.cwd));
    await look(page, "own-fault");
  }));
