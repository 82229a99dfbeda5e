import type { Random } from '../../../src/support/random.js';
import { uniformValues } from '../tensor/init.js';
import { HOLD, type Matrix, type Ops, type Vector, type Weights } from '../tensor/ops.js';

/** Draws first weights as PyTorch does. A layer NAME is `x · NAME + NAMEBias`. */
export function drawing(random: Random) {
  const draw = (fanIn: number, ...shape: number[]) => uniformValues(shape, 1 / Math.sqrt(fanIn), random);
  const layer = (name: string, from: number, to: number, fanIn = from) => ({
    [name]: draw(fanIn, from, to),
    [`${name}Bias`]: draw(fanIn, to),
  });
  return { draw, layer };
}

export const matrix = (ops: Ops, values: Float32Array, rows: number) =>
  ops.tensor({ values, shape: [rows, values.length / rows] }) as Matrix;

export function dense(
  { ops, weights }: { ops: Ops; weights: Weights },
  name: string,
  x: Matrix,
  activation?: 'relu',
): Matrix {
  return ops.dense(x, weights[name] as Matrix, (weights[`${name}Bias`] as Vector) ?? null, activation);
}

/** Sequences of tokens, time-major, the shorter ones padded. */
export function timeMajor(sequences: readonly (readonly number[])[]): Int32Array {
  const steps = sequences.reduce((most, sequence) => Math.max(most, sequence.length), 0);
  const ids = new Int32Array(steps * sequences.length).fill(HOLD);
  for (const [i, sequence] of sequences.entries()) {
    for (let t = 0; t < sequence.length; t++) ids[t * sequences.length + i] = sequence[t];
  }
  return ids;
}
