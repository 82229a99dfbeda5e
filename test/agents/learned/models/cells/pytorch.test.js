import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadOps } from '../../../../../agents/learned/tensor/backend.js';
import { createOptimizer, toTensors } from '../../../../../agents/learned/tensor/optimizer.js';
import { CELLS, drawing, expectClose } from '../../tensor/cases.js';

const fixture = JSON.parse(readFileSync(new URL('../../../../fixtures/pytorch.json', import.meta.url)), (key, value) =>
  key === 'values' ? Float32Array.from(value) : value,
);

describe.each(['gru', 'lstm', 'elman'])('%s', (name) => {
  const cell = CELLS[name];
  const expected = fixture[name];

  test.each(['plain', 'wasm'])('gives the states, gradients and Adam steps of PyTorch on %s', async (backend) => {
    const ops = await loadOps(backend);
    const { tf } = ops;
    const states = (weights) => {
      const table = cell.embed(tf, weights, tf.tensor(expected.tokens.values, expected.tokens.shape));
      const ids = Int32Array.from({ length: 8 }, (_, i) => i);
      const start = tf.zeros([2, cell.stateSize?.(3) ?? 3]);
      return tf.slice(ops.scan({ cell, weights, table, ids, start, keep: 'all' }), [0, 0], [8, 3]);
    };
    const loss = (weights) => ops.crossEntropy(states(weights), expected.targets.values);
    const optimizer = createOptimizer(ops, expected.weights, { learningRate: 0.1, clipNorm: 0.1 });
    tf.tidy(() => {
      const weights = toTensors(ops, expected.weights);
      expectClose(states(weights).dataSync(), expected.states.values, 2e-6);
      const gradients = tf.grads(() => loss(weights))(Object.values(weights));
      for (const [i, key] of Object.keys(weights).entries()) {
        expectClose(gradients[i].dataSync(), expected.gradients[key].values, 2e-6, key);
      }
    });
    const losses = Array.from({ length: 5 }, () => optimizer.step(loss));
    expect(losses[0]).toBeCloseTo(expected.loss, 5);
    for (const [key, { values }] of Object.entries(optimizer.read())) {
      expectClose(values, expected.trained[key].values, 5e-5, key);
    }
    optimizer.dispose();
  });

  test('starts with the shapes of PyTorch, uniform within 1/sqrt(units)', () => {
    const shapes = (weights) => Object.entries(weights).map(([key, { shape }]) => [key, shape]);
    const { random } = drawing(1);
    expect(shapes(cell.init({ inputs: 2, units: 3 }, random))).toEqual(shapes(expected.weights));
    for (const { values } of Object.values(cell.init({ inputs: 2, units: 100 }, random))) {
      expect(Math.min(...values)).toBeCloseTo(-0.1, 1.5);
      expect(Math.max(...values)).toBeCloseTo(0.1, 1.5);
      expect(values.every((x) => Math.abs(x) <= 0.1)).toBe(true);
    }
  });
});
