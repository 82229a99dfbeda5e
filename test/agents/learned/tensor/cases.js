import fc from 'fast-check';
import { expect } from 'vitest';
import { elman } from '../../../../agents/learned/models/cells/elman.js';
import { gru } from '../../../../agents/learned/models/cells/gru.js';
import { lstm } from '../../../../agents/learned/models/cells/lstm.js';
import { product } from '../../../../agents/learned/models/cells/product.js';
import { switchCell } from '../../../../agents/learned/models/cells/switch.js';
import { uniformValues } from '../../../../agents/learned/tensor/init.js';
import { HOLD } from '../../../../agents/learned/tensor/ops.js';
import { toTensors } from '../../../../agents/learned/tensor/optimizer.js';
import { randomStream } from '../../../../src/support/random.js';

export const CELLS = { gru, lstm, elman, product, switch: switchCell };

/** Small sizes, and sizes on each side of the kernels' blocks. */
export const anySize = (...large) => fc.oneof(fc.integer({ min: 1, max: 9 }), fc.constantFrom(1, ...large));

export function drawing(seed) {
  const random = randomStream(seed, 'case');
  return {
    random,
    values: (shape, bound = 1) => uniformValues(shape, bound, random),
    ids: (count, end, min = 0) => Int32Array.from({ length: count }, () => min + random.below(end - min)),
    /** With a share of `zeros`, as after a ReLU. */
    sparse(shape, zeros) {
      return { shape, values: this.values(shape).values.map((x) => (random.next() < zeros ? 0 : x)) };
    },
  };
}

// A case is `{inputs, run}`: stored tensors, and a function from ops and those tensors to one tensor.

export function denseCase({ seed, rows, inputs, outputs, zeros = 0, biased = true, activation }) {
  const draw = drawing(seed);
  return {
    inputs: { x: draw.sparse([rows, inputs], zeros), w: draw.values([inputs, outputs]), b: draw.values([outputs]) },
    run: (ops, { x, w, b }) => ops.dense(x, w, biased ? b : null, activation),
  };
}

export function lookupCase({ seed, rows, columns, count }) {
  const draw = drawing(seed);
  const ids = draw.ids(count, rows);
  return { inputs: { table: draw.values([rows, columns]) }, run: (ops, { table }) => ops.lookup(table, ids) };
}

export function pairCase({ seed, rows, columns, count }) {
  const draw = drawing(seed);
  const [aIds, bIds] = [draw.ids(count, rows), draw.ids(count, 3)];
  return {
    inputs: { a: draw.values([rows, columns]), b: draw.values([3, columns]) },
    run: (ops, { a, b }) => ops.pairRelu(a, aIds, b, bIds),
  };
}

export function layerNormCase({ seed, rows, columns, activation }) {
  const draw = drawing(seed);
  return {
    inputs: { x: draw.values([rows, columns], 3), gain: draw.values([columns]), bias: draw.values([columns]) },
    run: (ops, { x, gain, bias }) => ops.layerNorm(x, gain, bias, activation),
  };
}

export function mapsCase({ seed, rows, units, bound = 2 }) {
  const logits = drawing(seed).values([rows, 4 * units], bound);
  return { inputs: { logits }, run: (ops, { logits }) => ops.softmaxMaps(logits) };
}

export function bitsCase({ seed, rows, bits, bound = 2 }) {
  const draw = drawing(seed);
  return {
    inputs: { scores: draw.values([rows, 1]), logits: draw.values([bits * rows, 1], bound) },
    run: (ops, { scores, logits }) => ops.spellBits(scores, logits),
  };
}

export function arithmeticCase({ seed, rows, columns }) {
  const draw = drawing(seed);
  return {
    inputs: { a: draw.values([rows, columns]), b: draw.values([rows, columns]) },
    run: ({ tf }, { a, b }) => tf.add(tf.mul(0.3, tf.add(a, a)), tf.add(tf.mul(b, -1.7), a)),
  };
}

export function shortcutCase({ seed, rows, columns }) {
  const draw = drawing(seed);
  return {
    inputs: { a: draw.values([rows, columns], 3), b: draw.values([rows, 2]), bias: draw.values([columns + 2]) },
    run({ tf }, { a, b, bias }) {
      const row = tf.add(tf.concat([tf.tanh(a), b], 1), bias);
      // The stock op reads a view, whose values the kernels go on to use.
      const flat = tf.reshape(row, [-1]);
      return tf.add(tf.reshape(tf.neg(flat), row.shape), tf.mul(3, tf.add(row, tf.fill(row.shape, 0.1))));
    },
  };
}

