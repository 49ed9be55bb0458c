"""A small network that guesses where the ships lie on a classic board.

A ship lies along a row or a column. So each block looks along every row and every column, with the
same weights for all of them, and adds what it finds to each cell.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from referee_gym import Observation

Array = NDArray[np.float32]

SIDE = 10
CHANNELS = 16
BLOCKS = 3
# How far a layer sees each way: the length of the longest ship, less one.
REACH = 4
# For each two cells of a line, which of a layer's weights join them. The last is for none.
OFFSETS = np.subtract.outer(np.arange(SIDE), np.arange(SIDE))
JOINS = np.where(abs(OFFSETS) <= REACH, OFFSETS + REACH, 2 * REACH + 1)


def features(observations: Observation) -> Array:
    """For each cell: a 1, whether it is a miss, a hit or sunk, and the ships afloat by length."""
    count = len(observations)
    cells = np.zeros((count, SIDE, SIDE, CHANNELS), np.float32)
    cells[..., 0] = 1
    cells[..., 1:4] = observations[:, :300].reshape(count, 3, SIDE, SIDE).transpose(0, 2, 3, 1)
    cells[..., 4:8] = observations[:, None, None, 601:605]
    return cells


def as_matrix(weights: Array) -> Array:
    """A layer's weights as one matrix, which takes a whole line of cells at a time."""
    padded = np.concatenate([weights, np.zeros_like(weights[:1])])
    return padded[JOINS].transpose(0, 2, 1, 3).reshape(SIDE * CHANNELS, SIDE * CHANNELS)


def to_lines(cells: Array) -> Array:
    """Every row, and then every column."""
    return np.stack([cells, cells.swapaxes(1, 2)]).reshape(-1, SIDE * CHANNELS)


def from_lines(lines: Array) -> Array:
    """For each cell, the sum of what its row and its column have for it."""
    rows, columns = lines.reshape(2, -1, SIDE, SIDE, CHANNELS)
    cells: Array = rows + columns.swapaxes(1, 2)
    return cells


class Network:
    def __init__(self, weights: Array) -> None:
        """`weights` has two layers for each block."""
        self.blocks = [(as_matrix(first), as_matrix(second)) for first, second in weights]
        # What each block was given and what it made of that, which training needs.
        self.memory: list[tuple[Array, Array]] = []

    def scores(self, observations: Observation) -> Array:
        """For each cell, the log of the odds that a ship lies there."""
        cells = features(observations)
        self.memory = []
        for first, second in self.blocks:
            lines = to_lines(cells)
            hidden = np.maximum(lines @ first, 0)
            self.memory.append((lines, hidden))
            cells += from_lines(hidden @ second)
        return cells[..., -1].reshape(len(observations), -1)
