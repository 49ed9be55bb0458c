"""Steps a second with random legal shots, beside POPGym's Battleship. Run it on an idle core."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from popgym.envs.battleship import Battleship  # type: ignore[import-untyped]

ROUNDS = 9
GAMES = 500
ENVS = 1024
VECTOR_STEPS = 1000
rng = np.random.default_rng(1)


def orders(count: int) -> NDArray[np.int64]:
    """For each game, the order of its shots. They are drawn before the clock starts."""
    return rng.permuted(np.tile(np.arange(100), (count, 1)), axis=1)


def one_at_a_time(env: Any, as_action: Callable[[int], Any]) -> float:
    games = [[as_action(cell) for cell in order] for order in orders(GAMES).tolist()]
    steps = 0
    began = time.perf_counter()
    for actions in games:
        env.reset()
        for action in actions:
            steps += 1
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                break
    return steps / (time.perf_counter() - began)


def as_vector() -> float:
    envs = gymnasium.make_vec("referee_gym:Shoot-v0", num_envs=ENVS)
    order = orders(ENVS)
    # A game has at most 100 shots, so going round and round an order repeats none within it.
    actions = [np.ascontiguousarray(order[:, step % 100]) for step in range(VECTOR_STEPS)]
    envs.reset()
    shots = 0.0
    began = time.perf_counter()
    for action in actions:
        # A step that only begins a new game has no reward, and is not counted.
        shots -= envs.step(action)[1].sum()
    return shots / (time.perf_counter() - began)


def main() -> None:
    shoot = gymnasium.make("referee_gym:Shoot-v0").unwrapped
    peer = Battleship(board_size=10, ship_sizes=[2, 3, 3, 4, 5])
    rounds = [
        (one_at_a_time(peer, lambda cell: divmod(cell, 10)), one_at_a_time(shoot, int), as_vector())
        for _ in range(ROUNDS)
    ]
    for index, name in enumerate(["POPGym", "one Shoot-v0", f"{ENVS:,} as a vector"]):
        rate = statistics.median(rates[index] for rates in rounds)
        ratio = statistics.median(rates[index] / rates[0] for rates in rounds)
        print(f"{name}: {rate:,.0f} steps a second, {ratio:.1f} times POPGym's")


if __name__ == "__main__":
    main()
