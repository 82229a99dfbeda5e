import { expect, test } from 'vitest';
import { twoFrame } from '../../agents/constructed/two-frame.js';
import {
  checkEnv,
  frameStack,
  make,
  makeVec,
  recordEpisodeStatistics,
  timeLimit,
  vectorEnv,
} from '../../envs/index.js';
import { GAMES } from './arbitraries.js';

const family = { heaps: 3, bits: 2 };
const nim = (options = {}) => make('Nim-v0', { family, opponent: 'random', ...options });

test.each(
  Object.entries({
    'the default, which has no chance in it': () => make('Nim-v0'),
    tokens: () => nim({ role: 'both', feed: 'post-move', protocol: 'single' }),
    board: () => nim({ observation: 'board', illegal: 'throw' }),
    bits: () => nim({ observation: 'bits', frames: 2, family: { heaps: 7, bits: 4 } }),
    'asynchronous opponent': () => nim({ opponent: { ...twoFrame, move: async (history) => twoFrame.move(history) } }),
    wrappers: () => recordEpisodeStatistics(frameStack(timeLimit(nim(), 2), 2)),
    'stacked token steps': () => frameStack(make('NimTokenStep-v0', { family }), 4),
    'rare chance': () => make('Nim-v0', { epsilon: 0.01 }),
    'vector of token steps': () => makeVec('NimTokenStep-v0', { family, numEnvs: 2, maxEpisodeSteps: 20 }),
  }),
)('passes: %s', async (name, build) => {
  await expect(checkEnv(build(), { episodes: 4, async: name.startsWith('async') })).resolves.toBeUndefined();
});

test.each(Object.entries(GAMES))('passes: every environment under %s', async (_, { rules }) => {
  const options = { family, rules };
  for (const env of [
    nim({ rules, opponent: 'optimal', role: 'both' }),
    make('NimTokenStep-v0', { ...options, protocol: 'single' }),
    make('NimTwoPlayer-v0', options),
    makeVec('Nim-v0', { ...options, numEnvs: 3, opponent: 'random' }),
  ]) {
    await expect(checkEnv(env, { episodes: 4 })).resolves.toBeUndefined();
  }
});

/** A user's environment: ours, with `change` applied to every result. */
function planted(change = (result) => result, overrides = () => ({})) {
  const env = nim({ observation: 'board' });
  const calls = { reset: (request) => change(env.reset(request)), step: (action) => change(env.step(action)) };
  return { ...env, ...calls, ...overrides(env) };
}

const withMask = (edit) => (result) => ({
  ...result,
  info: { ...result.info, actionMask: result.info.actionMask.map(edit) },
});

/** An environment whose unseeded resets take their seed from `choose`, which is told the last seed given. */
function reseeding(choose) {
  let last = 0;
  return planted(undefined, (env) => ({
    reset({ seed }) {
      last = seed ?? last;
      return env.reset({ seed: seed ?? choose(last) });
    },
  }));
}
let counter = 100;

/** A vector whose games restart by themselves from a stream that no seed reaches. */
function restartingUnseeded() {
  const env = nim();
  return vectorEnv([{ ...env, reset: (request) => env.reset(request ?? { seed: counter++ }) }]);
}

const buffer = new Int32Array(3);

test('passes: a minimal environment with no fault planted', async () => {
  const { observationSpace, actionSpace, reset, step } = planted();
  await expect(checkEnv({ observationSpace, actionSpace, reset, step })).resolves.toBeUndefined();
});

test.each([
  [
    /kept observation/,
    planted((result) => {
      buffer.set(result.observation);
      return { ...result, observation: buffer };
    }),
  ],
  [/kept observation/, makeVec('Nim-v0', { copy: false })],
  [/seed is ignored: seed 0/, planted(undefined, (env) => ({ reset: () => env.reset() }))],
  [
    /seed is ignored: all seeds/,
    planted(undefined, (env) => ({ reset: ({ seed }) => env.reset(seed === undefined ? {} : { seed: 7 }) })),
  ],
  [/ignores the seeded stream: after seed 0/, reseeding(() => counter++)],
  [/ignores the seeded stream: it gives one episode/, reseeding(() => 7)],
  [/ignores the seeded stream: it gives the seeded episode again/, reseeding((last) => last)],
  [/seed is ignored: seed 0/, restartingUnseeded()],
  [/allows action \d+, which is illegal/, planted(withMask((entry, a, mask) => entry | (mask[a - 1] ?? 0)))],
  [/forbids action 2, which is legal/, planted(withMask((entry, a) => (a === 2 ? 0 : entry)))],
  [/outside observationSpace/, planted((result) => ({ ...result, observation: result.observation.map((x) => x + 1) }))],
  [/must be booleans/, planted((result) => ({ ...result, truncated: 0 }))],
  [/before reset did not throw/, planted(undefined, (env) => ({ step: () => env.reset() }))],
  [/reset is missing/, { observationSpace: {}, actionSpace: {} }],
])('catches %s', async (message, env) => {
  await expect(checkEnv(env)).rejects.toThrow(message);
});
