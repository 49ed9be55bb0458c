// Joins the viewer, the list and the address, and handles links and keys. The report and the site share it.

import { passes, readAddress, writeAddress } from "./address.js";
import { revealCard } from "./cards.js";
import { byId } from "./dom.js";
import { listState, markGame, neighbourOf, setUpGameList, showList } from "./game-list.js";
import { closeGame, currentGame, openGame, setUpViewer, viewerState } from "./viewer.js";

/** @import { Address, Filter } from "./address.js" */
/** @import { Library } from "./game-list.js" */

/** @type {Record<string, string | undefined>} The control that each key presses. */
const KEYS = {
  arrowleft: "back",
  arrowright: "forward",
  " ": "play",
  home: "to-start",
  end: "to-end",
  p: "previous-game",
  n: "next-game",
  f: "show-fleets",
  h: "show-heat",
  c: "show-chances",
};
const SCROLLING_KEYS = [" ", "home", "end"];

/** Browsers refuse to change the address very often, as when a key is held down. The last change then comes later. */
let retry = 0;

/** @type {Library} */
let source;
/** Counts the games that were asked for, so that a slow answer cannot replace a later one. */
let gamesAsked = 0;

function saveAddress() {
  window.clearTimeout(retry);
  try {
    history.replaceState(history.state, "", writeAddress({ ...viewerState(), ...listState() }));
  } catch {
    retry = window.setTimeout(saveAddress, 1000);
  }
}

/** @param {unknown} error */
function showProblem(error) {
  byId("missing-game").textContent = error instanceof Error ? error.message : "";
  byId("missing-game").hidden = !error;
}

/**
 * Puts a game in the viewer, or empties it. Returns false if another has been asked for meanwhile.
 * @type {(id: number | undefined, step: number, hidesFleets?: boolean) => Promise<boolean>}
 */
async function showGame(id, step, hidesFleets) {
  const asked = ++gamesAsked;
  let problem;
  const game = id === undefined ? undefined : await source.game(id).catch((error) => void (problem = error));
  if (asked !== gamesAsked) return false;
  if (game) openGame(game, step, hidesFleets);
  else closeGame();
  markGame(game?.id);
  showProblem(problem);
  return true;
}

function followHash() {
  const address = readAddress(location.hash);
  const card = /^#bot-(\d+)$/.exec(location.hash);
  if (address) showAddress(address).catch(showProblem);
  else if (card) revealCard(Number(card[1]))?.scrollIntoView();
}

/** @param {Address} address */
async function showAddress({ game, step, filter, page, hidesFleets }) {
  const entries = await showList(filter, { page, game });
  // A place that is new in the history takes the switch as it is, and one that is come back to as it was.
  const hides = hidesFleets || (history.state ? false : undefined);
  if (!entries || !(await showGame(game ?? entries[0]?.id, step, hides))) return;
  if (!currentGame()) return byId("replays").scrollIntoView();
  history.replaceState({}, "");
  if (viewerState().hidesFleets !== hidesFleets) saveAddress();
  byId("viewer").focus({ preventScroll: true });
  byId("viewer").scrollIntoView();
}

/** @param {Filter} chosen */
async function applyFilter(chosen) {
  const current = currentGame();
  // A result needs a bot. Without one, it is that of the page, or else the first in the viewer.
  const needsBot = chosen.result && (chosen.bot ?? chosen.against) === undefined;
  const filter = needsBot ? { ...chosen, bot: pageFilter().bot ?? current?.bots[0] ?? source.bots[0] } : chosen;
  const entries = await showList(filter, {});
  if (!entries) return;
  if (!current || !passes(current, filter)) await showGame(entries[0]?.id, 0);
  saveAddress();
}

/** @param {1 | -1} direction */
async function showNeighbour(direction) {
  const current = currentGame();
  const id = current && (await neighbourOf(current.id, direction));
  if (id && (await showGame(id, 0))) saveAddress();
}

/** @type {() => Filter} The games that the page is about. */
function pageFilter() {
  const { bot, match } = byId("replays").dataset;
  return { bot: bot ? Number(bot) : undefined, match: match ? Number(match) : undefined };
}

async function showFirstGame() {
  const entries = await showList(pageFilter(), {});
  if (entries) await showGame(entries[0]?.id, 0);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const [key, target, viewer] = [event.key.toLowerCase(), event.target, byId("viewer")];
  const control = KEYS[key];
  if (!control || event.altKey || event.ctrlKey || event.metaKey || !(target instanceof Element)) return;
  // Leave the key to the browser where the focused element already uses it.
  if (target.matches("select, .scroller") || (key === " " && target.matches("button, [type=checkbox]"))) return;
  const { top, bottom } = viewer.getBoundingClientRect();
  const isVisible = top < window.innerHeight && bottom > 0;
  if (!isVisible || (SCROLLING_KEYS.includes(key) && !viewer.contains(target))) return;
  event.preventDefault();
  byId(control).click();
}

/** @param {Library} library */
export function setUpReplays(library) {
  source = library;
  setUpViewer(saveAddress, library);
  setUpGameList(
    library,
    (filter) => applyFilter(filter).catch(showProblem),
    (page) => showList(listState().filter, { page }).then(saveAddress, showProblem),
  );
  byId("previous-game").addEventListener("click", () => showNeighbour(-1).catch(showProblem));
  byId("next-game").addEventListener("click", () => showNeighbour(1).catch(showProblem));
  document.addEventListener("keydown", pressKey);
  window.addEventListener("hashchange", followHash);
  // While a game plays, the address lags behind it.
  window.addEventListener("beforeunload", () => currentGame() && readAddress(location.hash) && saveAddress());
  // A link to the address already shown changes nothing, so no event would follow it.
  document.addEventListener("click", ({ target, defaultPrevented }) => {
    if (!defaultPrevented && target instanceof Element && target.closest("a")?.href === location.href) followHash();
  });
  if (!readAddress(location.hash)) showFirstGame().catch(showProblem);
  followHash();
}
