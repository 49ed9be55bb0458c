// One side's board in a replay, drawn afresh for each step, and the words for a shot or a fault.

import { board, tile } from "./charts.js";
import { cellName, positionOf, run, shipsOf } from "./data.js";
import { count, html, svg } from "./dom.js";

/** @import { Fault, Game, Ship, Shot } from "./data.js" */

/**
 * @param {Game} game
 * @param {number} owner The side whose fleet lies here.
 * @param {Shot[]} shots The shots of both sides so far.
 * @param {{ showsFleet: boolean, showsHeat: boolean, showsChances?: boolean }} view `showsFleet` draws ships before they sink.
 */
export function drawBoard(game, owner, shots, { showsFleet, showsHeat, showsChances }) {
  const name = run.names[game.bots[owner]];
  const ships = shipsOf(game, owner);
  const isSunk = (/** @type {Ship} */ ship) => ship.sunkAt <= shots.length;
  const incoming = shots.filter((shot) => shot.by !== owner);
  const last = shots.at(-1);
  const latest = shots.findLastIndex((shot) => shot.by !== owner);
  const chances = showsChances ? game.chances : undefined;
  const poor = shots.filter((shot, index) => shot.by !== owner && chances?.[index].poor);
  const drawing = board(`The waters of ${name}`, [
    ...drawWater(),
    ...ships.filter((ship) => showsFleet || isSunk(ship)).map((ship) => drawShip(ship, isSunk(ship))),
    ...drawHeat(chances?.[latest]?.levels ?? (showsHeat ? game.heat?.[latest] : undefined)),
    ...incoming.map(drawShot),
    ...poor.map(drawPoorMark),
    ...(last && last.by !== owner ? [tile(last.cell, { class: "latest" })] : []),
  ]);
  const afloat = ships.filter((ship) => !isSunk(ship)).length;
  const state = ships.length === 0 ? "no fleet" : `${afloat} afloat after ${count(incoming.length, "shot")}`;
  const caption = html("figcaption", {}, html("b", { title: name }, run.shortNames[game.bots[owner]]), html("span", { class: "faint" }, state));
  return html("figure", {}, caption, drawing);
}

export const drawWater = () =>
  Array.from({ length: run.rows * run.columns }, (_, cell) => tile(cell, { class: "water" }));

/** A better liked cell has a larger square as well as a stronger one, so that it can be read without colour. */
function drawHeat(digits = "") {
  return Array.from(digits, Number).flatMap((level, cell) => {
    const [{ x, y }, side] = [positionOf(cell), 0.2 + 0.08 * level];
    const box = { x: x + 0.5 - side / 2, y: y + 0.5 - side / 2, width: side, height: side, rx: 0.1 };
    return level === 0 ? [] : [svg("rect", { class: "liked", ...box, "fill-opacity": 0.2 + 0.05 * level })];
  });
}

/**
 * @param {Omit<Ship, "sunkAt">} ship
 * @param {boolean} isSunk
 */
export function drawShip({ name, length, cell, isVertical }, isSunk) {
  const { x, y } = positionOf(cell);
  const [width, height] = isVertical ? [1, length] : [length, 1];
  const box = { x: x + 0.1, y: y + 0.1, width: width - 0.2, height: height - 0.2, rx: 0.4 };
  return svg("rect", { class: isSunk ? "ship sunk" : "ship", ...box }, svg("title", {}, name));
}

/** @param {Omit<Shot, "by">} shot */
export function drawShot({ cell, result }) {
  const { x, y } = positionOf(cell);
  const tip = svg("title", {}, cellName(cell));
  if (result === "miss") return svg("circle", { class: "miss", cx: x + 0.5, cy: y + 0.5, r: 0.13 }, tip);
  return svg("path", { class: "hit", d: `M${x + 0.33} ${y + 0.33}l.34 .34m0 -.34l-.34 .34` }, tip);
}

/** @param {Shot} shot */
function drawPoorMark({ cell }) {
  const { x, y } = positionOf(cell);
  return svg("circle", { class: "poor", cx: x + 0.5, cy: y + 0.5, r: 0.3 }, svg("title", {}, `${cellName(cell)}, a poor shot`));
}

/** @type {(game: Game, shots: Shot[], step: number) => string} */
export function describeShot(game, shots, step) {
  if (shots.length === 0) return "No shot was fired.";
  if (step === 0) return `${run.names[game.bots[shots[0].by]]} shoots first.`;
  return `Shot ${step} of ${shots.length}: ${describeFiring(game, shots, step)}`;
}

/** @type {(game: Game, shots: Shot[], step: number) => string} */
export function describeFiring(game, shots, step) {
  const { by, cell, result } = shots[step - 1];
  const sunkShip = shipsOf(game, 1 - by).find((ship) => ship.sunkAt === step);
  return `${run.names[game.bots[by]]} fires at ${cellName(cell)}, ${sunkShip ? `${sunkShip.name} sunk` : result}.`;
}

/** @type {(name: string, fault: Fault) => HTMLElement} */
export function drawFault(name, { description, evidence = [] }) {
  const quotes = evidence.flatMap(([label, quote]) => [html("dt", {}, label), html("dd", {}, quote)]);
  const sentence = html("p", {}, html("b", { class: "bad" }, name), ` ${description}.`);
  return html("div", { class: "fault" }, sentence, html("dl", { class: "quotes" }, ...quotes));
}
