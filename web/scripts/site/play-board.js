// Drawing a game against a bot: its two boards, and the sentence that says what has happened.

import { drawShip, drawShot, drawWater } from "../board.js";
import { board, tile } from "../charts.js";
import { cellName, run } from "../data.js";
import { count } from "../dom.js";
import { cellNumber, cellsOf } from "./placing.js";

/** @import { Fault } from "../data.js" */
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
 * @property {Fault | null} [fault] That of the reader's own bot.
 */

/**
 * @typedef {object} Sea
 * @property {PlacedShip[]} ships
 * @property {Report[]} reports
 * @property {number} fresh How many of the last reports are new.
 * @property {number} [cursor] It has one only while it takes clicks and keys.
 * @property {string[]} [marks] What the shooter has been told of each cell, as in the protocol.
 * @property {number[]} [queued] The shots that have yet to be answered.
 * @property {string[]} [wrong] The names of the ships that are too close.
 * @property {number} [held] The index of the ship that is being moved.
 */

/** @type {(name: string, sea: Sea) => SVGElement} */
export function drawSea(name, { ships, reports, fresh, cursor, marks = [], queued = [], wrong = [], held }) {
  const shots = reports.map(({ cell, result }) => ({ cell: cellNumber(cell), result }));
  const shot = new Set(shots.map(({ cell }) => cell));
  const hulls = ships.map((ship, index) => {
    const shape = { ...ship, cell: cellNumber(ship.at), isVertical: ship.direction === "vertical" };
    const hull = drawShip(shape, cellsOf(ship).every((cell) => shot.has(cell)));
    hull.classList.toggle("wrong", wrong.includes(ship.name));
    hull.classList.toggle("held", index === held);
    return hull;
  });
  const told = [...marks.join("")].flatMap((mark, cell) => {
    const isPending = (mark === "?" || queued.includes(cell)) && !shot.has(cell);
    const kind = mark === "#" ? "wreck" : isPending && "pending";
    return kind ? [tile(cell, { class: kind })] : [];
  });
  const latest = shots.slice(shots.length - fresh).map(({ cell }) => tile(cell, { class: "latest" }));
  const pointer = cursor === undefined ? [] : [tile(cursor, { class: "cursor" })];
  const cells = Array.from({ length: cursor === undefined ? 0 : run.rows * run.columns }, (_, cell) => cell);
  const targets = cells.map((cell) => tile(cell, { class: "target", "data-cell": cellName(cell) }));
  return board(name, [...drawWater(), ...told, ...hulls, ...shots.map(drawShot), ...latest, ...pointer, ...targets]);
}

/**
 * The cell under a pointer, or the nearest if it has left the board.
 * @type {(holder: HTMLElement, pointer: MouseEvent) => number}
 */
export function cellAt(holder, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(holder.querySelector("svg")?.getScreenCTM()?.inverse());
  return nearestCell(Math.floor(x), Math.floor(y));
}

/** @type {(x: number, y: number) => number} */
export const nearestCell = (x, y) => Math.min(Math.max(y, 0), run.rows - 1) * run.columns + Math.min(Math.max(x, 0), run.columns - 1);

/** @type {(view: View, wrong: string[], held: number | undefined) => string} */
export function describe({ phase, opponent, error, ending, results, incoming, news, shots_left: left, fleet }, wrong, held) {
  /** @type {(who: string, reports: Report[], fresh: number) => string} */
  const tell = (who, reports, fresh) => {
    const shots = reports.slice(reports.length - fresh);
    const words = shots.map(({ cell, result, ship }) => `${cell} ${result}${ship ? `, ${ship}` : ""}`);
    return fresh > 0 ? `${who}: ${words.join("; ")}.` : "";
  };
  const shots = `${tell("You", results, news[0])} ${tell(opponent, incoming, news[1])}`;
  if (error) return `That is not allowed: ${error}.`;
  if (phase === "closed") return "This game has ended. Start a new one.";
  if (ending) {
    const how = ending[1] === "sunk" ? "" : ` Your opponent made a fault: ${ending[1].replace("_", " ")}.`;
    return `${shots} ${ending[0] === "win" ? "You win!" : `${opponent} wins.`}${how}`;
  }
  if (phase === "shooting") return `${shots} ${left > 1 ? `Your turn, with ${count(left, "shot")}.` : "Your turn."}`;
  if (wrong.length > 0) return `These ships are too close: ${wrong.join(", ")}.`;
  return held === undefined ? "Drag your ships where you want them, and press Ready." : `Choose a place for the ${fleet[held].name}.`;
}
