// Moving ships about before a game. The server checks the fleet again when it is sent.

import { cellName, positionOf, run } from "../data.js";

/** @typedef {{ name: string, length: number, at: string, direction: string }} PlacedShip As in the protocol. */

/** @param {string} name Such as B3. */
export const cellNumber = (name) => (Number(name.slice(1)) - 1) * run.columns + name.charCodeAt(0) - 65;

/** @param {PlacedShip} ship */
export const cellsOf = ({ at, length, direction }) =>
  Array.from({ length }, (_, along) => cellNumber(at) + along * (direction === "vertical" ? run.columns : 1));

/**
 * The ship with its first cell here, or as near as keeps it on the board. Undefined if it fits no way.
 * @type {(ship: PlacedShip, cell: number, direction: string) => PlacedShip | undefined}
 */
export function moved(ship, cell, direction) {
  const [width, height] = direction === "vertical" ? [1, ship.length] : [ship.length, 1];
  const { x, y } = positionOf(cell);
  const [left, top] = [Math.min(x, run.columns - width), Math.min(y, run.rows - height)];
  return left < 0 || top < 0 ? undefined : { ...ship, direction, at: cellName(top * run.columns + left) };
}

/**
 * The names of the ships that lie on another, or closer to it than the rules allow.
 * @type {(fleet: PlacedShip[], touching: string) => string[]}
 */
export function clashing(fleet, touching) {
  /** @type {(one: number, other: number) => boolean} */
  const areTooClose = (one, other) => {
    const [a, b] = [positionOf(one), positionOf(other)];
    const [across, down] = [Math.abs(a.x - b.x), Math.abs(a.y - b.y)];
    return touching === "never" ? Math.max(across, down) <= 1 : across + down <= (touching === "corners" ? 1 : 0);
  };
  /** @type {(ship: PlacedShip, other: PlacedShip) => boolean} */
  const clash = (ship, other) => cellsOf(ship).some((a) => cellsOf(other).some((b) => areTooClose(a, b)));
  return fleet.filter((ship) => fleet.some((other) => other !== ship && clash(ship, other))).map(({ name }) => name);
}
