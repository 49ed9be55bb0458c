// The replay viewer: one game, at one step. Step n is the position after n shots.

import { run, shotsOf } from "./data.js";
import { byId, html, typed } from "./dom.js";
import { describeShot, drawBoard, drawFault } from "./board.js";

/** @import { Game, Shot } from "./data.js" */
/** @import { Library } from "./game-list.js" */

const SHOT_MS = 220;

const slider = typed("step", HTMLInputElement);
const fleetSwitch = typed("show-fleets", HTMLInputElement);
const heatSwitch = typed("show-heat", HTMLInputElement);
const chancesSwitch = typed("show-chances", HTMLInputElement);

/** @type {{ game: Game, shots: Shot[], step: number } | undefined} */
let replay;
/** @type {number | undefined} */
let timer;

export const currentGame = () => replay?.game;
export const viewerState = () => ({ game: replay?.game.id, step: replay?.step ?? 0, hidesFleets: !fleetSwitch.checked });

/** @type {() => void} */
let reportChange;

let linkStart = "";
/** @type {Library["chances"]} */
let fetchChances;

/**
 * @param {() => void} onChange Called when the replay has come to rest at another step.
 * @param {Library} library
 */
export function setUpViewer(onChange, library) {
  reportChange = onChange;
  linkStart = library.gamesPage;
  fetchChances = library.chances;
  chancesSwitch.checked = new URLSearchParams(location.search).has("chances");
  chancesSwitch.addEventListener("change", showChances);
  byId("to-start").addEventListener("click", () => moveBy(-Infinity));
  byId("back").addEventListener("click", () => moveBy(-1));
  byId("play").addEventListener("click", togglePlay);
  byId("forward").addEventListener("click", () => moveBy(1));
  byId("to-end").addEventListener("click", () => moveBy(Infinity));
  slider.addEventListener("input", () => {
    pause();
    showStep(slider.valueAsNumber);
  });
  slider.addEventListener("change", onChange);
  fleetSwitch.addEventListener("change", () => {
    showStep(replay?.step ?? 0);
    onChange();
  });
  heatSwitch.addEventListener("change", () => showStep(replay?.step ?? 0));
  byId("shot-link").addEventListener("click", copyLink);
  // A button that kept the focus after a click would take the next Space for itself.
  byId("viewer").addEventListener("click", ({ target, detail }) => {
    const isControl = target instanceof Element && target.closest("button, input, #shot-link");
    if (isControl && detail > 0) byId("viewer").focus({ preventScroll: true });
  });
}

/** @param {MouseEvent} event */
async function copyLink(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  moveBy(0);
  try {
    await navigator.clipboard.writeText(typed("shot-link", HTMLAnchorElement).href);
    byId("copied").textContent = "Copied.";
  } catch {
    byId("copied").textContent = "Copy it from the address bar.";
  }
}

/**
 * @param {Game} game
 * @param {number} step
 * @param {boolean} [hidesFleets] By default, as it is.
 */
export function openGame(game, step, hidesFleets = !fleetSwitch.checked) {
  pause();
  fleetSwitch.checked = !hidesFleets;
  replay = { game, shots: shotsOf(game), step };
  slider.max = String(replay.shots.length);
  byId("game-title").textContent = `Game ${game.id}`;
  byId("game-title").setAttribute("href", `${linkStart}#game-${game.id}`);
  byId("game-place").textContent = `${game.stage ?? `match ${game.match}`}, game ${game.game}`;
  byId("game-faults").replaceChildren(...(game.faults ?? []).map((fault) => drawFault(run.names[game.bots[fault.by]], fault)));
  byId("game-log").replaceChildren(...describeLog(game));
  byId("heat-switch").hidden = byId("heat-key").hidden = !game.heat;
  byId("viewer").hidden = false;
  byId("chances-switch").hidden = byId("chances-key").hidden = !game.chances && !fetchChances;
  showChances();
}

/** Draws the game again, and once more when its chances have come, if they must be fetched. */
function showChances() {
  const shown = replay;
  if (!shown) return;
  showStep(shown.step);
  if (!chancesSwitch.checked || shown.game.chances) return;
  fetchChances?.(shown.game.id).then(
    (chances) => {
      shown.game.chances = chances;
      if (replay === shown) showStep(shown.step);
    },
    (error) => {
      chancesSwitch.checked = false;
      byId("commentary").append(" ", html("span", { class: "bad" }, error.message));
    },
  );
}

export function closeGame() {
  pause();
  replay = undefined;
  byId("viewer").hidden = true;
}

/** @param {number} shots */
function moveBy(shots) {
  pause();
  showStep((replay?.step ?? 0) + shots);
  reportChange();
}

function togglePlay() {
  if (timer !== undefined || !replay) return moveBy(0);
  if (replay.step === replay.shots.length) showStep(0);
  timer = window.setInterval(() => {
    showStep((replay?.step ?? 0) + 1);
    if (replay?.step === replay?.shots.length) moveBy(0);
  }, SHOT_MS);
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
  const view = { showsFleet: fleetSwitch.checked, showsHeat: heatSwitch.checked, showsChances: chancesSwitch.checked };
  byId("seas").replaceChildren(...[0, 1].map((side) => drawBoard(game, side, fired, view)));
  const outcome = html("b", {}, step === shots.length ? game.outcome : "");
  const judged = chancesSwitch.checked ? game.chances?.[step - 1] : undefined;
  const chances = judged ? [html("span", { class: judged.poor ? "bad" : "faint" }, judged.words), " "] : [];
  byId("commentary").replaceChildren(html("span", {}, describeShot(game, shots, step)), " ", ...chances, outcome);
  byId("shot-link").setAttribute("href", `${linkStart}#game-${game.id}-shot-${step}`);
  followLog(game, step);
  byId("copied").textContent = "";
}

/** @param {Game} game */
function describeLog({ log, logLeftOut, bots }) {
  if (logLeftOut)
    return [html("p", { class: "note" }, "This game's log did not fit on the page. The organiser has it.")];
  if (!log) return [];
  // Staff can read both bots' logs.
  const hasBoth = new Set(log.map(({ by }) => by)).size > 1;
  const title = hasBoth ? "Both logs" : `The log of ${run.names[bots[log[0].by]]}`;
  const passages = log.flatMap(({ by, moment, stream, text }) => [
    html("dt", {}, hasBoth ? `${run.shortNames[bots[by]]}, ` : "", stream === "stderr" ? moment : `${moment}, ${stream}`),
    html("dd", {}, text),
  ]);
  return [html("h4", {}, title), html("dl", { class: "quotes", id: "passages", tabindex: 0, "aria-label": title }, ...passages)];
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
