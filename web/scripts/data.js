// The embedded data, as cards.rs and replay.rs write it. A bot is its key in `names`, a side is 0 for the bot
// that shot first, and a cell is row * columns + column.

import { byId } from "./dom.js";

/**
 * @typedef {object} Run
 * @property {number} rows
 * @property {number} columns
 * @property {{ name: string, length: number }[]} ships
 * @property {number} earlyShots How many of a game's shots count as its opening.
 * @property {{ from: number, width: number, count: number }} bins The bins that all histograms share, in shots.
 * @property {Record<number, string>} names On the site, more are added as games are fetched.
 * @property {Record<number, string>} shortNames Different bots still look different in these.
 * @property {Card[]} cards Best first.
 */

/**
 * @typedef {object} Card
 * @property {number} bot
 * @property {number} rank
 * @property {number} wins
 * @property {number} losses
 * @property {number} forfeits
 * @property {string | null} elo
 * @property {string | null} shotsPerWin
 * @property {string | null} timePerMove
 * @property {boolean} hasCharts Whether any of its games could be counted for them.
 * @property {number[]} histogram Wins by sinking, in each bin.
 * @property {Heat} fleets
 * @property {Heat} openings
 * @property {[reason: string, count: number, firstGame: number | null][]} faults
 * @property {[bot: number, wins: number, games: number][]} opponents Best first; in a huge field, only the best.
 * @property {number} opponentsMet
 * @property {[title: string, figure: string][]} standing What its rank rests on, unless that is Elo.
 * @property {Stage[]} stages Its result in each stage of a Swiss.
 */

/**
 * @typedef {object} Stage
 * @property {number} stage
 * @property {number | null} match Null for a bye, as is the opponent.
 * @property {number | null} opponent
 * @property {number[]} wins Its own, and the opponent's.
 * @property {number} points
 */

/**
 * @typedef {object} Heat
 * @property {number} games
 * @property {number} peak The number of games in which the most frequent cell was chosen.
 * @property {string} levels A digit for each cell, relative to the peak.
 */

/**
 * @typedef {object} Game
 * @property {number} id
 * @property {number} match
 * @property {number} game Its number in the match.
 * @property {string} [stage] What its match is called in a Swiss or a knockout.
 * @property {number[]} bots The bot on each side.
 * @property {number | null} winner The side that won.
 * @property {string} outcome
 * @property {string[]} fleets Each side's fleet, packed; see `shipsOf`.
 * @property {string} shots See `shotsOf`.
 * @property {Fault[]} [faults]
 * @property {Passage[]} [log]
 * @property {boolean} [logLeftOut]
 * @property {Record<number, string>} [heat] By the index of a shot: how much its bot liked each cell, from 0 to 9.
 * @property {ShotChances[]} [chances] For each shot. A report has them for some games, and the site fetches them.
 */

/** @typedef {{ levels: string, words: string, poor: boolean }} ShotChances */
/** @typedef {{ by: number, reason: string, description: string, evidence?: [label: string, quote: string][] }} Fault */
/** @typedef {{ by: number, step: number, moment: string, stream: string, text: string }} Passage */
/** @typedef {{ by: number, cell: number, result: string }} Shot */
/** @typedef {{ name: string, length: number, cell: number, isVertical: boolean, sunkAt: number }} Ship */

/** @type {Run} */
export const run = JSON.parse(byId("run-data").textContent);

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** @param {string} packed Numbers of two digits each. */
function unpack(packed) {
  const digit = (/** @type {number} */ at) => DIGITS.indexOf(packed[at]);
  return Array.from({ length: packed.length / 2 }, (_, at) => digit(2 * at) * DIGITS.length + digit(2 * at + 1));
}

/** @type {(heat: Heat) => number[]} For each cell, from 0 to 1 at the peak. */
export const levelsOf = (heat) => Array.from(heat.levels, (digit) => DIGITS.indexOf(digit) / (DIGITS.length - 1));

/** @type {(game: Game) => Shot[]} */
export const shotsOf = (game) =>
  unpack(game.shots).map((code) => ({
    cell: Math.floor(code / 6),
    by: Math.floor(code / 3) % 2,
    result: ["miss", "hit", "sunk"][code % 3],
  }));

/**
 * A ship's `sunkAt` is the number of shots after which it is sunk.
 * @type {(game: Game, side: number) => Ship[]}
 */
export function shipsOf(game, side) {
  const codes = unpack(game.fleets[side]);
  return run.ships.slice(0, codes.length / 2).map((ship, index) => ({
    ...ship,
    cell: Math.floor(codes[2 * index] / 2),
    isVertical: codes[2 * index] % 2 === 1,
    sunkAt: codes[2 * index + 1] || Infinity,
  }));
}

/** @param {number} cell */
export const positionOf = (cell) => ({ x: cell % run.columns, y: Math.floor(cell / run.columns) });

/** @param {number} column */
export const columnName = (column) => String.fromCharCode(65 + column);

/** @param {number} cell */
export const cellName = (cell) => columnName(positionOf(cell).x) + (positionOf(cell).y + 1);
