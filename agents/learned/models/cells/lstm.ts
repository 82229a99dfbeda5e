import { affineCell, mapState } from '../../tensor/affine-cell.js';
import { type Matrix, withKernel } from '../../tensor/ops.js';
import type { KnownCell } from './cell.js';

/** Long short-term memory, as in PyTorch. The state is the hidden vector followed by the memory. */
export const lstm: KnownCell = {
  name: 'lstm',
  title: 'An LSTM',
  stateSize: (units) => 2 * units,
  ...affineCell(4),
  step: withKernel('lstm', (tf, weights, state, embedded) => {
    const [hidden, memory] = tf.split<Matrix>(state, 2, 1);
    const [input, forget, fresh, output] = tf.split(tf.add(embedded, mapState(tf, weights, hidden)), 4, 1);
    const kept = tf.add<Matrix>(tf.mul(tf.sigmoid(forget), memory), tf.mul(tf.sigmoid(input), tf.tanh(fresh)));
    return tf.concat([tf.mul<Matrix>(tf.sigmoid(output), tf.tanh(kept)), kept], 1);
  }),
};
