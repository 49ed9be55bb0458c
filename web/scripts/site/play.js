// A game against a bot. The server holds it. Its id is in the address and in the tab's storage, so the page comes back to it.

import { drawFault } from "../board.js";
import { cellName, positionOf } from "../data.js";
import { byId, typed } from "../dom.js";
import { cellNumber, cellsOf, clashing, moved } from "./placing.js";
import { cellAt, describe, drawSea, nearestCell } from "./play-board.js";
import { ask, explain, root } from "./requests.js";

/** @import { PlacedShip } from "./placing.js" */
/** @import { View } from "./play-board.js" */

/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** The server ends idle games, and hears nothing of ships that are being moved. So it is told this often. */
const STILL_HERE_MS = 20_000;
const STORAGE_KEY = `game at ${root.href}`;

let id = "";
/** @type {View | undefined} */
let view;
let problem = "";
let isWaiting = false;
let cursor = 0;
/** @type {number[]} The shots that have been chosen and not answered. The first may be on its way. */
let queued = [];
/** The index of the ship that was touched last. */
let chosen = 0;
/** @type {PlacedShip | undefined} Where that ship lay when it was picked up, for as long as it is held. */
let pickedUp;
/** @type {{ from: number, ship: number, hasMoved: boolean } | undefined} A pointer that is down on the reader's own board. */
let press;
let hasMovedShips = false;
let wasTouched = false;

const clashes = () => (view?.phase === "placing" ? clashing(view.fleet, byId("duel").dataset.touching ?? "") : []);
const isUnfinished = () => view?.phase === "shooting" || (view?.phase === "placing" && hasMovedShips);

/** @type {() => { id?: string, fleet?: PlacedShip[] }} */
const stored = () => JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");

function store() {
  const fleet = view?.phase === "placing" && hasMovedShips ? view.fleet : undefined;
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ id, fleet }));
}

/** @param {() => Promise<View>} request */
async function update(request) {
  if (isWaiting) return;
  isWaiting = true;
  byId("duel").setAttribute("aria-busy", "true");
  const phase = view?.phase;
  try {
    view = await request();
    pickedUp = undefined;
    problem = "";
  } catch (error) {
    problem = explain(error);
  }
  isWaiting = false;
  queued = problem || view?.error || view?.phase !== "shooting" ? [] : queued.filter(isOpen);
  draw();
  if (view && view.phase !== phase) {
    byId({ placing: "own-board", shooting: "their-board", over: "rematch", closed: "again" }[view.phase]).focus({ preventScroll: true });
    byId("duel").scrollIntoView({ block: phase ? "nearest" : "start" });
  }
  if (queued.length > 0) fire();
  else byId("duel").removeAttribute("aria-busy");
}

/** @param {object} action */
const act = (action) =>
  update(async () => {
    const answer = await ask("POST", `play/${id}`, action);
    hasMovedShips = false;
    return answer;
  });

const fire = () => act({ shot: cellName(queued[0]) });

/** @param {number} cell */
const isOpen = (cell) => view?.board[positionOf(cell).y][positionOf(cell).x] === ".";

function draw() {
  byId("duel").hidden = !view;
  byId("message").textContent = view ? "" : problem;
  byId("message").className = !view && problem ? "notice" : "";
  if (!view) return;
  store();
  const { phase, opponent, wins, afloat, fault, news } = view;
  const wrong = clashes();
  const held = pickedUp && chosen;
  byId("duel").className = `panel ${phase}`;
  byId("score").textContent = `You ${wins[0]}–${wins[1]} ${opponent}`;
  byId("afloat").textContent = phase === "shooting" ? `To sink: ${afloat.join(", ")}` : "";
  byId("prompt").textContent = problem || describe(view, wrong, held);
  byId("prompt").className = problem ? "bad" : "";
  byId("own-fault").replaceChildren(...(fault ? [drawFault(opponent, fault)] : []));
  for (const button of ["rotate", "shuffle", "ready"]) byId(button).hidden = phase !== "placing";
  typed("ready", HTMLButtonElement).disabled = wrong.length > 0;
  byId("rematch").hidden = phase !== "over";
  byId("again").hidden = phase !== "closed";
  byId("their-side").hidden = phase === "placing";
  const own = { ships: view.fleet, reports: view.incoming, fresh: news[1], wrong, held };
  const theirs = { ships: view.opponent_ships, reports: view.results, fresh: news[0], marks: view.board, queued };
  byId("own-board").replaceChildren(drawSea("Your fleet", { ...own, cursor: phase === "placing" ? cursor : undefined }));
  byId("their-board").replaceChildren(drawSea("Their waters", { ...theirs, cursor: phase === "shooting" ? cursor : undefined }));
}

/** @param {number} cell */
const shipAt = (cell) => view?.fleet.findLastIndex((ship) => cellsOf(ship).includes(cell)) ?? -1;

/** Fires at the cell under the cursor, or picks up or puts down a ship there. */
function choose() {
  if (view?.phase === "shooting" && isOpen(cursor) && !queued.includes(cursor)) {
    queued.push(cursor);
    fire();
  } else if (view?.phase === "placing" && pickedUp) {
    moveShip(cursor, view.fleet[chosen].direction);
    pickedUp = undefined;
  } else if (view?.phase === "placing" && shipAt(cursor) >= 0) {
    chosen = shipAt(cursor);
    pickedUp = view.fleet[chosen];
    cursor = cellNumber(pickedUp.at);
  }
  draw();
}

