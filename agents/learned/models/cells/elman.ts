import { affineCell, mapState } from '../../tensor/affine-cell.js';
import { type Matrix, withKernel } from '../../tensor/ops.js';
import type { KnownCell } from './cell.js';

/** The simple recurrent network: PyTorch's `RNN` with tanh. */
export const elman: KnownCell = {
  name: 'elman',
  title: 'An Elman network',
  ...affineCell(1),
  step: withKernel('elman', (tf, weights, state, embedded) =>
    tf.tanh(tf.add<Matrix>(embedded, mapState(tf, weights, state))),
  ),
};
