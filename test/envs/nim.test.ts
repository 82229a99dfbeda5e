import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pairing } from '../../agents/constructed/pairing.js';
import { replayController } from '../../agents/constructed/replay.js';
import { twoFrame } from '../../agents/constructed/two-frame.js';
import { decodeTokens, frameStack, make, recordEpisodeStatistics, timeLimit } from '../../envs/index.js';
import { gameTokens } from '../../src/agent/protocol.js';
import { actionOf } from '../../src/game/board.js';
import { optimalMove } from '../../src/solution/solution.js';
import { anyGame, anyOptions, anyTokens, episode, GAMES, movesIn } from './arbitraries.js';

const on = (...boards) => ({ family: { boards } });

describe('Nim-v0', () => {
  test('an episode is a legal game, which the rules decide, and the mask lists the legal moves', () => {
    fc.assert(
      fc.property(anyOptions, fc.nat(), (options, seed) => {
        const env = make('Nim-v0', options);
        const results = episode(env, seed);
        const history = env.history();
        const first = results[0].info.role === 'first' ? 0 : 1;
        const game = Object.values(GAMES).find(({ rules }) => rules === options.rules);
        const legalMoves = (board) => movesIn(game, board);
        const successors = (board) => legalMoves(board).map(({ heap, to }) => String(board.with(heap, to)));
        expect(history.slice(1).every((board, i) => successors(history[i]).includes(String(board)))).toBe(true);
        expect(legalMoves(history.at(-1))).toEqual([]);
        expect(results.slice(1, -1).every(({ reward }) => reward === 0)).toBe(true);
        expect(results.at(-1).reward).toBe(((history.length - first) % 2 === 0) === !game.misere ? 1 : -1);
        for (const [i, { info }] of results.slice(0, -1).entries()) {
          const allowed = [...info.actionMask.keys()].filter((action) => info.actionMask[action]);
          expect(allowed).toEqual(legalMoves(history[first + 2 * i]).map((move) => actionOf(move, env.bits)));
        }
      }),
    );
  });

  test('the observations, end to end, are the tokens that the feed gives a controller', () => {
    fc.assert(
      fc.property(anyGame, anyTokens, fc.nat(), (game, { protocol, feed }, seed) => {
        const env = make('Nim-v0', { ...game, protocol, feed });
        const results = episode(env, seed);
        const seen = results.flatMap(({ observation }) => decodeTokens(observation, env.bits));
        // After its own last move the agent is not to move, so a board with no heaps stands in for its next decision.
        const movedLast = results.at(-1).reward === (game.rules === 'misere' ? -1 : 1);
        const fed = gameTokens(movedLast ? [...env.history(), []] : env.history(), protocol, feed);
        expect(seen).toEqual(movedLast ? fed.slice(0, protocol === 'replay' ? -2 : -1) : fed);
      }),
    );
  });

  test('bits are little-endian, oldest frame first, and a short board is filled with empty heaps', () => {
    const env = make('Nim-v0', { ...on([1, 2]), maxHeaps: 3, observation: 'bits', frames: 2 });
    expect(env.observationSpace.shape).toEqual([2, 3, 2]);
    expect(env.reset().observation.join('')).toBe('100100100100');
    expect(env.step({ heap: 1, to: 1 }).observation.join('')).toBe('101000001000');
  });

  test('the optimal opponent wins every game that it can, and epsilon is its share of random moves', () => {
    const optimal = make('Nim-v0', on([1, 3, 5, 7]));
    for (let seed = 0; seed < 50; seed++) expect(episode(optimal, seed).at(-1).reward).toBe(-1);
    // One of the 10 moves from (3,7) is the optimal one, so 0.5 × 0.9 of the openings differ from it.
    const env = make('Nim-v0', { ...on([3, 7]), role: 'second', epsilon: 0.5, observation: 'board' });
    const openings = Array.from({ length: 4000 }, (_, seed) => env.reset({ seed }).observation.join());
    expect(openings.filter((board) => board !== '3,3').length / 4000).toBeCloseTo(0.45, 1);
  });

  test('an illegal action loses at once, or throws and changes nothing', () => {
    const env = make('Nim-v0', on([1, 2]));
    for (const action of [1, 8, -1, 0.5, Number.NaN, null, { heap: 0, to: 1 }]) {
      env.reset();
      expect(env.step(action)).toMatchObject({ reward: -1, terminated: true, info: { illegal: true } });
    }
    const strict = make('Nim-v0', { ...on([1]), illegal: 'throw' });
    strict.reset();
    expect(() => strict.step(1)).toThrow(/illegal on \(1\)/);
    expect(() => strict.step()).toThrow(/not undefined/);
    expect(() => strict.step(Promise.resolve(0))).toThrow(/not a promise/);
    expect(() => strict.step([0, 0])).toThrow(/not \[0, 0\]/);
    expect(strict.step(0).reward).toBe(1);
  });

  test('reset never returns a finished game', () => {
    const dead = Array.from({ length: 5000 }, (_, size) => [size]);
    const env = make('Nim-v0', { ...on(...dead, [1, 1]), role: 'second' });
    for (let seed = 0; seed < 5; seed++) {
      env.reset({ seed });
      expect(env.history()).toEqual([
        [1, 1],
        [0, 1],
      ]);
    }
    expect(() => env.reset({ options: { board: [3] } })).toThrow(/no game from \(3\)/);
    expect(() => make('Nim-v0', { family: { heaps: 1, bits: 3 }, role: 'second' }).reset()).toThrow(/no game/);
    expect(() => make('Nim-v0', { ...on([2, 2]), role: 'second', opponent: pairing }).reset()).toThrow(/no game/);
    expect(make('Nim-v0', { ...on([1]), role: 'both' }).reset().info.role).toBe('first');
  });

  test('an agent as opponent sees the true history, and loses by having no move', () => {
    const asked = [];
    const spy = { name: 'spy', frames: null, move: (history) => asked.push(history) && twoFrame.move(history) };
    const env = make('Nim-v0', { ...on([3, 5, 6]), opponent: spy });
    episode(env, 1);
    expect(asked).toEqual(asked.map((_, i) => env.history().slice(0, 2 * i + 2)));
    const mute = make('Nim-v0', { ...on([1, 2]), opponent: pairing });
    mute.reset();
    expect(mute.step({ heap: 1, to: 1 })).toMatchObject({ reward: 1, info: { opponentIllegal: true } });
  });

  test('an asynchronous opponent needs the asynchronous calls', async () => {
    const opponent = { name: 'slow', frames: 1, move: async ([board]) => optimalMove(board) };
    const env = make('Nim-v0', { ...on([3], [2, 3]), role: 'second', opponent, observation: 'board' });
    expect(() => env.reset()).toThrow(/use resetAsync/);
    for (let seed = 0; seed < 5; seed++) expect([...(await env.resetAsync({ seed })).observation]).toEqual([2, 2]);
    const pending = env.stepAsync(0);
    await expect(env.stepAsync(0)).rejects.toThrow(/await the earlier call/);
    expect((await pending).reward).toBe(-1);
  });

  test('a new family applies from the next episode, within the same spaces', () => {
    const env = make('Nim-v0', { ...on([1, 1]), maxHeaps: 3, maxBits: 3, observation: 'board' });
    env.reset();
    env.setFamily({ boards: [[7, 6, 5]] });
    expect(env.state()).toEqual([1, 1]);
    expect([...env.reset().observation]).toEqual([7, 6, 5]);
    expect(() => env.setFamily({ heaps: 4, bits: 1 })).toThrow(/raise maxHeaps/);
  });

  test.each([
    [{ family: { heaps: 20, bits: 20 } }, /limit of 2\^24/],
    [{ family: { heaps: 'any', bits: 2 } }, /needs a heap count/],
    [{ oponent: 'random' }, /unknown key "oponent"/],
    [{ opponent: 'replay' }, /unknown opponent/],
    [{ opponent: { ...pairing, bits: 2 } }, /does not fit/],
    [{ opponent: 'random', epsilon: 0.1 }, /optimal opponent alone/],
    [{ frames: 2 }, /applies to the observation bits/],
    [on([0, 0]), /no stone/],
  ])('%j is refused', (options, message) => {
    expect(() => make('Nim-v0', options)).toThrow(message);
  });
});

