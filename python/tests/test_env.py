import copy
import json
import pickle
import random
import subprocess
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import ROOT, need, perfect
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

import nimgym

OBSERVATIONS = [
    ("Nim-v0", {"observation": "board"}),
    ("Nim-v0", {"observation": "bits"}),
    ("Nim-v0", {"observation": "bits", "frames": 2}),
    ("Nim-v0", {}),
    ("Nim-v0", {"protocol": "single", "feed": "post-move"}),
    ("NimTokenStep-v0", {}),
]


def make(name="Nim-v0", **options):
    return gym.make(f"nimgym/{name}", **options).unwrapped


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "options"), OBSERVATIONS)
def test_gymnasium_accepts_it(name, options):
    check_env(make(name, heaps=3, bits=3, opponent="random", role="both", **options))


# It takes every observation of three dimensions for a picture, and warns that this one is not.
@pytest.mark.filterwarnings("error", "ignore:It seems that your observation", "ignore:The minimal resolution")
@pytest.mark.parametrize(("name", "options"), OBSERVATIONS)
def test_stable_baselines_accepts_it(name, options):
    need("stable_baselines3")
    from stable_baselines3.common.env_checker import check_env

    check_env(make(name, heaps=3, bits=3, render_mode="rgb_array", **options), skip_render_check=False)


def test_a_seed_gives_the_episodes_of_typescript():
    draw, cases, expected = random.Random(0), [], []
    for name, observation in OBSERVATIONS:
        for role in ("first", "second", "both", "winning"):
            for opponent in ({"opponent": "random"}, {"epsilon": 0.3}, {"opponent": "two-frame"}):
                agent = "two-frame" if "two-frame" in opponent.values() else None
                rules, seed = (
                    draw.choice(["nim", "misere", "subtract:1,3" if agent else "subtract:2,3"]),
                    draw.choice([0, 7, 2**53 - 1]),
                )
                options = {"family": {"heaps": 3, "bits": 3}, "role": role, "rules": rules, **observation, **opponent}
                env, actions = make(name, **options), []
                seen, info = env.reset(seed=seed)
                steps = [(seen, 0, False, False, info)]
                for _ in range(40):
                    legal = np.flatnonzero(env.action_masks()).tolist()
                    if draw.random() < (0.1 if steps[-1][2] else 0.02):
                        actions.append({"family": {"heaps": draw.choice([2, 3]), "bits": 3}})
                        env.set_family(**actions[-1])
                    elif steps[-1][2] or draw.random() < 0.05:
                        actions.append(draw.choice([{}] * 6 + [{"seed": 1}, {"options": {"role": "second"}}]))
                        seen, info = env.reset(**actions[-1])
                        steps.append((seen, 0, False, False, info))
                    else:
                        actions.append(draw.choice(legal if legal and draw.random() < 0.9 else range(-1, 25)))
                        steps.append(env.step(actions[-1]))
                cases.append({"id": name, "options": options, "agent": agent, "seed": seed, "actions": actions})
                # Read only at the end, so this also shows that later steps change nothing that was returned.
                expected.append(
                    [
                        [seen.ravel().tolist(), reward, over, [np.asarray(part).tolist() for part in info.values()]]
                        for seen, reward, over, _, info in steps
                    ]
                )
    script = ["node", Path(__file__).with_name("episodes.js")]
    played = subprocess.run(script, input=json.dumps(cases), stdout=subprocess.PIPE, text=True, check=True).stdout
    assert json.loads(played) == expected


def test_one_game_by_hand():
    env = make(boards=[[1, 2]], observation="board", render_mode="ansi")
    with pytest.raises(ResetNeeded):
        env.state()
    seen, info = env.reset(seed=0)
    assert (seen.tolist(), info["action_mask"].tolist()) == ([1, 2], [1, 0, 0, 0, 1, 1, 0, 0])
    assert env.action_space.sample(info["action_mask"]) in (0, 4, 5)
    info["action_mask"][:] = 0
    assert env.action_masks().tolist() == [True, False, False, False, True, True, False, False]
    assert env.render() == "heap 0: 1 ●\nheap 1: 2 ● ●"
    assert env.step((1, 1))[1:4] == (0, False, False)
    assert env.step(perfect(env.history()))[1:4] == (1, True, False)
    assert env.history() == [[1, 2], [1, 1], [0, 1], [0, 0]]
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    assert env.history() == [[1, 2]]


