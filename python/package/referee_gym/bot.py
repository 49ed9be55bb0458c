"""Plays a trained policy as a bot for referee.

This file stands alone and needs only numpy. In a bot's folder it is named referee_gym.py.
"""

from __future__ import annotations

import contextlib
import json
import operator
import random
import sys
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

Observation = NDArray[np.int8]

# An observation has these planes, each with a number for every cell, row by row.
MISS, HIT, SUNK, PENDING, NAMED_LENGTH, INCOMING = range(6)
PLANES = 6
# Then it counts the ships afloat of each length up to this, and ends with the shots left.
MAX_LENGTH = 26

MARKS = np.frombuffer(b"ox#?", np.uint8)
INCOMING_LEVELS = {"miss": 1, "hit": 2, "sunk": 3}


def observe(message: Mapping[str, Any] | str | bytes) -> Observation:
    """A `shoot` message, as its line or as what json.loads gives, as the environments show it."""
    shoot: Mapping[str, Any] = json.loads(message) if isinstance(message, (str, bytes)) else message
    if shoot.get("type", "shoot") != "shoot":
        raise ValueError(f"only a shoot message can be observed, and this is {shoot['type']}")
    board = shoot["board"]
    columns = len(board[0])
    cells = len(board) * columns

    def index(report: Mapping[str, Any]) -> int:
        name: str = report["cell"]
        return (int(name[1:]) - 1) * columns + ord(name[0]) - ord("A")

    observation = np.zeros(PLANES * cells + MAX_LENGTH + 1, np.int8)
    planes = observation[: PLANES * cells].reshape(PLANES, cells)
    planes[: len(MARKS)] = np.frombuffer("".join(board).encode(), np.uint8) == MARKS[:, None]
    for report in shoot["results"]:
        planes[NAMED_LENGTH, index(report)] = report.get("length", 0)
    for report in shoot["incoming"]:
        planes[INCOMING, index(report)] = INCOMING_LEVELS[report["result"]]
    for length in shoot["afloat"]:
        observation[PLANES * cells + length - 1] += 1
    observation[-1] = shoot["shots_left"]
    return observation


def action_mask(observation: Observation) -> NDArray[np.bool_]:
    """The cells that are not yet shot, for one observation or for a batch of them.

    A full board allows them all, as a policy cannot choose among none.
    """
    values = np.asarray(observation)
    cells, rest = divmod(values.shape[-1] - MAX_LENGTH - 1, PLANES)
    marks = values[..., : len(MARKS) * cells]
    if cells < 1 or rest or (marks * marks != marks).any():
        raise ValueError("action_mask needs whole observations, neither cut nor normalised")
    is_shot = marks.reshape(*values.shape[:-1], len(MARKS), cells).any(axis=-2)
    return np.asarray(~is_shot | is_shot.all(axis=-1, keepdims=True))


def serve(policy: Callable[[Observation], SupportsIndex]) -> None:
    """Plays on stdin and stdout until the input ends. What the policy prints goes to its log.

    The referee places its ships. `random` and `numpy.random` are seeded for each game.
    """
    answers = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        for line in sys.stdin:
            message = json.loads(line)
            answer = {}
            if message["type"] == "place":
                random.seed(message["seed"])
                np.random.seed(message["seed"] % 2**32)
                answer = {"ships": "random"}
            elif message["type"] == "shoot":
                answer = {"shot": _cell_name(policy(observe(message)), message["board"])}
            print(json.dumps(answer), file=answers, flush=True)


def whole_number(action: SupportsIndex) -> int:
    try:
        return operator.index(action)
    except TypeError:
        problem = f"an action is one whole number, row * columns + column, and not {action!r}"
        raise TypeError(problem) from None


def _cell_name(action: SupportsIndex, board: list[str]) -> str:
    row, column = divmod(whole_number(action), len(board[0]))
    if not 0 <= row < len(board):
        last = len(board) * len(board[0]) - 1
        raise ValueError(f"the policy chose {action}, but an action is from 0 to {last}")
    return chr(ord("A") + column) + str(row + 1)


if __name__ == "__main__":
    sys.exit("This folder's referee_gym.py hides the installed package. Work in another folder.")
