"""What one environment and a vector of them both make of their arguments."""

import json
from typing import Any

import numpy as np
from gymnasium import spaces

from .bot import INCOMING, INCOMING_LEVELS, MAX_LENGTH, NAMED_LENGTH, PLANES, Observation

RENDER_MODES = ["ansi", "rgb_array"]


def to_json(arguments: dict[str, Any]) -> str:
    def plain(value: object) -> Any:
        if isinstance(value, (np.generic, np.ndarray)):
            return value.tolist()
        raise TypeError(f"{value!r} cannot be an argument: give a number, a text or a list")

    return json.dumps(arguments, default=plain)


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"render_mode: {mode!r} is unknown; choose among {RENDER_MODES}")
    return mode


def core_seed(seed: int | None) -> int | None:
    """Gymnasium allows a seed of any size."""
    return None if seed is None else seed % 2**64


def observation_space(rules: dict[str, Any]) -> spaces.Space[Observation]:
    ships = len(rules["ships"])
    planes = np.ones((PLANES, rules["rows"] * rules["columns"]))
    planes[NAMED_LENGTH] = max(ship["length"] for ship in rules["ships"])
    planes[INCOMING] = max(INCOMING_LEVELS.values())
    high = np.concatenate([planes.ravel(), np.full(MAX_LENGTH + 1, ships)]).astype(np.int8)
    return spaces.Box(np.zeros_like(high), high, dtype=np.int8)
