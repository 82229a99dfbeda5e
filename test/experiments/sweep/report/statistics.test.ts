import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimate, interquartileMean, RESAMPLES } from '../../../../experiments/sweep/report/statistics.js';
import { randomStream } from '../../../../src/support/random.js';
import { ROOT } from '../../../helpers.js';

const reference = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/statistics.json'), 'utf8'));
const scores = fc.array(
  fc.nat(1000).map((count) => count / 1000),
  { minLength: 2, maxLength: 9 },
);

test.each(reference.means)('the mean and its interval agree with scipy, case %#', ({ values, iqm, low, high }) => {
  const found = estimate(values);
  expect(found.iqm).toBeCloseTo(iqm, 12);
  for (const [end, [least, most]] of [low, high].entries()) {
    expect(found.interval[end]).toBeGreaterThanOrEqual(least - 1e-12);
    expect(found.interval[end]).toBeLessThanOrEqual(most + 1e-12);
  }
});

test('one seed has a value and no interval', () => {
  expect(estimate([0.3])).toEqual({ n: 1, iqm: 0.3, min: 0.3, max: 0.3, interval: null });
});

test.each([0, 0.1, 0.7, 1])('scores that all equal %f give exactly that', (score) => {
  for (const n of [2, 3, 5, 10, 1000]) {
    expect(estimate(Array(n).fill(score))).toMatchObject({ iqm: score, interval: [score, score] });
  }
});

test('the shared resamples give what resampling the values one by one gives', () => {
  const plain = (values) => {
    const sorted = values.toSorted((a, b) => a - b);
    const random = randomStream(7, `bootstrap/${values.length}`);
    const means = Array.from({ length: RESAMPLES }, () => interquartileMean(sorted.map(() => random.pick(sorted))));
    means.sort((a, b) => a - b);
    return [0.025 * means[249] + 0.975 * means[250], 0.975 * means[9749] + 0.025 * means[9750]];
  };
  fc.assert(
    fc.property(scores, (values) => {
      expect(estimate(values, 7).interval).toEqual(plain(values).map((end) => expect.closeTo(end, 10)));
    }),
    { numRuns: 8 },
  );
});

test('an estimate ignores the order of runs and stays within their scores', () => {
  fc.assert(
    fc.property(scores, (values) => {
      const found = estimate(values);
      expect(estimate(values.toReversed())).toEqual(found);
      const ends = [found.min, found.interval[0], found.iqm, found.interval[1], found.max];
      expect(ends).toEqual(ends.toSorted((a, b) => a - b));
    }),
  );
});

test('the seed changes the interval and not the mean', () => {
  const { values } = reference.means.at(-2);
  expect(estimate(values, 1).iqm).toBe(estimate(values, 2).iqm);
  expect(estimate(values, 1).interval).not.toEqual(estimate(values, 2).interval);
});

test('no values, or one that is not a number, is refused', () => {
  expect(() => estimate([])).toThrow(/finite numbers/);
  expect(() => estimate([1, Number.NaN])).toThrow(/finite numbers/);
});
