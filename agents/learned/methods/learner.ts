// What a method that trains any network is made of. `on-network.ts` hands it the network and the rules as values.
import { z } from 'zod';
import type { Board } from '../../../src/game/board.js';
import type { Ruleset, RulesRecord } from '../../../src/game/rules.js';
import { InputError } from '../../../src/support/errors.js';
import { type Random, type RandomState, randomStream, resumeStream } from '../../../src/support/random.js';
import { remembered } from '../../../src/support/remembered.js';
import type { Head, Model, Noise, Pass, PassOptions, Refuse, Rounded, WithWeights } from '../models/model.js';
import type { Matrix, Scalar, StoredWeights, Tf, Weights } from '../tensor/ops.js';
import { createOptimizer } from '../tensor/optimizer.js';
import {
  type Config,
  countParameters,
  type Metrics,
  type Outcome,
  prefixed,
  type Snapshot,
  type Trainer,
  under,
} from '../trainer.js';
import { tuningBatches } from './boards.js';
import { endsPhase, paceAt, pressureAt } from './stabilising.js';

/** One training step, as an extra loss sees it. */
export interface LossContext {
  readonly tf: Tf;
  readonly step: number;
  readonly boards: readonly Board[];
  /** Every weight by name. The cell's start with `cell.`. */
  readonly weights: Weights;
  /** [boards, state]: the state after each board's scan. */
  readonly states: Matrix;
  /** [boards, N · 2^B]: the logit of each action. Where heaps split, a heap has one for each pair of sizes. */
  readonly logits: Matrix;
}

/** A term that is added to the loss. It must depend on its argument alone, or a run will not resume bit for bit. */
export type ExtraLoss = (context: LossContext) => Scalar;

/** The settings of every such method. Each gives `learningRate` a default of its own. */
export interface LearnerConfig extends Config {
  /** Left out for `recurrent`, and `rules` is for NIM. */
  readonly network?: string;
  readonly rules?: RulesRecord;
  /** The starts of its games, all of `heaps` heaps. Without them they are drawn. */
  readonly board?: readonly Board[];
  readonly steps: number;
  readonly tokens?: number;
  readonly largest?: number;
  /** Set exactly if the method and the network have that phase. */
  readonly stabilise?: boolean;
  readonly loss?: string;
  readonly lossDigest?: string;
  readonly batch: number;
  readonly learningRate: number;
}

/** The settings of a method with a curriculum, given its defaults. */
export const curriculumSettings = (defaults: { heaps: number; batch: number; learningRate: number }) => ({
  heaps: z.int().min(2).max(100).default(defaults.heaps).describe('The most heaps on a training board'),
  largest: z.int().min(1).optional().describe('The largest heap in training, to test on sizes that were never shown'),
  batch: z.int().min(1).max(4096).default(defaults.batch).describe('Boards in a step'),
  learningRate: z.number().positive().max(1).default(defaults.learningRate).describe("Adam's learning rate"),
  curriculum: z.boolean().default(true).describe('Start on small boards and grow them'),
  noise: z.number().min(0).max(10).default(0).meta({ description: 'Noise late in training', default: 'by cell' }),
  tune: z.int().min(0).optional().describe('Round the network, then tune its heads for at least this many steps'),
});

export type CurriculumConfig = LearnerConfig & z.output<z.ZodObject<ReturnType<typeof curriculumSettings>>>;

/** One run's config with what it names. */
export interface Job<C extends LearnerConfig = LearnerConfig> {
  readonly config: C;
  readonly model: Model;
  readonly rules: Ruleset;
  readonly extraLoss?: ExtraLoss;
}

/** A training method for any network. */
export interface NetworkMethod<C extends LearnerConfig> {
  /** Its own settings, each described. They may replace those that all such methods have. */
  readonly settings: z.ZodRawShape;
  /** The default of `--network`, if that is not `recurrent`. */
  readonly network?: string;
  /** The default of `--board`, for a method that has one. It applies unless `heaps` is given. */
  readonly start?: Board;
  /** Defaults that depend on other settings, or on the heads that the network can have. What the user gave stands. */
  complete?(config: C, refuse: Refuse, heads: readonly Head[]): Record<string, unknown>;
  /** Whether it can teach a game that splits heaps. */
  readonly splits?: boolean;
  /** If it has a stabilise phase: how that ends, as a clause. */
  readonly stabilises?: string;
  heads(config: C): Head[];
  /** What it tells a network, as a sentence. */
  told(config: C): string;
  /** The step function, on a learner from `createLearner`. */
  trainer(job: Job<C>, saved?: Snapshot): NetworkTrainer;
}

