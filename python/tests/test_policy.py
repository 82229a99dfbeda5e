import pickle

import gymnasium as gym
import numpy as np
import pytest
from conftest import counts, need, perfect, verdicts

import nimgym

VIEWS = [
    {"observation": "board"},
    {"observation": "bits"},
    {"observation": "bits", "frames": 2},
    {"observation": "tokens"},
    {"observation": "tokens", "feed": "post-move", "protocol": "single"},
]


def decisions(env, episodes=8):
    """At each decision of some random games: every observation so far, the history, and the mask."""
    env.action_space.seed(0)
    for seed in range(episodes):
        observation, info = env.reset(seed=seed)
        seen, over = [], False
        while not over:
            seen.append(observation)
            if info["deciding"]:
                yield seen, env.unwrapped.history(), info["action_mask"]
            observation, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))


def make(name="nimgym/Nim-v0", **options):
    return gym.make(name, **{"heaps": 3, "bits": 3, "opponent": "random", "role": "both", **options})


@pytest.mark.parametrize("view", VIEWS)
def test_a_policy_is_shown_what_the_environment_would_show(view):
    env = gym.wrappers.FlattenObservation(make(max_heaps=4, rules="subtract:1,3", **view))
    env = gym.wrappers.TransformObservation(env, lambda observation: observation + 1, None)
    shown = []
    agent = nimgym.policy(lambda observation: shown.append(observation) or np.arange(32), env, masked=True)
    for seen, history, mask in decisions(env):
        assert agent(history) == divmod(np.flatnonzero(mask)[-1], 8)
        assert (shown[-1].tolist(), shown[-1].dtype) == (seen[-1].tolist(), seen[-1].dtype)


@pytest.mark.parametrize("feed", ["decision", "post-move"])
@pytest.mark.parametrize("name", ["nimgym/Nim-v0", "nimgym/NimTokenStep-v0"])
def test_a_recurrent_policy_is_shown_the_whole_episode(name, feed):
    def remember(observation, state):
        state.append(observation)
        states.append(state)
        return 0, state

    env, states = make(name, feed=feed), []
    agent = nimgym.policy(remember, env, start=[])
    for seen, history, _ in decisions(env):
        agent(history)
        assert np.array_equal(states[-1], seen)


def perfect_action(board):
    heap, to = perfect([board.tolist()])
    return heap * 8 + to


def test_it_is_scored_on_its_environments_family_and_rules():
    agent = nimgym.policy(perfect_action, make(observation="board", rules="misere"))
    assert counts(nimgym.mastery(agent)) == ["375/447", "8/512", "525/669"]
    assert counts(nimgym.mastery(agent, rules="nim")) == ["448/448", "512/512", "672/672"]
    with pytest.raises(nimgym.InputError, match="its limit is 3 heaps"):
        nimgym.mastery(agent, heaps=4, bits=3)
    with pytest.raises(nimgym.InputError, match="up to 3 heaps of 3 bits"):
        agent([[1, 2, 8]])


def test_the_first_decision_is_told_from_later_ones():
    def opens_only(tokens):
        return perfect_action(tokens[1:3]) if tokens[0] == 9 else 7

    agent = nimgym.policy(opens_only, gym.make("nimgym/Nim-v0", boards=[[1, 2]], max_bits=3))
    assert len(nimgym.mastery(agent, role="first")["strong"]["witness"]["history"]) == 3


def test_a_batched_policy_over_a_vector_and_as_an_opponent():
    envs = gym.make_vec("nimgym/Nim-v0", 2, observation="board")
    agent = nimgym.policy(lambda boards: np.eye(32)[list(map(perfect_action, boards))], envs, batched=True)
    assert verdicts(nimgym.mastery(agent)) == ["proved"] * 3
    env = gym.make("nimgym/Nim-v0", opponent=agent).unwrapped
    env.reset()
    env.step((3, 2))
    assert env.state() == [1, 3, 0, 2]


