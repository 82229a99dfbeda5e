import { InputError } from '../../../src/support/errors.js';
import { type Random, type RandomState, randomStream, resumeStream } from '../../../src/support/random.js';
import type { Blueprint, LossContext } from '../models/recurrent/blueprint.js';
import type { Noise } from '../models/recurrent/network.js';
import { noiseSource } from '../models/recurrent/noise.js';
import { firstWeights } from '../models/recurrent/weights.js';
import type { Scalar, StoredWeights } from '../tensor/ops.js';
import { createOptimizer, type Optimizer } from '../tensor/optimizer.js';
import { countParameters, type Outcome, prefixed, type Snapshot, under } from '../trainer.js';

/** A run's counters and schedule: JSON that the trainer changes in place. */
export interface RunState {
  steps: number;
  tokens: number;
  /** Whether the method's own stopping rule has fired. */
  done: boolean;
}

/** What both recurrent trainers are built on: weights under Adam, a random stream, a budget, and their snapshot. */
export interface Learner<State extends RunState> {
  readonly state: State;
  readonly random: Random;
  readonly optimizer: Optimizer;
  noise(sigma: number): Noise | undefined;
  /** The sum of `terms` and the user's extra loss. */
  total(terms: readonly Scalar[], pass: Omit<LossContext, 'tf' | 'step'>): Scalar;
  /** Counts one step on `boards` boards of `heaps` heaps, at 2N + 2 tokens each. */
  count(boards: number, heaps: number): void;
  status(): { steps: number; limit: number; finished: boolean };
  outcome(): Outcome;
  save(tensors?: StoredWeights): Snapshot;
}

export const LOG_EVERY = 50;

export function createLearner<State extends RunState>(
  { ops, config, cell, extraLoss }: Blueprint,
  fresh: State,
  saved?: Snapshot,
): Learner<State> {
  const resumed = saved?.state as { run: State; random: RandomState } | undefined;
  const state = structuredClone(resumed?.run ?? fresh);
  const random = resumed ? resumeStream(resumed.random) : randomStream(config.seed, 'train');
  const weights = saved ? under('weights/', saved.tensors) : firstWeights(config, cell);
  const frozen = config.gates === 'frozen' ? Object.keys(weights).filter((name) => name.startsWith('cell.')) : [];
  const optimizer = createOptimizer(
    ops,
    weights,
    { learningRate: config.learningRate, clipNorm: 1, frozen },
    saved && { steps: state.steps, moments: under('adam/', saved.tensors) },
  );
  const spent = () => state.steps >= config.steps || state.tokens >= (config.tokens ?? Number.POSITIVE_INFINITY);
  return {
    state,
    random,
    optimizer,
    noise: noiseSource(config.seed, random),
    total(terms, pass) {
      const extra = extraLoss?.({ ...pass, tf: ops.tf, step: state.steps });
      if (extraLoss && !(extra instanceof ops.tf.Tensor && extra.rank === 0)) {
        throw new InputError(`the loss in ${config.loss} must return a scalar tensor`);
      }
      return (extra ? [...terms, extra] : terms).reduce((sum, term) => ops.tf.add(sum, term));
    },
    count(boards, heaps) {
      state.steps++;
      state.tokens += boards * (2 * heaps + 2);
    },
    status: () => ({ steps: state.steps, limit: config.steps, finished: state.done || spent() }),
    outcome: () => ({
      steps: state.steps,
      tokens: state.tokens,
      parameters: countParameters(weights),
      stopped: state.done ? 'done' : 'limit',
    }),
    save: (tensors) => ({
      state: structuredClone({ run: state, random: random.save() }),
      tensors: {
        ...prefixed('weights/', optimizer.read()),
        ...prefixed('adam/', optimizer.save().moments),
        ...tensors,
      },
    }),
  };
}
