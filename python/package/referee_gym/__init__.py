"""Gymnasium environments for Battleship, on the rules and the bots of referee."""

import gymnasium

from .bot import Observation, action_mask, observe, serve
from .envs import DuelEnv, ShootEnv
from .vector import DuelVectorEnv, ShootVectorEnv

__all__ = [
    "DuelEnv",
    "DuelVectorEnv",
    "Observation",
    "ShootEnv",
    "ShootVectorEnv",
    "action_mask",
    "observe",
    "serve",
]

gymnasium.register(
    "Shoot-v0",
    entry_point="referee_gym:ShootEnv",
    vector_entry_point="referee_gym:ShootVectorEnv",
)
gymnasium.register(
    "Duel-v0",
    entry_point="referee_gym:DuelEnv",
    vector_entry_point="referee_gym:DuelVectorEnv",
)
