// Nothing in this folder may import the solution of NIM, however indirectly. scripts/check-imports.js enforces that.
import type { Board } from '../../../../src/game/board.js';
import { randomMove } from '../../../../src/game/draw.js';
import type { Rules } from '../../../../src/game/rules.js';
import { grouped } from '../../../../src/support/errors.js';
import type { Blueprint } from '../../models/recurrent/blueprint.js';
import type { SelfPlayConfig } from '../../models/recurrent/config.js';
import { assemble, replayBoards, scanBoards, valueHead } from '../../models/recurrent/network.js';
import type { Matrix, Scalar, StoredWeights } from '../../tensor/ops.js';
import { toTensors } from '../../tensor/optimizer.js';
import { type Metrics, prefixed, type Snapshot, type Trainer, under } from '../../trainer.js';
import { createLearner, LOG_EVERY } from '../learner.js';
import { stagesUpTo, startGames } from './games.js';
import { bidsAgree, lookAhead, valueAgreement } from './lookahead.js';
import { gateWeights, maxStates, reachStates, roundGates, type Signs, tabulateBids } from './rounding.js';

/** The share of the way to the trained weights that the target network moves in a step. */
const FOLLOW = 0.02;
/** The chance of a random move in place of the best-scored one. */
const EXPLORE = 0.2;
/** A stage is passed when the running agreement of the value head with its own targets is above this. */
const PASS = 0.98;
/** The weight of the newest batch in that running agreement. */
const SMOOTHING = 0.2;
/** The noise rises for half of these steps, and lasts for at least all of them. */
const NOISE_STEPS = 600;
/** The noise ends, and later training ends, after this many steps in a row without a disagreement with lookahead. */
const READY_STEPS = 50;
const CALM_STEPS = 200;

interface State {
  steps: number;
  tokens: number;
  done: boolean;
  /** `curriculum`, then `noise` to drive the gates to ±1, then `settle`: the heads alone, once the gates are rounded. */
  phase: 'curriculum' | 'noise' | 'settle';
  noiseSteps: number;
  /** Steps in a row on which the network agreed with its own lookahead on every board. */
  calm: number;
  top: number;
  agreement: number;
  games: number;
  lookaheadTokens: number;
  signs: Signs | null;
  /** The games in progress at each stage, as of the last snapshot; null where none has begun. */
  boards: (Board[] | null)[];
}

