import gymnasium as gym
import numpy as np
import pytest
from conftest import need, perfect
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import nimgym

OPTIONS = {"heaps": 3, "bits": 2, "opponent": "random", "role": "both"}


def gymnasiums(name, mode="sync", context=None, **options):
    kwargs = {"autoreset_mode": AutoresetMode.SAME_STEP, **({"context": context} if context else {})}
    return gym.make_vec(name, 3 if mode == "sync" else 2, mode, kwargs, **{**OPTIONS, **options})


def assert_same_play(ours, theirs, seed, steps):
    """Ours adds `episode_start`, and has the role and who forfeited only where an episode ends."""
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    draw, ended = np.random.default_rng(0), 0
    pairs = [(ours.reset(seed=seed), theirs.reset(seed=seed))]
    for _ in range(steps):
        masks = ours.action_masks()
        actions = (draw.random(masks.shape) + 0.8 * masks).argmax(1)
        pairs.append((ours.step(actions), theirs.step(actions)))
    for (*got, info), (*wanted, wanted_info) in pairs:
        assert data_equivalence(got, wanted, exact=True)
        assert (info["episode_start"] == (got[2] | got[3] if got[1:] else True)).all()
        for key in {"action_mask", "deciding", "final_info", "final_obs"} & {*info, *wanted_info}:
            assert data_equivalence(
                [info[key], info[f"_{key}"]], [wanted_info[key], wanted_info[f"_{key}"]], exact=True
            )
        ended += "final_obs" in info
    assert ended > 0


@pytest.mark.parametrize(
    ("name", "options", "seed"),
    [
        ("nimgym/Nim-v0", {}, 5),
        ("nimgym/Nim-v0", {"observation": "bits", "frames": 2, "rules": "misere"}, [11, 5, 11]),
        ("nimgym/Nim-v0", {"observation": "board", "rules": "subtract:1,3", "opponent": perfect}, 0),
        ("nimgym/Nim-v0", {"opponent": "replay"}, 0),
        ("nimgym/NimTokenStep-v0", {}, 1),
        ("nimgym/NimTokenStep-v0", {"max_episode_steps": 17, "heaps": 7}, 1),
    ],
)
def test_it_equals_gymnasiums_vector_over_single_environments(name, options, seed):
    ours = gym.make_vec(name, 3, **{**OPTIONS, **options})
    assert isinstance(ours, nimgym.NimVectorEnv)
    assert ours.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert_same_play(ours, gymnasiums(name, **options), seed, 60)


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_gymnasiums_workers_have_engines_of_their_own(context):
    ours = gym.make_vec("nimgym/Nim-v0", 2, **OPTIONS)
    theirs = gymnasiums("nimgym/Nim-v0", "async", context)
    assert_same_play(ours, theirs, 3, 10)
    theirs.close()


def test_stable_baselines_workers():
    need("stable_baselines3")
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import SubprocVecEnv

    workers = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}}
    theirs = make_vec_env("nimgym/Nim-v0", 2, seed=4, env_kwargs=OPTIONS, **workers)
    ours = gym.make_vec("nimgym/Nim-v0", 2, **OPTIONS)
    assert (theirs.reset() == ours.reset(seed=4)[0]).all()
    actions = np.argmax(theirs.env_method("action_masks"), 1)
    assert (theirs.step(actions)[0] == ours.step(actions)[0]).all()
    theirs.close()


def test_frames_larger_than_a_pipe():
    envs = gym.make_vec("nimgym/Nim-v0", np.int64(2_500), heaps=2, bits=8, observation="board")
    envs.reset(seed=np.int64(0))
    boards, *_, info = envs.step(envs.action_masks().argmax(1))
    assert boards.tolist() == envs.state()
    assert (info["action_mask"].reshape(-1, 2, 256).sum(2) == boards).all()


def test_actions_are_whole_numbers_one_for_each():
    envs = gym.make_vec("nimgym/Nim-v0", 2, render_mode="ansi")
    _, info = envs.reset()
    for actions in ([0], [0.0, 0.0], [[0], [0]]):
        with pytest.raises(nimgym.InputError, match="takes 2 whole numbers"):
            envs.step(actions)
    assert envs.step(envs.action_space.sample(tuple(info["action_mask"])))[1].tolist() == [0, 0]
    assert [text[:7] for text in envs.render()] == ["heap 0:"] * 2
    assert envs.step([2**32, -1])[1].tolist() == [-1, -1]
