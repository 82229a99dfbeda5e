"""Trains Stable-Baselines3's PPO on the board (1, 3, 5), and scores it. Usage: python examples/ppo.py [STEPS]"""

import sys

import gymnasium as gym
from stable_baselines3 import PPO

import nimgym

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
env = gym.make("nimgym/Nim-v0", boards=[[1, 3, 5]], observation="bits", epsilon=0.3)
model = PPO("MlpPolicy", env, n_steps=512, learning_rate=2e-3, ent_coef=0.02, seed=0).learn(steps)

agent = nimgym.policy(model, env)
print(nimgym.mastery(agent, role="first"), end="\n\n")
print(nimgym.accuracy(agent, role="first"))
