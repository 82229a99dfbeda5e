import { sigmoid } from '../../../../src/model/recurrent/activations.js';
import { affineCell, mapState } from '../../tensor/affine-cell.js';
import { withKernel } from '../../tensor/ops.js';
import type { KnownCell } from './cell.js';
import { end, tanh } from './stability.js';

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
  bounds: {
    carry: 1,
    edges(into, unit, held, side) {
      const next = into[0];
      const recalled = unit.own[2] + side * unit.reach[2];
      const reset = sigmoid(end(unit, 0, side * recalled));
      const fresh = tanh(unit.token[2] + reset * recalled);
      const update = sigmoid(end(unit, 1, side * (held - fresh)));
      next.value = fresh + update * (held - fresh);
      next.token[2] = (1 - update) * (1 - fresh * fresh);
      next.own[2] = next.token[2] * reset;
      next.token[1] = next.own[1] = (held - fresh) * update * (1 - update);
      next.token[0] = next.own[0] = next.own[2] * recalled * (1 - reset);
    },
  },
};

/**
 * First weights for a GRU that must find its own way to a stable state. Its update gates are nearly shut, so that it
 * never learns to lean on them. Every other unit repeats itself and the rest turn themselves over: from PyTorch's small
 * weights a repeated token soon stops moving the state, and neither a latch nor a parity is found.
 */
export const livelyGru: KnownCell['init'] = ({ inputs, units }, random) => {
  const first = gru.init({ inputs, units }, random);
  const [input, state] = [first.inputWeight.values, first.stateWeight.values];
  first.inputBias.values.fill(-4, units, 2 * units);
  input.set(input.map(() => random.normal() * Math.sqrt(2 / inputs)));
  state.set(state.map(() => (1.5 * random.normal()) / Math.sqrt(units)));
  for (let unit = 0; unit < units; unit++) state[(3 * unit + 2) * units + unit] += unit % 2 === 0 ? 3 : -3;
  return first;
};
