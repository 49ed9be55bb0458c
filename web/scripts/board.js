// One side's waters in a replay, drawn afresh for each step.

import { board, tile } from "./charts.js";
import { cellName, positionOf, run, shipsOf } from "./data.js";
import { count, html, svg } from "./dom.js";

/** @import { Game, Ship, Shot } from "./data.js" */

/**
 * @param {Game} game
 * @param {number} owner The side whose fleet lies here.
 * @param {Shot[]} shots Both sides', so far.
 * @param {boolean} showsFleet Whether ships are drawn before they sink.
 */
export function drawWaters(game, owner, shots, showsFleet) {
  const name = run.names[game.bots[owner]];
  const ships = shipsOf(game, owner);
  const isSunk = (/** @type {Ship} */ ship) => ship.sunkAt <= shots.length;
  const incoming = shots.filter((shot) => shot.by !== owner);
  const last = shots.at(-1);
  const drawing = board(`The waters of ${name}`, [
    ...Array.from({ length: run.rows * run.columns }, (_, cell) => tile(cell, { class: "water" })),
    ...ships.filter((ship) => showsFleet || isSunk(ship)).map((ship) => drawShip(ship, isSunk(ship))),
    ...incoming.map(drawShot),
    ...(last && last.by !== owner ? [tile(last.cell, { class: "latest" })] : []),
  ]);
  const afloat = ships.filter((ship) => !isSunk(ship)).length;
  const state = ships.length === 0 ? "no fleet" : `${afloat} afloat after ${count(incoming.length, "shot")}`;
  const caption = html("figcaption", {}, html("b", {}, name), html("span", { class: "faint" }, state));
  return html("figure", {}, caption, drawing);
}

/**
 * @param {Ship} ship
 * @param {boolean} isSunk
 */
function drawShip({ name, length, cell, isVertical }, isSunk) {
  const { x, y } = positionOf(cell);
  const [width, height] = isVertical ? [1, length] : [length, 1];
  const box = { x: x + 0.1, y: y + 0.1, width: width - 0.2, height: height - 0.2, rx: 0.4 };
  return svg("rect", { class: isSunk ? "ship sunk" : "ship", ...box }, svg("title", {}, name));
}

/** @param {Shot} shot */
function drawShot({ cell, result }) {
  const { x, y } = positionOf(cell);
  const tip = svg("title", {}, cellName(cell));
  if (result === "miss") return svg("circle", { class: "miss", cx: x + 0.5, cy: y + 0.5, r: 0.13 }, tip);
  return svg("path", { class: "hit", d: `M${x + 0.33} ${y + 0.33}l.34 .34m0 -.34l-.34 .34` }, tip);
}
