// The staff's pages, for a class with a team, a milestone, a copy and a late upload.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SCREENS, becomes, botSource, browse, club, configure, look, upload } from "./site-support.js";

/** @import { Page } from "playwright-core" */

const ROSTER = `match,name,student
1001,Owls,Ada Lovelace
1002,Owls,Zoë Müller
1003,Kite,<b>Cy</b> Copley
1004,Lark,Lee Late
1005,Tern,Nat Nobody
`;

const site = await club("own", (run, cwd) => {
  writeFileSync(join(cwd, "club/class.csv"), ROSTER);
  writeFileSync(join(cwd, "club/task.md"), "## The task\n\nBeat **random**. <script>alert(1)</script>");
  configure(cwd, "roster", '"class.csv"');
  configure(cwd, "about", '"task.md"');
  for (const slow of ["admiral", "density"]) run(`ladder retire club ${slow}`);
  writeFileSync(join(cwd, "bot.js"), botSource(true));
  for (const name of ["Owls", "Kite"]) run(`ladder add club bot.js --name ${name}`);
  const milestone = (/** @type {string} */ name, /** @type {string} */ by) =>
    `\n[[milestone]]\nname = "${name}"\nby = ${by}\nagainst = "random"\ngames = 40\npoints = 20\n`;
  const now = new Date().toISOString();
  appendFileSync(join(cwd, "club/ladder.toml"), milestone("beat random", now) + milestone("and again", "2099-01-01"));
  configure(cwd, "closes", now);
  run("ladder run club");
});
const links = JSON.parse(site.run("ladder invite club --roster --format json"));
const staff = JSON.parse(site.run("ladder invite club kim --staff --format json"))[0];

/** @type {(page: Page, link: string) => Promise<void>} */
async function signIn(page, link) {
  await page.goto(link, { waitUntil: "commit" });
  await page.waitForURL(`${site.url}me`);
}

test("an entrant sees their milestones and the task, and can still send a late upload", () =>
  browse(site.url, "rules", SCREENS.desktop, async (page) => {
    assert.match(await page.innerText("main"), /The task\s+Beat random/);
    await look(page, "course-rules");
    await signIn(page, links[0].link);
    assert.match(await page.innerText("#milestones"), /beat random[^]*passed/i);
    await look(page, "course-entrant");
  }).then(() =>
    browse(site.url, "", SCREENS.desktop, async (page) => {
      await signIn(page, links[3].link);
      await upload(page, "bot.js", botSource(false));
      await page.locator("#refusal", { hasText: /closed/ }).waitFor();
    }),
  ));

test("staff see the class, give more time and a new link, read a source, and download the marks", () =>
  browse(site.url, "", SCREENS.desktop, async (page) => {
    page.on("dialog", (dialog) => dialog.accept());
    await signIn(page, staff.link);
    await page.click("nav a[href$='staff']");
    const row = (/** @type {string} */ student) => page.locator("table.class tr", { hasText: student });
    await row("Lee Late").getByText("came after the deadline").waitFor();
    assert.match(await row("Ada Lovelace").innerText(), /yes\s+1\s+playing[^]*pass\s+pending\s+20[^]*same source or moves as Kite/);
    assert.match(await row("Zoë Müller").innerText(), /not yet/);
    assert.match(await row("<b>Cy</b>").innerText(), /as Owls/);
    assert.match(await row("Nat Nobody").innerText(), /nothing sent/);
    await look(page, "staff");

    await row("Lee Late").getByRole("link").click();
    await page.fill("#until", "2098-01-01T12:00");
    await page.click("[data-act=extend]");
    await page.locator("#message", { hasText: "1 late upload will now be checked" }).waitFor();
    await becomes(page, 1, "active");
    await page.click("[data-act=invite]");
    await page.locator("#message", { hasText: "join#token=" }).waitFor();
    await page.locator("#record", { hasText: "kim" }).waitFor();
    await look(page, "staff-entrant");
    await page.setViewportSize({ width: 360, height: 740 });
    await look(page, "staff-entrant-phone");
    await page.getByRole("link", { name: "bot.js" }).click();
    assert.match(await page.innerText("body"), /cells are open/);

    await page.goto(`${site.url}staff`);
    await look(page, "staff-phone");
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download the marks").click()]);
    assert.match(readFileSync(await download.path(), "utf8"), /\nLark,played,.*,Lee Late,1,/);
  }));
