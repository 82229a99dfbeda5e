// The interquartile mean and its bootstrap interval.
import type { Interval } from '../../../src/mastery/result.js';
import { InputError } from '../../../src/support/errors.js';
import { randomStream } from '../../../src/support/random.js';

export const RESAMPLES = 10_000;

export interface Estimate {
  readonly n: number;
  readonly iqm: number;
  /** The 95% percentile bootstrap interval. Null for one value, which says nothing of the spread. */
  readonly interval: Interval | null;
  readonly min: number;
  readonly max: number;
}

/** How many of `n` values are dropped at each end. */
const trimmed = (n: number) => Math.floor(n / 4);

/** The mean without the lowest and the highest quarter, rounded down: scipy's `trim_mean(values, 0.25)`. */
export function interquartileMean(values: readonly number[]): number {
  if (values.length === 0 || !values.every(Number.isFinite)) throw new InputError('a mean needs finite numbers');
  const middle = Float64Array.from(values)
    .sort()
    .subarray(trimmed(values.length), values.length - trimmed(values.length));
  // Summing offsets keeps the mean of equal values exactly equal to them.
  return middle[0] + middle.reduce((sum, value) => sum + (value - middle[0]), 0) / middle.length;
}

/** The result depends on the values and the seed alone, not on their order or on any earlier call. */
export function estimate(values: readonly number[], seed = 0): Estimate {
  const iqm = interquartileMean(values);
  const sorted = Float64Array.from(values).sort();
  const [n, min, max] = [sorted.length, sorted[0], sorted[sorted.length - 1]];
  if (min === max) return { n, iqm, min, max, interval: n === 1 ? null : [min, max] };
  const means = resamples(n, seed).map(({ ranks, times }) => {
    const lowest = sorted[ranks[0]];
    let sum = 0;
    for (const rank of ranks) sum += sorted[rank] - lowest;
    return { mean: lowest + sum / ranks.length, times };
  });
  means.sort((a, b) => a.mean - b.mean);
  return { n, iqm, min, max, interval: [quantile(means, 0.025), quantile(means, 0.975)] };
}

/** Of sorted means that each stand `times` times, with linear interpolation as numpy does by default. */
function quantile(means: readonly { mean: number; times: number }[], share: number): number {
  function at(place: number): number {
    let i = 0;
    for (let seen = means[0].times; seen <= place; seen += means[i].times) i++;
    return means[i].mean;
  }
  const place = share * (RESAMPLES - 1);
  const below = at(Math.floor(place));
  return below + (place % 1) * (at(Math.ceil(place)) - below);
}

/** The ranks of a resample that survive trimming, and how many resamples left just these. */
interface Resample {
  readonly ranks: Uint32Array;
  times: number;
}

const kept = new Map<string, readonly Resample[]>();
const MAX_KEPT = 16;

/**
 * The resamples of `n` values. They are the same for any values, and with five seeds only 35 of them differ, so a
 * report draws them once and not once for each of its thousands of intervals.
 */
function resamples(n: number, seed: number): readonly Resample[] {
  const known = kept.get(`${n}/${seed}`);
  if (known) return known;
  const random = randomStream(seed, `bootstrap/${n}`);
  const distinct = new Map<string, Resample>();
  const drawn = new Uint32Array(n);
  for (let i = 0; i < RESAMPLES; i++) {
    for (let j = 0; j < n; j++) drawn[j] = random.below(n);
    const ranks = drawn.sort().slice(trimmed(n), n - trimmed(n));
    const key = ranks.join();
    const resample = distinct.get(key) ?? { ranks, times: 0 };
    resample.times++;
    distinct.set(key, resample);
  }
  if (kept.size >= MAX_KEPT) kept.clear();
  const all = [...distinct.values()];
  kept.set(`${n}/${seed}`, all);
  return all;
}