/** @type {(cell: number, direction: string) => void} */
function moveShip(cell, direction) {
  if (view) view.fleet[chosen] = moved(view.fleet[chosen], cell, direction) ?? view.fleet[chosen];
  hasMovedShips = true;
  wasTouched = true;
  problem = "";
}

function putBack() {
  if (view && pickedUp) view.fleet[chosen] = pickedUp;
  pickedUp = undefined;
  press = undefined;
  draw();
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
    cursor = nearestCell(x + arrow[0], y + arrow[1]);
    if (pickedUp && view) moveShip(cursor, view.fleet[chosen].direction);
    draw();
    byId("cursor-name").textContent = cellName(cursor);
  } else if (event.key === "Enter" || event.key === " ") choose();
  else if (event.key.toLowerCase() === "r") rotate();
  else return;
  event.preventDefault();
}

/** @param {PointerEvent} event */
function beginPress(event) {
  if (view?.phase !== "placing" || !event.isPrimary || event.button !== 0) return;
  // The cell that was touched is drawn afresh as the ship moves, so the board itself must get the events.
  byId("own-board").setPointerCapture(event.pointerId);
  const from = cellAt(byId("own-board"), event);
  press = { from, ship: shipAt(from), hasMoved: false };
}

/** @param {PointerEvent} event */
function drag(event) {
  const cell = press && cellAt(byId("own-board"), event);
  if (!view || !press || cell === undefined || press.ship < 0 || (cell === press.from && !press.hasMoved)) return;
  if (!press.hasMoved) {
    chosen = press.ship;
    pickedUp = view.fleet[chosen];
    press.hasMoved = true;
  }
  const start = positionOf(cellNumber((pickedUp ?? view.fleet[chosen]).at));
  const from = positionOf(press.from);
  const to = positionOf(cell);
  cursor = nearestCell(start.x + to.x - from.x, start.y + to.y - from.y);
  moveShip(cursor, view.fleet[chosen].direction);
  draw();
}

function endPress() {
  if (!press) return;
  // After a drag, this puts the ship down where it is.
  if (!press.hasMoved) cursor = press.from;
  press = undefined;
  choose();
}

function beginGame() {
  if (isWaiting || (isUnfinished() && !window.confirm("Give up this game, and start a new one?"))) return;
  update(async () => {
    // There is room for only so many games, so the last one gives its place up.
    if (view) await ask("DELETE", `play/${id}`).catch(() => {});
    view = undefined;
    hasMovedShips = false;
    const begun = await ask("POST", "play", { opponent: typed("opponent", HTMLSelectElement).value });
    id = begun.id;
    history.replaceState(null, "", `#${id}`);
    return begun.view;
  }).then(() => view && byId("own-board").focus({ preventScroll: true }));
}

async function comeBack() {
  const last = stored();
  const isAskedFor = Boolean(location.hash);
  id = location.hash.slice(1) || (last.id ?? "");
  view = undefined;
  if (!id) return draw();
  await update(async () => {
    /** @type {View} */
    const found = await ask("GET", `play/${encodeURIComponent(id)}`);
    history.replaceState(null, "", `#${id}`);
    const fleet = found.phase === "placing" && last.id === id && last.fleet;
    hasMovedShips = Boolean(fleet);
    return { ...found, fleet: fleet || found.fleet };
  });
  // An earlier game that has ended since is no news to someone who has only opened the page.
  if (!isAskedFor) problem = "";
  draw();
}

for (const board of ["own-board", "their-board"]) byId(board).addEventListener("keydown", pressKey);
byId("their-board").addEventListener("click", (event) => {
  const { left, top } = byId("their-board").querySelector(".water")?.getBoundingClientRect() ?? new DOMRect();
  // The letters and numbers lie above and to the left of the first cell.
  if (event.clientX < left || event.clientY < top) return;
  cursor = cellAt(byId("their-board"), event);
  choose();
});
byId("own-board").addEventListener("pointerdown", beginPress);
byId("own-board").addEventListener("pointermove", drag);
byId("own-board").addEventListener("pointerup", endPress);
byId("own-board").addEventListener("pointercancel", putBack);
document.addEventListener("keydown", ({ key }) => key === "Escape" && putBack());
for (const button of ["begin", "again"]) byId(button).addEventListener("click", beginGame);
byId("rotate").addEventListener("click", rotate);
byId("shuffle").addEventListener("click", () => act({ shuffle: true }));
byId("ready").addEventListener("click", () => act({ ships: view?.fleet }));
byId("rematch").addEventListener("click", () => act({ rematch: true }));
window.addEventListener("hashchange", comeBack);
window.addEventListener("beforeunload", (event) => isUnfinished() && document.getElementById("duel") && event.preventDefault());
window.setInterval(() => {
  if (wasTouched && view?.phase === "placing") ask("GET", `play/${id}`).catch(() => {});
  wasTouched = false;
}, STILL_HERE_MS);
comeBack();
