"""Shoot-v0 and Duel-v0, many at a time, stepped in Rust."""

import json
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _core
from .arguments import RENDER_MODES, check_render_mode, core_seed, observation_space, to_json
from .bot import Observation
from .drawing import draw

MAX_ENVS = 100_000
USE_SYNC = "for that, give vectorization_mode='sync'"


class BattleshipVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """It plays the same games as that many single environments do in a SyncVectorEnv."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(self, num_envs: int, render_mode: str | None, arguments: dict[str, Any]) -> None:
        if not 1 <= num_envs <= MAX_ENVS:
            raise ValueError(f"num_envs: give 1 to {MAX_ENVS:,}, not {num_envs}")
        if unknown := arguments.keys() & {"max_episode_steps", "autoreset_mode"}:
            raise ValueError(f"this vector takes no {unknown.pop()}: {USE_SYNC}")
        self.num_envs = num_envs
        self.render_mode = check_render_mode(render_mode)
        self._games = _core.Games(to_json(arguments), num_envs)
        self.rules: dict[str, Any] = json.loads(self._games.rules())
        self.single_observation_space = observation_space(self.rules)
        self.single_action_space = spaces.Discrete(self.rules["rows"] * self.rules["columns"])
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """One seed gives the environments that seed and the next ones."""
        if options:
            raise ValueError(f"this vector takes no options: {USE_SYNC}")
        seeds: Sequence[int | None]
        if isinstance(seed, Sequence):
            seeds = seed
        else:
            super().reset(seed=seed)
            seeds = [None] * self.num_envs if seed is None else range(seed, seed + self.num_envs)
        if len(seeds) != self.num_envs:
            raise ValueError(f"seed: give one, or {self.num_envs} of them, not {len(seeds)}")
        self._games.reset([core_seed(each) for each in seeds])
        return self._games.observations(), {}

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            found = f"{given.dtype} in the shape {given.shape}"
            raise ValueError(f"actions: give {self.num_envs} whole numbers, not {found}")
        return self._games.step(np.ascontiguousarray(given, np.int64))

    def action_masks(self) -> NDArray[np.bool_]:
        """For each environment, the cells that are not yet shot."""
        return self._games.action_masks()

    def __getstate__(self) -> NoReturn:
        raise TypeError(f"this vector cannot be copied or pickled: {USE_SYNC}")

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(
            draw(each, self.rules, self.render_mode) for each in self._games.observations()
        )


class ShootVectorEnv(BattleshipVectorEnv):
    def __init__(
        self,
        num_envs: int = 1,
        *,
        fleets: str = "uniform",
        games: int = 100,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        super().__init__(num_envs, render_mode, {**rules, "fleets": fleets, "games": games})


class DuelVectorEnv(BattleshipVectorEnv):
    def __init__(
        self,
        num_envs: int = 1,
        *,
        opponent: str = "admiral",
        games: int = 100,
        render_mode: str | None = None,
        **rules: Any,
    ) -> None:
        super().__init__(num_envs, render_mode, {**rules, "opponent": opponent, "games": games})