describe('NimTokenStep-v0', () => {
  test('gives the tokens of Nim-v0 one at a time, and plays only the action at the deciding SEP', () => {
    fc.assert(
      fc.property(anyGame, anyTokens, fc.nat(), (game, tokens, seed) => {
        const [whole, stepwise] = ['Nim-v0', 'NimTokenStep-v0'].map((id) => make(id, { ...game, ...tokens }));
        const [boards, steps] = [episode(whole, seed), episode(stepwise, seed)];
        const expected = boards.slice(0, -1).flatMap(({ observation }) => {
          const seen = decodeTokens(observation, whole.bits);
          return seen.map((token, i) => [token, i === seen.length - 1]);
        });
        const seen = steps.map(({ observation, info }) => [decodeTokens([observation], whole.bits)[0], info.deciding]);
        expect(seen).toEqual([...expected, [undefined, false]]);
        expect([stepwise.history(), steps.at(-1).reward]).toEqual([whole.history(), boards.at(-1).reward]);
      }),
      { numRuns: 40 },
    );
  });

  test('the replay controller, fed one token a step, beats the optimal opponent', () => {
    const env = make('NimTokenStep-v0', { family: { heaps: 6, bits: 3 }, role: 'winning', illegal: 'throw' });
    for (let seed = 0; seed < 20; seed++) {
      let [result, state] = [env.reset({ seed }), replayController.start];
      while (!result.terminated) {
        const stepped = replayController.step(state, decodeTokens([result.observation], env.bits)[0]);
        state = stepped.state;
        result = env.step(stepped.output?.move ?? null);
      }
      expect(result.reward).toBe(1);
    }
  });
});

describe('wrappers', () => {
  const ones = () => make('Nim-v0', { ...on([1, 1, 1]), observation: 'board' });

  test('frameStack repeats the first observation, and forgets the episode before', () => {
    const env = frameStack(ones(), 3);
    expect(env.observationSpace.shape).toEqual([3, 3]);
    const seen = [env.reset(), env.step(0), env.step(4), env.reset()].map(({ observation }) => observation.join(''));
    expect(seen).toEqual(['111111111', '111111001', '111001000', '111111111']);
  });

  test('timeLimit truncates a game in progress, and leaves a finished one terminated', () => {
    const env = timeLimit(ones(), 1);
    env.reset();
    expect(env.step(0)).toMatchObject({ reward: 0, terminated: false, truncated: true });
    expect(() => env.step(4)).toThrow(/call reset/);
    expect(episode(timeLimit(ones(), 2), 0).at(-1)).toMatchObject({ reward: 1, terminated: true, truncated: false });
  });

  test('recordEpisodeStatistics keeps the latest returns and lengths', () => {
    const env = recordEpisodeStatistics(ones(), 2);
    expect(episode(env, 0).map(({ info }) => info.episode)).toEqual([undefined, undefined, { r: 1, l: 2 }]);
    episode(env, 1);
    env.reset();
    env.step(1);
    expect({ r: env.returnQueue, l: env.lengthQueue }).toEqual({ r: [1, -1], l: [2, 1] });
  });
});
