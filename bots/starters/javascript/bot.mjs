// A Battleship bot. It reads one JSON message a line, and answers each with one line.
//
// Stdout is for answers only. Log with console.error, and read that with
// `referee logs`. protocol.md describes every message.

import process from "node:process";
import { createInterface } from "node:readline";

/** @typedef {{ rows: number, columns: number, ships: { name: string, length: number }[] }} Rules */
/** @typedef {{ name: string, at: string, direction: "horizontal" | "vertical" }} Ship */

/**
 * EDIT 1: place a fleet for `rules.ships`, or leave it to the referee.
 * A ship is { name: "carrier", at: "A1", direction: "horizontal" }.
 * @type {(rules: Rules) => "random" | Ship[]}
 */
const place = () => "random";

/**
 * EDIT 2: choose a row and a column. A second parameter gets the lengths still to sink.
 * On the board, "." is not yet shot, "o" a miss, "x" a hit and "#" sunk.
 * @type {(board: string[], afloat: number[]) => number[]}
 */
const shoot = (board) => {
  const cells = board.flatMap((marks, row) => Array.from(marks, (_, column) => [row, column]));
  const unshot = cells.filter(([r, c]) => board[r][c] === ".");
  const besideAHit = unshot.filter(([r, c]) =>
    [board[r - 1]?.[c], board[r + 1]?.[c], board[r][c - 1], board[r][c + 1]].includes("x"),
  );
  const choices = besideAHit.length > 0 ? besideAHit : unshot;
  return choices[randomBelow(choices.length)];
};

let seed = 0n;

/**
 * Math.random takes no seed, so a run that used it could not be repeated.
 * @param {number} bound
 */
function randomBelow(bound) {
  seed = BigInt.asUintN(64, seed * 6364136223846793005n + 1442695040888963407n);
  return Number(seed >> 33n) % bound;
}

/** @type {Rules} */
let rules = { rows: 0, columns: 0, ships: [] };

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  let answer = {}; // For hello, end, and any message of a later version.
  if (message.type === "hello") {
    rules = message.rules;
  } else if (message.type === "place") {
    seed = BigInt(message.seed);
    answer = { ships: place(rules) };
  } else if (message.type === "shoot") {
    const [row, column] = shoot(message.board, message.afloat);
    answer = { shot: String.fromCharCode(65 + column) + (row + 1) };
  }
  process.stdout.write(JSON.stringify(answer) + "\n");
}
