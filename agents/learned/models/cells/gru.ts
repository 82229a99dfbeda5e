import { affineCell, mapState } from '../../tensor/affine-cell.js';
import { withKernel } from '../../tensor/ops.js';
import type { KnownCell } from './cell.js';

/** The gated recurrent unit, as in PyTorch: the reset gate applies after the state's affine map. */
export const gru: KnownCell = {
  name: 'gru',
  title: 'A GRU',
  ...affineCell(3),
  step: withKernel('gru', (tf, weights, state, embedded) => {
    const [tokenReset, tokenUpdate, tokenFresh] = tf.split(embedded, 3, 1);
    const [stateReset, stateUpdate, stateFresh] = tf.split(mapState(tf, weights, state), 3, 1);
    const reset = tf.sigmoid(tf.add(tokenReset, stateReset));
    const update = tf.sigmoid(tf.add(tokenUpdate, stateUpdate));
    const fresh = tf.tanh(tf.add(tokenFresh, tf.mul(reset, stateFresh)));
    return tf.add(fresh, tf.mul(update, tf.sub(state, fresh)));
  }),
};
