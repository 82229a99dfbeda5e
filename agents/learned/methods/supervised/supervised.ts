import { z } from 'zod';
import { FEEDS, type Feed } from '../../../../src/agent/agent.js';
import { type Board, bitLength } from '../../../../src/game/board.js';
import { proveNetwork } from '../../../../src/mastery/methods/boxes/prove.js';
import type { AnyNetwork } from '../../../../src/model/recurrent/network.js';
import { solutionOf } from '../../../../src/solution/solution.js';
import { choice } from '../../../../src/support/schema.js';
import type { Scalar } from '../../tensor/ops.js';
import { type Metrics, rulesOf, type Snapshot } from '../../trainer.js';
import { leastSize } from '../boards.js';
import {
  type CurriculumConfig,
  createLearner,
  curriculumSettings,
  type Job,
  type NetworkMethod,
  type NetworkTrainer,
} from '../learner.js';
import { endsRound, SHUTTING } from '../stabilising.js';
import { diffTargets, drawBatch, moveTargets, shareOnTarget, summaryTargets } from './labels.js';

interface SupervisedConfig extends CurriculumConfig {
  readonly summaryLoss: number;
  readonly memory: boolean;
  /** Set exactly if the network has memory. */
  readonly feed?: Feed;
}

export const supervised: NetworkMethod<SupervisedConfig> = {
  settings: {
    ...curriculumSettings({ heaps: 12, batch: 128, learningRate: 0.01 }),
    summaryLoss: z.number().min(0).default(1).describe('Weight of a loss on the bits of the nim-sum; 0 for none'),
    memory: z.boolean().default(false).describe('Keep the state from board to board, and train on whole games'),
    feed: choice(FEEDS)
      .optional()
      .meta({ description: 'With memory: the boards that it is given', default: 'decision' }),
  },
  complete({ memory, feed, rules }, refuse, heads) {
    if (feed && !memory) refuse('feed', 'only a network with memory is trained on a feed');
    if (memory && rules) refuse('memory', 'it reports differences of nim-sums, so it is for ordinary NIM alone');
    return { feed: memory ? 'decision' : undefined, summaryLoss: heads.includes('summary') ? 1 : 0 };
  },
  splits: true,
  stabilises: 'with the prover to say when to stop and which boards to practise',
  heads: ({ summaryLoss, memory }) => [
    'wins',
    ...(summaryLoss > 0 ? ['summary' as const] : []),
    ...(memory ? ['diff' as const] : []),
  ],
  told(config) {
    const { summaryLoss, memory, rules } = config;
    const other = rulesOf(config).endValue > 0 ? 'the class in the misère quotient' : 'the XOR of the Grundy values';
    const summary = !rules || rules === 'misere' ? 'the nim-sum' : other;
    const diffs = memory ? ', and the XOR of consecutive nim-sums' : '';
    return `It was told the winning moves${summaryLoss > 0 ? ` and ${summary}` : ''} of each training board${diffs}.`;
  },
  trainer: supervisedTrainer,
};

/** The curriculum gains a heap when the running accuracy at its top passes this. */
const PASS = 0.9;
/** Steps after the curriculum. The noise rises over the first third, and the learning rate falls over the last. */
const FINISH = 1500;
/** Stabilising starts from the cell's weights times this, since its saturated units could not learn anything new. */
const LOOSEN = 0.6;
/** The shares of the batch and of the noise that it keeps. */
const [STABLE_BATCH, STABLE_NOISE] = [3 / 8, 1 / 5];
/** The longest suspect that is practised. */
const MAX_SUSPECT = 32;

