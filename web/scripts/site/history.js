// The front page's chart of some bots' ratings over time. A slider or a touch picks the moment that the legend is for.

import { byId, html, svg, typed } from "../dom.js";
import { ask } from "./requests.js";
import { updateChildren } from "./update.js";

/** @typedef {{ time: number, version: number, elo: number, isRestored: boolean }} Point As history.rs writes it. */
/** @typedef {{ address: string, name: string, points: Point[] }} Line */

/** There are colours for this many. */
const MAX_LINES = 6;
const LEAST_PAUSE_MS = 5000;
const momentFormat = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/** @type {string[] | undefined} The addresses of the bots that the reader has chosen. Until then, it shows the best. */
let chosen;
/** @type {Line[]} */
let lines = [];
/** @type {number | undefined} The time that the legend is for, unless that is now. */
let picked;
let timer = 0;
let loadsBegun = 0;

const choices = () => [...typed("history-choice", HTMLSelectElement).options].filter(({ value }) => value);
const shown = () => chosen ?? choices().filter((option) => option.hasAttribute("data-best")).map(({ value }) => value);
const moments = () => [...new Set(lines.flatMap(({ points }) => points.map(({ time }) => time)))].sort((a, b) => a - b);
/** @param {number} elo */
const signed = (elo) => (elo > 0 ? `+${elo}` : String(Math.round(elo) || 0).replace("-", "−"));

async function load() {
  const begun = ++loadsBegun;
  /** @type {(address: string) => Promise<Line | undefined>} */
  const loadLine = async (address) => {
    const old = lines.find((line) => line.address === address);
    const name = choices().find(({ value }) => value === address)?.text ?? old?.name ?? address;
    return ask("GET", `history/${address}`).then((points) => ({ address, name, points }), () => old);
  };
  const loaded = await Promise.all(shown().map(loadLine));
  if (begun !== loadsBegun) return;
  lines = loaded.filter((line) => line !== undefined);
  draw();
}

/** The position of a time, in per cent from the left. The last change leaves some room for its line. */
function across(/** @type {number} */ time) {
  const all = moments();
  const first = all[0];
  const span = Math.max(all[all.length - 1] - first, 1);
  return 2 + (90 * (time - first)) / span;
}

function eloAxis() {
  const elos = lines.flatMap(({ points }) => points.map(({ elo }) => elo));
  const low = Math.min(0, ...elos) - 20;
  const high = Math.max(0, ...elos) + 20;
  const gap = [10, 25, 50, 100, 250, 500].find((step) => (high - low) / step <= 5) ?? 1000;
  const ticks = [];
  for (let elo = Math.ceil(low / gap) * gap; elo <= high; elo += gap) ticks.push(elo);
  return { ticks, down: (/** @type {number} */ elo) => (100 * (high - elo)) / (high - low) };
}

function draw() {
  const all = moments();
  const moment = picked ?? all.at(-1) ?? 0;
  const slider = typed("history-moment", HTMLInputElement);
  slider.max = String(Math.max(all.length - 1, 0));
  slider.value = String(all.findLastIndex((time) => time <= moment));
  const legend = lines.map((line, index) => drawLegend(line, index, moment));
  const when = all.length > 0 ? `${picked === undefined ? "Since" : "On"} ${momentFormat.format(moment)}` : "Choose a bot.";
  slider.ariaValueText = [when, ...legend.map((item) => item.firstChild?.textContent)].join("; ");
  updateChildren(byId("history-when"), [new Text(when)]);
  updateChildren(byId("history-legend"), legend);
  updateChildren(byId("history-dates"), [...new Set([all[0], all[all.length - 1]].filter(Boolean).map((time) => momentFormat.format(time)))].map((date) => html("span", {}, date)));
  // Replacing the plot under a finger would end its touch, so it is updated too.
  updateChildren(byId("history-plot"), all.length > 0 ? drawPlot(moment) : []);
}

/** @param {number} moment */
function drawPlot(moment) {
  const { ticks, down } = eloAxis();
  const paths = [];
  const dots = [];
  for (const [index, { points }] of lines.entries()) {
    const series = `series-${index + 1}`;
    const steps = points.map(({ time, elo }, at) => (at === 0 ? `M${across(time)} ${down(elo)}` : `H${across(time)}V${down(elo)}`));
    if (steps.length > 0) paths.push(svg("path", { class: series, d: `${steps.join("")}H100` }));
    for (const { time, elo, isRestored } of points) {
      dots.push(html("i", { class: isRestored ? `${series} restored` : series, "data-style": `left:${across(time)}%;top:${down(elo)}%` }));
    }
  }
  const labels = ticks.map((elo) => html("span", { class: "tick", "data-style": `top:${down(elo)}%` }, signed(elo)));
  const rule = svg("path", { class: "moment", d: `M${across(moment)} 0V100` });
  return [...labels, svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, rule, ...paths), ...dots];
}

/** @type {(line: Line, index: number, moment: number) => HTMLElement} */
function drawLegend({ address, name, points }, index, moment) {
  const point = points.findLast(({ time }) => time <= moment);
  const value = point ? `version ${point.version}${point.isRestored ? " again" : ""}, ${signed(point.elo)}` : "had no rating yet";
  const text = html("span", {}, html("a", { href: `bots/${address}` }, name), ` ${value}`);
  return html("li", { class: `series-${index + 1}` }, text, html("button", { "data-remove": address, "aria-label": `Take ${name} off the chart` }, "×"));
}

/** @param {number} index Among the moments. */
function pick(index) {
  picked = index < moments().length - 1 ? moments()[index] : undefined;
  draw();
}

/** @param {PointerEvent} event */
function pickByPointer({ clientX }) {
  const { left, width } = byId("history-plot").getBoundingClientRect();
  const distances = moments().map((time) => Math.abs(across(time) - (100 * (clientX - left)) / width));
  pick(distances.indexOf(Math.min(...distances)));
}

/** @param {string[]} addresses */
function choose(addresses) {
  chosen = [...new Set(addresses)].slice(-MAX_LINES);
  load();
}

if (document.getElementById("history")) {
  const select = typed("history-choice", HTMLSelectElement);
  byId("history-add").addEventListener("click", () => select.value && choose([...shown(), select.value]));
  byId("history-legend").addEventListener("click", ({ target }) => {
    const address = target instanceof HTMLElement && target.dataset.remove;
    if (address) choose(shown().filter((other) => other !== address));
  });
  byId("history-moment").addEventListener("input", () => pick(typed("history-moment", HTMLInputElement).valueAsNumber));
  byId("history-plot").addEventListener("pointerdown", pickByPointer);
  byId("history-plot").addEventListener("pointermove", pickByPointer);
  document.addEventListener("updated", () => {
    timer ||= window.setTimeout(() => {
      timer = 0;
      load();
    }, LEAST_PAUSE_MS);
  });
  load();
}
