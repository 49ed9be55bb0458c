// A bot that logs its argument at every message, and in the second game of a match gives it as its third shot.

import { createInterface } from "node:readline";

const text = process.argv[2];
let [game, shots] = [0, 0];

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  let answer = {};
  if (message.type === "place") {
    [game, shots] = [message.game, 0];
    answer = { ships: "random" };
  } else if (message.type === "shoot") {
    /** @type {string[]} */
    const board = message.board;
    const row = board.findIndex((marks) => marks.includes("."));
    shots += 1;
    answer = { shot: game === 2 && shots === 3 ? text : String.fromCharCode(65 + board[row].indexOf(".")) + (row + 1) };
  }
  console.error(`${message.type} ${shots} ${text}`);
  console.log(JSON.stringify(answer));
}
