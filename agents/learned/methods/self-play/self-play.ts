// Nothing in this folder may import the solution of a game, however indirectly. scripts/check-imports.js enforces that.
import { z } from 'zod';
import { type Board, randomMove } from '../../../../src/game/board.js';
import type { Recipe } from '../../models/model.js';
import type { Matrix, StoredWeights } from '../../tensor/ops.js';
import { type Metrics, prefixed, type Snapshot, under } from '../../trainer.js';
import { leastSize } from '../boards.js';
import {
  type CurriculumConfig,
  createLearner,
  curriculumSettings,
  type Job,
  type NetworkMethod,
  type NetworkTrainer,
} from '../learner.js';
import { endsRound, paceAt } from '../stabilising.js';
import { boardSetting } from '../starts.js';
import { stagesUpTo, startGames } from './games.js';
import { lookAhead, movesAgree, valueAgreement } from './lookahead.js';

export const selfPlay: NetworkMethod<CurriculumConfig> = {
  settings: {
    ...curriculumSettings({ heaps: 8, batch: 80, learningRate: 0.003 }),
    board: boardSetting,
    // Null, for no tuning, comes from a stored run. The flag is described by the other methods.
    tune: z.int().min(0).nullish(),
  },
  splits: true,
  stabilises: 'with only its own lookahead to say when to stop',
  heads: () => ['value', 'wins'],
  told: () => 'It was told only the rules and who wins, and it played against itself.',
  trainer: selfPlayTrainer,
};

const RECIPE: Recipe = {
  stages: stagesUpTo,
  follow: 0.02,
  noiseSteps: 600,
  readySteps: 50,
  calmSteps: 200,
  readyMoves: false,
};
/** The steps over which the noise rises. */
const NOISE_RISE = 300;
/** The chance of a random move in place of the best-scored one. */
const EXPLORE = 0.2;
/** A stage is passed when the running agreement of the value head with its own targets is above this. */
const PASS = 0.98;
/** The weight of the newest batch in that running agreement. */
const SMOOTHING = 0.2;

/** The sweeps through the transitions after which a rounding is given up, and the noise starts again. */
const PATIENCE = 3;

/** Stabilising ends with a round whose last steps, this many, all agreed with lookahead and shrank every box. */
const STABLE_STEPS = 30;

const FRESH = {
  steps: 0,
  tokens: 0,
  done: false,
  /** `curriculum`, then `noise` to drive the gates to their ends, then `settle`: the heads alone, once it is rounded. Last, `stabilise`. */
  phase: 'curriculum' as 'curriculum' | 'noise' | 'settle' | 'stabilise',
  noiseSteps: 0,
  settleSteps: 0,
  /** Steps in a row on which the network agreed with its own lookahead on every board. */
  calm: 0,
  top: 0,
  agreement: 0,
  games: 0,
  lookaheadTokens: 0,
  /** Where heaps split: the most heaps that a board has grown to. */
  longest: undefined as number | undefined,
  /** The games in progress at each stage, as of the last snapshot; null where none has begun. */
  boards: [] as (Board[] | null)[],
};

