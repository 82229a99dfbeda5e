import type { Tensor } from '@tensorflow/tfjs-core';
import { type AdamStep, HOLD, type Matrix, type Ops, type Scan, type Slot, type Tf } from './ops.js';

export const LAYER_NORM_EPSILON = 1e-5;

/** Every op in core tfjs ops. This is the definition that the fused kernels are tested against. */
export function plainOps(stock: Tf): Ops {
  const tf = withMatMul(stock, (a, b) => matMul(stock, a, b));
  const activate = (x: Tensor, activation?: 'relu') => (activation ? tf.relu(x) : x) as Matrix;
  return {
    tf,
    tensor: ({ values, shape }) => tf.tensor(values, [...shape]),
    dense: (x, w, bias, activation) =>
      tf.tidy(() => activate(bias ? tf.add(tf.matMul(x, w), bias) : tf.matMul(x, w), activation)),
    lookup: (table, ids) => lookup(tf, table, ids),
    pairRelu: (a, aIds, b, bIds) => tf.tidy(() => activate(tf.add(lookup(tf, a, aIds), lookup(tf, b, bIds)), 'relu')),
    layerNorm: (x, gain, bias, activation) =>
      tf.tidy(() => {
        const centred = tf.sub(x, tf.mean(x, 1, true));
        const scale = tf.rsqrt(tf.add(tf.mean(tf.square(centred), 1, true), LAYER_NORM_EPSILON));
        return activate(tf.add(tf.mul(tf.mul(centred, scale), gain), bias), activation);
      }),
    softmaxMaps: (logits) => softmaxMaps(tf, logits),
    spellBits: (scores, logits) => tf.tidy(() => spellBits(tf, scores, logits)),
    scan: (request) => stepwiseScan({ tf, lookup: (table, ids) => lookup(tf, table, ids) }, request),
    crossEntropy: (logits, targets) =>
      tf.tidy(() =>
        tf.div(tf.sum(tf.mul(tf.tensor2d(targets, logits.shape), tf.logSoftmax(logits))), -logits.shape[0]),
      ),
    binaryCrossEntropy: (logits, targets) =>
      tf.tidy(() => tf.mean(tf.sub(softplus(tf, logits), tf.mul(logits, tf.tensor2d(targets, logits.shape))))),
    weightedSum: (x, weights) => tf.tidy(() => tf.sum(tf.mul(x, tf.tensor2d(weights, x.shape)))),
    adam: (slots, gradients, step) => adam(tf, slots, gradients, step),
  };
}

/** A copy of the tfjs namespace whose `matMul` hands two untransposed matrices to `multiply`. */
export function withMatMul(tf: Tf, multiply: (a: Matrix, b: Matrix) => Matrix): Tf {
  const isMatrix = (x: unknown): x is Matrix => x instanceof tf.Tensor && x.rank === 2 && x.dtype === 'float32';
  const matMul: Tf['matMul'] = (a, b, transposeA, transposeB) =>
    isMatrix(a) && isMatrix(b) && !transposeA && !transposeB
      ? (multiply(a, b) as never)
      : tf.matMul(a, b, transposeA, transposeB);
  return { ...tf, matMul };
}

/** The stock gradient multiplies with a transpose flag, which wasm runs many times slower than a real transpose. */
function matMul(tf: Tf, a: Matrix, b: Matrix): Matrix {
  return tf.customGrad<Matrix>((...inputs) => {
    (inputs[2] as (tensors: Tensor[]) => void)([a, b]);
    return {
      value: tf.matMul<Matrix>(a, b),
      gradFunc: (dy, [left, right]) => [tf.matMul(dy, tf.transpose(right)), tf.matMul(tf.transpose(left), dy)],
    };
  })(a, b);
}

export function softmaxMaps(tf: Tf, logits: Matrix): Matrix {
  return tf.tidy(() => {
    const mapsLast = tf.transpose(tf.reshape(logits, [logits.shape[0], 4, -1]), [0, 2, 1]);
    return tf.reshape(tf.transpose(tf.softmax(mapsLast), [0, 2, 1]), logits.shape) as Matrix;
  });
}

