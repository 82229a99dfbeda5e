import type { Random } from '../../../src/support/random.js';
import type { Values } from './ops.js';

export function zeroValues(shape: readonly number[]): Values {
  return { shape, values: new Float32Array(shape.reduce((size, length) => size * length, 1)) };
}

/** Uniform from `-bound` to `bound`. */
export function uniformValues(shape: readonly number[], bound: number, random: Random): Values {
  return { shape, values: zeroValues(shape).values.map(() => (2 * random.next() - 1) * bound) };
}
