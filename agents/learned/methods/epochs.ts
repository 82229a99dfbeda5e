// What the paper's two methods share: an MLP, trained for some epochs on a fixed set of labelled examples.
import { z } from 'zod';
import type { FrameAgent, Reply } from '../../../src/agent/agent.js';
import { actionOf, type Board, type History, type Move, moveOf } from '../../../src/game/board.js';
import { grouped, InputError } from '../../../src/support/errors.js';
import { type Random, randomStream } from '../../../src/support/random.js';
import { parseWith } from '../../../src/support/schema.js';
import {
  firstWeights,
  forward,
  layoutOf,
  legalPolicy,
  type MlpConfig,
  type Policy,
  policyOf,
  weightShapes,
} from '../models/mlp.js';
import { argmax } from '../models/model.js';
import { loadOps } from '../tensor/backend.js';
import type { Matrix, Ops, StoredWeights } from '../tensor/ops.js';
import { createOptimizer } from '../tensor/optimizer.js';
import {
  commonSettings,
  countParameters,
  type Method,
  type Metrics,
  type Snapshot,
  type Trainer,
  under,
} from '../trainer.js';

/** The settings of such a method, given its defaults. */
export const epochSettings = (defaults: { examples: number; epochs: number; batch: number }, examples: string) => ({
  ...commonSettings,
  // With one heap, the only board of nim-sum 0 is empty, and there is nothing to restore.
  heaps: z.int().min(2).max(256).default(20).describe('The one heap count that the network reads'),
  units: z.int().min(1).max(1024).default(256).describe('Units in each of the two hidden layers'),
  learningRate: z.number().positive().max(1).default(0.001).describe("Adam's learning rate"),
  examples: z.int().min(10).default(defaults.examples).describe(examples),
  epochs: z.int().min(1).max(10_000).default(defaults.epochs).describe('Passes over the training examples'),
  batch: z.int().min(1).max(4096).default(defaults.batch).describe('Examples in a step'),
});

export type EpochConfig = MlpConfig & z.output<z.ZodObject<ReturnType<typeof epochSettings>>>;

/** The examples from `from` up to `to`. They are drawn independently, so a cut is as good as a random split. */
export interface Split {
  readonly from: number;
  readonly to: number;
}

/** What one such method teaches. */
export interface Lesson<C extends EpochConfig> {
  readonly settings: z.ZodObject;
  splits(config: C): Record<'train' | 'validation' | 'test', Split>;
  /** The boards in an example. */
  readonly boards: number;
  example(config: C, random: Random): History;
  /** The label of a head is uniform on these moves. */
  rightMoves(board: Board, head: number): Move[];
  /** Further scores after an epoch. `eachMove` visits the network's move on each test example. */
  test?(
    config: C,
    epoch: number,
    eachMove: (visit: (history: History, move: Move) => void) => void,
  ): Record<string, number>;
  /** How its heads play. As in the paper's games and rollouts, illegal moves are masked. */
  moves(heads: readonly Policy[], histories: readonly History[]): Reply[];
  /** `examples` reads "800,000 examples of 20 heaps". */
  about(config: C, examples: string): string;
}

const MAX_STORED_HEAPS = 200_000_000;
const MAX_MATRIX = 2 ** 23;

export function inEpochs<C extends EpochConfig>(lesson: Lesson<C>): Method<C> {
  return {
    settings: lesson.settings,
    parse(given, source) {
      const refuse = (cause: string) => new InputError(`${source}: ${cause}`);
      if (given.rules) throw refuse(`rules: the method ${given.method} is the paper's, and for ordinary NIM alone`);
      const config = parseWith(lesson.settings, given, source) as C;
      const { heads, actions } = layoutOf(config);
      if (config.examples * config.heaps > MAX_STORED_HEAPS) {
        throw refuse(`examples × heaps is over the limit of ${grouped(MAX_STORED_HEAPS)}`);
      }
      if (Math.max(config.units, config.batch) * heads * actions <= MAX_MATRIX) return config;
      throw refuse(
        `${grouped(heads * actions)} logits × the larger of units and batch is over the limit of ${grouped(MAX_MATRIX)}`,
      );
    },
    shapes: weightShapes,
    checkpointEvery: 500,
    trainer: (ops, config, saved) => epochTrainer(lesson, ops, config, saved),
    source: async ({ config, weights }, name) => ({
      about: lesson.about(config, `${grouped(lesson.splits(config).train.to)} examples of ${config.heaps} heaps`),
      trainedHeaps: config.heaps,
      agent: async () => mlpAgent(lesson, await loadOps(), config, weights, name),
    }),
  };
}

export function mlpAgent<C extends EpochConfig>(
  lesson: Lesson<C>,
  ops: Ops,
  config: C,
  weights: StoredWeights,
  name: string,
): FrameAgent {
  const { frames, heads } = layoutOf(config);
  const policies = Array.from({ length: heads }, (_, head) => policyOf(ops, config, weights, head));
  const moveBatch = (histories: readonly History[]) => lesson.moves(policies, histories);
  return {
    name,
    frames,
    heaps: config.heaps,
    bits: config.bits,
    move: (history) => moveBatch([history])[0],
    moveBatch,
    ...(config.frames === 1 && { predict: (histories) => policies[0].choose(histories, legalPolicy) }),
    close() {
      for (const policy of policies) policy.dispose();
    },
  };
}