function spellBits(tf: Tf, scores: Matrix, logits: Matrix): Matrix {
  const byRow = tf.transpose(tf.reshape(logits, [-1, scores.size])) as Matrix;
  const bits = byRow.shape[1];
  const digits = new Float32Array(bits << bits).map((_, i) => ((i % 2 ** bits) >> (i >> bits)) & 1);
  const allZero = tf.sub(scores, tf.sum(softplus(tf, byRow), 1, true));
  return tf.add(allZero, tf.matMul(byRow, tf.tensor2d(digits, [bits, 2 ** bits])));
}

/** `log(1 + e^x)`, which stays finite for large x. */
function softplus(tf: Tf, x: Matrix): Matrix {
  return tf.customGrad<Matrix>((...inputs) => {
    (inputs[1] as (tensors: Tensor[]) => void)([x]);
    return {
      value: tf.add<Matrix>(tf.relu(x), tf.log1p(tf.exp(tf.neg(tf.abs(x))))),
      gradFunc: (dy, [saved]) => tf.mul(dy, tf.sigmoid(saved)),
    };
  })(x);
}

/** wasm has no gradient for `gather`, so rows are summed back by a product with one-hot rows. */
function lookup(tf: Tf, table: Matrix, ids: Int32Array): Matrix {
  const rows = table.shape[0];
  return tf.customGrad(() => ({
    value: tf.gather(table, tf.tensor1d(ids, 'int32')),
    gradFunc: (dy) => {
      const oneHot = new Float32Array(rows * ids.length);
      for (const [i, id] of ids.entries()) oneHot[id * ids.length + i] = 1;
      return tf.matMul(tf.tensor2d(oneHot, [rows, ids.length]), dy);
    },
  }))(table);
}

/** Runs any cell by calling its `step`. */
export function stepwiseScan(ops: Pick<Ops, 'tf' | 'lookup'>, request: Scan): Matrix {
  const { tf } = ops;
  const { cell, weights, table, ids, start, noise, keep } = request;
  const [batch, width] = start.shape;
  const advance = (state: Matrix, t: number): Matrix => {
    const now = ids.subarray(t * batch, (t + 1) * batch);
    const rows = now.map((id) => (id === HOLD ? 0 : id));
    let next = cell.step(tf, weights, state, ops.lookup(table, rows));
    if (noise) next = tf.add(next, tf.tensor2d(noise.slice(t * state.size, (t + 1) * state.size), state.shape));
    if (!now.includes(HOLD)) return next;
    const held = Float32Array.from(now, (id) => Number(id === HOLD));
    const mask = tf.tensor2d(held, [batch, 1]);
    return tf.add(tf.mul(state, mask), tf.mul(next, tf.sub(1, mask)));
  };
  return tf.tidy(() => {
    const states: Matrix[] = [];
    let state = tf.clone(start);
    for (let t = 0; t * batch < ids.length; t++) {
      const previous = state;
      state = tf.tidy(() => advance(previous, t));
      if (keep === 'all') states.push(state);
      else if (state !== previous) previous.dispose();
    }
    if (keep === 'last') return state;
    return states.length > 0 ? tf.concat(states) : tf.zeros([0, width]);
  });
}

function adam(tf: Tf, slots: readonly Slot[], gradients: readonly Tensor[], step: AdamStep): Slot[] {
  const { rate, epsilon, beta1, beta2, clipNorm } = step;
  const updated = tf.tidy(() => {
    const squares = gradients.reduce((sum, gradient) => sum + tf.sum(tf.square(gradient)).dataSync()[0], 0);
    const scale = Math.min(1, clipNorm / Math.sqrt(squares));
    return slots.map((slot, i) => {
      const gradient = tf.mul(gradients[i], scale);
      const mean = tf.add(tf.mul(slot.mean, beta1), tf.mul(gradient, 1 - beta1));
      const square = tf.add(tf.mul(slot.square, beta2), tf.mul(tf.square(gradient), 1 - beta2));
      const weight = tf.sub(slot.weight, tf.div(tf.mul(mean, rate), tf.add(tf.sqrt(square), epsilon)));
      return { weight, mean, square };
    });
  });
  for (const slot of slots) tf.dispose({ ...slot });
  return updated;
}
