import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SCREENS, becomes, behindNginx, botSource, browse, club, look, serve, stop, upload } from "./site-support.js";
import { referee } from "./support.js";

const site = await club("all");

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`an entrant on a ${screen} signs in, uploads, reads the findings and a lost game, and goes back`, () =>
    browse(site.url, site.invite(`ada-${screen}`).link, options, async (page) => {
      await page.waitForURL(`${site.url}me`);
      assert.equal(await page.evaluate(() => globalThis.document.cookie), "");
      const [download] = await Promise.all([page.waitForEvent("download"), page.click('a[href$="python.zip"]')]);
      assert.equal(download.suggestedFilename(), "python.zip");

      const dropped = await page.evaluateHandle((text) => {
        const transfer = new globalThis.DataTransfer();
        transfer.items.add(new File([text], "bot.js"));
        return transfer;
      }, botSource(false));
      await page.dispatchEvent("#drop-zone", "drop", { dataTransfer: dropped });
      await becomes(page, 1, "active");
      await page.getByText(/give or take \d+\. Its page/).waitFor();
      await upload(page, "essay.pdf", "words");
      await page.getByText("It holds no program, only essay.pdf").waitFor();
      await page.fill("#note", "<b>hunts</b> now");
      await upload(page, "bot.js", botSource(true));
      await page.getByText(/@2 (is better than|is worse than|cannot be told apart from) \S+@1/).waitFor();
      await upload(page, "bot.js", `throw new Error("<img src=x> no luck"); ${botSource(true)}`);
      await becomes(page, 3, "rejected");
      assert.match(await page.innerText("#version-3 .steps"), /Stderr[^]*<img src=x> no luck/);
      assert.match(await page.innerText("#version-2"), /<b>hunts<\/b> now/);
      await look(page, `entrant-${screen}`);

      await page.locator("#own .opponents a").first().click();
      await page.locator("#viewer:focus").waitFor();
      assert.equal(await page.inputValue("#filter-result"), "lost");
      assert.match(await page.innerText("#passages"), /cells are open/);
      await page.goBack();
      await page.click("#restore-1");
      await becomes(page, 1, "active");
      await page.reload();
      await becomes(page, 2, "replaced");
      await page.click("#restore-2");
      await becomes(page, 2, "active");
      await page.click("text=Sign out");
      await page.click("nav >> text=Your bot");
      await page.getByText("You are not signed in").waitFor();
    }));

  test(`a spectator on a ${screen} follows the leaderboard through a dropped connection, and watches games`, () =>
    browse(site.url, "", options, async (page) => {
      await page.locator("#connection.live").waitFor();
      await stop(site.server);
      await page.locator("#connection.reconnecting").waitFor();
      site.run(`ladder add club random --name late-${screen}`);
      ({ server: site.server } = await serve(site.cwd, "club", new URL(site.url).port));
      await page.locator(".standings tr", { hasText: `late-${screen}` }).locator(".interval div[style]").waitFor();
      await page.locator("#connection.live").waitFor();
      await page.locator(".plot i[style]").nth(1).waitFor();
      await look(page, `home-${screen}`);

      await page.click(`.standings a[href="bots/ada-${screen}"]`);
      await page.locator(".heat").first().waitFor();
      assert.equal(await page.locator("#versions tbody tr").count(), 3);
      assert.equal(await page.locator("#passages").count(), 0);
      await page.locator("#game-list a").nth(2).click();
      await page.locator("#viewer:focus").waitFor();
      await page.click("#forward");
      const commentary = await page.innerText("#commentary");
      await look(page, `bot-${screen}`);
      await page.reload();
      await page.locator("#viewer:focus").waitFor();
      assert.equal(await page.innerText("#commentary"), commentary);
      await page.click("nav >> text=Rules");
      await page.locator("#the-protocol table").first().waitFor();
      await look(page, `rules-${screen}`);
      await page.goBack();
      await page.locator("#viewer:focus").waitFor();
      assert.equal(await page.innerText("#commentary"), commentary);

      await page.click("nav >> text=Projector");
      await page.locator("#seas .miss").nth(3).waitFor();
      assert.match(await page.innerText("#ranking"), /admiral/);
      await look(page, `screen-${screen}`);
      await page.goto(`${site.url}bots/nobody`);
      await page.getByText("there is no such bot").waitFor();
      await look(page, `problem-${screen}`);
    }));

  test(`anyone on a ${screen} plays a builtin, through a reload and a dropped connection`, () =>
    browse(site.url, "play", options, async (page) => {
      /** @type {(selector: string) => Promise<void>} */
      const press = async (selector) => {
        await (options.hasTouch ? page.tap(selector) : page.click(selector));
        await page.locator("#duel:not([aria-busy])").waitFor();
      };
      const hulls = () => page.locator("#own-board .ship").evaluateAll((all) => all.map((it) => it.outerHTML));
      page.on("dialog", (dialog) => dialog.accept());
      await page.selectOption("#opponent", "random");
      await press("#begin");
      const ships = await page.locator("#own-board .ship").evaluateAll((all) =>
        all.map((it) => ["x", "y"].map((key) => Math.floor(Number(it.getAttribute(key))))),
      );
      const [first, second] = ships.map(([x, y]) => `#own-board [data-cell=${String.fromCharCode(65 + x)}${y + 1}]`);
      await press(first);
      await press(second);
      assert(await page.isDisabled("#ready"));
      await look(page, `placing-${screen}`);
      await press("#shuffle");
      await press("#ready");
      const fleet = await hulls();

      await page.context().setOffline(true);
      await press("#their-board [data-cell=A1]");
      assert.match(await page.innerText("#prompt"), /^The server cannot be reached[^]*again\.$/);
      await page.context().setOffline(false);
      await press("#their-board [data-cell=A1]");
      await page.reload();
      await page.locator("#their-board .miss, #their-board .hit").waitFor({ state: "attached" });
      assert.deepEqual([await hulls(), await page.locator("#their-board .ship").count()], [fleet, 0]);
      for (let cell = 1; !(await page.isVisible("#rematch")); cell++) {
        await press(`#their-board [data-cell=${"ABCDEF"[cell % 6]}${Math.floor(cell / 6) + 1}]`);
        if (cell === 5) await look(page, `shooting-${screen}`);
      }
      assert.match(await page.innerText("#prompt"), /You win!|random wins/);
      await press("#rematch");
      assert.match(await page.innerText("#score"), /You (1–0|0–1) random/);
    }));
}

