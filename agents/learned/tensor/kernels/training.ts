import type { Matrix, Ops, Scalar } from '../ops.js';
import { checkShape, type Runtime } from './runtime.js';

export function fusedTraining(runtime: Runtime): Pick<Ops, 'crossEntropy' | 'binaryCrossEntropy' | 'adam'> {
  const { tf, call, empty, define } = runtime;

  function loss(kernel: 'crossEntropy' | 'binaryCrossEntropy', sizes: (logits: Matrix) => number[]) {
    // `slope` goes in as a copy of the targets, and the kernel turns it into the gradient.
    const op = define(kernel[0].toUpperCase() + kernel.slice(1), {
      inputs: ['logits', 'slope'],
      forward: ({ logits, slope }) => tf.scalar(call(kernel, slope, logits, ...sizes(logits as Matrix))),
      backward: (dy, _, { slope }) => ({
        logits: () => (dy.dataSync()[0] === 1 ? tf.clone(slope) : tf.mul(slope, dy)),
      }),
    });
    return (logits: Matrix, targets: Float32Array) => {
      checkShape('the logits', logits, logits.shape[0], logits.shape[1]);
      return tf.tidy(() => op({ logits, slope: tf.tensor2d(targets, logits.shape) }) as Scalar);
    };
  }

  return {
    crossEntropy: loss('crossEntropy', (logits) => logits.shape),
    binaryCrossEntropy: loss('binaryCrossEntropy', (logits) => [logits.size]),
    adam(slots, gradients, { rate, epsilon, beta1, beta2, clipNorm }) {
      let squares = 0;
      for (const [i, { weight, mean, square }] of slots.entries()) {
        const gradient = gradients[i];
        for (const x of [mean, square, gradient]) checkShape('the moments and the gradient', x, ...weight.shape);
        if (clipNorm < Infinity) squares += call('sumOfSquares', gradient, gradient.size);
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
