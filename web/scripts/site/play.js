// A game against a bot. The server holds it, and its id is in the address, so a reload comes back to it.

import { drawShip, drawShot, drawWater } from "../board.js";
import { board, tile } from "../charts.js";
import { cellName, positionOf, run } from "../data.js";
import { byId, count, typed } from "../dom.js";
import { cellNumber, cellsOf, clashing, moved } from "./placing.js";
import { ask, explain } from "./requests.js";

/** @import { PlacedShip } from "./placing.js" */
/** @typedef {{ cell: string, result: string, ship?: string }} Report */

/**
 * As person.rs writes it.
 * @typedef {object} View
 * @property {string} opponent
 * @property {"placing" | "shooting" | "over" | "closed"} phase
 * @property {number[]} wins
 * @property {PlacedShip[]} fleet
 * @property {string[]} board
 * @property {number[]} afloat
 * @property {number} shots_left
 * @property {Report[]} results
 * @property {Report[]} incoming
 * @property {number[]} news
 * @property {string | null} error
 * @property {[outcome: string, reason: string] | null} ending
 * @property {PlacedShip[]} opponent_ships
 */

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {View | undefined} */
let view;
let cursor = 0;
/** The index of the ship that was touched last, and whether it is still being held. */
let chosen = 0;
let isHolding = false;
let isWaiting = false;

const address = () => `play/${location.hash.slice(1)}`;
const clashes = () => (view?.phase === "placing" ? clashing(view.fleet, byId("duel").dataset.touching ?? "") : []);

/** @param {() => Promise<View>} request */
async function update(request) {
  if (isWaiting) return;
  isWaiting = true;
  byId("duel").setAttribute("aria-busy", "true");
  try {
    const phase = view?.phase;
    view = await request();
    isHolding = false;
    byId("message").textContent = "";
    draw();
    const next = { placing: "own-board", shooting: "their-board", over: "rematch", closed: "begin" }[view.phase];
    if (view.phase !== phase) byId(next).focus({ preventScroll: true });
    if (!phase) byId("duel").scrollIntoView({ block: "nearest" });
  } catch (error) {
    byId("message").textContent = explain(error);
  } finally {
    isWaiting = false;
    byId("duel").removeAttribute("aria-busy");
    byId("message").className = byId("message").textContent ? "notice" : "";
  }
}

/** @param {object} action */
const act = (action) => update(() => ask("POST", address(), action));

function draw() {
  if (!view) return;
  const { phase, opponent, wins, afloat } = view;
  byId("duel").hidden = false;
  byId("duel").className = `panel ${phase}`;
  byId("score").textContent = `You ${wins[0]}–${wins[1]} ${opponent}`;
  byId("afloat").textContent = phase === "shooting" ? `To sink: ${afloat.join(", ")}` : "";
  byId("prompt").textContent = describe(view);
  for (const id of ["rotate", "shuffle", "ready"]) byId(id).hidden = phase !== "placing";
  typed("ready", HTMLButtonElement).disabled = clashes().length > 0;
  byId("rematch").hidden = phase !== "over";
  byId("their-side").hidden = phase === "placing";
  byId("own-board").replaceChildren(drawSea(view.fleet, view.incoming, view.news[1], [], phase === "placing"));
  const theirs = drawSea(view.opponent_ships, view.results, view.news[0], view.board, phase === "shooting");
  byId("their-board").replaceChildren(theirs);
}

/**
 * @param {PlacedShip[]} ships
 * @param {Report[]} reports
 * @param {number} fresh How many of the last reports are new.
 * @param {string[]} marks What the shooter has been told of each cell, as in the protocol.
 * @param {boolean} isActive Whether it takes clicks and keys now.
 */
function drawSea(ships, reports, fresh, marks, isActive) {
  const shots = reports.map(({ cell, result }) => ({ cell: cellNumber(cell), result }));
  const [shot, wrong] = [new Set(shots.map(({ cell }) => cell)), clashes()];
  const hulls = ships.map((ship, index) => {
    const shape = { ...ship, cell: cellNumber(ship.at), isVertical: ship.direction === "vertical" };
    const hull = drawShip(shape, cellsOf(ship).every((cell) => shot.has(cell)));
    hull.classList.toggle("wrong", wrong.includes(ship.name));
    hull.classList.toggle("held", isActive && isHolding && index === chosen);
    return hull;
  });
  const told = [...marks.join("")].flatMap((mark, cell) => {
    const kind = mark === "#" ? "wreck" : mark === "?" && !shot.has(cell) && "pending";
    return kind ? [tile(cell, { class: kind })] : [];
  });
  const latest = shots.slice(shots.length - fresh).map(({ cell }) => tile(cell, { class: "latest" }));
  const pointer = isActive ? [tile(cursor, { class: "cursor" })] : [];
  const cells = Array.from({ length: isActive ? run.rows * run.columns : 0 }, (_, cell) => cell);
  const targets = cells.map((cell) => tile(cell, { class: "target", "data-cell": cellName(cell) }));
  return board("", [...drawWater(), ...told, ...hulls, ...shots.map(drawShot), ...latest, ...pointer, ...targets]);
}

