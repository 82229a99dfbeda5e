import { uniformValues } from '../../tensor/init.js';
import type { Cell, Matrix, Ops, Vector, Weights } from '../../tensor/ops.js';

const HIDDEN = 64;
const SHARPNESS = 3;

/** `h ← h ⊙ tanh(3 · MLP(token))`, from h = -1. A product of signs is a parity, so this cell is a strong prior for NIM. */
export const product: Cell = {
  name: 'product',
  start: -1,
  init: ({ inputs, units }, random) => ({
    hidden: uniformValues([inputs, HIDDEN], 1 / Math.sqrt(inputs), random),
    hiddenBias: uniformValues([HIDDEN], 1 / Math.sqrt(inputs), random),
    gate: uniformValues([HIDDEN, units], 1 / Math.sqrt(HIDDEN), random),
    gateBias: uniformValues([units], 1 / Math.sqrt(HIDDEN), random),
  }),
  embed(tf, weights, tokens) {
    const hidden = tf.relu(tf.add(tf.matMul(tokens, weights.hidden), weights.hiddenBias));
    return tf.tanh(tf.mul(SHARPNESS, tf.add<Matrix>(tf.matMul(hidden, weights.gate), weights.gateBias)));
  },
  step: (tf, _weights, state, gates) => tf.mul(state, gates),
};

/** `3 · MLP(token)`: the gates before their tanh, where training adds its noise. */
export function gateInputs(ops: Ops, weights: Weights, tokens: Matrix): Matrix {
  const hidden = ops.dense(tokens, weights.hidden as Matrix, weights.hiddenBias as Vector, 'relu');
  return ops.tf.mul(SHARPNESS, ops.dense(hidden, weights.gate as Matrix, weights.gateBias as Vector));
}
