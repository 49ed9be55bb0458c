"""Drawing what the agent knows of the enemy's waters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bot import MARKS, Observation

# An open cell, and then the marks in the order of their planes.
SYMBOLS = "." + MARKS.tobytes().decode()
COLOURS = np.array(
    [(22, 66, 110), (200, 215, 228), (240, 140, 40), (190, 40, 40), (235, 215, 90)], np.uint8
)
CELL_PIXELS = 24


def draw(
    observation: Observation, rules: dict[str, Any], mode: str | None
) -> str | NDArray[np.uint8] | None:
    rows: int = rules["rows"]
    columns: int = rules["columns"]
    planes = observation[: len(MARKS) * rows * columns].reshape(len(MARKS), rows, columns)
    kinds = np.where(planes.any(axis=0), planes.argmax(axis=0) + 1, 0)
    if mode == "ansi":
        lines = ["   " + " ".join(chr(ord("A") + column) for column in range(columns))]
        for number, row in enumerate(kinds, start=1):
            lines.append(f"{number:2} " + " ".join(SYMBOLS[kind] for kind in row))
        return "\n".join(lines) + "\n"
    if mode == "rgb_array":
        picture: NDArray[np.uint8] = COLOURS[kinds].repeat(CELL_PIXELS, 0).repeat(CELL_PIXELS, 1)
        picture[::CELL_PIXELS] = picture[:, ::CELL_PIXELS] = 0
        return picture
    return None
