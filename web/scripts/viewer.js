// The replay viewer: one game, at one step. Step n is the position after n shots.

import { cellName, run, shipsOf, shotsOf } from "./data.js";
import { byId, html, typed } from "./dom.js";
import { drawWaters } from "./waters.js";

/** @import { Game, Shot } from "./data.js" */

const SHOT_MS = 220;

const slider = typed("step", HTMLInputElement);
const fleetSwitch = typed("show-fleets", HTMLInputElement);

/** @type {{ game: Game, shots: Shot[], step: number } | undefined} */
let replay;
/** @type {number | undefined} */
let timer;

export const currentGame = () => replay?.game;

export function setUpViewer() {
  byId("to-start").addEventListener("click", () => moveBy(-Infinity));
  byId("back").addEventListener("click", () => moveBy(-1));
  byId("play").addEventListener("click", togglePlay);
  byId("forward").addEventListener("click", () => moveBy(1));
  byId("to-end").addEventListener("click", () => moveBy(Infinity));
  slider.addEventListener("input", () => moveBy(slider.valueAsNumber - (replay?.step ?? 0)));
  fleetSwitch.addEventListener("change", () => showStep(replay?.step ?? 0));
}

/**
 * @param {Game} game
 * @param {number} step
 */
export function openGame(game, step) {
  pause();
  replay = { game, shots: shotsOf(game), step };
  slider.max = String(replay.shots.length);
  byId("game-title").textContent = `Game ${game.id}`;
  byId("game-title").setAttribute("href", `#game-${game.id}`);
  byId("game-place").textContent = `match ${game.match}, game ${game.game}`;
  byId("game-faults").replaceChildren(...describeFaults(game));
  byId("game-log").replaceChildren(...describeLog(game));
  byId("viewer").hidden = false;
  showStep(step);
}

/** @param {number} shots */
function moveBy(shots) {
  pause();
  showStep((replay?.step ?? 0) + shots);
}

function togglePlay() {
  if (timer !== undefined || !replay) return pause();
  if (replay.step === replay.shots.length) showStep(0);
  timer = window.setInterval(() => showStep((replay?.step ?? 0) + 1), SHOT_MS);
  byId("play").textContent = "Pause";
}

function pause() {
  window.clearInterval(timer);
  timer = undefined;
  byId("play").textContent = "Play";
}

/** @param {number} wanted */
function showStep(wanted) {
  if (!replay) return;
  const { game, shots } = replay;
  const step = Math.min(Math.max(wanted, 0), shots.length);
  replay.step = step;
  slider.value = String(step);
  const fired = shots.slice(0, step);
  byId("seas").replaceChildren(...[0, 1].map((side) => drawWaters(game, side, fired, fleetSwitch.checked)));
  const outcome = html("b", {}, step === shots.length ? game.outcome : "");
  byId("commentary").replaceChildren(html("span", {}, describeShot(game, shots, step)), " ", outcome);
  byId("shot-link").setAttribute("href", `#game-${game.id}-shot-${step}`);
  followLog(game, step);
  if (step === shots.length) pause();
}

/** @type {(game: Game, shots: Shot[], step: number) => string} */
function describeShot(game, shots, step) {
  if (shots.length === 0) return "No shot was fired.";
  if (step === 0) return `${run.names[game.bots[shots[0].by]]} shoots first.`;
  const { by, cell, result } = shots[step - 1];
  const wreck = shipsOf(game, 1 - by).find((ship) => ship.sunkAt === step);
  const effect = wreck ? `${wreck.name} sunk` : result;
  return `Shot ${step} of ${shots.length}: ${run.names[game.bots[by]]} fires at ${cellName(cell)}, ${effect}.`;
}

/** @param {Game} game */
function describeFaults(game) {
  return (game.faults ?? []).map(({ by, deed, evidence = [] }) => {
    const quotes = evidence.flatMap(([label, quote]) => [html("dt", {}, label), html("dd", {}, quote)]);
    const sentence = html("p", {}, html("b", { class: "bad" }, run.names[game.bots[by]]), ` ${deed}.`);
    return html("div", { class: "fault" }, sentence, html("dl", { class: "quotes" }, ...quotes));
  });
}

/** @param {Game} game */
function describeLog({ log, logLeftOut }) {
  if (logLeftOut)
    return [html("p", { class: "note" }, "This game's log did not fit on the page. The organiser has it.")];
  if (!log) return [];
  const passages = log.flatMap(({ moment, stream, text }) => [
    html("dt", {}, stream === "stderr" ? moment : `${moment}, ${stream}`),
    html("dd", {}, text),
  ]);
  return [html("h4", {}, "Your log"), html("dl", { class: "quotes", id: "passages", tabindex: 0 }, ...passages)];
}

/**
 * Dims what the bot has yet to write, and scrolls to the last that it wrote.
 * @param {Game} game
 * @param {number} step
 */
function followLog({ log }, step) {
  if (!log) return;
  const list = byId("passages");
  const texts = list.querySelectorAll("dd");
  log.forEach((passage, index) => texts[index].classList.toggle("faint", passage.step > step));
  const latest = texts[log.findLastIndex((passage) => passage.step <= step)];
  list.scrollTop = latest ? latest.offsetTop - list.clientHeight / 2 : 0;
}