export function lossCase({ seed, loss, rows, columns, bound = 2 }) {
  const draw = drawing(seed);
  const targets = draw.sparse([rows, columns], 0.5).values.map(Math.abs);
  return {
    inputs: { logits: draw.values([rows, columns], bound) },
    run: (ops, { logits }) => ops[loss](logits, targets),
  };
}

/** A large `bound` saturates the gates. */
export function scanCase({ seed, cell, units, batch, steps, keep, holds = true, noisy = true, bound = 1 }) {
  const draw = drawing(seed);
  const width = cell.stateSize?.(units) ?? units;
  const ids = draw.ids(steps * batch, 5, holds ? HOLD : 0);
  const noise = noisy ? draw.values([steps * batch, width], 0.3).values : undefined;
  const weights = cell.init({ inputs: 3, units }, draw.random);
  return {
    inputs: { ...weights, tokens: draw.values([5, 3], bound), start: draw.values([batch, width]) },
    run: (ops, { tokens, start, ...weights }) =>
      ops.scan({ cell, weights, table: cell.embed(ops.tf, weights, tokens), ids, start, noise, keep }),
  };
}

const small = { seed: 1, rows: 3, inputs: 4, outputs: 5, columns: 5, count: 6, units: 3, batch: 2, steps: 4 };

/** One of each op. */
export const SMALL_CASES = {
  dense: denseCase({ ...small, activation: 'relu' }),
  lookup: lookupCase(small),
  pairRelu: pairCase(small),
  layerNorm: layerNormCase({ ...small, activation: 'relu' }),
  crossEntropy: lossCase({ ...small, loss: 'crossEntropy' }),
  binaryCrossEntropy: lossCase({ ...small, loss: 'binaryCrossEntropy' }),
  ...Object.fromEntries(
    Object.values(CELLS).flatMap((cell) =>
      ['last', 'all'].map((keep) => [`a ${cell.name} scan keeping ${keep}`, scanCase({ ...small, cell, keep })]),
    ),
  ),
  softmaxMaps: mapsCase(small),
  weightedSum: lossCase({ ...small, loss: 'weightedSum' }),
  arithmetic: arithmeticCase(small),
  spellBits: bitsCase({ ...small, bits: 3 }),
};

export function forward(ops, { inputs, run }) {
  return ops.tf.tidy(() => run(ops, toTensors(ops, inputs)).dataSync());
}

/** The value, the gradient of its product with a fixed random `probe` for each input, and that probe. */
export function differentiate(ops, { inputs, run }) {
  const { tf } = ops;
  // This takes the engine's own walk of the tape, as a user's `tf.grad` would.
  return tf.tidy(() => {
    const tensors = toTensors(ops, inputs);
    const names = Object.keys(tensors);
    const probe = drawing(0).values(run(ops, tensors).shape);
    const dy = tf.tensor(probe.values, probe.shape);
    const { value, grads } = tf.engine().gradients(() => run(ops, tensors), Object.values(tensors), dy, true);
    const gradients = names.map((name, i) => [name, (grads[i] ?? tf.zerosLike(tensors[name])).dataSync()]);
    return { value: value.dataSync(), gradients: Object.fromEntries(gradients), probe: probe.values };
  });
}

/** Within `tolerance` of the largest expected entry, or of 1 if that is less. */
export function expectClose(actual, expected, tolerance, what) {
  expect(actual.length, what).toBe(expected.length);
  const scale = expected.reduce((largest, x) => Math.max(largest, Math.abs(x)), 1);
  const error = expected.reduce((largest, x, i) => Math.max(largest, Math.abs(x - actual[i])), 0);
  expect(error / scale, what).toBeLessThanOrEqual(tolerance);
}

export function expectSameResults(actual, expected, tolerance = 2e-5) {
  expectClose(actual.value, expected.value, tolerance, 'value');
  for (const [name, gradient] of Object.entries(expected.gradients)) {
    expectClose(actual.gradients[name], gradient, tolerance, `gradient of ${name}`);
  }
}
