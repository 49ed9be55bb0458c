"""Shoot-v0 and Duel-v0, one game at a time."""

import copy
import json
from typing import Any, NamedTuple, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _core
from .arguments import RENDER_MODES, check_render_mode, core_seed, observation_space, to_json
from .bot import Observation, whole_number
from .drawing import draw


class Episode(NamedTuple):
    seed: int | None
    fleet: str | None
    actions: list[int]


class BattleshipEnv(gymnasium.Env[Observation, SupportsIndex]):
    """An action is `row * columns + column`. One that was shot already loses the game."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012

    def __init__(self, render_mode: str | None, arguments: dict[str, Any]) -> None:
        self.render_mode = check_render_mode(render_mode)
        self._arguments = to_json(arguments)
        self._game = _core.Game(self._arguments)
        # A copy is made by playing these games again, from this state of the generator.
        self._checkpoint = self._game.checkpoint()
        self._episodes: list[Episode] = []
        self.rules: dict[str, Any] = json.loads(self._game.rules())
        self.observation_space = observation_space(self.rules)
        self.action_space = spaces.Discrete(self.rules["rows"] * self.rules["columns"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"fleet": ships}` sets the fleet to sink, written as in the protocol."""
        super().reset(seed=seed)
        if unknown := set(options or {}) - {"fleet"}:
            raise ValueError(f"options: {unknown.pop()!r} is unknown; the only one is 'fleet'")
        ships = (options or {}).get("fleet")
        fleet = None if ships is None else to_json({"ships": ships})
        checkpoint = self._game.checkpoint()
        observation = self._game.reset(core_seed(seed), fleet)
        if checkpoint or seed is not None:
            self._checkpoint = checkpoint
            self._episodes = []
        self._episodes.append(Episode(core_seed(seed), fleet, []))
        return observation, {}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        number = whole_number(action)
        result = self._game.step(number)
        self._episodes[-1].actions.append(number)
        return result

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

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_game"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _episodes=copy.deepcopy(state["_episodes"]))
        self._game = _core.Game(self._arguments)
        if self._checkpoint:
            self._game.restore(self._checkpoint)
        for episode in self._episodes:
            self._game.reset(episode.seed, episode.fleet)
            for action in episode.actions:
                self._game.step(action)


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
        super().__init__(render_mode, {**rules, "opponent": opponent, "games": games})
