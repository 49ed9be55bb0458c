// The view for a projector: one game after another. The step is in the address, so a reload does not start again.

import { describeShot, drawBoard } from "../board.js";
import { run, shotsOf } from "../data.js";
import { byId, html } from "../dom.js";
import { ask, parse } from "./requests.js";

/** @import { Game } from "../data.js" */
/** @typedef {{ caption: string, game?: Game, names?: string[], bracket?: string, winner?: string }} Step */

/** A game takes at most this long, a shot at most that long, and the end of a game stays for the last. */
const [GAME_MS, SHOT_MS, PAUSE_MS] = [20_000, 250, 4000];

let step = 0;
let timer = 0;
let hasEnded = false;

/** @type {(task: () => void, delay: number) => void} */
function schedule(task, delay) {
  window.clearTimeout(timer);
  timer = window.setTimeout(task, delay);
}

/** @param {number} wanted */
async function showStep(wanted) {
  window.clearTimeout(timer);
  const asked = (step = Math.max(wanted, 0));
  history.replaceState(null, "", `#${step}`);
  /** @type {Step | undefined} */
  const shown = await ask("GET", `screen/${asked}`).catch(() => undefined);
  if (asked !== step) return;
  if (!shown) return schedule(() => showStep(step), PAUSE_MS);
  const { caption, game, names, bracket, winner } = shown;
  hasEnded = Boolean(bracket) && !game;
  byId("caption").textContent = caption;
  byId("winner").textContent = winner ?? "";
  byId("winner").hidden = !winner;
  if (bracket) byId("bracket").replaceChildren(...parse(bracket).body.children);
  if (game && names) {
    game.bots.forEach((bot, side) => (run.names[bot] = run.shortNames[bot] = names[side]));
    return showShot(game, 0);
  }
  byId("seas").replaceChildren();
  byId("commentary").replaceChildren();
  if (!winner) schedule(() => showStep(step), PAUSE_MS);
}

/** @type {(game: Game, fired: number) => void} */
function showShot(game, fired) {
  const shots = shotsOf(game);
  const isOver = fired === shots.length;
  const view = { showsFleet: true, showsHeat: false };
  byId("seas").replaceChildren(...[0, 1].map((side) => drawBoard(game, side, shots.slice(0, fired), view)));
  byId("commentary").replaceChildren(describeShot(game, shots, fired), html("b", {}, isOver ? game.outcome : ""));
  if (isOver) schedule(() => showStep(step + 1), PAUSE_MS);
  else schedule(() => showShot(game, fired + 1), Math.min(SHOT_MS, GAME_MS / shots.length));
}

byId("previous-step").addEventListener("click", () => showStep(step - 1));
byId("next-step").addEventListener("click", () => hasEnded || showStep(step + 1));
byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").addEventListener("click", () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
);
document.addEventListener("keydown", ({ key, altKey }) => {
  if (!altKey && key === "ArrowLeft") byId("previous-step").click();
  if (!altKey && key === "ArrowRight") byId("next-step").click();
});
showStep(Number.parseInt(location.hash.slice(1)) || 0);
