// What the replays show, as the part of the address after #. So Back, reload and a copied link all bring it back.

/** @import { Game } from "./data.js" */

/**
 * @typedef {object} Filter
 * @property {number} [bot]
 * @property {number} [against]
 * @property {number} [match]
 * @property {string} [result] "won" or "lost", for `bot`, or the other way round for `against` alone.
 * @property {boolean} [faults]
 */

/**
 * @typedef {object} Address
 * @property {number} [game] Without one, it stands for the first game that the filter lets through.
 * @property {number} step
 * @property {Filter} filter
 * @property {number} [page] Of the list. Without one, it is the page that has the game.
 * @property {boolean} hidesFleets
 */

/** @param {string | null | undefined} text */
const toNumber = (text) => (text && /^\d+$/.test(text) ? Number(text) : undefined);

/** @type {(hash: string) => Address | undefined} Undefined if the hash is not about the replays. */
export function readAddress(hash) {
  const [place, query] = hash.split("?");
  const keys = new URLSearchParams(query);
  const game = /^#game-(\d+)(?:-shot-(\d+)|-(end))?$/.exec(place);
  const pair = /^#games(?:-(\d+))?(?:-(\d+))?(?:-(won|lost))?$/.exec(place);
  const match = /^#match-(\d+)$/.exec(place);
  if (!game && !pair && !match) return undefined;
  return {
    game: toNumber(game?.[1]),
    step: game?.[3] ? Infinity : (toNumber(game?.[2]) ?? 0),
    filter: {
      bot: toNumber(pair?.[1] ?? keys.get("bot")),
      against: toNumber(pair?.[2] ?? keys.get("against")),
      match: toNumber(match?.[1] ?? keys.get("match")),
      result: pair?.[3] ?? ["won", "lost"].find((result) => result === keys.get("result")),
      faults: keys.has("faults"),
    },
    page: toNumber(keys.get("page")),
    hidesFleets: keys.get("fleets") === "hidden",
  };
}

/** @type {(filter: Filter, more: Record<string, string | number | undefined>) => string} */
export function filterQuery({ bot, against, match, result, faults }, more) {
  const values = { bot, against, match, result, faults: faults ? 1 : undefined, ...more };
  return Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [`${key}=${value}`])).join("&");
}

/** @type {(address: Address) => string} */
export function writeAddress({ game, step, filter, page, hidesFleets }) {
  const query = filterQuery(filter, { page, fleets: hidesFleets ? "hidden" : undefined });
  const place = game === undefined ? "#games" : `#game-${game}${step > 0 ? `-shot-${step}` : ""}`;
  return query ? `${place}?${query}` : place;
}

/** @type {(game: Game, filter: Filter) => boolean} */
export function passes({ bots, match, winner, faults }, filter) {
  const hasBots = [filter.bot, filter.against].every((bot) => bot === undefined || bots.includes(bot));
  const side = filter.bot === undefined ? 1 - bots.indexOf(filter.against ?? -1) : bots.indexOf(filter.bot);
  const hasResult = !filter.result || (winner === side) === (filter.result === "won");
  return hasBots && hasResult && (filter.match ?? match) === match && Boolean(faults || !filter.faults);
}
