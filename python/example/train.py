"""Trains a bot from nothing, with numpy alone: python train.py FOLDER [--seconds 600]

The network plays, is shown each fleet when its game ends, and learns to guess that from what it had
seen. Then it plays again.
"""

import argparse
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import numpy as np
import referee_gym.bot
from network import BLOCKS, CHANNELS, JOINS, REACH, SIDE, Array, Network, from_lines, to_lines
from referee_gym import Observation, action_mask

ENVS = 256
STEPS_A_ROUND = 40
BATCH = 48
LEARNING_RATE = 0.003
rng = np.random.default_rng(1)


def play(weights: Array) -> Iterator[tuple[Observation, Array, float]]:
    """Yields, round after round, observations with where the ships lay, and the shots a game."""
    envs = gymnasium.make_vec("referee_gym:Shoot-v0", num_envs=ENVS)
    observations, _ = envs.reset(seed=1)
    games: list[list[Observation]] = [[each] for each in observations]
    while True:
        network = Network(weights)
        seen: list[Observation] = []
        ships: list[Array] = []
        shots: list[int] = []
        for _ in range(STEPS_A_ROUND):
            scores = np.where(action_mask(observations), network.scores(observations), -np.inf)
            observations, _, ended, _, info = envs.step(scores.argmax(axis=1))
            for index, game in enumerate(games):
                if ended[index]:
                    seen += game
                    ships += [info["ships"][index]] * len(game)
                    shots.append(info["shots"][index])
                    game.clear()
                else:
                    game.append(observations[index].copy())
        if shots:
            yield np.array(seen), np.array(ships, np.float32), float(np.mean(shots))


def gradient(weights: Array, observations: Observation, ships: Array) -> Array:
    """That of the cross-entropy between the guess and the truth, over the open cells."""
    network = Network(weights)
    chances = 0.5 + 0.5 * np.tanh(network.scores(observations) / 2)
    error = np.zeros((len(observations), SIDE, SIDE, CHANNELS), np.float32)
    error[..., -1] = ((chances - ships) * action_mask(observations)).reshape(-1, SIDE, SIDE)
    result = np.zeros_like(weights)
    for block in reversed(range(BLOCKS)):
        first, second = network.blocks[block]
        lines, hidden = network.memory[block]
        output_error = to_lines(error)
        hidden_error = (output_error @ second.T) * (hidden > 0)
        result[block] = as_weights(lines.T @ hidden_error), as_weights(hidden.T @ output_error)
        if block > 0:
            error += from_lines(hidden_error @ first.T)
    result /= len(observations)
    return result


def as_weights(matrix: Array) -> Array:
    """A weight stands at several places of its matrix, so its gradient is the sum of theirs."""
    by_cells = matrix.reshape(SIDE, CHANNELS, SIDE, CHANNELS).transpose(0, 2, 1, 3)
    return np.array([by_cells[JOINS == join].sum(axis=0) for join in range(2 * REACH + 1)])


def train(seconds: float) -> Array:
    """It uses Adam, with a rate that falls to 0 as the time runs out."""
    weights = rng.normal(0, 0.1, (BLOCKS, 2, 2 * REACH + 1, CHANNELS, CHANNELS)).astype(np.float32)
    weights[:, 1] /= 10
    mean = np.zeros_like(weights)
    square = np.ones_like(weights)
    began = time.monotonic()
    for observations, ships, shots in play(weights):
        print(f"{time.monotonic() - began:4.0f} s: {shots:.1f} shots a game", flush=True)
        order = rng.permutation(len(observations))
        for start in range(0, len(order), BATCH):
            share_left = 1 - (time.monotonic() - began) / seconds
            if share_left <= 0:
                return weights
            batch = order[start : start + BATCH]
            step = gradient(weights, observations[batch], ships[batch])
            mean += 0.1 * (step - mean)
            square += 0.01 * (step * step - square)
            weights -= LEARNING_RATE * share_left * mean / (np.sqrt(square) + 1e-6)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a bot, and write it into a new folder.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    if folder.exists():
        parser.error(f"{folder} exists: name a new folder")

    weights = train(arguments.seconds)
    folder.mkdir(parents=True)
    np.save(folder / "weights.npy", weights)
    for name in ["bot.py", "network.py"]:
        shutil.copy(Path(__file__).with_name(name), folder)
    shutil.copy(referee_gym.bot.__file__, folder / "referee_gym.py")
    (folder / "bot.toml").write_text('command = "python3 bot.py"\ninclude = ["weights.npy"]\n')


if __name__ == "__main__":
    main()
