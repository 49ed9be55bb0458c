// The list of games beside the viewer, and its filters.

import { games, run } from "./data.js";
import { byId, count, html, thousands, typed } from "./dom.js";

/** @import { Game } from "./data.js" */

const PAGE_LENGTH = 12;

const botFilters = ["filter-bot", "filter-opponent"].map((id) => typed(id, HTMLSelectElement));
const faultFilter = typed("filter-faults", HTMLInputElement);

let listed = games;
let firstShown = 0;
/** @type {Game | undefined} */
let marked;

export function setUpGameList() {
  const byName = [...run.names.keys()].sort((a, b) => run.names[a].localeCompare(run.names[b]));
  for (const filter of botFilters) {
    filter.append(new Option("anyone", ""), ...byName.map((bot) => new Option(run.names[bot], String(bot))));
  }
  for (const filter of [...botFilters, faultFilter]) filter.addEventListener("change", applyFilters);
  byId("earlier-games").addEventListener("click", () => showPage(firstShown - PAGE_LENGTH));
  byId("later-games").addEventListener("click", () => showPage(firstShown + PAGE_LENGTH));
  byId("game-browser").hidden = games.length === 0;
}

/**
 * Lists the games that all these bots played in, and returns them.
 * @param {number[]} bots
 */
export function listGamesOf(bots) {
  botFilters.forEach((filter, index) => (filter.value = String(bots[index] ?? "")));
  faultFilter.checked = false;
  applyFilters();
  return listed;
}

/**
 * Turns to the game's page of the list, dropping filters that would hide it.
 * @param {Game} game
 */
export function markGame(game) {
  marked = game;
  if (!listed.includes(game)) listGamesOf([]);
  showPage(Math.floor(listed.indexOf(game) / PAGE_LENGTH) * PAGE_LENGTH);
}

/** @type {(game: Game, direction: 1 | -1) => Game | undefined} */
export const neighbourOf = (game, direction) =>
  direction > 0 ? listed.find(({ id }) => id > game.id) : listed.findLast(({ id }) => id < game.id);

function applyFilters() {
  const bots = botFilters.filter((filter) => filter.value !== "").map((filter) => Number(filter.value));
  listed = games.filter(
    (game) => bots.every((bot) => game.bots.includes(bot)) && (game.faults || !faultFilter.checked),
  );
  showPage(0);
}

/** @param {number} first */
function showPage(first) {
  firstShown = first;
  const shown = listed.slice(first, first + PAGE_LENGTH);
  byId("game-list").replaceChildren(...shown.map(drawEntry));
  const range = `${thousands(first + 1)}–${thousands(first + shown.length)} of ${count(listed.length, "game")}`;
  byId("list-place").textContent = shown.length > 0 ? range : "No such game is on this page.";
  typed("earlier-games", HTMLButtonElement).disabled = first === 0;
  typed("later-games", HTMLButtonElement).disabled = first + PAGE_LENGTH >= listed.length;
}

/** @param {Game} game */
function drawEntry(game) {
  const [winner, loser] = (game.winner === 1 ? [1, 0] : [0, 1]).map((side) => run.names[game.bots[side]]);
  const result = game.winner === null ? [`${winner} and ${loser} both lost`] : [html("b", {}, winner), " beat ", loser];
  const link = html(
    "a",
    { href: `#game-${game.id}`, "aria-current": String(game === marked) },
    html("small", {}, String(game.id)),
    html("span", {}, ...result),
    html("small", { class: "bad" }, game.faults ? "fault" : ""),
  );
  return html("li", {}, link);
}
