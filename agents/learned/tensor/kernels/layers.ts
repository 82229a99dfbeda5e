import type { Tensor } from '@tensorflow/tfjs-core';
import type { Ops } from '../ops.js';
import { LAYER_NORM_EPSILON } from '../plain.js';
import { checkRows, checkShape, type Runtime } from './runtime.js';

type Layers = Pick<Ops, 'dense' | 'lookup' | 'pairRelu' | 'layerNorm' | 'softmaxMaps' | 'spellBits'>;

export function fusedLayers({ empty, zeros, filled, op }: Runtime): Layers {
  const throughRelu = (dy: Tensor, y: Tensor) => filled(empty(y.shape), 'reluGradient', dy, y, y.size);
  const sumRows = (x: Tensor) => filled(zeros(x.shape.slice(1)), 'addRows', x, ...x.shape);

  return {
    dense(x, w, given, activation) {
      const [[rows, inputs], outputs] = [x.shape, w.shape[1]];
      checkShape('the input of a dense layer', x, rows, w.shape[0]);
      checkShape('the weight of a dense layer', w, inputs, outputs);
      if (given) checkShape('the bias of a dense layer', given, outputs);
      const bias = given ?? new Float32Array(outputs);
      const y = filled(empty([rows, outputs]), 'dense', x, w, bias, rows, inputs, outputs, activation === 'relu');
      return op<string>(y, given ? { x, w, given } : { x, w }, (dy) => {
        const d = activation ? throughRelu(dy, y) : dy;
        return {
          x: () => filled(empty(x.shape), 'denseInputGradient', d, w, rows, inputs, outputs),
          w: () => filled(zeros(w.shape), 'denseWeightGradient', d, x, rows, inputs, outputs),
          given: () => sumRows(d),
        };
      });
    },

    lookup(table, ids) {
      checkShape('a table', table, table.shape[0], table.shape[1]);
      checkRows(ids, 0, table.shape[0]);
      const shape = [ids.length, table.shape[1]];
      const y = filled(empty(shape), 'lookup', table, ids, ...shape);
      return op(y, { table }, (dy) => ({
        table: () => filled(zeros(table.shape), 'lookupGradient', dy, ids, ...shape),
      }));
    },

    pairRelu(a, aIds, b, bIds) {
      for (const half of [a, b]) checkShape('each half of a pair', half, half.shape[0], a.shape[1]);
      if (aIds.length !== bIds.length) throw new RangeError(`cannot pair ${aIds.length} rows with ${bIds.length}`);
      checkRows(aIds, 0, a.shape[0]);
      checkRows(bIds, 0, b.shape[0]);
      const shape = [aIds.length, a.shape[1]];
      const y = filled(empty(shape), 'pairRelu', a, aIds, b, bIds, ...shape);
      return op(y, { a, b }, (dy) => {
        const dB = zeros(b.shape);
        const dA = filled(zeros(a.shape), 'pairReluGradient', aIds, dB, bIds, dy, y, ...shape);
        return { a: () => dA, b: () => dB };
      });
    },

    layerNorm(x, gain, bias, activation) {
      checkShape('the input of a layer norm', x, x.shape[0], x.shape[1]);
      for (const vector of [gain, bias]) checkShape('the gain and bias of a layer norm', vector, x.shape[1]);
      const moments = empty([x.shape[0], 2]);
      const rectify = activation === 'relu';
      const y = filled(empty(x.shape), 'layerNorm', moments, x, gain, bias, ...x.shape, LAYER_NORM_EPSILON, rectify);
      return op(y, { x, gain, bias, moments }, (dy) => {
        const d = rectify ? throughRelu(dy, y) : dy;
        const dGain = zeros(gain.shape);
        const dx = filled(empty(x.shape), 'layerNormGradient', dGain, d, moments, x, gain, ...x.shape);
        return { x: () => dx, gain: () => dGain, bias: () => sumRows(d) };
      });
    },

    softmaxMaps(logits) {
      checkShape('the logits of the maps', logits, logits.shape[0], 4 * Math.ceil(logits.shape[1] / 4));
      const y = filled(empty(logits.shape), 'softmaxMaps', logits, ...logits.shape);
      return op(y, { logits }, (dy) => ({
        logits: () => filled(empty(y.shape), 'softmaxMapsGradient', dy, y, ...y.shape),
      }));
    },

    spellBits(scores, logits) {
      const [rows, bits] = [scores.size, Math.round(logits.size / scores.size)];
      if (!(bits <= 16)) throw new RangeError(`cannot list every number of ${bits} bits`);
      checkShape('the scores', scores, rows, 1);
      checkShape('the logits of the bits', logits, bits * rows, 1);
      const y = filled(empty([rows, 2 ** bits]), 'spellBits', scores, logits, rows, bits);
      return op(y, { scores, logits }, (dy) => {
        const dLogits = empty(logits.shape);
        const dScores = filled(empty(scores.shape), 'spellBitsGradient', dLogits, dy, logits, rows, bits);
        return { scores: () => dScores, logits: () => dLogits };
      });
    },
  };
}