/** @param {View} shown */
function describe({ phase, opponent, error, ending, results, incoming, news, shots_left: left, fleet }) {
  /** @type {(who: string, reports: Report[], fresh: number) => string} */
  const tell = (who, reports, fresh) => {
    const shots = reports.slice(reports.length - fresh);
    const words = shots.map(({ cell, result, ship }) => `${cell} ${result}${ship ? ` (${ship})` : ""}`);
    return fresh > 0 ? `${who}: ${words.join(", ")}.` : "";
  };
  const shots = `${tell("You", results, news[0])} ${tell(opponent, incoming, news[1])}`;
  if (error) return `That is not allowed: ${error}.`;
  if (phase === "closed") return "This game has ended. Start a new one.";
  if (ending) {
    const how = ending[1] === "sunk" ? "" : ` Your opponent made a fault: ${ending[1].replace("_", " ")}.`;
    return `${shots} ${ending[0] === "win" ? "You win!" : `${opponent} wins.`}${how}`;
  }
  if (phase === "shooting") return `${shots} ${left > 1 ? `Your turn, with ${count(left, "shot")}.` : "Your turn."}`;
  if (clashes().length > 0) return `These ships are too close: ${clashes().join(", ")}.`;
  return isHolding ? `Choose a place for the ${fleet[chosen].name}.` : "Choose a ship to move it, or press Ready.";
}

/** Fires at the cell under the cursor, or picks up or puts down a ship there. */
function choose() {
  if (view?.phase === "shooting") {
    const { x, y } = positionOf(cursor);
    if (view.board[y][x] === ".") act({ shot: cellName(cursor) });
  } else if (view?.phase === "placing" && isHolding) {
    moveShip(cursor, view.fleet[chosen].direction);
    isHolding = false;
  } else if (view?.phase === "placing") {
    const under = view.fleet.findLastIndex((ship) => cellsOf(ship).includes(cursor));
    if (under >= 0) [chosen, isHolding, cursor] = [under, true, cellNumber(view.fleet[under].at)];
  }
  draw();
}

/** @type {(cell: number, direction: string) => void} */
function moveShip(cell, direction) {
  if (view) view.fleet[chosen] = moved(view.fleet[chosen], cell, direction) ?? view.fleet[chosen];
}

function rotate() {
  const ship = view?.phase === "placing" && view.fleet[chosen];
  if (ship) moveShip(cellNumber(ship.at), ship.direction === "vertical" ? "horizontal" : "vertical");
  draw();
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const arrow = ARROWS[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (arrow) {
    const { x, y } = positionOf(cursor);
    const within = (/** @type {number} */ at, /** @type {number} */ size) => Math.min(Math.max(at, 0), size - 1);
    cursor = within(y + arrow[1], run.rows) * run.columns + within(x + arrow[0], run.columns);
    if (isHolding && view) moveShip(cursor, view.fleet[chosen].direction);
    draw();
    byId("cursor-name").textContent = cellName(cursor);
  } else if (event.key === "Enter" || event.key === " ") choose();
  else if (event.key.toLowerCase() === "r") rotate();
  else return;
  event.preventDefault();
}

function followAddress() {
  view = undefined;
  byId("duel").hidden = true;
  if (location.hash) update(() => ask("GET", address()));
}

for (const id of ["own-board", "their-board"]) {
  byId(id).addEventListener("keydown", pressKey);
  byId(id).addEventListener("click", ({ target }) => {
    const name = target instanceof SVGElement && target.dataset.cell;
    if (!name) return;
    cursor = cellNumber(name);
    choose();
  });
}
byId("begin").addEventListener("click", () => {
  const isPlaying = Boolean(view);
  view = undefined;
  update(async () => {
    // There is room for only so many games, so the last one gives its place up.
    if (isPlaying) await ask("DELETE", address()).catch(() => {});
    const begun = await ask("POST", "play", { opponent: typed("opponent", HTMLSelectElement).value });
    history.replaceState(null, "", `#${begun.id}`);
    return begun.view;
  });
});
byId("rotate").addEventListener("click", rotate);
byId("shuffle").addEventListener("click", () => act({ shuffle: true }));
byId("ready").addEventListener("click", () => act({ ships: view?.fleet }));
byId("rematch").addEventListener("click", () => act({ rematch: true }));
window.addEventListener("hashchange", followAddress);
followAddress();
