// The view for a projector: one game after another. A knockout's step is in the address, so a reload does not start again.

import { describeFiring, drawBoard } from "../board.js";
import { run, shotsOf } from "../data.js";
import { byId, html } from "../dom.js";
import { ask, parse } from "./requests.js";

/** @import { Game } from "../data.js" */

/**
 * As screen_step.rs writes it.
 * @typedef {object} Step
 * @property {string} caption
 * @property {Game} [game]
 * @property {string[]} [names]
 * @property {string} [bracket]
 * @property {{ bracket: string, score: string, endsRound: boolean } | null} [ending]
 * @property {string | null} [winner]
 */

/** A game takes at most this long, a shot at most that long, and the end of a game stays for the last. */
const GAME_MS = 20_000;
const SHOT_MS = 250;
const ENDING_MS = 4000;

const isKnockout = Boolean(document.getElementById("bracket"));
/** An address from other results must not skip to the end of these. */
const addressStart = `#${document.body.dataset.contest}-`;

let step = 0;
/** @type {Step | undefined} */
let shown;
let fired = 0;
let timer = 0;
/** A knockout waits for the teacher to begin it. */
let isPaused = isKnockout;

const shotCount = () => (shown?.game ? shotsOf(shown.game).length : 0);
const isGameOver = () => fired >= shotCount();

/** @param {number} wanted */
async function showStep(wanted) {
  window.clearTimeout(timer);
  const asked = (step = Math.max(wanted, 0));
  shown = undefined;
  if (isKnockout) history.replaceState(null, "", `${addressStart}${step}`);
  /** @type {Step | undefined} */
  const answer = await ask("GET", `screen/${asked}`).catch(() => undefined);
  if (asked !== step) return;
  shown = answer;
  fired = 0;
  answer?.game?.bots.forEach((bot, side) => (run.names[bot] = run.shortNames[bot] = answer.names?.[side] ?? ""));
  if (answer) drawBracket(answer.bracket);
  draw();
}

/** @param {string | undefined} markup */
function drawBracket(markup) {
  if (markup) byId("bracket").replaceChildren(...parse(markup).body.children);
}

/** Draws the game as far as it has come, and plans what happens next. */
function draw() {
  window.clearTimeout(timer);
  const isRoundOver = Boolean(shown?.ending?.endsRound) && isGameOver();
  if (shown) drawGame(shown);
  byId("pause").textContent = isPaused ? "Play" : "Pause";
  byId("waiting").textContent = isPaused && shown?.game ? (isRoundOver ? "This round is over. Press Play to go on." : "Paused. Press Play to go on.") : "";
  if (!shown?.game) {
    if (!shown?.winner) timer = window.setTimeout(() => showStep(step), ENDING_MS);
  } else if (!isPaused) {
    timer = window.setTimeout(nextShot, isGameOver() ? ENDING_MS : Math.min(SHOT_MS, GAME_MS / shotCount()));
  }
}

/** @param {Step} current */
function drawGame({ caption, game, ending, winner }) {
  byId("caption").textContent = caption;
  byId("winner").textContent = winner ?? "";
  byId("winner").hidden = !winner;
  const shots = game ? shotsOf(game).slice(0, fired) : [];
  const view = { showsFleet: true, showsHeat: false };
  byId("seas").replaceChildren(...(game ? [0, 1].map((side) => drawBoard(game, side, shots, view)) : []));
  // The number of shots in all would tell who fires the last.
  const latest = game && fired > 0 ? `Shot ${fired}: ${describeFiring(game, shots, fired)}` : "";
  const isOver = game && isGameOver();
  byId("commentary").replaceChildren(isOver ? game.outcome : latest, html("b", {}, (isOver && ending?.score) || ""));
  if (isOver) drawBracket(ending?.bracket);
}

/** @param {number} shots */
function fireUpTo(shots) {
  fired = shots;
  if (isGameOver() && shown?.ending?.endsRound) isPaused = true;
  draw();
}

/**
 * Goes on in this game, or to the next one if it is over. So no match's score is ever skipped.
 * @param {number} shots
 */
function goOn(shots) {
  if (!shown?.game) return;
  if (isGameOver()) showStep(step + 1);
  else fireUpTo(shots);
}

function nextShot() {
  goOn(fired + 1);
}

/** @type {Record<string, () => void>} What each button does. */
const ACTIONS = {
  restart() {
    isPaused = isKnockout;
    showStep(0);
  },
  "previous-step": () => showStep(step - 1),
  pause() {
    isPaused = !isPaused;
    if (!isPaused && shown?.game && isGameOver()) nextShot();
    else draw();
  },
  "next-shot"() {
    isPaused = true;
    nextShot();
  },
  "next-step": () => goOn(shotCount()),
  "full-screen": () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};
/** @type {Record<string, string | undefined>} A presenter's remote control sends Page Up and Page Down. */
const KEYS = { ArrowLeft: "previous-step", PageUp: "previous-step", ArrowRight: "next-step", PageDown: "next-step", " ": "pause", ".": "next-shot" };

for (const [id, action] of Object.entries(ACTIONS)) {
  document.getElementById(id)?.addEventListener("click", ({ detail }) => {
    // A button that kept the focus after a click would take the next Space for itself.
    if (detail > 0) byId(id).blur();
    action();
  });
}
byId("full-screen").hidden = !document.fullscreenEnabled;
document.addEventListener("keydown", (event) => {
  const id = KEYS[event.key];
  if (!id || event.altKey || event.ctrlKey || event.metaKey || (event.key === " " && event.target instanceof HTMLButtonElement)) return;
  event.preventDefault();
  ACTIONS[id]();
});
showStep((location.hash.startsWith(addressStart) && Number.parseInt(location.hash.slice(addressStart.length))) || 0);
