"""Train PPO to capture the flag on the thesis's water level, and then play it as a bot.

pip install stable-baselines3
python examples/train_water.py
botbench tournament water --bot examples/train_water.py:Trained --bot planner
"""

import time
from pathlib import Path

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from botbench.gym import PolicyBot

MODEL = Path(__file__).with_name("water-ppo.zip")
MINUTES = 10


class Trained(PolicyBot):
    def __init__(self):
        self.model = PPO.load(MODEL)

    def choose(self, features):
        return self.model.predict(features, deterministic=True)[0]


def make_env(seconds=600):
    return gymnasium.make("botbench/Water-v0", seconds=seconds)


def captures(model, seeds):
    env, count = make_env(), 0
    for seed in seeds:
        features, _ = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            action, _ = model.predict(features, deterministic=True)
            features, _, terminated, truncated, info = env.step(action)
        count += info["success"]
    return count


def main():
    torch.set_num_threads(1)
    envs = make_vec_env(make_env, n_envs=64, seed=0)
    model = PPO("MlpPolicy", envs, n_steps=64, batch_size=512, n_epochs=4, ent_coef=0.01, seed=0)
    while time.process_time() < 60 * MINUTES:
        model.learn(100_000, reset_num_timesteps=False)
        count = captures(model, range(10))
        print(f"{model.num_timesteps:,} steps, {time.process_time():.0f} s: {count} of 10 captures")
        if count == 10:
            break
    model.save(MODEL)
    print(f"on fresh seeds: {captures(model, range(1000, 1100))} of 100 captures")


if __name__ == "__main__":
    main()
