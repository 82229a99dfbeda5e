import type { Tensor } from '@tensorflow/tfjs-core';
import type { Matrix, Ops } from '../ops.js';
import { LAYER_NORM_EPSILON } from '../plain.js';
import { checkShape, type Runtime } from './runtime.js';

export function fusedLayers(
  runtime: Runtime,
): Pick<Ops, 'dense' | 'lookup' | 'pairRelu' | 'layerNorm' | 'softmaxMaps' | 'spellBits'> {
  const { tf, call, empty, zeros, indices, define } = runtime;

  /** A tensor that `kernel` fills, given as its first argument. */
  const filled = (tensor: Tensor, ...[kernel, ...args]: Parameters<typeof call>) => {
    call(kernel, tensor, ...args);
    return tensor;
  };
  const throughRelu = (dy: Tensor, y: Tensor) => filled(empty(y.shape), 'reluGradient', dy, y, y.size);
  const sumRows = (x: Tensor) => filled(zeros(x.shape.slice(1)), 'addRows', x, ...x.shape);
  const scatter = (table: Tensor, dy: Tensor, ids: Tensor) =>
    filled(zeros(table.shape), 'lookupGradient', dy, ids, ...dy.shape);

  const dense = define('Dense', {
    inputs: ['x', 'w', 'bias'],
    forward: ({ x, w, bias }, rectify: boolean) =>
      filled(empty([x.shape[0], bias.size]), 'dense', x, w, bias, ...x.shape, bias.size, rectify),
    backward(dy, y, { x, w, bias }, rectify) {
      const d = rectify ? throughRelu(dy, y) : dy;
      return {
        x: () => filled(empty(x.shape), 'denseInputGradient', d, w, ...x.shape, bias.size),
        w: () => filled(zeros(w.shape), 'denseWeightGradient', d, x, ...x.shape, bias.size),
        bias: () => sumRows(d),
      };
    },
  });

  const lookup = define('Lookup', {
    inputs: ['table', 'ids'],
    forward({ table, ids }) {
      const shape = [ids.size, (table as Matrix).shape[1]];
      return filled(empty(shape), 'lookup', table, ids, ...shape);
    },
    backward: (dy, _, { table, ids }) => ({ table: () => scatter(table, dy, ids) }),
  });

  const pairRelu = define('PairRelu', {
    inputs: ['a', 'aIds', 'b', 'bIds'],
    forward({ a, aIds, b, bIds }) {
      const shape = [aIds.size, (a as Matrix).shape[1]];
      return filled(empty(shape), 'pairRelu', a, aIds, b, bIds, ...shape);
    },
    backward(dy, y, { a, aIds, b, bIds }) {
      const d = throughRelu(dy, y);
      return { a: () => scatter(a, d, aIds), b: () => scatter(b, d, bIds) };
    },
  });

  // `moments` is written by the forward pass. As a second output, tfjs would make a gradient of zeros for it.
  const layerNorm = define('LayerNorm', {
    inputs: ['x', 'gain', 'bias', 'moments'],
    forward: ({ x, gain, bias, moments }, rectify: boolean) =>
      filled(empty(x.shape), 'layerNorm', moments, x, gain, bias, ...x.shape, LAYER_NORM_EPSILON, rectify),
    backward(dy, y, { x, gain, moments }, rectify) {
      const d = rectify ? throughRelu(dy, y) : dy;
      const dGain = zeros(gain.shape);
      const dx = filled(empty(x.shape), 'layerNormGradient', dGain, d, moments, x, gain, ...x.shape);
      return { x: () => dx, gain: () => dGain, bias: () => sumRows(d) };
    },
  });

  const softmaxMaps = define('SoftmaxMaps', {
    inputs: ['logits'],
    forward: ({ logits }) => filled(empty(logits.shape), 'softmaxMaps', logits, ...logits.shape),
    backward: (dy, y) => ({ logits: () => filled(empty(y.shape), 'softmaxMapsGradient', dy, y, ...y.shape) }),
  });

  const spellBits = define('SpellBits', {
    inputs: ['scores', 'logits'],
    forward: ({ scores, logits }, bits: number) =>
      filled(empty([scores.size, 2 ** bits]), 'spellBits', scores, logits, scores.size, bits),
    backward(dy, _, { scores, logits }, bits) {
      const dLogits = empty(logits.shape);
      const dScores = filled(empty(scores.shape), 'spellBitsGradient', dLogits, dy, logits, scores.size, bits);
      return { scores: () => dScores, logits: () => dLogits };
    },
  });

  const run = (op: () => Tensor) => tf.tidy(op) as Matrix;
  return {
    dense(x, w, bias, activation) {
      checkShape('the input of a dense layer', x, x.shape[0], w.shape[0]);
      checkShape('the weight of a dense layer', w, x.shape[1], w.shape[1]);
      if (bias) checkShape('the bias of a dense layer', bias, w.shape[1]);
      return run(() => dense({ x, w, bias: bias ?? zeros([w.shape[1]]) }, activation === 'relu'));
    },
    lookup(table, ids) {
      checkShape('a table', table, table.shape[0], table.shape[1]);
      return run(() => lookup({ table, ids: indices(ids, 0, table.shape[0]) }));
    },
    pairRelu(a, aIds, b, bIds) {
      for (const half of [a, b]) checkShape('each half of a pair', half, half.shape[0], a.shape[1]);
      if (aIds.length !== bIds.length) throw new RangeError(`cannot pair ${aIds.length} rows with ${bIds.length}`);
      return run(() => pairRelu({ a, aIds: indices(aIds, 0, a.shape[0]), b, bIds: indices(bIds, 0, b.shape[0]) }));
    },
    softmaxMaps(logits) {
      checkShape('the logits of the maps', logits, logits.shape[0], 4 * Math.ceil(logits.shape[1] / 4));
      return run(() => softmaxMaps({ logits }));
    },
    spellBits(scores, logits) {
      const bits = Math.round(logits.size / scores.size);
      if (!(bits <= 16)) throw new RangeError(`cannot list every number of ${bits} bits`);
      checkShape('the scores', scores, scores.size, 1);
      checkShape('the logits of the bits', logits, bits * scores.size, 1);
      return run(() => spellBits({ scores, logits }, bits));
    },
    layerNorm(x, gain, bias, activation) {
      checkShape('the input of a layer norm', x, x.shape[0], x.shape[1]);
      for (const vector of [gain, bias]) checkShape('the gain and bias of a layer norm', vector, x.shape[1]);
      return run(() => layerNorm({ x, gain, bias, moments: empty([x.shape[0], 2]) }, activation === 'relu'));
    },
  };
}
