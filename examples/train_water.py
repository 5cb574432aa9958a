"""Train PPO to capture the flag on the thesis's water level, and then play it as a bot.

pip install stable-baselines3
python examples/train_water.py
botbench tournament water --bot examples/train_water.py:Trained --bot planner
"""

import pickle
import time
from pathlib import Path

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from botbench.gym import PolicyBot

MODEL, SCALES = (Path(__file__).with_name(name) for name in ("water.zip", "water.pickle"))
MINUTES = 10


class Trained(PolicyBot):
    def __init__(self):
        self.model, self.scales = PPO.load(MODEL), pickle.loads(SCALES.read_bytes())

    def choose(self, features):
        return self.model.predict(self.scales.normalize_obs(features), deterministic=True)[0]


def make_env():
    return gymnasium.make("botbench/Water-v0")


def captures(seeds):
    env, policy, count = make_env(), Trained(), 0
    for seed in seeds:
        features, _ = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            features, _, terminated, truncated, info = env.step(policy.choose(features))
        count += info["success"]
    return count


def main():
    torch.set_num_threads(1)
    envs = VecNormalize(make_vec_env(make_env, n_envs=64, seed=0))
    # Much entropy keeps the agent trying the shafts after it has learned to run straight.
    settings = {"n_steps": 64, "batch_size": 1024, "n_epochs": 4, "ent_coef": 0.1}
    model = PPO("MlpPolicy", envs, learning_rate=1e-3, seed=0, **settings)
    count = 0
    while count < 10 and time.process_time() < 60 * MINUTES:
        model.learn(200_000, reset_num_timesteps=False)
        model.save(MODEL)
        envs.save(SCALES)
        count = captures(range(10))
        print(f"{model.num_timesteps:,} steps, {time.process_time():.0f} s: {count} of 10 capture")
    print(f"on fresh seeds, {captures(range(1000, 1100))} of 100 episodes capture")


if __name__ == "__main__":
    main()
