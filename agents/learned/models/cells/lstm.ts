import { sigmoid } from '../../../../src/model/recurrent/activations.js';
import { affineCell, mapState } from '../../tensor/affine-cell.js';
import { type Matrix, withKernel } from '../../tensor/ops.js';
import type { KnownCell } from './cell.js';
import { end, tanh } from './stability.js';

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
  bounds: {
    carry: 1,
    edges([hidden, memory], unit, held, side) {
      const fresh = tanh(end(unit, 2, side));
      const input = sigmoid(end(unit, 0, side * fresh));
      const forget = sigmoid(end(unit, 1, side * held));
      memory.value = forget * held + input * fresh;
      memory.token[0] = memory.own[0] = fresh * input * (1 - input);
      memory.token[1] = memory.own[1] = held * forget * (1 - forget);
      memory.token[2] = memory.own[2] = input * (1 - fresh * fresh);
      const shown = tanh(memory.value);
      const output = sigmoid(end(unit, 3, side * shown));
      hidden.value = output * shown;
      for (let gate = 0; gate < 3; gate++) {
        hidden.token[gate] = hidden.own[gate] = output * (1 - shown * shown) * memory.own[gate];
      }
      hidden.token[3] = hidden.own[3] = hidden.value * (1 - output);
    },
  },
};
