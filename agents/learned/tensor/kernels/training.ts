import type { Tensor } from '@tensorflow/tfjs-core';
import type { Matrix, Ops, Scalar } from '../ops.js';
import { checkShape, type Runtime } from './runtime.js';

type Training = Pick<Ops, 'crossEntropy' | 'binaryCrossEntropy' | 'weightedSum' | 'adam'>;

export function fusedTraining({ call, empty, floats, tensor, filled, op }: Runtime): Training {
  function loss(kernel: Exclude<keyof Training, 'adam'>, sizes: (logits: Matrix) => number[]) {
    return (logits: Matrix, targets: Float32Array) => {
      checkShape('the logits', logits, logits.shape[0], logits.shape[1]);
      // It goes in as a copy of the targets, and the kernel turns it into the gradient.
      const slope = tensor(targets, logits.shape);
      const y = tensor(Float32Array.of(call(kernel, slope, logits, ...sizes(logits))), []);
      return op(y, { logits, slope }, (dy) => ({
        logits: () => filled(empty(slope.shape), 'scale', slope, floats(dy)[0], slope.size),
      })) as Tensor as Scalar;
    };
  }

  return {
    crossEntropy: loss('crossEntropy', (logits) => logits.shape),
    binaryCrossEntropy: loss('binaryCrossEntropy', (logits) => [logits.size]),
    weightedSum: loss('weightedSum', (x) => [x.size]),
    adam(slots, gradients, { rate, epsilon, beta1, beta2, clipNorm }) {
      let squares = 0;
      for (const [i, { weight, mean, square }] of slots.entries()) {
        const gradient = gradients[i];
        for (const x of [mean, square, gradient]) checkShape('the moments and the gradient', x, ...weight.shape);
        if (clipNorm < Infinity) squares += call('weightedSum', gradient, gradient, gradient.size);
      }
      const scale = Math.min(1, clipNorm / Math.sqrt(squares));
      return slots.map(({ weight, mean, square }, i) => {
        // The weight is a new tensor, since tfjs caches work by tensor and a caller may hold a clone of the old one.
        const next = empty(weight.shape);
        call('adam', next, weight, mean, square, gradients[i], weight.size, scale, rate, epsilon, beta1, beta2);
        weight.dispose();
        return { weight: next, mean, square };
      });
    },
  };
}
