import { affineCell, mapState } from '../../tensor/affine-cell.js';
import type { Cell, Matrix } from '../../tensor/ops.js';

/** The simple recurrent network: PyTorch's `RNN` with tanh. */
export const elman: Cell = {
  name: 'elman',
  ...affineCell(1),
  step: (tf, weights, state, embedded) => tf.tanh(tf.add<Matrix>(embedded, mapState(tf, weights, state))),
};
