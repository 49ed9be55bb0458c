"""The environments, against Gymnasium's conventions."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from referee_gym import action_mask

SHOOT = "referee_gym:Shoot-v0"
DUEL = "referee_gym:Duel-v0"
KINDS = [
    (SHOOT, {}),
    (SHOOT, {"preset": "salvo", "fleets": "admiral", "games": 2}),
    (SHOOT, {"rows": 4, "columns": 7, "ships": [3, 1], "fleets": "edge", "reveal_fleets": False}),
    (DUEL, {"size": 5, "games": 3}),
    (DUEL, {"size": 2, "ships": [1], "extra_shot_on_hit": True, "opponent": "hunt"}),
]


def sweep(env):
    """Shoots the first open cell until the game ends. Returns the rewards, and the last info."""
    rewards = []
    while True:
        _, reward, ended, _, info = env.step(env.unwrapped.action_masks().argmax())
        rewards.append(reward)
        if ended:
            return rewards, info


@pytest.mark.parametrize(("name", "arguments"), KINDS)
@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it(name, arguments):
    check_env(gymnasium.make(name, **arguments).unwrapped)


@pytest.mark.parametrize(("name", "arguments"), KINDS)
def test_a_copy_goes_on_as_the_original_does(name, arguments):
    def future(env):
        return [sweep(env), env.reset(), sweep(env), env.reset()]

    env = gymnasium.make(name, **arguments)
    env.reset(seed=1)
    for _ in range(7):
        if env.step(env.unwrapped.action_masks().argmax())[2]:
            env.reset()
        copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        np.testing.assert_equal([future(each) for each in copies], [future(env)] * 2)


def test_a_mask_is_never_empty_and_needs_a_whole_observation():
    env = gymnasium.make(SHOOT, size=2, ships=[2, 2])
    env.reset(seed=1)
    observation = [env.step(cell) for cell in range(4)][-1][0]
    assert action_mask(observation).all() and env.unwrapped.action_masks().all()
    for changed in [observation[:24], observation - 0.5]:
        with pytest.raises(ValueError, match="whole observations"):
            action_mask(changed)


@pytest.mark.parametrize(("name", "arguments"), KINDS)
def test_the_vector_plays_what_single_environments_play(name, arguments):
    quick, plain = (
        gymnasium.make_vec(name, 5, vectorization_mode=mode, render_mode="ansi", **arguments)
        for mode in ["vector_entry_point", "sync"]
    )
    observations, _ = quick.reset(seed=2**64 - 2)
    assert np.array_equal(observations, plain.reset(seed=2**64 - 2)[0])
    rng = np.random.default_rng(1)
    ended = 0
    for _ in range(400):
        masks = quick.action_masks()
        assert np.array_equal(masks, plain.call("action_masks"))
        assert np.array_equal(masks, action_mask(observations))
        # One action in a hundred may be illegal.
        actions = (rng.random(masks.shape) + masks * (rng.random((5, 1)) > 0.01)).argmax(axis=1)
        *ours, our_info = quick.step(actions)
        *theirs, their_info = plain.step(actions)
        np.testing.assert_equal((ours, our_info), (theirs, their_info))
        observations = ours[0]
        assert observations in quick.observation_space
        ended += ours[2].sum()
    assert ended > 10 and quick.render() == plain.render()


def test_the_return_is_minus_the_shots_and_the_end_shows_the_ships():
    env = gymnasium.make(SHOOT, render_mode="ansi", rows=2, columns=3, ships=[2])
    env.reset(options={"fleet": [{"name": "ship-1", "at": "B1", "direction": "vertical"}]})
    rewards, info = sweep(env)
    assert rewards == [-1] * 5 and info["shots"] == 5 and not info["illegal"]
    assert info["ships"].nonzero()[0].tolist() == [1, 4]
    assert env.render() == "   A B C\n 1 o x o\n 2 o # .\n"


@pytest.mark.parametrize(("name", "total"), [(SHOOT, -101), (DUEL, -1)])
def test_a_cell_that_was_shot_loses_the_game(name, total):
    env = gymnasium.make(name)
    env.reset(seed=1)
    first = env.step(7)[1]
    _, second, ended, truncated, info = env.step(7)
    assert (first + second, ended, truncated, info["illegal"]) == (total, True, False, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(8)


def test_a_builtin_remembers_through_a_match_and_no_longer():
    def mean_shots(games):
        env = gymnasium.make(SHOOT, fleets="admiral", games=games)
        env.reset(seed=1)
        shots = []
        for _ in range(60):
            shots.append(sweep(env)[1]["shots"])
            env.reset()
        return np.mean(shots[30:])

    # A shooter that always sweeps the board is easy to hide from, once that is known.
    assert mean_shots(games=100) > mean_shots(games=1) + 3


def test_the_first_shot_alternates_in_any_thread():
    env = gymnasium.make(DUEL, opponent="hunt")
    with ThreadPoolExecutor() as pool:
        firsts = [env.reset(seed=1)[0], *(pool.submit(env.reset).result()[0] for _ in range(3))]
    assert [first[500:600].any() for first in firsts] == [False, True, False, True]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        (SHOOT, {"colums": 5}, 'no rule named "colums"'),
        (SHOOT, {"rows": 99}, "2 to 26 rows"),
        (SHOOT, {"size": -1}, "size: "),
        (SHOOT, {"ships": "5,4"}, "list of lengths"),
        (SHOOT, {"ships": [10**12]}, "has length"),
        (SHOOT, {"announce": "all"}, "announce: unknown variant"),
        (SHOOT, {"preset": "salvo", "extra_shot_on_hit": True}, "cannot be combined"),
        (SHOOT, {"size": 3, "ships": [3, 3, 3], "fleets": "apart"}, "no room"),
        (SHOOT, {"fleets": "corner"}, "choose among uniform"),
        (SHOOT, {"opponent": "hunt"}, "for Duel-v0"),
        (DUEL, {"opponent": "nobody"}, "choose among random"),
        (DUEL, {"games": 0}, "1 or more"),
    ],
)
def test_a_bad_argument_is_named(name, arguments, words):
    for make in [gymnasium.make, gymnasium.make_vec]:
        with pytest.raises(ValueError, match=words):
            make(name, **arguments)


def test_a_bad_action_changes_nothing():
    envs = gymnasium.make_vec(SHOOT, 2)
    envs.reset(seed=1)
    for actions in [[0, 100], [0, -1], [0], [0.0, 1.0]]:
        with pytest.raises(ValueError, match="action"):
            envs.step(actions)
    assert envs.action_masks().all()
    env = gymnasium.make(SHOOT)
    env.reset()
    with pytest.raises(ValueError, match="from 0 to 99"):
        env.step(100)
    with pytest.raises(TypeError, match="one whole number"):
        env.step("A1")
    with pytest.raises(ValueError, match="'flet' is unknown"):
        env.reset(options={"flet": []})