/** Learns from games against itself, given the rules alone. */
function selfPlayTrainer(job: Job<CurriculumConfig>, saved?: Snapshot): NetworkTrainer {
  const { config, rules } = job;
  const { ops, anyWidth } = job.model;
  const recipe = { ...RECIPE, ...job.model.recipe };
  // Listed starts leave no curriculum: both of the stages that the schedule needs play from them.
  const only = { heaps: config.heaps, bits: config.bits };
  const stages = config.board
    ? [only, only]
    : recipe
        .stages(config, config.curriculum)
        .map((stage) => ({ ...(config.largest && { largest: config.largest }), ...stage }))
        .filter(({ bits, largest = Infinity }) => Math.min(largest, 2 ** bits - 1) >= leastSize(rules));
  const learner = createLearner(job, { ...FRESH, top: config.curriculum ? 0 : stages.length - 1 }, saved);
  const { state, random } = learner;
  const pools = state.boards.map(
    (boards, stage) => boards && startGames(stages[stage], rules, random, boards, config.board),
  );
  const first = saved ? structuredClone(under('target/', saved.tensors)) : learner.weights();
  const target = Object.fromEntries(Object.entries(first).filter(([name]) => job.model.valued.test(name)));
  const tuning = () => (config.tune ? learner.tuning() : []);

  function step(): Metrics | null {
    const batches = tuning();
    const { loss, calm } = batches.length > 0 && state.settleSteps % 4 > 0 ? tune(batches) : play();
    const { steps, tokens, games, phase } = state;
    const row = { step: steps, tokens, games, phase, loss, ...stages[state.top], agreement: state.agreement };
    advance(calm);
    return learner.logged(row);
  }

  /** One step on `boards`, towards what one move of lookahead says of them. */
  function learn(boards: readonly Board[], bits: number) {
    const targets = lookAhead(learner.model(), target, boards, bits, rules);
    const share = state.stabilising ? paceAt(state.stabilising.steps) ** 2 : Number(state.phase === 'noise');
    const sigma = share * config.noise * Math.min(1, state.noiseSteps / NOISE_RISE);
    let [agreement, calm] = [0, false];
    const loss = learner.descend(boards, { bits, noise: learner.noise(sigma) }, (pass) => {
      const value = pass.value as Matrix;
      const bidsAgree = () => pass.agrees?.(targets.scores) ?? movesAgree(pass.logits.dataSync(), targets);
      agreement = valueAgreement(value.dataSync(), targets);
      const isReady = () => !recipe.readyMoves || movesAgree(pass.logits.dataSync(), targets);
      calm = agreement === 1 && (['settle', 'stabilise'].includes(state.phase) ? bidsAgree() : isReady());
      return [
        ops.binaryCrossEntropy(value, targets.value),
        ops.crossEntropy(pass.logits, targets.policy),
        ...(pass.ownLoss?.(targets.scores) ?? []),
      ];
    });
    follow(target, learner.weights(Object.keys(target)), recipe.follow);
    state.lookaheadTokens += targets.tokens;
    learner.evaluated(targets.count);
    return { loss, agreement, calm, best: targets.best };
  }

  /** Learns from the games of one stage, and plays a move in each. */
  function play() {
    const stage = nextStage();
    const pool = pools[stage] ?? startGames(stages[stage], rules, random, config.batch, config.board);
    pools[stage] = pool;
    const boards = pool.boards();
    if (rules.splits) state.longest = Math.max(state.longest ?? 0, boards[0].length);
    const learned = learn(boards, anyWidth ? stages[stage].bits : config.bits);
    state.games += pool.play(
      boards.map((board, i) => (random.next() < EXPLORE && randomMove(board, random, rules)) || learned.best[i]),
    );
    if (stage === state.top) state.agreement += SMOOTHING * (learned.agreement - state.agreement);
    return learned;
  }

  /** Three steps in four go through the boards that take each transition, which games may never reach. */
  function tune(batches: readonly Board[][]) {
    return learn(batches[(state.settleSteps - Math.ceil(state.settleSteps / 4)) % batches.length], config.bits);
  }

  /** Every other step goes back to an earlier stage, so that what was learned there is kept. */
  function nextStage(): number {
    if (state.steps % 2 === 1 && state.top > 0) return random.below(state.top);
    return state.phase !== 'curriculum' && state.steps % 4 === 0 ? state.top - 1 : state.top;
  }

  function advance(calm: boolean): void {
    state.calm = calm && (state.stabilising?.growth ?? 0) < 1 ? state.calm + 1 : 0;
    if (state.stabilising) {
      state.noiseSteps++;
      state.done = endsRound(state.stabilising.steps) && state.calm >= STABLE_STEPS;
    } else if (state.phase === 'settle') {
      const [least, batches] = [config.tune ?? 0, tuning().length];
      const sweep = Math.max(recipe.calmSteps, (batches * 4) / 3);
      state.done = ++state.settleSteps >= least && state.calm >= sweep;
      if (state.done && config.stabilise) stabilise();
      // Heads that still err have most likely been left a state that does not tell two boards apart.
      if (batches > 0 && !calm && state.settleSteps > least + PATIENCE * sweep) {
        Object.assign(state, { phase: 'noise', noiseSteps: 0, settleSteps: 0 });
        learner.unround();
      }
    } else if (state.phase === 'noise') {
      if (++state.noiseSteps < recipe.noiseSteps || state.calm < recipe.readySteps) return;
      Object.assign(state, { phase: 'settle', calm: 0 });
      learner.round();
    } else if (state.agreement > PASS) {
      if (state.top + 1 < stages.length) Object.assign(state, { top: state.top + 1, agreement: 0 });
      else if (config.stabilise && recipe.stabilisesEarly) stabilise();
      else state.phase = 'noise';
    }
  }

  function stabilise(): void {
    Object.assign(state, { phase: 'stabilise', done: false, noiseSteps: 0 });
    learner.stabilise(1, { lookaheadTokens: state.lookaheadTokens });
  }

  return {
    ...learner,
    step,
    save() {
      state.boards = Array.from(pools, (pool) => pool?.boards() ?? null);
      return learner.save(prefixed('target/', structuredClone(target)));
    },
    result() {
      learner.round();
      const facts = { lookaheadTokens: state.lookaheadTokens, heaps: state.longest ?? stages[state.top].heaps };
      return learner.result(facts, !recipe.stabilisesEarly);
    },
  };
}

/** Moves `target` a little way towards `weights`, in place. Values from a network that moves fast oscillate. */
function follow(target: StoredWeights, weights: StoredWeights, share: number): void {
  for (const [name, { values }] of Object.entries(target)) {
    const goal = weights[name].values;
    for (let i = 0; i < values.length; i++) values[i] += share * (goal[i] - values[i]);
  }
}
