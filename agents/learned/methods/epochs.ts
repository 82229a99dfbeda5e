import { actionOf, type History } from '../../../src/game/board.js';
import { randomStream } from '../../../src/support/random.js';
import { layoutOf, type MlpConfig } from '../models/mlp/config.js';
import { drawExamples, rightMoves, splitsOf } from '../models/mlp/examples.js';
import { firstWeights, forward } from '../models/mlp/network.js';
import { heldOutScores } from '../models/mlp/scores.js';
import type { Matrix, Ops } from '../tensor/ops.js';
import { countParameters, type Metrics, type Snapshot, type Trainer, under } from '../trainer.js';
import { startAdam } from './learner.js';

/** The examples and each epoch's order follow from the seed, so a snapshot holds neither. */
interface State {
  steps: number;
  /** The summed loss of this epoch's examples so far. */
  loss: number;
}

/** For each example and head, the uniform distribution on the right moves. */
export function labels(config: MlpConfig, histories: readonly History[]): Float32Array {
  const { heads, actions } = layoutOf(config);
  const targets = new Float32Array(histories.length * heads * actions);
  for (const [i, history] of histories.entries()) {
    for (let head = 0; head < heads; head++) {
      const moves = rightMoves(config, history, head);
      for (const move of moves) targets[(i * heads + head) * actions + actionOf(move, config.bits)] = 1 / moves.length;
    }
  }
  return targets;
}

export const stepsPerEpoch = (config: MlpConfig): number => Math.ceil(splitsOf(config).train.to / config.batch);

/** Adam on unmasked cross-entropy for a fixed number of epochs. It logs held-out scores, and never acts on them. */
export function mlpTrainer(ops: Ops, config: MlpConfig, saved?: Snapshot): Trainer {
  const { batch, epochs, learningRate } = config;
  const { actions } = layoutOf(config);
  const size = splitsOf(config).train.to;
  const perEpoch = stepsPerEpoch(config);
  const limit = epochs * perEpoch;
  const example = drawExamples(config);
  const state: State = { steps: 0, loss: 0, ...(saved?.state as State | undefined) };
  const first = saved ? under('weights/', saved.tensors) : firstWeights(config);
  const optimizer = startAdam(ops, first, { learningRate }, state.steps, saved);
  let order: Int32Array | null = null;

  function step(): Metrics | null {
    const epoch = Math.floor(state.steps / perEpoch) + 1;
    const from = (state.steps % perEpoch) * batch;
    order ??= randomStream(config.seed, `epoch ${epoch}`).shuffle(new Int32Array(size).map((_, i) => i));
    const histories = Array.from(order.subarray(from, from + batch), example);
    const meanLoss = optimizer.step((weights) => {
      const logits = ops.tf.reshape(forward(ops, config, weights, histories), [-1, actions]) as Matrix;
      return ops.crossEntropy(logits, labels(config, histories));
    });
    state.loss += meanLoss * histories.length;
    if (++state.steps % perEpoch !== 0) return null;
    const row = { step: state.steps, epoch, loss: state.loss / size };
    [order, state.loss] = [null, 0];
    return { ...row, ...heldOutScores(ops, config, optimizer.read(), example, epoch) };
  }

  return {
    step,
    status: () => ({ steps: state.steps, limit, finished: state.steps >= limit }),
    save: () => ({
      state: { ...state },
      tensors: optimizer.tensors(),
    }),
    result() {
      const weights = optimizer.read();
      const totals = { steps: state.steps, tokens: epochs * size, parameters: countParameters(weights) };
      return { weights, outcome: { ...totals, stopped: 'done', heaps: config.heaps } };
    },
    dispose: optimizer.dispose,
  };
}
