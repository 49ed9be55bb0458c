// Starts a page of the site that has the viewer. Games are fetched when they are wanted; replays.rs answers.

import { filterQuery } from "../address.js";
import { setUpCards } from "../cards.js";
import { run } from "../data.js";
import { count } from "../dom.js";
import { setUpReplays } from "../replays.js";
import { ask, explain, root } from "./requests.js";

/** @import { Library } from "../game-list.js" */

/**
 * Takes in the names that come with the answer.
 * @type {(address: string, what: string) => Promise<any>}
 */
async function fetchNamed(address, what) {
  const answer = await ask("GET", address).catch((error) => {
    throw new Error(`${what} cannot be shown. ${explain(error)}`);
  });
  for (const [bot, [name, shortName]] of Object.entries(answer.names)) {
    run.names[Number(bot)] = name;
    run.shortNames[Number(bot)] = shortName;
  }
  return answer;
}

/** @type {Library["list"]} */
async function list(filter, { page, game }) {
  const listing = await fetchNamed(`replays?${filterQuery(filter, { page, game })}`, "The list of games");
  const { found, private: hidden, pruned } = listing;
  const notes = [
    hidden > 0 ? `Not listed: ${count(hidden, "private game")}. Only a game's two entrants may see it.` : "",
    pruned > 0 ? `No longer stored: ${count(pruned, "old game")}.` : "",
  ];
  const summary = found > 0 ? `${count(found, "game")}, newest first` : "No game to list.";
  return { ...listing, summary, note: notes.join(" ").trim() };
}

setUpCards(undefined);
setUpReplays({
  bots: Object.keys(run.names).map(Number),
  gamesPage: new URL("games", root).href,
  list,
  game: async (id) => (await fetchNamed(`replays/${id}`, `Game ${id}`)).game,
  chances: (id) =>
    ask("GET", `replays/${id}/chances`).catch((error) => {
      throw new Error(`The chances cannot be shown. ${explain(error)}`);
    }),
});
