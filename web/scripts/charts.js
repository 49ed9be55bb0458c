// The drawings: a board's frame, heat maps and histograms.

import { cellName, columnName, levelsOf, positionOf, run } from "./data.js";
import { count, html, percent, svg, thousands } from "./dom.js";

/** @import { Heat } from "./data.js" */

/**
 * A board with its letters and numbers, one unit to a cell.
 * @param {string} description
 * @param {SVGElement[]} layers
 */
export function board(description, layers) {
  // A large board labels only every second row and column, so that the labels stay legible.
  const scale = Math.max(run.rows, run.columns, 6) / 10;
  const stride = scale > 1.5 ? 2 : 1;
  const margin = 0.8 * scale;
  const lines = (/** @type {number} */ length) => [...Array(length).keys()].filter((line) => line % stride === 0);
  const names = svg(
    "g",
    { class: "coordinates", "font-size": 0.48 * scale },
    ...lines(run.columns).map((x) => svg("text", { x: x + 0.5, y: -0.2 * scale }, columnName(x))),
    ...lines(run.rows).map((y) => svg("text", { x: -margin / 2, y: y + 0.5 + 0.17 * scale }, String(y + 1))),
  );
  const viewBox = `${-margin} ${-margin} ${run.columns + margin} ${run.rows + margin}`;
  return svg("svg", { class: "board", viewBox, role: "img", "aria-label": description }, names, ...layers);
}

/** @type {(cell: number, attributes: Record<string, string>, ...children: Node[]) => SVGElement} */
export function tile(cell, attributes, ...children) {
  const { x, y } = positionOf(cell);
  return svg("rect", { x: x + 0.04, y: y + 0.04, width: 0.92, height: 0.92, rx: 0.12, ...attributes }, ...children);
}

/**
 * @param {Heat} heat
 * @param {string} description
 */
export function heatMap(heat, description) {
  const tiles = levelsOf(heat).map((level, cell) => {
    const share = level === 0 ? "never" : `about ${percent(level * heat.peak, heat.games)} of games`;
    const tip = svg("title", {}, `${cellName(cell)}: ${share}`);
    return tile(cell, { class: "heat", style: `--level:${level.toFixed(2)}` }, tip);
  });
  const most = `${percent(heat.peak, heat.games)} of games`;
  return [board(description, tiles), html("p", { class: "legend" }, "0", html("i"), most)];
}

/**
 * @param {number[]} wins
 * @param {number} mean
 */
export function histogram(wins, mean) {
  const { from, width } = run.bins;
  const [left, right, top, floor] = [10, 290, 24, 190];
  const span = wins.length * width;
  const tallest = Math.max(...wins);
  const xOf = (/** @type {number} */ shots) => left + ((shots - from + 0.5) / span) * (right - left);
  const bars = wins.flatMap((number, bin) => {
    if (number === 0) return [];
    const least = from + bin * width;
    const shots = width === 1 ? count(least, "shot") : `${least} to ${least + width - 1} shots`;
    const height = Math.max(1, (number / tallest) * (floor - top));
    const box = { x: xOf(least - 0.5), y: floor - height, width: ((right - left) / wins.length) * 0.86, height };
    return [svg("rect", { class: "bar", ...box }, svg("title", {}, `${shots}: ${count(number, "win")}`))];
  });
  const gap = [2, 5, 10, 20, 50, 100].find((step) => span / step <= 7) ?? 100;
  const ticks = [];
  for (let shots = Math.ceil(from / gap) * gap; shots < from + span; shots += gap) {
    ticks.push(svg("text", { x: xOf(shots), y: floor + 16 }, String(shots)));
  }
  const total = wins.reduce((sum, number) => sum + number);
  const drawing = svg(
    "svg",
    { class: "histogram", viewBox: "0 0 300 212", role: "img", "aria-label": `Shots to win, ${mean} on average` },
    ...bars,
    svg("path", { class: "baseline", d: `M${left} ${floor}H${right}` }),
    svg("path", { class: "mean", d: `M${xOf(mean)} ${top - 6}V${floor}` }),
    svg("text", { x: Math.min(Math.max(xOf(mean), 34), 266), y: top - 12 }, `mean ${mean.toFixed(1)}`),
    ...ticks,
  );
  const caption = `From ${count(total, "win")}. The tallest bar stands for ${thousands(tallest)}.`;
  return [drawing, html("p", { class: "legend" }, caption)];
}
