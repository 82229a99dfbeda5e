import { describe, expect, test } from 'vitest';
import { loadOps } from '../../../../agents/learned/tensor/backend.js';
import { HOLD } from '../../../../agents/learned/tensor/ops.js';
import { CELLS, differentiate, drawing, expectClose, forward, SMALL_CASES } from './cases.js';

const plain = await loadOps('plain');

/** The largest gap between a gradient and a central difference, along one random direction for each input. */
function differenceError(subject) {
  const { gradients, probe } = differentiate(plain, subject);
  const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
  const h = 2e-3;
  const errors = Object.entries(subject.inputs).map(([name, { shape, values }]) => {
    const direction = drawing(name).values(shape).values;
    const at = (distance) => {
      const moved = { shape, values: values.map((x, i) => x + distance * direction[i]) };
      return dot(forward(plain, { ...subject, inputs: { ...subject.inputs, [name]: moved } }), probe);
    };
    return Math.abs((at(h) - at(-h)) / (2 * h) - dot(gradients[name], direction));
  });
  return Math.max(...errors);
}

test.each(Object.keys(SMALL_CASES))('the gradients of %s match finite differences', (name) => {
  expect(differenceError(SMALL_CASES[name])).toBeLessThan(2e-3);
});

test('finite differences catch a gradient that is 5% off', () => {
  const { inputs, run } = SMALL_CASES.dense;
  const skew = plain.tf.customGrad((x) => ({ value: plain.tf.clone(x), gradFunc: (dy) => plain.tf.mul(dy, 1.05) }));
  expect(differenceError({ inputs, run: (ops, tensors) => skew(run(ops, tensors)) })).toBeGreaterThan(2e-3);
});

describe.each(['plain', 'wasm'])('worked examples on %s', async (backend) => {
  const ops = await loadOps(backend);
  const { tf } = ops;
  const gives = (run, expected) => expectClose(forward(ops, { inputs: {}, run }), expected, 1e-6);
  const matrix = (...rows) => tf.tensor2d(rows);

  test('the layers', () => {
    gives(() => ops.dense(matrix([1, 2]), matrix([1, -2], [3, -4]), tf.tensor1d([1, 1]), 'relu'), [8, 0]);
    gives(() => ops.pairRelu(matrix([1], [-5]), Int32Array.of(1, 0), matrix([2]), Int32Array.of(0, 0)), [0, 3]);
    const unit = 1 / Math.sqrt(1 + 1e-5);
    gives(() => ops.layerNorm(matrix([4, 6]), tf.tensor1d([2, 3]), tf.tensor1d([0, 1])), [-2 * unit, 3 * unit + 1]);
  });

  test('the losses', () => {
    const logits = () => matrix([0, Math.log(3)], [200, -200]);
    gives(() => ops.crossEntropy(logits(), Float32Array.of(2, 0, 0, 0)), [Math.log(4)]);
    gives(() => ops.binaryCrossEntropy(logits(), Float32Array.of(1, 0, 0, 0)), [(Math.log(8) + 200) / 4]);
  });

  test('a switch unit keeps, flips, sets or resets its bit, by its chances', () => {
    gives(
      () => ops.softmaxMaps(matrix([0, 9, Math.log(5), 9, 0, 9, 0, 9])),
      [1, 2, 5, 2, 1, 2, 1, 2].map((x) => x / 8),
    );
    const table = () => tf.concat([tf.eye(4), matrix([0.5, 0.25, 0.25, 0])]);
    const ids = Int32Array.of(0, 1, 1, 2, 2, 3, 3, 4);
    const scan = () =>
      ops.scan({ cell: CELLS.switch, weights: {}, table: table(), ids, start: matrix([-1]), keep: 'all' });
    gives(scan, [-1, 1, -1, 1, 1, -1, -1, 0]);
  });

  test('spellBits gives the log-probability of each number, plus the score', () => {
    const expected = [3 / 8, 3 / 8, 1 / 8, 1 / 8].map((chance) => 2 + Math.log(chance));
    gives(() => ops.spellBits(matrix([2]), matrix([0], [-Math.log(3)])), expected);
  });

  test('a scan adds noise after a step, and does neither on HOLD', () => {
    const scan = (ids, keep) => () => {
      const noise = new Float32Array(ids.length).fill(0.5);
      return ops.scan({
        cell: CELLS.product,
        weights: {},
        table: matrix([2], [3]),
        ids,
        start: matrix([1], [-1]),
        noise,
        keep,
      });
    };
    gives(scan(Int32Array.of(0, 1, HOLD, 0), 'all'), [2.5, -2.5, 2.5, -4.5]);
    gives(scan(Int32Array.of(0, 1, HOLD, 0), 'last'), [2.5, -4.5]);
    gives(scan(Int32Array.of(), 'last'), [1, -1]);
    gives(scan(Int32Array.of(), 'all'), []);
  });
});