test("a link leaves its token in no address, and asks before it signs someone else out", () =>
  browse(site.url, "join", SCREENS.phone, async (page) => {
    const own = site.invite("cy");
    const rival = site.invite("di");
    /** @type {string[]} */
    const addresses = [];
    page.on("request", (request) => addresses.push(request.url().split("#")[0]));
    /** @param {string} name */
    const arrivesAs = async (name) => {
      await page.waitForURL(`${site.url}me`);
      assert.match(await page.innerText("#account"), new RegExp(`signed in as ${name}`, "i"));
    };
    await page.getByText("This address has no token").waitFor();
    await page.goto(`${site.url}join#token=wrong`);
    await page.getByText("This invitation is not valid").waitFor();
    await page.goto(own.link, { waitUntil: "commit" });
    await arrivesAs("cy");

    await page.goto(rival.link);
    await page.getByText("You are signed in as cy, but this link is for di").waitFor();
    assert.equal(page.url(), `${site.url}join`);
    await look(page, "join");
    await page.click("#stay");
    await arrivesAs("cy");
    await page.goto(rival.link);
    await page.click("#switch");
    await arrivesAs("di");

    const browser = await page.context().newCDPSession(page);
    const { entries } = await browser.send("Page.getNavigationHistory");
    addresses.push(...entries.map(({ url }) => url));
    assert.deepEqual(addresses.filter((address) => address.includes("token")), []);
    await page.click("header >> text=Sign out");
    await page.waitForURL(site.url);
    await page.goto(`${site.url}join?token=${own.token}`);
    await arrivesAs("cy");
  }));

test("a game can be played with the keyboard alone", () =>
  browse(site.url, "play", SCREENS.desktop, async (page) => {
    await page.focus("#begin");
    await page.keyboard.press("Enter");
    await page.locator("#own-board:focus").waitFor();
    const firstShip = () => page.locator("#own-board .ship").first().evaluate((it) => it.getAttribute("width"));
    const width = await firstShip();
    await page.keyboard.press("r");
    assert.notEqual(await firstShip(), width);
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.locator("#duel:not([aria-busy]) #ready:enabled").waitFor();
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    await page.locator("#their-board:focus").waitFor();
    for (const key of ["ArrowRight", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.getByText(/You: B2 (miss|hit)/).waitFor();
  }));

test("it all works behind nginx, with TLS and under a sub-path", async () => {
  const hidden = await club("own");
  const { url, certificate } = await behindNginx(hidden.cwd, hidden.url);
  const { token } = hidden.invite("bo");
  await browse(url, `join#token=${token}`, SCREENS.desktop, async (page) => {
    await page.waitForURL(`${url}me`);
    const [{ path, secure, httpOnly }] = await page.context().cookies();
    assert.deepEqual([path, secure, httpOnly], ["/club", true, true]);
    await upload(page, "bot.js", botSource(false));
    await becomes(page, 1, "active");

    writeFileSync(join(hidden.cwd, "better.js"), botSource(true));
    const env = { ...process.env, REFEREE_TOKEN: token, NO_PROXY: "*" };
    const submit = (/** @type {object} */ more) =>
      execFileSync(referee, ["submit", "better.js", "--to", url], { cwd: hidden.cwd, env: { ...env, ...more }, stdio: "pipe" });
    assert.throws(() => submit({}), /certificate/i);
    assert.match(submit({ SSL_CERT_FILE: certificate }).toString(), /bo@2: active/);
    await becomes(page, 2, "active");
    await page.click("text=Its page");
    await page.locator(".card").waitFor();
    await page.click("nav >> text=Play");
    await page.click("#begin");
    await page.getByText("You 0–0 bo@2").waitFor();
    await page.context().clearCookies();
    await page.goto(`${url}bots/bo`);
    // The page hides nothing until the new version has finished a match.
    for (let tries = 0; !(await page.locator("#bots").getByText("shown only to its two entrants").isVisible()); tries++) {
      assert(tries < 200, "the page never said that its games are private");
      await page.waitForTimeout(300);
      await page.reload();
    }
    assert.equal(await page.locator(".heat").count(), 0);
    await look(page, "private");
  });
});
