import { checkInteger, InputError } from '../support/errors.js';
import type { Interval } from './result.js';

/** The two-sided Clopper–Pearson interval, which covers the true rate at least as often as `confidence`. */
export function clopperPearson(passed: number, total: number, confidence = 0.95): Interval {
  checkInteger('passed', passed, 0, checkInteger('total', total, 0));
  if (!(confidence > 0 && confidence < 1))
    throw new InputError(`confidence must be between 0 and 1, not ${confidence}`);
  const tail = (1 - confidence) / 2;
  return [
    passed === 0 ? 0 : rateWhere((rate) => binomialTails(passed, total, rate).from >= tail),
    passed === total ? 1 : rateWhere((rate) => binomialTails(passed + 1, total, rate).below <= tail),
  ];
}

/** The least rate that passes `isHighEnough`, by bisection to the last digit. */
function rateWhere(isHighEnough: (rate: number) => boolean): number {
  let [low, high] = [0, 1];
  for (let middle = 0.5; low < middle && middle < high; middle = (low + high) / 2) {
    if (isHighEnough(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/**
 * The chances of fewer than `count` successes, and of `count` or more. Each mass follows from its neighbour, outwards
 * from the largest, so no factorial is needed and nothing overflows.
 */
export function binomialTails(count: number, trials: number, rate: number): { below: number; from: number } {
  const [odds, mode] = [rate / (1 - rate), Math.min(trials, Math.floor((trials + 1) * rate))];
  const sums = [0, 0];
  for (let [k, mass] = [mode, 1]; mass > 1e-30; mass *= (odds * (trials - k)) / ++k) sums[Number(k >= count)] += mass;
  for (let [k, mass] = [mode, 1]; mass > 1e-30 && k > 0; ) {
    mass *= k / (odds * (trials - k + 1));
    sums[Number(--k >= count)] += mass;
  }
  return { below: sums[0] / (sums[0] + sums[1]), from: sums[1] / (sums[0] + sums[1]) };
}