/** Gives an example by its number. The examples do not depend on `frames`, so both networks get the same ones. */
export function drawExamples<C extends EpochConfig>(lesson: Lesson<C>, config: C): (index: number) => History {
  const { heaps } = config;
  const random = randomStream(config.seed, 'examples');
  const boards = lesson.boards;
  const sizes = new Uint8Array(lesson.splits(config).test.to * boards * heaps);
  for (let at = 0; at < sizes.length; ) {
    for (const board of lesson.example(config, random)) for (const size of board) sizes[at++] = size;
  }
  function boardAt(place: number): Board {
    const board = new Array<number>(heaps);
    for (let heap = 0; heap < heaps; heap++) board[heap] = sizes[place * heaps + heap];
    return board;
  }
  return (index) => (boards === 2 ? [boardAt(2 * index), boardAt(2 * index + 1)] : [boardAt(index)]);
}

/**
 * The held-out scores after an epoch. As in the paper the argmax is not masked, so an illegal move is an error.
 * `validation` is the mean over the heads.
 */
export function heldOutScores<C extends EpochConfig>(
  lesson: Lesson<C>,
  ops: Ops,
  config: C,
  weights: StoredWeights,
  example: (index: number) => History,
  epoch: number,
): Record<string, number> {
  function eachMove({ from, to }: Split, head: number, visit: (history: History, move: Move) => void): void {
    const policy = policyOf(ops, config, weights, head);
    for (let start = from; start < to; start += config.batch) {
      const histories = Array.from({ length: Math.min(config.batch, to - start) }, (_, i) => example(start + i));
      policy.choose(histories, (logits, history) =>
        visit(history, moveOf(argmax(logits, 0, logits.length), config.bits)),
      );
    }
    policy.dispose();
  }
  const { validation, test } = lesson.splits(config);
  const { heads } = layoutOf(config);
  let right = 0;
  for (let head = 0; head < heads; head++) {
    eachMove(validation, head, (history, { heap, to }) => {
      const moves = lesson.rightMoves(history[history.length - 1], head);
      if (moves.some((move) => move.heap === heap && move.to === to)) right++;
    });
  }
  const scores = { validation: right / (heads * (validation.to - validation.from)) };
  return { ...scores, ...lesson.test?.(config, epoch, (visit) => eachMove(test, 0, visit)) };
}

/** The examples and each epoch's order follow from the seed, so a snapshot holds neither. */
interface State {
  steps: number;
  /** The summed loss of this epoch's examples so far. */
  loss: number;
}

/** For each example and head, the uniform distribution on the right moves. */
export function labels<C extends EpochConfig>(
  lesson: Lesson<C>,
  config: C,
  histories: readonly History[],
): Float32Array {
  const { heads, actions } = layoutOf(config);
  const targets = new Float32Array(histories.length * heads * actions);
  for (const [i, history] of histories.entries()) {
    for (let head = 0; head < heads; head++) {
      const moves = lesson.rightMoves(history[history.length - 1], head);
      for (const move of moves) targets[(i * heads + head) * actions + actionOf(move, config.bits)] = 1 / moves.length;
    }
  }
  return targets;
}

/** Adam on unmasked cross-entropy for a fixed number of epochs. It logs held-out scores, and never acts on them. */
function epochTrainer<C extends EpochConfig>(lesson: Lesson<C>, ops: Ops, config: C, saved?: Snapshot): Trainer {
  const { batch, epochs, learningRate } = config;
  const { actions } = layoutOf(config);
  const size = lesson.splits(config).train.to;
  const perEpoch = Math.ceil(size / batch);
  const limit = epochs * perEpoch;
  const example = drawExamples(lesson, config);
  const state: State = { steps: 0, loss: 0, ...(saved?.state as State | undefined) };
  const first = saved ? under('weights/', saved.tensors) : firstWeights(config);
  const optimizer = createOptimizer(ops, first, { learningRate }, state.steps, saved?.tensors);
  let order: Int32Array | null = null;

  function step(): Metrics | null {
    const epoch = Math.floor(state.steps / perEpoch) + 1;
    const from = (state.steps % perEpoch) * batch;
    order ??= randomStream(config.seed, `epoch ${epoch}`).shuffle(new Int32Array(size).map((_, i) => i));
    const histories = Array.from(order.subarray(from, from + batch), example);
    const meanLoss = optimizer.step((weights) => {
      const logits = ops.tf.reshape(forward(ops, config, weights, histories), [-1, actions]) as Matrix;
      return ops.crossEntropy(logits, labels(lesson, config, histories));
    });
    state.loss += meanLoss * histories.length;
    if (++state.steps % perEpoch !== 0) return null;
    const row = { step: state.steps, epoch, loss: state.loss / size };
    [order, state.loss] = [null, 0];
    return { ...row, ...heldOutScores(lesson, ops, config, optimizer.read(), example, epoch) };
  }

  return {
    step,
    status: () => ({ steps: state.steps, limit, finished: state.steps >= limit }),
    save: () => ({ state: { ...state }, tensors: optimizer.save() }),
    result() {
      const weights = optimizer.read();
      const totals = { steps: state.steps, tokens: epochs * size, parameters: countParameters(weights) };
      return { weights, outcome: { ...totals, stopped: 'done', heaps: config.heaps } };
    },
    dispose: optimizer.dispose,
  };
}
