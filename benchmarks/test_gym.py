"""Random actions through `gymnasium.make`, resets included, beside Minigrid."""

import time
from functools import cache

import gymnasium
import minigrid  # noqa: F401
import numpy as np
import pytest

import botbench.gym  # noqa: F401

STEPS = 30_000
PEERS = {77: "MiniGrid-Empty-16x16-v0", None: "MiniGrid-FourRooms-v0"}
"""By our level's seed: a peer with one layout, and one that draws a new one for each episode."""


def steps_a_second(name, **options):
    env = gymnasium.make(name, **options)
    actions = np.random.default_rng(1).integers(env.action_space.n, size=STEPS).tolist()
    env.reset(seed=1)
    env.step(0)
    began = time.perf_counter()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return STEPS / (time.perf_counter() - began)


@cache
def peer_rate(name):
    return max(steps_a_second(name) for _ in range(3))


@pytest.mark.parametrize("kind", ["Maze", "Lava", "Water", "Flood"])
@pytest.mark.parametrize("level_seed", PEERS, ids=["one level", "new levels"])
def test_random_steps(figure, kind, level_seed):
    peer = PEERS[level_seed]
    rate = max(steps_a_second(f"botbench/{kind}-v0", level_seed=level_seed) for _ in range(2))
    name = f"gym {kind}, level {level_seed}: {rate:,.0f} steps/s, {peer} {peer_rate(peer):,.0f}"
    figure(name, rate / peer_rate(peer), "x", at_least=2 if level_seed else None)


@pytest.mark.parametrize(
    ("kind", "bot"),
    [("Maze", "survivor"), ("Lava", "ballistic"), ("Water", "planner"), ("Flood", "planner")],
)
def test_marks_to_beat(figure, kind, bot):
    env = gymnasium.make(f"botbench/{kind}-v0").unwrapped
    env.action_space.seed(0)

    def random_return(seed):
        env.reset(seed=seed, options={"level_seed": seed})
        steps = [env.step(env.action_space.sample())]
        while not any(steps[-1][2:4]):
            steps.append(env.step(env.action_space.sample()))
        return sum(step[1] for step in steps)

    figure(f"gym {kind}: return of {bot}", np.mean([env.play(bot, s, s) for s in range(100)]))
    figure(f"gym {kind}: return of random actions", np.mean([random_return(s) for s in range(100)]))
