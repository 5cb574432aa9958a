import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import botbench
import botbench.gym
from botbench.gym.observations import OWN, PATCH, TARGETS

KINDS = ("Maze", "Lava", "Water", "Flood", "Marsh", "Moat")
STOP, EAST = 0, 1


def make(kind, **options):
    return gymnasium.make(f"botbench/{kind}-v0", **options)


def play(env, choose):
    """The return, and whether the episode was terminated rather than truncated."""
    senses, _ = env.reset(seed=0)
    total = 0
    while True:
        senses, reward, terminated, truncated, _ = env.step(choose(senses))
        assert senses in env.observation_space
        total += reward
        if terminated or truncated:
            return total, terminated


def towards_goal(senses):
    return 1 + round(np.arctan2(senses[12], senses[11]) / (np.pi / 4)) % 8


def last_info(env, choose):
    senses, _ = env.reset(seed=0)
    while True:
        senses, _, terminated, truncated, info = env.step(choose(senses))
        if terminated or truncated:
            return info


class Homing(botbench.gym.PolicyBot):
    def choose(self, features):
        return towards_goal(features)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level_seed", [0, None])
@pytest.mark.parametrize("kind", KINDS)
def test_passes_the_checker(kind, level_seed):
    check_env(make(kind, level_seed=level_seed, render_mode="rgb_array").unwrapped)


def test_the_level_seed_and_the_episode_seed_are_apart():
    env = make("Maze", level_seed=5, NumPlayerStarts=20)
    starts = {tuple(env.reset(seed=seed)[0][:2]) for seed in range(10)}
    assert len(starts) > 1
    level = botbench.generate("maze", {"NumPlayerStarts": 20}, seed=5)
    assert np.array_equal(env.unwrapped.level.solids, level.solids)
    assert env.reset(seed=0, options={"level_seed": 6})[1] == {"level_seed": 6}
    assert not np.array_equal(env.unwrapped.level.solids, level.solids)


def test_a_maze_pays_for_each_second_alive():
    total, terminated = play(make("Maze", DamagePerSec=10), lambda _: STOP)
    assert (total, terminated) == (pytest.approx(9), True)
    assert play(make("Maze", seconds=3.1), lambda _: STOP) == (pytest.approx(3.1), False)


def test_walking_towards_the_goal_captures_the_flag_if_the_water_is_mild():
    assert 2.9 < play(make("Water", DamagePerSec=1), towards_goal)[0] < 3
    drowned, terminated = play(make("Water"), towards_goal)
    assert terminated
    assert 0.3 < drowned < 2


def test_going_on_with_the_flag_pays_more_than_keeping_it_safe():
    def returns(choose):
        return play(make("Water", seconds=30), choose)[0]

    def waits_with_the_flag(senses):
        return STOP if senses[10] else towards_goal(senses)

    assert returns(lambda _: STOP) == 0 < returns(waits_with_the_flag) < returns(towards_goal)


def test_no_round_trip_earns_twice():
    env = make("Water", DamagePerSec=1)
    env.reset(seed=0)
    trip = [EAST] * 12 + [EAST + 4] * 16
    first, _, third = (sum(env.step(action)[1] for action in trip) for _ in range(3))
    assert first > 0.005
    assert third == pytest.approx(0, abs=5e-4)


@pytest.mark.parametrize(
    ("kind", "options", "choose", "success", "cause"),
    [
        ("Water", {"DamagePerSec": 1}, towards_goal, True, None),
        ("Water", {}, towards_goal, False, "water"),
        ("Water", {"seconds": 2}, lambda _: STOP, False, None),
        ("Maze", {"seconds": 2}, lambda _: STOP, True, None),
        ("Maze", {}, lambda _: STOP, False, "drain"),
        ("Lava", {}, lambda _: EAST, False, "lava"),
        ("Lava", {"seconds": 2}, lambda _: STOP, False, None),
    ],
)
def test_the_info_tells_how_it_ended(kind, options, choose, success, cause):
    info = last_info(make(kind, **options), choose)
    assert (info["success"], info["is_success"], info["cause_of_death"]) == (
        success,
        success,
        cause,
    )


def test_a_policy_plays_as_a_bot_just_as_it_does_as_an_agent():
    env = make("Water", DamagePerSec=1)
    assert env.unwrapped.play(Homing, seed=0) == play(env, towards_goal)[0]
    assert botbench.run(env.unwrapped.level, Homing, seconds=20).captures == 1


def test_jumping_at_fresh_islands_is_rewarded():
    def first_jump(action):
        env.reset(seed=0)
        run_up = 1 + (action - 1) % 16
        return sum(env.step(step)[1] for step in (run_up, action, STOP, STOP))

    env = make("Lava", GravityZ=-2000)
    assert max(map(first_jump, range(env.action_space.n))) == 1
    assert play(env, lambda _: EAST) == (0, True)


def test_the_senses_match_the_level():
    env = make("Maze", level_seed=2)
    senses, level = env.reset(seed=0)[0], env.unwrapped.level
    here = np.array(level.room[:2]) + senses[:2] * np.subtract(level.room[3:5], level.room[:2])
    offsets = np.array([item.position[:2] for item in level.items]) - here
    targets = senses[OWN : OWN + 4 * TARGETS].reshape(-1, 4)
    nearest = np.sort(np.hypot(*offsets.T))[:3]
    assert np.hypot(*targets[:3, :2].T) * 32 * 128 == pytest.approx(nearest, abs=1)
    patch = senses[OWN + 4 * TARGETS :].reshape(PATCH, PATCH)
    assert (patch[PATCH // 2, PATCH // 2], patch.max()) == (0, 1)


def test_a_bot_plays_as_it_does_in_a_run():
    env = make("Maze", DamagePerSec=8).unwrapped
    survived = botbench.run(env.level, "tour", seconds=600, seed=1).survived
    assert env.play("tour", seed=1) == pytest.approx(survived)


def test_frames_show_the_agent_move():
    env = make("Water", Detours=64, render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(EAST)
    assert first.shape == (512, 512, 3)
    assert not np.array_equal(first, env.render())


def test_a_misspelt_parameter_is_named():
    with pytest.raises(botbench.InputError, match="did you mean Detours"):
        make("Water", Detors=4)


@pytest.mark.parametrize("action", [1.0, np.array([1]), "1", -1])
def test_an_action_is_one_whole_number(action):
    env = make("Maze").unwrapped
    env.reset()
    with pytest.raises(botbench.InputError, match="a whole number from 0 to 8"):
        env.step(action)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_as_the_original_does(duplicate):
    def there_and_back(env):
        return [env.step(action)[:4] for action in [EAST] * 29 + [EAST + 4] * 34]

    env = make("Water", DamagePerSec=1)
    env.reset(seed=1)
    for _ in range(4):
        env.step(EAST)
    twin = duplicate(env)
    steps = there_and_back(env)
    np.testing.assert_equal(there_and_back(twin), steps)
    assert sum(reward for _, reward, _, _ in steps) > 2
