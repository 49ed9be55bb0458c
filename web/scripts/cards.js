// A card for each bot: its figures, charts, faults and opponents.

import { heatMap, histogram } from "./charts.js";
import { run } from "./data.js";
import { byId, count, html, percent, thousands, typed } from "./dom.js";

/** @import { Card, Game } from "./data.js" */

/** With more bots than this, the page shows one card at a time. */
const MAX_CARDS = 12;

const cardChoice = typed("card-choice", HTMLSelectElement);

/** @type {Map<number, Game> | undefined} */
let embeddedGames;

/** @param {Map<number, Game> | undefined} embedded A report's games. The site has none in its pages. */
export function setUpCards(embedded) {
  embeddedGames = embedded;
  if (run.cards.length <= MAX_CARDS) {
    byId("cards").append(...run.cards.map(drawCard));
    return;
  }
  cardChoice.append(...run.cards.map(({ rank, bot }) => new Option(`${rank}. ${run.names[bot]}`, String(bot))));
  cardChoice.addEventListener("change", () => {
    revealCard(Number(cardChoice.value));
    history.replaceState(null, "", `#bot-${cardChoice.value}`);
  });
  byId("card-picker").hidden = false;
  revealCard(run.cards[0].bot);
}

/**
 * Returns the element to scroll to, if the bot has a card.
 * @param {number} bot
 */
export function revealCard(bot) {
  const card = run.cards.find((candidate) => candidate.bot === bot);
  if (!card) return undefined;
  if (run.cards.length <= MAX_CARDS) return byId(`bot-${bot}`);
  cardChoice.value = String(bot);
  byId("cards").replaceChildren(drawCard(card));
  return byId("bots");
}

/** @param {Card} card */
function drawCard(card) {
  const heading = html(
    "div",
    { class: "heading" },
    html("span", { class: "rank", title: "Rank" }, String(card.rank)),
    html("h3", {}, run.names[card.bot]),
    html("a", { href: `#games-${card.bot}` }, "Its games"),
  );
  const parts = [heading, drawFigures(card), ...(card.hasCharts ? [drawCharts(card)] : []), ...drawFaults(card), ...drawStages(card), ...drawOpponents(card)];
  return html("article", { class: "panel card", id: `bot-${card.bot}` }, ...parts);
}

/** @param {Card} card */
function drawFigures(card) {
  const figures = Object.entries({
    ...Object.fromEntries(card.standing),
    Elo: card.elo,
    Won: thousands(card.wins),
    Lost: thousands(card.losses),
    "Shots/win": card.shotsPerWin,
    "Time/move": card.timePerMove,
    Faults: thousands(card.faults.reduce((sum, [, number]) => sum + number, 0)),
  });
  const items = figures.map(([label, value]) => html("div", {}, html("dt", {}, label), html("dd", {}, value ?? "–")));
  return html("dl", { class: "figures" }, ...items);
}

/** @param {Card} card */
function drawCharts({ histogram: wins, shotsPerWin, fleets, openings }) {
  /** @type {(title: string, parts: Element[] | false, emptyText: string) => HTMLElement} */
  const figure = (title, parts, emptyText) =>
    html("figure", {}, html("figcaption", {}, title), ...(parts || [html("p", { class: "absent" }, emptyText)]));
  const early = run.earlyShots === 1 ? "Its first shot" : `Its first ${run.earlyShots} shots`;
  const places = "Where its ships lie";
  return html(
    "div",
    { class: "charts" },
    figure("Shots to win", wins.some(Boolean) && histogram(wins, Number(shotsPerWin)), "It sank no fleet."),
    figure(places, fleets.games > 0 && heatMap(fleets, places), "It placed no fleet."),
    figure(early, openings.games > 0 && heatMap(openings, early), "It fired no shot."),
  );
}

/** @param {Card} card */
function drawFaults({ bot, faults, forfeits }) {
  const items = faults.map(([reason, number, first]) => {
    const item = html("li", {}, html("b", { class: "bad" }, `${reason.replace("_", " ")} × ${thousands(number)}`));
    if (first === null || !embeddedGames) return item;
    const game = embeddedGames.get(first);
    const fault = game?.faults?.find((one) => one.reason === reason && game.bots[one.by] === bot);
    const link = html("a", { href: `#game-${first}-end` }, `game ${first}`);
    item.append(" First in ", ...(fault ? [link, `: it ${fault.description}.`] : [`game ${first}.`]));
    return item;
  });
  if (faults.length > 0 && !embeddedGames) items.push(html("li", {}, html("a", { href: `#games-${bot}?faults=1` }, "See its games with faults")));
  if (forfeits > 0) items.push(html("li", {}, `It timed out or failed to start too often in a row, and so lost ${count(forfeits, "game")} without playing.`));
  return items.length === 0 ? [] : [html("h4", {}, "Faults"), html("ul", { class: "faults" }, ...items)];
}

/** @param {Card} card */
function drawStages({ stages }) {
  const items = stages.map(({ stage, match, opponent, wins, points }) => {
    const result =
      opponent === null
        ? "a bye"
        : html("a", { href: `#match-${match}` }, `${wins[0]}–${wins[1]} against ${run.names[opponent]}`);
    return html("li", {}, `Stage ${stage}: `, result, " ", html("small", {}, count(points, "point")));
  });
  return items.length === 0 ? [] : [html("h4", {}, "Stages"), html("ul", { class: "stages" }, ...items)];
}

/** @param {Card} card */
function drawOpponents({ bot, opponents, opponentsMet }) {
  if (opponentsMet === 0) return [];
  const items = opponents.map(([other, wins, played]) => {
    const parts = [
      html("span", {}, run.names[other]),
      html("i", { style: `--share:${percent(wins, played)}` }),
      html("small", {}, `${thousands(wins)} of ${thousands(played)}`),
    ];
    return html("li", {}, html("a", { href: `#games-${bot}-${other}` }, ...parts));
  });
  const best = opponents.length < opponentsMet ? `the best ${opponents.length} of ` : "";
  const summary = html("summary", {}, `Games won against ${best}its ${count(opponentsMet, "opponent")}`);
  const isOpen = run.cards.length === 1 && opponents.length <= MAX_CARDS;
  return [html("details", { id: `opponents-${bot}`, ...(isOpen && { open: "" }) }, summary, html("ul", { class: "opponents" }, ...items))];
}
