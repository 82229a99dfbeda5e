import { type Random, randomStream } from '../../../../src/support/random.js';
import type { Noise } from './network.js';

const POOL = 2 ** 17;

/**
 * Gives Gaussian noise of any size `sigma`. Fresh normal draws would cost more than the training step that they
 * disturb, so each request reads a fixed pool of them from a random place.
 */
export function noiseSource(seed: number, random: Random): (sigma: number) => Noise | undefined {
  const stream = randomStream(seed, 'noise');
  const pool = Float32Array.from({ length: POOL }, () => stream.normal());
  const draw = (sigma: number, count: number) => {
    const from = random.below(POOL);
    const values = new Float32Array(count);
    for (let i = 0; i < count; i++) values[i] = sigma * pool[(from + i) & (POOL - 1)];
    return values;
  };
  return (sigma) => (sigma > 0 ? (count) => draw(sigma, count) : undefined);
}
