// The list of games beside the viewer, and its filters.

import { writeAddress } from "./address.js";
import { run } from "./data.js";
import { byId, html, typed } from "./dom.js";

/** @import { Filter } from "./address.js" */
/** @import { Game } from "./data.js" */

/**
 * Where games come from: a report has them in the page, and the site asks its server. An error's message is for the reader.
 * @typedef {object} Library
 * @property {number[]} bots Those that the filters offer.
 * @property {string} gamesPage The page that a lasting link to a game leads to. It is empty for this one.
 * @property {(filter: Filter, place: Place) => Promise<Listing>} list
 * @property {(id: number) => Promise<Game>} game
 * @property {(id: number) => Promise<import("./data.js").ShotChances[]>} [chances] For a game that comes without them.
 */

/** @typedef {{ page?: number, game?: number }} Place A page, or else one that has this game, or else the first. */
/** @typedef {{ id: number, bots: number[], winner: number | null, hasFault: boolean }} Entry */

/**
 * One page of a list.
 * @typedef {object} Listing
 * @property {Entry[]} entries
 * @property {number | null} page
 * @property {number | null} previous
 * @property {number | null} next
 * @property {string} summary
 * @property {string} note On the games that cannot be listed.
 * @property {string | null} stage What the filter's match is called.
 */

const botFilters = ["filter-bot", "filter-opponent"].map((id) => typed(id, HTMLSelectElement));
const resultFilter = typed("filter-result", HTMLSelectElement);
const faultFilter = typed("filter-faults", HTMLInputElement);

/** @type {Library} */
let lister;
/** @type {Filter} */
let filter = {};
/** @type {Listing | undefined} */
let listing;
/** @type {number | undefined} */
let marked;
let listsAsked = 0;

/**
 * @param {Library} library
 * @param {(filter: Filter) => void} onFilter Called when the reader changes a filter.
 * @param {(page: number) => void} onTurn Called when the reader turns the page.
 */
export function setUpGameList(library, onFilter, onTurn) {
  lister = library;
  const byName = library.bots.toSorted((a, b) => run.names[a].localeCompare(run.names[b]));
  for (const select of botFilters) {
    select.append(new Option("anyone", ""), ...byName.map((bot) => new Option(run.names[bot], String(bot))));
  }
  for (const control of [...botFilters, resultFilter, faultFilter]) {
    control.addEventListener("change", () => {
      const [bot, against] = botFilters.map(({ value }) => (value === "" ? undefined : Number(value)));
      // A result is some bot's, so it goes when the last bot does.
      const keepsResult = control === resultFilter || (bot ?? against) !== undefined;
      const result = (keepsResult && resultFilter.value) || undefined;
      onFilter({ bot, against, match: filter.match, result, faults: faultFilter.checked });
    });
  }
  byId("all-matches").addEventListener("click", () => onFilter({ ...filter, match: undefined }));
  byId("earlier-games").addEventListener("click", () => listing?.previous && onTurn(listing.previous));
  byId("later-games").addEventListener("click", () => listing?.next && onTurn(listing.next));
}

/** @param {number | undefined} id */
const indexInList = (id) => listing?.entries.findIndex((entry) => entry.id === id) ?? -1;

/** The filter, and the page unless that is the one with the marked game. */
export const listState = () => ({ filter, page: indexInList(marked) < 0 ? (listing?.page ?? undefined) : undefined });

/**
 * Returns the page's games, or undefined if another list has been asked for meanwhile.
 * @type {(wanted: Filter, place: Place) => Promise<Entry[] | undefined>}
 */
export async function showList(wanted, place) {
  const asked = ++listsAsked;
  const addressOf = (/** @type {Filter} */ it) => writeAddress({ step: 0, filter: it, hidesFleets: false });
  // The list stays as it is when one of its own games is chosen, even if newer ones have been played.
  if (addressOf(wanted) === addressOf(filter) && place.page === undefined && indexInList(place.game) >= 0) {
    return listing?.entries;
  }
  const found = await lister.list(wanted, place);
  if (asked !== listsAsked) return undefined;
  filter = wanted;
  listing = found;
  drawFilters(found);
  drawList(found);
  return found.entries;
}

/** @param {number | undefined} id */
export function markGame(id) {
  marked = id;
  byId("game-list").querySelectorAll("a").forEach((link, index) => (link.ariaCurrent = String(index === indexInList(id))));
}

/**
 * The id of the game before or after this one in the list, which turns its page if it must.
 * @type {(id: number, direction: 1 | -1) => Promise<number | undefined>}
 */
export async function neighbourOf(id, direction) {
  const entries = await showList(filter, { game: id });
  const index = indexInList(id);
  if (!entries || index < 0) return entries?.[0]?.id;
  const page = direction > 0 ? listing?.next : listing?.previous;
  if (entries[index + direction] || !page) return entries[index + direction]?.id;
  const turned = await showList(filter, { page });
  // The first page may overlap the one after it.
  const again = indexInList(id);
  return (again < 0 ? turned?.at(direction > 0 ? 0 : -1) : turned?.[again + direction])?.id;
}

/** @param {Listing} shown */
function drawFilters({ stage }) {
  [filter.bot, filter.against].forEach((bot, index) => {
    const select = botFilters[index];
    const value = String(bot ?? "");
    if (bot !== undefined && ![...select.options].some((option) => option.value === value)) {
      select.append(new Option(run.names[bot] ?? "unknown", value));
    }
    select.value = value;
  });
  resultFilter.value = filter.result ?? "";
  faultFilter.checked = Boolean(filter.faults);
  byId("filter-match").hidden = filter.match === undefined;
  byId("filter-match").firstElementChild?.replaceChildren(`Only: ${stage ?? `match ${filter.match}`}.`);
}

/** @param {Listing} shown */
function drawList({ entries, previous, next, summary, note }) {
  byId("game-list").replaceChildren(...entries.map(drawEntry));
  markGame(marked);
  byId("list-place").textContent = summary;
  byId("list-note").textContent = note;
  byId("list-note").hidden = !note;
  typed("earlier-games", HTMLButtonElement).disabled = previous === null;
  typed("later-games", HTMLButtonElement).disabled = next === null;
  byId("game-browser").hidden = false;
}

/** @param {Entry} entry */
function drawEntry({ id, bots, winner, hasFault }) {
  const [first, second] = (winner === 1 ? [1, 0] : [0, 1]).map((side) => run.shortNames[bots[side]]);
  const result = winner === null ? [`${first} and ${second} both lost`] : [html("b", {}, first), " beat ", second];
  const link = html(
    "a",
    { href: writeAddress({ game: id, step: 0, filter, hidesFleets: false }) },
    html("small", {}, String(id)),
    html("span", {}, ...result),
    html("small", { class: "bad" }, hasFault ? "fault" : ""),
  );
  return html("li", {}, link);
}