export interface NetworkTrainer extends Trainer {
  /** The network as it stands, for the log's own measurements. */
  current(): WithWeights;
}

/** A run's counters and schedule: JSON that the method changes in place. */
export interface RunState {
  steps: number;
  tokens: number;
  /** Whether the method's own stopping rule has fired. */
  done: boolean;
  /** From the start of the stabilise phase: its steps, the costs before it, and the largest growth of a box in the last step. */
  stabilising?: { steps: number; before: Partial<Outcome>; growth: number };
}

type Terms = (pass: Pass, weights: Weights) => Scalar[];

const LOG_EVERY = 50;

/** Weights under Adam, a random stream, a budget, rounding, stabilising, and their snapshot. */
export function createLearner<State extends RunState>(job: Job, fresh: State & RunState, saved?: Snapshot) {
  const { config, model, rules, extraLoss } = job;
  const { ops } = model;
  const resumed = saved?.state as { run: State; random: RandomState } | undefined;
  // A checkpoint of version 1 has no count of evaluations, so its run reports none.
  const state = structuredClone({ ...fresh, evaluations: resumed ? null : (0 as number | null), ...resumed?.run });
  const random = resumed ? resumeStream(resumed.random) : randomStream(config.seed, 'train');
  const first = saved ? under('weights/', saved.tensors) : model.init();
  const frozen = Object.keys(first).filter((name) => model.frozen?.(name));
  const adam = { learningRate: config.learningRate, clipNorm: 1, frozen };
  let optimizer = createOptimizer(ops, first, adam, state.stabilising?.steps ?? state.steps, saved?.tensors);
  let unstabilised = under('unstabilised/', saved?.tensors ?? {});

  let [rounded, unrounded, notRounded]: [Rounded?, StoredWeights?, string?] = [];
  /** Rounds the model, unless it is rounded already or cannot be. */
  function round(weights = optimizer.read()): void {
    const made = rounded ? undefined : model.round?.(weights);
    if (made && 'notRounded' in made) notRounded = made.notRounded;
    else if (made) [rounded, unrounded, notRounded] = [made, weights, undefined];
  }
  const batchesOf = remembered((made: Rounded) => tuningBatches(made, rules, config.batch), new WeakMap());
  const beforeRounding = under('unrounded/', saved?.tensors ?? {});
  if (Object.keys(beforeRounding).length > 0) round(beforeRounding);

  /** Counts boards that the network was given. */
  function evaluated(boards: number): void {
    if (state.evaluations !== null) state.evaluations += boards;
  }

  /** One counted step of Adam on the sum of `terms` and the user's extra loss. Returns that sum. */
  function descend(boards: readonly Board[], options: PassOptions, terms: Terms, rate?: number): number {
    const { stabilising } = state;
    function total(weights: Weights): Scalar {
      const pass = (rounded ?? model).forward(weights, boards, options);
      const own = terms(pass, weights);
      const stability = stabilising && model.stability?.(weights, pressureAt(stabilising.steps), random);
      if (stability) {
        own.push(stability.loss);
        stabilising.growth = stability.growth;
      }
      const { states, logits } = pass;
      const extra = extraLoss?.({ tf: ops.tf, step: state.steps, boards, weights, states, logits });
      if (extraLoss && !(extra instanceof ops.tf.Tensor && extra.rank === 0)) {
        throw new InputError(`the loss in ${config.loss} must return a scalar tensor`);
      }
      return (extra ? [...own, extra] : own).reduce((sum, term) => ops.tf.add(sum, term));
    }
    const loss = optimizer.step(total, stabilising ? config.learningRate * paceAt(stabilising.steps) : rate);
    if (stabilising) stabilising.steps++;
    state.steps++;
    evaluated(boards.length);
    state.tokens += boards.length * (2 * boards[0].length + 2);
    return loss;
  }

  const costs = () => ({
    steps: state.steps,
    tokens: state.tokens,
    ...(state.evaluations !== null && { evaluations: state.evaluations }),
  });
  const finished = () =>
    state.done ||
    endsPhase(state.stabilising?.steps ?? 0) ||
    state.steps >= config.steps ||
    state.tokens >= (config.tokens ?? Number.POSITIVE_INFINITY);
  return {
    state,
    random,
    model: () => rounded ?? model,
    rounded: () => rounded,
    /** The batches on which the heads are tuned; none unless it is rounded. */
    tuning: () => (rounded ? batchesOf(rounded) : []),
    weights: (names?: string[]) => optimizer.read(names),
    current: () => ({ model: rounded ?? model, weights: optimizer.read() }),
    noise: noiseSource(config.seed, random),
    descend,
    evaluated,
    /** `row`, if this step is one that is logged. */
    logged(row: Metrics, every = LOG_EVERY): Metrics | null {
      if (state.steps % every !== 0 && !finished()) return null;
      const growth = state.stabilising?.growth;
      // Methods that play from the same starts are compared at equal cost.
      const cost = config.board && { evaluations: state.evaluations };
      return { ...row, ...cost, ...(growth && { phase: 'stabilise', growth }) };
    },
    round,
    unround() {
      [rounded, unrounded] = [undefined, undefined];
    },
    /** From now on `descend` adds the stability loss and sets the pace. Adam starts afresh, on the cells times `scale`. */
    stabilise(scale: number, facts?: Partial<Outcome>) {
      state.stabilising = { steps: 0, before: { ...costs(), ...facts, stopped: 'done' }, growth: 0 };
      unstabilised = optimizer.read();
      const scaled = optimizer.read();
      for (const { values } of Object.values(under('cell.', scaled))) values.set(values.map((value) => scale * value));
      optimizer.dispose();
      optimizer = createOptimizer(ops, scaled, adam);
    },
    status: () => ({ steps: state.steps, limit: config.steps, finished: finished() }),
    save: (tensors?: StoredWeights): Snapshot => ({
      state: structuredClone({ run: state, random: random.save() }),
      tensors: {
        ...optimizer.save(),
        ...tensors,
        ...prefixed('unrounded/', unrounded ?? {}),
        ...prefixed('unstabilised/', unstabilised),
      },
    }),
    /** `wasSettled`: whether the weights from before stabilising are to be kept if that phase does not finish. */
    result(facts: Partial<Outcome>, wasSettled = false): ReturnType<Trainer['result']> {
      const weights = optimizer.read();
      const { done, stabilising } = state;
      const outcome: Outcome = {
        ...costs(),
        parameters: countParameters(weights),
        stopped: done ? 'done' : 'limit',
        ...facts,
        ...(notRounded && { notRounded }),
      };
      // A phase that was cut short can leave the network worse than it had settled. Its cost still counts.
      if (stabilising && wasSettled && !done) return { weights: unstabilised, outcome };
      if (stabilising) {
        const before = { weights: unstabilised, outcome: { ...outcome, ...stabilising.before } };
        return { weights, outcome: { ...outcome, stabiliseSteps: stabilising.steps }, unstabilised: before };
      }
      if (!rounded || !unrounded) return { weights, outcome };
      return { weights, outcome, ...rounded.tabulate(weights, rules), unrounded: { weights: unrounded, outcome } };
    },
    dispose: () => optimizer.dispose(),
  };
}

const POOL = 2 ** 17;

/**
 * Gives Gaussian noise of any size `sigma`. Fresh normal draws would cost more than the training step that they
 * disturb, so each request reads a fixed pool of them from a random place.
 */
function noiseSource(seed: number, random: Random): (sigma: number) => Noise | undefined {
  const stream = randomStream(seed, 'noise');
  let pool: Float32Array | undefined;
  const draw = (sigma: number, count: number) => {
    pool ??= Float32Array.from({ length: POOL }, () => stream.normal());
    const from = random.below(POOL);
    const values = new Float32Array(count);
    for (let i = 0; i < count; i++) values[i] = sigma * pool[(from + i) & (POOL - 1)];
    return values;
  };
  return (sigma) => (sigma > 0 ? (count) => draw(sigma, count) : undefined);
}
