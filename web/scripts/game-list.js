// The list of games beside the viewer, and its filters.

import { writeAddress } from "./address.js";
import { games, run } from "./data.js";
import { byId, count, html, thousands, typed } from "./dom.js";

/** @import { Filter } from "./address.js" */
/** @import { Game } from "./data.js" */

const PAGE_LENGTH = 12;

const botFilters = ["filter-bot", "filter-opponent"].map((id) => typed(id, HTMLSelectElement));
const resultFilter = typed("filter-result", HTMLSelectElement);
const faultFilter = typed("filter-faults", HTMLInputElement);

/** @type {Filter} */
let filter = {};
let listed = games;
let page = 1;
/** @type {Game | undefined} */
let marked;

/** @param {() => void} onChange Called when the reader changes a filter or turns the page. */
export function setUpGameList(onChange) {
  const byName = [...new Set(games.flatMap((game) => game.bots))].sort((a, b) => run.names[a].localeCompare(run.names[b]));
  for (const select of botFilters) {
    select.append(new Option("anyone", ""), ...byName.map((bot) => new Option(run.names[bot], String(bot))));
  }
  /** @type {(element: HTMLElement, event: string, change: () => void) => void} */
  const listen = (element, event, change) =>
    element.addEventListener(event, () => {
      change();
      onChange();
    });
  for (const control of [...botFilters, resultFilter, faultFilter]) {
    listen(control, "change", () => {
      const [bot, against] = botFilters.map(({ value }) => (value === "" ? undefined : Number(value)));
      const result = (bot ?? against) === undefined ? undefined : resultFilter.value || undefined;
      setFilter({ bot, against, match: filter.match, result, faults: faultFilter.checked });
    });
  }
  listen(byId("all-matches"), "click", () => setFilter({ ...filter, match: undefined }));
  listen(byId("earlier-games"), "click", () => showPage(page - 1));
  listen(byId("later-games"), "click", () => showPage(page + 1));
  byId("game-browser").hidden = games.length === 0;
}

/** The filter, and the page unless that is the one with the marked game. */
export const listState = () => ({ filter, page: page === pageOf(marked) ? undefined : page });

/**
 * Returns the games that it lets through.
 * @param {Filter} wanted
 */
export function setFilter(wanted) {
  filter = wanted;
  [filter.bot, filter.against].forEach((bot, index) => (botFilters[index].value = String(bot ?? "")));
  resultFilter.value = filter.result ?? "";
  resultFilter.disabled = (filter.bot ?? filter.against) === undefined;
  faultFilter.checked = Boolean(filter.faults);
  const ofMatch = games.find((game) => game.match === filter.match);
  byId("filter-match").hidden = filter.match === undefined;
  byId("filter-match").firstElementChild?.replaceChildren(`Only: ${ofMatch?.stage ?? `match ${filter.match}`}.`);
  listed = games.filter(passes);
  showPage(1);
  return listed;
}

/** @param {Game} game */
function passes({ bots, match, winner, faults }) {
  const hasBots = [filter.bot, filter.against].every((bot) => bot === undefined || bots.includes(bot));
  const side = filter.bot === undefined ? 1 - bots.indexOf(filter.against ?? -1) : bots.indexOf(filter.bot);
  const hasResult = !filter.result || (winner === side) === (filter.result === "won");
  return hasBots && hasResult && (filter.match ?? match) === match && Boolean(faults || !filter.faults);
}

/**
 * Highlights the game, and shows the page that is asked for or else the one that has it.
 * @param {Game} game
 * @param {number} [wantedPage]
 */
export function markGame(game, wantedPage) {
  marked = game;
  showPage(wantedPage ?? pageOf(game));
}

/** @param {Game | undefined} game */
const pageOf = (game) => Math.floor(Math.max(game ? listed.indexOf(game) : 0, 0) / PAGE_LENGTH) + 1;

/** @type {(game: Game, direction: 1 | -1) => Game | undefined} */
export const neighbourOf = (game, direction) =>
  direction > 0 ? listed.find(({ id }) => id > game.id) : listed.findLast(({ id }) => id < game.id);

/** @param {number} wanted */
function showPage(wanted) {
  page = Math.max(Math.min(wanted, Math.ceil(listed.length / PAGE_LENGTH)), 1);
  const first = (page - 1) * PAGE_LENGTH;
  const shown = listed.slice(first, first + PAGE_LENGTH);
  byId("game-list").replaceChildren(...shown.map(drawEntry));
  const range = `${thousands(first + 1)}–${thousands(first + shown.length)} of ${count(listed.length, "game")}`;
  byId("list-place").textContent = shown.length > 0 ? range : "No such game is on this page.";
  typed("earlier-games", HTMLButtonElement).disabled = first === 0;
  typed("later-games", HTMLButtonElement).disabled = first + PAGE_LENGTH >= listed.length;
}

/** @param {Game} game */
function drawEntry(game) {
  const [winner, loser] = (game.winner === 1 ? [1, 0] : [0, 1]).map((side) => run.shortNames[game.bots[side]]);
  const result = game.winner === null ? [`${winner} and ${loser} both lost`] : [html("b", {}, winner), " beat ", loser];
  const href = writeAddress({ game: game.id, step: 0, filter, hidesFleets: false });
  const link = html(
    "a",
    { href, "aria-current": String(game === marked) },
    html("small", {}, String(game.id)),
    html("span", {}, ...result),
    html("small", { class: "bad" }, game.faults ? "fault" : ""),
  );
  return html("li", {}, link);
}
