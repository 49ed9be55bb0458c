// Starts a report, whose games are all in the page.

import { passes } from "./address.js";
import { setUpCards } from "./cards.js";
import { byId, count, thousands } from "./dom.js";
import { setUpReplays } from "./replays.js";

/** @import { Game } from "./data.js" */
/** @import { Library } from "./game-list.js" */

const PAGE_LENGTH = 12;

/** @type {Game[]} */
const games = JSON.parse(byId("games-data").textContent);
games.sort((a, b) => a.id - b.id);
const gamesById = new Map(games.map((game) => [game.id, game]));

/** @type {Library["list"]} Pages count from 1, and the games are in schedule order. */
async function listEmbedded(filter, place) {
  const listed = games.filter((game) => passes(game, filter));
  const pages = Math.max(Math.ceil(listed.length / PAGE_LENGTH), 1);
  const index = Math.max(listed.findIndex(({ id }) => id === place.game), 0);
  const page = Math.min(Math.max(place.page ?? Math.floor(index / PAGE_LENGTH) + 1, 1), pages);
  const first = (page - 1) * PAGE_LENGTH;
  const shown = listed.slice(first, first + PAGE_LENGTH);
  const range = `${thousands(first + 1)}–${thousands(first + shown.length)} of ${count(listed.length, "game")}`;
  return {
    entries: shown.map(({ id, bots, winner, faults }) => ({ id, bots, winner, hasFault: Boolean(faults) })),
    page,
    previous: page > 1 ? page - 1 : null,
    next: page < pages ? page + 1 : null,
    summary: shown.length > 0 ? range : "No such game is on this page.",
    note: "",
    stage: games.find((game) => game.match === filter.match)?.stage ?? null,
  };
}

setUpCards(gamesById);
setUpReplays({
  bots: [...new Set(games.flatMap((game) => game.bots))],
  gamesPage: "",
  list: listEmbedded,
  async game(id) {
    const game = gamesById.get(id);
    if (!game) throw new Error(`Game ${id} is not on this page.`);
    return game;
  },
});
