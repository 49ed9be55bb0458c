"""Shoot-v0 and Duel-v0, one game at a time."""

import json
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from . import _core
from .arguments import RENDER_MODES, check_render_mode, core_seed, observation_space, to_json
from .bot import Observation
from .drawing import draw


class BattleshipEnv(gymnasium.Env[Observation, SupportsIndex], EzPickle):
    """An action is `row * columns + column`. One that was shot already loses the game."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(self, render_mode: str | None, arguments: dict[str, Any]) -> None:
        self.render_mode = check_render_mode(render_mode)
        self._game = _core.Game(to_json(arguments))
        self.rules: dict[str, Any] = json.loads(self._game.rules())
        self.observation_space = observation_space(self.rules)
        self.action_space = spaces.Discrete(self.rules["rows"] * self.rules["columns"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"fleet": ships}` sets the fleet to sink, written as in the protocol."""
        super().reset(seed=seed)
        ships = (options or {}).get("fleet")
        fleet = None if ships is None else to_json({"ships": ships})
        return self._game.reset(core_seed(seed), fleet), {}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        return self._game.step(action)

    def action_masks(self) -> NDArray[np.bool_]:
        """The cells that are not yet shot."""
        return self._game.action_mask()

    def message(self) -> dict[str, Any]:
        """The `shoot` message that a bot would have been sent, but for its time."""
        message: dict[str, Any] = json.loads(self._game.message())
        del message["time_ms"]
        return message

    def render(self) -> Any:
        return draw(self._game.observation(), self.rules, self.render_mode)


class ShootEnv(BattleshipEnv):
    """Sink a fleet in few shots. Each shot's reward is -1."""

    def __init__(
        self,
        *,
        fleets: str = "uniform",
        games: int = 100,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        EzPickle.__init__(self, fleets=fleets, games=games, render_mode=render_mode, **rules)
        super().__init__(render_mode, {**rules, "fleets": fleets, "games": games})


class DuelEnv(BattleshipEnv):
    """Whole games against a builtin. The reward is 1 for a win, and -1 for a loss."""

    def __init__(
        self,
        *,
        opponent: str = "admiral",
        games: int = 100,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        EzPickle.__init__(self, opponent=opponent, games=games, render_mode=render_mode, **rules)
        super().__init__(render_mode, {**rules, "opponent": opponent, "games": games})