def test_a_family_without_a_start_is_refused_only_when_one_is_drawn():
    env = make(boards=[[1]], max_bits=2, role="second")
    env.reset(seed=0, options={"board": [2], "role": "first"})
    assert env.step(0)[1] == 1
    with pytest.raises(nimgym.InputError, match="left the agent a move"):
        env.reset()


def test_a_picture_has_a_disc_for_each_stone():
    env = make(boards=[[1, 0, 3]], max_heaps=4, render_mode="rgb_array")
    env.reset()
    assert (env.render()[8::16, 8::16, 0] < 255).tolist() == [[1, 0, 0], [0, 0, 0], [1, 1, 1], [0, 0, 0]]


@pytest.mark.parametrize("action", [3, -1, 8, 2**40, None, (0, 1), (9, 0), (1, 1, 1)])
def test_an_illegal_action_loses(action):
    env = make(boards=[[1, 2]])
    env.reset()
    _, reward, terminated, _, info = env.step(action)
    assert (reward, terminated, info["illegal"]) == (-1, True, True)


@pytest.mark.parametrize("action", [5.0, True, "5", (1.0, 1), [1, 1, 1, 1], np.float32(5)])
def test_what_is_no_action_is_refused_and_the_game_goes_on(action):
    env = make(boards=[[1, 2]], illegal="throw")
    env.reset()
    with pytest.raises(nimgym.InputError, match="whole number or"):
        env.step(action)
    with pytest.raises(nimgym.InputError, match="is illegal on"):
        env.step(3)
    assert env.step(5)[1] == 0