/** Trains on boards that are labelled with their winning moves and, unless `summaryLoss` is 0, their summary. */
function supervisedTrainer(job: Job<SupervisedConfig>, saved?: Snapshot): NetworkTrainer {
  const { config, rules } = job;
  const { ops, anyWidth, winsOnly } = job.model;
  const solution = solutionOf(rules, config.bits);
  const top = config.curriculum ? 2 : config.heaps;
  const learner = createLearner(
    job,
    { steps: 0, tokens: 0, done: false as boolean, top, agreement: 0, finish: 0, suspects: [] as Board[] },
    saved,
  );
  const { state, random } = learner;

  function draw() {
    const batches = state.finish % 4 > 0 ? learner.tuning() : [];
    if (batches.length > 0) return { games: random.pick(batches).map((board) => [board]), bits: config.bits };
    if (state.stabilising) return drawStable(state.stabilising.steps);
    const atTop = !config.curriculum || random.below(3) === 0;
    return drawOf(atTop ? state.top : 1 + random.below(state.top), config.batch);
  }

  function drawOf(heaps: number, batch: number, narrow = anyWidth && random.below(2) === 0) {
    const bits = narrow ? Math.max(bitLength(leastSize(rules)), 1 + random.below(config.bits)) : config.bits;
    return {
      games: drawBatch({ heaps, bits, largest: config.largest }, { batch, feed: config.feed }, solution, random),
      bits,
    };
  }

  /** Boards are short while the gates are shut, as in the curriculum. Later, every other batch has suspects in it. */
  function drawStable(steps: number) {
    const batch = Math.ceil(STABLE_BATCH * config.batch);
    if (state.suspects.length === 0 || steps % 2 === 0) {
      return drawOf(1 + random.below(steps < SHUTTING ? Math.ceil(state.top / 2) : state.top), batch);
    }
    const { length } = random.pick(state.suspects);
    const alike = state.suspects.filter((board) => board.length === length);
    const { games, bits } = drawOf(length, batch, false);
    return { games: games.map((game, i) => (i % 4 === 0 ? [random.pick(alike)] : game)), bits };
  }

  /** The share of the learning rate. It falls to 0 before rounding, and again while the heads are tuned. */
  function pace(): number {
    if (state.finish < FINISH) return Math.min(1, 3 - (3 * state.finish) / FINISH);
    return 1 - (state.finish - FINISH) / (config.tune ?? 1);
  }

  function step(): Metrics | null {
    const { games, bits } = draw();
    const boards = games.flat();
    const atTop = boards[0].length === state.top && bits === config.bits;
    const targets = moveTargets(boards, bits, solution, winsOnly);
    const rising = state.finish < FINISH ? Math.min(1, (3 * state.finish) / FINISH) : 0;
    const noise = learner.noise(config.noise * (state.stabilising ? STABLE_NOISE : rising));
    const wins = winsOnly || state.stabilising ? moveTargets(boards, bits, solution, true).map(Math.sign) : undefined;
    const loss = learner.descend(
      boards,
      { bits, noise, games: config.memory ? games : undefined },
      ({ logits, summary, diff, ownLoss }) => {
        if (atTop)
          state.agreement += 0.25 * (shareOnTarget(logits.dataSync(), targets, boards, solution) - state.agreement);
        const terms = [ops.crossEntropy(logits, targets)];
        if (summary) {
          const summaryLoss = ops.binaryCrossEntropy(summary, summaryTargets(boards, bits, solution));
          terms.push(ops.tf.mul<Scalar>(config.summaryLoss, summaryLoss));
        }
        if (diff) terms.push(ops.binaryCrossEntropy(diff, diffTargets(games, bits)));
        return [...terms, ...(ownLoss?.(wins) ?? [])];
      },
      config.learningRate * pace(),
    );
    const { steps, tokens, agreement } = state;
    const row = { step: steps, tokens, loss, heaps: state.top, bits: config.bits, agreement };
    if (!state.stabilising) advance();
    else if (endsRound(state.stabilising.steps)) check();
    return learner.logged(row);
  }

  function advance(): void {
    if (state.finish === 0 && state.agreement <= PASS) return;
    if (state.top < config.heaps) {
      state.top++;
      state.agreement = 0;
    } else {
      state.done = ++state.finish === FINISH + (config.tune ?? 0) && !config.stabilise;
      if (state.finish === FINISH && config.tune !== undefined) learner.round();
      if (state.finish === FINISH && config.stabilise) learner.stabilise(LOOSEN);
    }
  }

  function check(): void {
    const { proved, suspects } = proveNetwork(job.model.data?.(learner.weights()) as AnyNetwork, solution);
    state.done = proved;
    state.suspects = suspects.filter(({ length }) => length > 0 && length <= MAX_SUSPECT);
  }

  function result() {
    if (config.tune !== undefined) learner.round();
    return learner.result({ heaps: state.top });
  }

  return { ...learner, step, result };
}
