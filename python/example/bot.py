"""Shoots the open cell that the network finds likeliest to hold a ship."""

import numpy as np
from network import Network
from referee_gym import Observation, action_mask, serve

network = Network(np.load("weights.npy"))


def policy(observation: Observation) -> int:
    scores = network.scores(observation[None])[0]
    return int(np.where(action_mask(observation), scores, -np.inf).argmax())


serve(policy)