@pytest.mark.parametrize("action", [np.int64(5), np.uint8(5), np.array(5), np.array([5]), np.array([1, 1])])
def test_numpy_integers_serve_as_integers(action):
    env = make(boards=np.array([[3, 3]]), bits=np.int8(2), max_heaps=np.int64(2), epsilon=np.float32(0))
    env.reset(seed=np.int64(1), options={"board": np.array([1, 2], np.uint8)})
    env.step(action)
    assert env.history()[:2] == [[1, 2], [1, 1]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"oponent": "random"}, '"oponent"'),
        ({"heaps": 3}, "add bits=B"),
        ({"heaps": 3, "bits": 3, "boards": [[1]]}, "in one way"),
        ({"board": [1, 2]}, r"boards=\[\["),
        ({"boards": [1, 2]}, r"boards=\[\["),
        ({"num_envs": 2}, "no option num_envs"),
        ({"max_episode_steps": 2}, "no option max_episode_steps"),
        ({"heaps": 3, "bits": 3, "max_heaps": 2}, "raise max_heaps or max_bits"),
        ({"opponent": "nobody"}, 'unknown agent "nobody"'),
        ({"rules": "chess"}, 'unknown rules "chess"'),
        ({"render_mode": "x"}, "unknown render_mode"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(nimgym.InputError, match=message):
        nimgym.NimEnv(**options)


@pytest.mark.parametrize("seed", [-1, 1.5, "1"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(nimgym.InputError, match="a seed must be a whole number"):
        make().reset(seed=seed)


def test_files_are_found_from_the_current_folder(squares, monkeypatch):
    make()
    monkeypatch.chdir(squares.parent)
    Path("starts.csv").write_text("a;b\n5;0\n")
    env = make(boards=Path("starts.csv"), rules="squares.mjs")
    monkeypatch.undo()
    for each in (env, copy.deepcopy(env)):
        assert np.flatnonzero(each.reset()[1]["action_mask"]).tolist() == [1, 4]


@pytest.mark.parametrize("opponent", ["optimal", "learned", "exec:python3 examples/agent.py", perfect])
def test_a_perfect_opponent_of_any_kind_wins(opponent, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    with make(opponent=opponent) as env:
        env.reset()
        while not (step := env.step(perfect(env.history())))[2]:
            pass
        assert (step[1], step[4]["illegal"], env.state()) == (-1, False, [0, 0, 0, 0])


@pytest.mark.parametrize(
    ("opponent", "error"), [(lambda history: 1 / 0, ZeroDivisionError), (lambda history: make(), nimgym.InputError)]
)
def test_an_opponent_that_raises_harms_no_other_game(opponent, error):
    other, env = make(), make(opponent=opponent)
    other.reset()
    env.reset()
    with pytest.raises(error):
        env.step(0)
    assert other.step(0)[1] == 0


def play_on(env, steps):
    """Whatever a caller sees in so many steps and resets, which depend only on what it sees."""
    seen = []
    for step in range(steps):
        if isinstance(env, nimgym.NimTwoPlayerEnv):
            seen.append([env.agent_selection, last := env.last(), env.rewards])
            env.step(None if last[2] else last[0]["action_mask"].argmax()) if env.agents else env.reset()
        elif isinstance(env, gym.vector.VectorEnv):
            seen.append(env.step(env.action_masks().argmax(1)))
        else:
            try:
                seen.append(env.step(env.unwrapped.action_masks().argmax() if step % 17 < 16 else 7))
            except ResetNeeded:
                seen.append(env.reset())
        seen.append(env.unwrapped.state())
    return seen


CHANCE = {"heaps": 3, "bits": 3, "max_heaps": 4, "opponent": "random", "role": "both"}


@pytest.mark.parametrize(
    "maker",
    [
        lambda: gym.make("nimgym/Nim-v0", **CHANCE, feed="post-move"),
        lambda: gym.make("nimgym/NimTokenStep-v0", **CHANCE),
        lambda: make(**{**CHANCE, "opponent": perfect}),
        lambda: make(**{**CHANCE, "opponent": "board-storage"}),
        lambda: gym.make_vec("nimgym/Nim-v0", 3, **CHANCE, max_episode_steps=3),
        lambda: gym.make_vec("nimgym/NimTokenStep-v0", 2, **CHANCE, autoreset_mode="SameStep"),
        lambda: nimgym.NimTwoPlayerEnv(heaps=3, bits=2, max_heaps=4),
    ],
)
def test_a_copy_goes_on_as_the_original_does(maker):
    env, untouched = maker(), maker()
    for each in (env, untouched):
        each.reset(seed=1)
        each.unwrapped.set_family(heaps=4, bits=2)
    for steps in (1, 2, 3, 4, 5, 30):
        twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(copy.deepcopy(env)))]
        expected = play_on(untouched, steps)
        assert all(data_equivalence(play_on(each, steps), expected, exact=True) for each in (*twins, env))
        twins[0].close()


def test_pickles_of_the_first_release_load():
    single, tokens, vector, turns = pickle.loads(
        (ROOT / "test/fixtures/playthroughs/environments-v1.pickle").read_bytes()
    )
    assert single.reset()[0].tolist() == [1, 2, 3]
    assert single.render().shape[0] == 3 * 16
    assert (tokens.reset()[0], tokens._remote.observation_space()) == (9, tokens.observation_space)
    vector.reset()
    assert vector.metadata["autoreset_mode"] is gym.vector.AutoresetMode.SAME_STEP
    assert vector.step([0, 0])[4]["final_obs"][0].tolist() == [0]
    turns.reset()
    assert copy.deepcopy(turns).state() == [1, 3, 5, 7]


def test_a_copy_keeps_its_opponents_memory_in_another_engine(tmp_path):
    (tmp_path / "counts.mjs").write_text(
        "export default { start: 1, observe: (n, [size], toMove) =>"
        " ({ memory: n + Number(toMove), move: toMove ? { heap: 0, to: size - n } : null }) };"
    )
    with make(boards=[[15]], opponent=tmp_path / "counts.mjs", observation="board") as env:
        env.reset()
        assert [env.step(14)[0].item(), env.step(12)[0].item()] == [13, 10]
        kept = pickle.dumps(env)
    nimgym._engine._stop_all()
    twin = pickle.loads(kept)
    assert (twin.step(9)[0].item(), len(twin.history())) == (6, 7)


@pytest.mark.parametrize("maker", [gym.make, gym.make_vec])
def test_the_seed_that_it_drew_gives_the_episode_again(maker):
    env = maker("nimgym/Nim-v0", heaps=20, bits=4, opponent="random")
    first = [env.reset(), play_on(env, 3)]
    seed = env.unwrapped.np_random_seed
    assert data_equivalence([env.reset(seed=seed), play_on(env, 3)], first)
    assert not data_equivalence(env.reset(seed=seed + 1), first[0])


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("options", [{}, {"observation": "bits", "rules": "misere"}])
def test_pettingzoo_accepts_it(options):
    pytest.importorskip("pettingzoo")  # conda-forge, where CI gets its packages, does not have it.
    from pettingzoo.test import api_test, seed_test
    from pettingzoo.utils import wrappers

    def maker():
        return nimgym.NimTwoPlayerEnv(heaps=3, bits=3, **options)

    api_test(maker())
    api_test(wrappers.OrderEnforcingWrapper(wrappers.TerminateIllegalWrapper(maker(), -1)))
    seed_test(maker)
    with pytest.raises(nimgym.InputError, match="bord"):
        maker().reset(options={"bord": [1]})


def test_two_players():
    env = nimgym.NimTwoPlayerEnv(boards=[[5]], rules="subtract:2,3", observation="board")
    with pytest.raises(ResetNeeded):
        env.last()
    env.reset(seed=0)
    turns = []
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        assert seen in env.observation_space(agent)
        assert (truncated, info) == (False, {"illegal": False})
        turns.append((agent, seen["observation"].item(), reward, terminated))
        env.step(None if terminated else np.flatnonzero(seen["action_mask"])[-1])
    # Each takes 2, and the one stone that is left is no move.
    assert turns == [("player_0", 5, 0, 0), ("player_1", 3, 0, 0), ("player_0", 1, -1, 1), ("player_1", 1, 1, 1)]
    assert env.agents == []
    env.reset()
    with pytest.raises(RuntimeError, match="call step"):
        list(env.agent_iter())


def test_an_errors_kind_does_not_depend_on_its_words(tmp_path):
    (tmp_path / "fails.mjs").write_text("export default { frames: 1, move() { throw new Error('call reset'); } };")
    with make(opponent=tmp_path / "fails.mjs") as env:
        env.reset()
        with pytest.raises((nimgym.EngineError, nimgym.InputError), match="call reset"):
            env.step(0)


@pytest.mark.parametrize("name", ["Nim-v0", "NimTokenStep-v0"])
def test_the_start_that_comes_with_a_last_step_changes_nothing_that_a_caller_sees(name):
    def seen(env, looks_ahead):
        draw, results = random.Random(0), [env.reset(seed=0)]
        calls = [
            *[lambda: env.step(env.action_masks().argmax())] * 12,
            *[lambda: env.step(7), env.reset, env.state, env.history] * 2,
            lambda: env.reset(options={"role": "second"}),
            lambda: env.set_family(heaps=draw.choice([2, 3]), bits=2),
            lambda: copy.deepcopy(env).reset(),
        ]
        for _ in range(1500):
            try:
                results.append(draw.choice(calls)())
            except ResetNeeded:
                results.append("over")
            if not looks_ahead:
                env._remote.ahead = None
        return results

    options = {"heaps": 3, "bits": 2, "opponent": "random"}
    assert data_equivalence(seen(make(name, **options), True), seen(make(name, **options), False), exact=True)
