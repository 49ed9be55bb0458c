// Starts the page, and handles links and keys.

import { readAddress, writeAddress } from "./address.js";
import { revealCard, setUpCards } from "./cards.js";
import { games, gamesById } from "./data.js";
import { byId } from "./dom.js";
import { listState, markGame, neighbourOf, setFilter, setUpGameList } from "./game-list.js";
import { currentGame, openGame, setUpViewer, viewerState } from "./viewer.js";

/** @import { Address } from "./address.js" */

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
};
const SCROLLING_KEYS = [" ", "home", "end"];

/** Browsers refuse to change the address very often, as when a key is held down. The last change then comes later. */
let retry = 0;

function saveAddress() {
  window.clearTimeout(retry);
  try {
    if (currentGame()) history.replaceState(history.state, "", writeAddress({ ...viewerState(), ...listState() }));
  } catch {
    retry = window.setTimeout(saveAddress, 1000);
  }
}

function followHash() {
  const address = readAddress(location.hash);
  const card = /^#bot-(\d+)$/.exec(location.hash);
  if (address) showAddress(address);
  else if (card) revealCard(Number(card[1]))?.scrollIntoView();
}

/** @param {Address} address */
function showAddress({ game: id, step, filter, page, hidesFleets }) {
  const [first] = setFilter(filter);
  const game = id === undefined ? first : gamesById.get(id);
  byId("missing-game").hidden = Boolean(game);
  if (!game) {
    byId("missing-game").textContent = id ? `Game ${id} is not on this page.` : "None of those games is on this page.";
    byId("replays").scrollIntoView();
    return;
  }
  // A place that is new in the history takes the switch as it is, and one that is come back to as it was.
  openGame(game, step, hidesFleets || (history.state ? false : undefined));
  markGame(game, page);
  history.replaceState({}, "");
  if (viewerState().hidesFleets !== hidesFleets) saveAddress();
  byId("viewer").focus({ preventScroll: true });
  byId("viewer").scrollIntoView();
}

/** @param {1 | -1} direction */
function showNeighbour(direction) {
  const current = currentGame();
  const game = current && neighbourOf(current, direction);
  if (!game) return;
  openGame(game, 0);
  markGame(game);
  saveAddress();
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

setUpCards();
setUpViewer(saveAddress);
setUpGameList(saveAddress);
byId("previous-game").addEventListener("click", () => showNeighbour(-1));
byId("next-game").addEventListener("click", () => showNeighbour(1));
document.addEventListener("keydown", pressKey);
window.addEventListener("hashchange", followHash);
// While a game plays, the address lags behind it.
window.addEventListener("beforeunload", () => readAddress(location.hash) && saveAddress());
// A link to the address already shown changes nothing, so no event would follow it.
document.addEventListener("click", ({ target, defaultPrevented }) => {
  if (!defaultPrevented && target instanceof Element && target.closest("a")?.href === location.href) followHash();
});
setFilter({});
if (games.length > 0) {
  openGame(games[0], 0);
  markGame(games[0]);
}
followHash();
