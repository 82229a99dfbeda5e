import { expect, test } from 'vitest';
import { box, discrete, make, makeVec } from '../../envs/index.js';

const spaces = {
  Discrete: () => discrete(2 ** 30),
  Box: () => box(0, 255, [2, 4], 'uint8'),
  MultiDiscrete: () => makeVec('Nim-v0', { numEnvs: 8 }).actionSpace,
  Dict: () => make('NimTwoPlayer-v0').observationSpace('player_0'),
};

test.each(Object.entries(spaces))('a %s repeats after a seed, and not after seed()', (kind, build) => {
  const after = (...seed) => {
    const space = build();
    space.seed(1);
    space.seed(...seed);
    return [space.sample(), space.sample()];
  };
  expect(build().kind).toBe(kind);
  for (const seed of [0, 'text']) expect(after(seed)).toEqual(after(seed));
  expect(after()).not.toEqual(after());
  expect(after(null)).not.toEqual(after(null));
  for (const seed of [1.5, -1, Number.NaN, [1], {}, true]) expect(() => after(seed)).toThrow(/whole number/);
  expect(build().contains(build().sample())).toBe(true);
});

test('a Box contains plain arrays, flat or nested, of whole numbers in its range', () => {
  const space = box(0, 3, [2, 2], 'int32');
  const contains = (text) => space.contains(JSON.parse(text));
  expect(['[0,1,2,3]', '[[0,1],[2,3]]'].map(contains)).toEqual([true, true]);
  const outside = ['[0,1,2]', '[0,1,2,4]', '[0,1,2,0.5]', '[0,1,2,"3"]', '[[0,1,2],[3]]', '[[0,1,2,3]]', 'null', '2'];
  expect(outside.filter(contains)).toEqual([]);
  expect([new Array(4), new Float32Array(4), new Int32Array(4)].map(space.contains)).toEqual([false, false, true]);
});

test('a mask holds only 0 and 1, and is never ignored', () => {
  const space = discrete(3);
  expect([space.sample([0, 0, 1]), space.sample([false, true, false]), space.sample([0, 0, 0])]).toEqual([2, 1, 0]);
  for (const mask of [[0, -1e9, -1e9], Float32Array.of(0.5, 0.5, 0), [0, 2, 0], [1, Number.NaN, 0], '010']) {
    expect(() => space.sample(mask)).toThrow(/a mask holds 1 where/);
  }
  expect(() => spaces.MultiDiscrete().sample(new Float32Array(8 * 32).fill(-1e9))).toThrow(/a mask holds 1 where/);
  for (const kind of ['Box', 'Dict']) expect(() => spaces[kind]().sample([1])).toThrow(/takes no mask/);
});

test.each([{}, { maxEpisodeSteps: 9 }])("a vector's actions are a MultiDiscrete that obeys masks (%j)", (options) => {
  const env = makeVec('Nim-v0', { ...options, numEnvs: 3, family: { heaps: 2, bits: 2 }, illegal: 'throw' });
  const space = env.actionSpace;
  expect(space).toMatchObject({ nvec: [8, 8, 8], low: 0, high: 7, shape: [3], dtype: 'int32' });
  space.seed(0);
  let { info } = env.reset({ seed: 0 });
  for (let step = 0; step < 50; step++) ({ info } = env.step(space.sample(info.actionMask)));
  const only = (action) => Array.from({ length: 8 }, (_, i) => Number(i === action));
  expect([...space.sample([5, 0, 7].map(only))]).toEqual([5, 0, 7]);
  expect(() => space.sample(only(1))).toThrow(/8 entries, and the space has 24/);
  expect(() => space.sample([only(1), only(1), [1]])).toThrow(/1 entries, and the space has 8/);
});
