// Starts the page, and leads links and keys to its parts.

import { revealCard, setUpCards } from "./cards.js";
import { games, gamesById } from "./data.js";
import { byId } from "./dom.js";
import { listGamesOf, markGame, neighbourOf, setUpGameList } from "./game-list.js";
import { currentGame, openGame, setUpViewer } from "./viewer.js";

/** @import { Game } from "./data.js" */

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
};
const SCROLLING_KEYS = [" ", "home", "end"];

/** @type {(game: Game, step?: number) => void} */
function showGame(game, step = 0) {
  openGame(game, step);
  markGame(game);
  byId("missing-game").hidden = true;
}

/** @type {(game: Game | undefined, step: number, absence: string) => void} */
function goToGame(game, step, absence) {
  if (game) {
    showGame(game, step);
    byId("viewer").focus({ preventScroll: true });
    byId("viewer").scrollIntoView();
  } else {
    byId("missing-game").textContent = absence;
    byId("missing-game").hidden = false;
    byId("replays").scrollIntoView();
  }
}

function followAddress() {
  const game = /^#game-(\d+)(?:-shot-(\d+)|-(end))?$/.exec(location.hash);
  const pair = /^#games-(\d+(?:-\d+)?)$/.exec(location.hash);
  const card = /^#bot-(\d+)$/.exec(location.hash);
  if (game) {
    const step = game[3] ? Infinity : Number(game[2] ?? 0);
    goToGame(gamesById.get(Number(game[1])), step, `Game ${game[1]} is not on this page.`);
  } else if (pair) {
    goToGame(listGamesOf(pair[1].split("-").map(Number))[0], 0, "None of those games is on this page.");
  } else if (card) {
    revealCard(Number(card[1]))?.scrollIntoView();
  }
}

/** @param {1 | -1} direction */
function turnGame(direction) {
  const current = currentGame();
  const game = current && neighbourOf(current, direction);
  if (!game) return;
  showGame(game);
  history.replaceState(null, "", `#game-${game.id}`);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const [key, target, viewer] = [event.key.toLowerCase(), event.target, byId("viewer")];
  const control = KEYS[key];
  if (!control || event.altKey || event.ctrlKey || event.metaKey || !(target instanceof Element)) return;
  // A key stays with the browser wherever it already has a use.
  if (target.matches("select, .scroller") || (key === " " && target.matches("button, [type=checkbox]"))) return;
  const { top, bottom } = viewer.getBoundingClientRect();
  const isInSight = top < window.innerHeight && bottom > 0;
  if (!isInSight || (SCROLLING_KEYS.includes(key) && !viewer.contains(target))) return;
  event.preventDefault();
  byId(control).click();
}

setUpCards();
setUpViewer();
setUpGameList();
byId("previous-game").addEventListener("click", () => turnGame(-1));
byId("next-game").addEventListener("click", () => turnGame(1));
document.addEventListener("keydown", pressKey);
window.addEventListener("hashchange", followAddress);
// A link to the address already shown changes nothing, so no event would follow it.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) followAddress();
});
if (games.length > 0) showGame(games[0]);
followAddress();
