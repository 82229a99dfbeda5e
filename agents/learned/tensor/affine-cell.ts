import { uniformValues } from './init.js';
import type { Cell, Matrix, Tf, Weights } from './ops.js';

/**
 * What GRU, LSTM and Elman cells share: `gates` affine maps of the token, and as many of the state, side by side.
 * The weights are PyTorch's, transposed, and start as PyTorch starts them.
 */
export function affineCell(gates: number): Pick<Cell, 'init' | 'embed'> {
  return {
    init({ inputs, units }, random) {
      const draw = (...rows: number[]) => uniformValues([...rows, gates * units], 1 / Math.sqrt(units), random);
      return { inputWeight: draw(inputs), inputBias: draw(), stateWeight: draw(units), stateBias: draw() };
    },
    embed: (tf, weights, tokens) => tf.add(tf.matMul(tokens, weights.inputWeight), weights.inputBias),
  };
}

export function mapState(tf: Tf, weights: Weights, hidden: Matrix): Matrix {
  return tf.add(tf.matMul(hidden, weights.stateWeight), weights.stateBias);
}
