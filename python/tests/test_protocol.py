"""What an agent sees is what a bot is told. REFEREE names the built referee."""

import json
import os
import shlex
import subprocess
import sys
import tempfile

import gymnasium
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from referee_gym import observe

REFEREE = os.environ["REFEREE"]


@st.composite
def any_rules(draw):
    turns = draw(st.sampled_from(["plain", "salvo", "extra"]))
    return {
        "rows": draw(st.integers(5, 12)),
        "columns": draw(st.integers(5, 12)),
        "ships": draw(st.lists(st.integers(1, 3), min_size=1, max_size=4)),
        "touching": draw(st.sampled_from(["allowed", "corners", "never"])),
        "announce": draw(st.sampled_from(["none", "sunk", "wreck", "hits"])),
        "salvo": turns == "salvo",
        "extra_shot_on_hit": turns == "extra",
    }


def referee(folder, arguments):
    command = [REFEREE, *shlex.split(arguments)]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def action_of(cell, columns):
    return (int(cell[1:]) - 1) * columns + ord(cell[0]) - ord("A")


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(any_rules(), st.integers(0, 1000))
def test_an_observation_is_that_of_the_line_that_the_real_referee_sent(rules, seed):
    values = {key: json.dumps(value, separators=(",", ":")) for key, value in rules.items()}
    flags = [f"--{key.replace('_', '-')}={value.strip('[]')}" for key, value in values.items()]
    with tempfile.TemporaryDirectory() as folder:
        referee(folder, f"bench hunt --games 1 --seed {seed} --out run.db {' '.join(flags)}")
        game = json.loads(referee(folder, "export run.db"))
        sent = referee(folder, "rerun run.db --game 1 --bot hunt --input").splitlines()
    lines = [line for line in sent if json.loads(line)["type"] == "shoot"]

    env = gymnasium.make("referee_gym:Shoot-v0", **rules)
    observation, _ = env.reset(options={"fleet": game["fleets"][1]})
    assert len(lines) == len(game["shots"])
    for number, line in enumerate(lines, start=1):
        assert np.array_equal(observation, observe(line))
        cell = game["shots"][number - 1]["cell"]
        observation, _, ended, _, _ = env.step(action_of(cell, rules["columns"]))
        assert ended == (number == len(lines))


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(any_rules(), st.integers(0, 1000))
def test_in_a_duel_an_observation_is_that_of_the_message(rules, seed):
    env = gymnasium.make("referee_gym:Duel-v0", opponent="hunt", **rules).unwrapped
    rng = np.random.default_rng(seed)
    for game_seed in [seed, None]:
        observation, _ = env.reset(seed=game_seed)
        ended = False
        while not ended:
            assert np.array_equal(observation, observe(env.message()))
            observation, _, ended, _, _ = env.step(rng.choice(env.action_masks().nonzero()[0]))
            assert observation in env.observation_space


def test_a_served_policy_plays_by_its_seed_and_may_print(tmp_path):
    subprocess.run([sys.executable, "-m", "referee_gym", tmp_path / "mine"], check=True)
    (tmp_path / "mine/bot.py").write_text(
        "import numpy as np\n"
        "from referee_gym import action_mask, serve\n"
        "serve(lambda seen: print('hm') or np.random.choice(action_mask(seen).nonzero()[0]))\n"
    )
    (tmp_path / "mine/bot.toml").write_text(f"command = {json.dumps([sys.executable, 'bot.py'])}")
    checked = json.loads(referee(tmp_path, "check mine --format json --move-ms 60000"))
    assert {step["result"] for step in checked["bots"][0]["steps"]} == {"passed"}