/** Learns from games against itself, given the rules alone. */
export function selfPlayTrainer(blueprint: Blueprint<SelfPlayConfig>, rules: Rules, saved?: Snapshot): Trainer {
  const { ops, config } = blueprint;
  const { tf } = ops;
  const stages = stagesUpTo(config, config.curriculum);
  const counters = {
    steps: 0,
    tokens: 0,
    noiseSteps: 0,
    calm: 0,
    top: config.curriculum ? 0 : 1,
    agreement: 0,
    games: 0,
    lookaheadTokens: 0,
  };
  const learner = createLearner<State>(
    blueprint,
    { ...counters, done: false, phase: 'curriculum', signs: null, boards: [] },
    saved,
  );
  const { state, random, optimizer } = learner;
  const pools = state.boards.map((boards, stage) => boards && startGames(stages[stage], rules, random, boards));
  const target = saved ? structuredClone(under('target/', saved.tensors)) : optimizer.read();
  let unrounded = saved && state.signs ? under('unrounded/', saved.tensors) : undefined;
  let gates = gateWeights(state.signs, config.bits);

  function step(): Metrics | null {
    const stage = nextStage();
    const pool = pools[stage] ?? startGames(stages[stage], rules, random, config.batch);
    pools[stage] = pool;
    const boards = pool.boards();
    const targets = lookAhead({ ...blueprint, weights: { ...target, ...gates } }, boards, rules);

    const noise = learner.noise(
      state.phase === 'noise' ? config.noise * Math.min(1, (2 * state.noiseSteps) / NOISE_STEPS) : 0,
    );
    let [agreement, calm] = [0, false];
    const loss = optimizer.step((weights) => {
      const net = assemble(blueprint, { ...weights, ...toTensors(ops, gates) }, noise);
      const states = scanBoards(net, boards);
      const values = valueHead(net, states);
      const logits = tf.reshape(replayBoards(net, states, boards), [boards.length, -1]) as Matrix;
      agreement = valueAgreement(values.dataSync(), targets);
      calm = agreement === 1 && (state.phase !== 'settle' || bidsAgree(logits.dataSync(), targets));
      const terms = [
        ops.binaryCrossEntropy(values, targets.value),
        ops.crossEntropy(logits, targets.policy),
        // Each bid also learns whether its own move wins, so bids compare rightly on rows that seldom meet.
        tf.mul<Scalar>(2 ** config.bits, ops.binaryCrossEntropy(logits, targets.scores)),
      ];
      return learner.total(terms, { boards, weights, states, logits });
    });
    follow(target, optimizer.read());

    const moves = boards.map(
      (board, i) => (random.next() < EXPLORE && randomMove(board, random, rules)) || targets.best[i],
    );
    state.games += pool.play(moves);
    state.lookaheadTokens += targets.tokens;
    learner.count(boards.length, stages[stage].heaps);
    if (stage === state.top) state.agreement += SMOOTHING * (agreement - state.agreement);
    const { steps, tokens, games, phase } = state;
    const row = { step: steps, tokens, games, phase, loss, ...stages[state.top], agreement: state.agreement };
    advance(calm);
    return steps % LOG_EVERY === 0 || learner.status().finished ? row : null;
  }

  /** Every other step goes back to an earlier stage, so that what was learned there is kept. */
  function nextStage(): number {
    if (state.steps % 2 === 1 && state.top > 0) return random.below(state.top);
    return state.phase !== 'curriculum' && state.steps % 4 === 0 ? state.top - 1 : state.top;
  }

  function advance(calm: boolean): void {
    state.calm = calm ? state.calm + 1 : 0;
    if (state.phase === 'settle') {
      state.done = state.calm >= CALM_STEPS;
    } else if (state.phase === 'noise') {
      if (++state.noiseSteps < NOISE_STEPS || state.calm < READY_STEPS) return;
      Object.assign(state, { phase: 'settle', calm: 0 });
      round();
    } else if (state.agreement > PASS) {
      Object.assign(state, state.top + 1 < stages.length ? { top: state.top + 1, agreement: 0 } : { phase: 'noise' });
    }
  }

  function round(): void {
    if (config.cell !== 'product' || state.signs) return;
    const weights = optimizer.read();
    const signs = roundGates({ ...blueprint, weights });
    if (!reachStates(signs, config.bits)) return;
    [state.signs, gates, unrounded] = [signs, gateWeights(signs, config.bits), weights];
  }

  function result(): ReturnType<Trainer['result']> {
    round();
    const weights = optimizer.read();
    const outcome = { ...learner.outcome(), lookaheadTokens: state.lookaheadTokens, heaps: stages[state.top].heaps };
    if (config.cell !== 'product') return { weights, outcome };
    const automaton = state.signs && reachStates(state.signs, config.bits);
    if (!automaton || !state.signs || !unrounded) {
      return {
        weights,
        outcome: { ...outcome, notRounded: `its rounded gates reach over ${grouped(maxStates(config.bits))} states` },
      };
    }
    const machine = tabulateBids({ ...blueprint, weights }, automaton, rules);
    const signs = state.signs.filter((unit) => unit !== null);
    return { weights, outcome, machine, signs, unrounded: { weights: unrounded, outcome } };
  }

  function save(): Snapshot {
    state.boards = Array.from(pools, (pool) => pool?.boards() ?? null);
    return learner.save({
      ...prefixed('target/', structuredClone(target)),
      ...prefixed('unrounded/', unrounded ?? {}),
    });
  }

  const weights = () => ({ ...optimizer.read(), ...gates });
  return { step, status: learner.status, weights, save, result, dispose: optimizer.dispose };
}

/** Moves `target` a little way towards `weights`, in place. Values from a network that moves fast oscillate. */
function follow(target: StoredWeights, weights: StoredWeights): void {
  for (const [name, { values }] of Object.entries(target)) {
    const goal = weights[name].values;
    for (let i = 0; i < values.length; i++) values[i] += FOLLOW * (goal[i] - values[i]);
  }
}
