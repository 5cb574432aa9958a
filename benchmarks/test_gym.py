"""Random actions through `gymnasium.make`, resets included, beside Minigrid."""

import time

import gymnasium
import minigrid  # noqa: F401
import numpy as np
import pytest

import botbench.gym  # noqa: F401

STEPS = 30_000
PEER = "MiniGrid-FourRooms-v0"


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


@pytest.fixture(scope="module")
def peer():
    return max(steps_a_second(PEER) for _ in range(3))


@pytest.mark.parametrize("kind", ["Maze", "Lava", "Water", "Flood"])
def test_random_steps(benchmark, figure, peer, kind):
    name, rates = f"botbench/{kind}-v0", []
    benchmark.pedantic(lambda: rates.append(steps_a_second(name, level_seed=77)), rounds=3)
    figure(
        f"gym {kind}: {max(rates):,.0f} steps/s, FourRooms {peer:,.0f}", max(rates) / peer, "x", 2
    )
    figure(
        f"gym {kind}: a new level each episode", steps_a_second(name, level_seed=None), "steps/s"
    )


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