def test_a_recurrent_policy_may_start_from_none():
    def tires(board, state=None):
        return (perfect_action(board) if state is None else 0), "played"

    agent = nimgym.policy(tires, make(observation="board"), start=None)
    assert len(nimgym.mastery(agent, boards=[[2, 3]], role="first")["strong"]["witness"]["history"]) == 3


class Model:
    def __init__(self, action, state=None, **spaces):
        vars(self).update(spaces, action=action, state=state)

    def predict(self, seen, deterministic):
        return np.full(len(seen), self.action), self.state


class Maskable:
    """As sb3-contrib's MaskablePPO is called. It wins on one heap, but only with masks."""

    def predict(self, seen, deterministic, action_masks=None):
        return np.full(len(seen), 3) if action_masks is None else action_masks.argmax(1), None


def test_a_model_that_takes_masks_is_scored_with_them():
    env = nimgym.NimEnv(boards=[[3]], observation="board")
    result = nimgym.mastery(nimgym.policy(Maskable(), env), role="first")
    assert (result["strong"]["verdict"], "masked" in result["assumes"][-1]) == ("proved", True)
    assert nimgym.mastery(nimgym.policy(Maskable(), env, masked=False))["strong"]["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("make_agent", "message"),
    [
        (lambda: nimgym.policy(len), "needs the nimgym environment"),
        (lambda: nimgym.policy(lambda board: perfect([board.tolist()]), make(observation="board")), "ambiguous"),
        (lambda: nimgym.policy(lambda seen: (seen[:, 0], seen[:, 1]), make(), batched=True), "ambiguous"),
        (lambda: nimgym.policy(Model(0, state=()), make()), "Model is recurrent"),
        (lambda: nimgym.policy(Model(0, action_space=gym.spaces.Discrete(12)), make()), "the spaces differ"),
        (lambda: nimgym.policy(Model(0, observation_space=make(bits=2).observation_space), make()), "spaces differ"),
        (lambda: nimgym.policy(len, gym.make("CartPole-v1")), "through CartPoleEnv"),
        (lambda: nimgym.policy(len, make("nimgym/NimTokenStep-v0")), "must remember"),
        (lambda: nimgym.policy(lambda _: np.ones(5), make()), "an action number, or 24 scores"),
        (lambda: nimgym.policy(lambda _: np.full(24, np.nan), make()), "NaN"),
        (lambda: nimgym.policy(lambda _: 7, make(), masked=True), "gives only its choice"),
    ],
)
def test_what_would_be_scored_wrongly_is_refused(make_agent, message):
    with pytest.raises(nimgym.InputError, match=message):
        nimgym.mastery(make_agent())


@pytest.mark.parametrize("algorithm", ["PPO", "DQN"])
def test_a_stable_baselines_model_moves_as_it_predicts(algorithm):
    sb3 = need("stable_baselines3")
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import DummyVecEnv, VecCheckNan, VecNormalize

    env = make(observation="bits", frames=2)
    normalised = VecNormalize(DummyVecEnv([lambda: make(observation="bits", frames=2)]))
    normalised.obs_rms.mean += 3
    model = getattr(sb3, algorithm)(
        "MlpPolicy", normalised, seed=0, **({"buffer_size": 9} if algorithm == "DQN" else {})
    )
    loaded = pickle.loads(pickle.dumps(normalised))
    loaded.set_venv(make_vec_env(lambda: make(observation="bits", frames=2), 2))
    agents = [nimgym.policy(model), nimgym.policy(model, env), nimgym.policy(model, VecCheckNan(loaded))]
    for seen, history, _ in decisions(env):
        action = model.predict(normalised.normalize_obs(seen[-1]), deterministic=True)[0]
        assert [agent(history) for agent in agents] == [divmod(action, 8)] * 3
    assert nimgym.mastery(agents[0], boards=[[1, 2, 3]])["agent"] == algorithm
    with pytest.raises(nimgym.InputError, match=r"nimgym.policy\(model, env\)"):
        nimgym.mastery(model)
    with pytest.raises(nimgym.InputError, match="the spaces differ"):
        nimgym.policy(model, make(observation="bits", frames=2, bits=2))
    model.predict = Model(5).predict
    assert agents[0]([[1, 2, 3]]) == (0, 5)
