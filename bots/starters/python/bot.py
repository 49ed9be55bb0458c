"""A Battleship bot. It reads one JSON message a line, and answers each with one line.

Stdout is for answers only. Log with print(..., file=sys.stderr), and read that
with `referee logs`. protocol.md describes every message.
"""

from __future__ import annotations

import json
import random
import sys
from typing import Any

Message = dict[str, Any]

# How much `shoot` liked each row and column. Replays draw it over the board.
heat: dict[tuple[int, int], float] = {}


def place(rules: Message) -> str | list[Message]:
    """EDIT 1: place a fleet for rules["ships"], or leave it to the referee.

    A ship is {"name": "carrier", "at": "A1", "direction": "horizontal"}.
    """
    return "random"


def shoot(board: list[str], afloat: list[int]) -> tuple[int, int]:
    """EDIT 2: choose a row and a column. `afloat` has the lengths still to sink.

    On the board, "." is not yet shot, "o" a miss, "x" a hit and "#" sunk.
    """
    marks = {(r, c): mark for r, row in enumerate(board) for c, mark in enumerate(row)}
    unshot = [cell for cell, mark in marks.items() if mark == "."]
    beside_a_hit = [
        (r, c)
        for r, c in unshot
        if "x" in map(marks.get, [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)])
    ]
    choices = beside_a_hit or unshot
    heat.update(dict.fromkeys(choices, 1.0))
    return random.choice(choices)


def main() -> None:
    rules: Message = {}
    wants_heat = False
    for line in sys.stdin:
        message = json.loads(line)
        answer: Message = {}  # For hello, end, and any message of a later version.
        if message["type"] == "hello":
            rules = message["rules"]
            wants_heat = message.get("want_heat", False)
        elif message["type"] == "place":
            random.seed(message["seed"])  # So that a run can be repeated.
            answer = {"ships": place(rules)}
        elif message["type"] == "shoot":
            heat.clear()
            row, column = shoot(message["board"], message["afloat"])
            answer = {"shot": f"{chr(ord('A') + column)}{row + 1}"}
            if wants_heat:
                answer["heat"] = [
                    [heat.get((r, c), 0) for c in range(rules["columns"])]
                    for r in range(rules["rows"])
                ]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
