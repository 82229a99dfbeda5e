import type { Blueprint } from '../../models/recurrent/blueprint.js';
import type { SupervisedConfig } from '../../models/recurrent/config.js';
import {
  assemble,
  diffHead,
  replayBoards,
  scanBoards,
  scanGames,
  summaryHead,
} from '../../models/recurrent/network.js';
import type { Matrix, Scalar } from '../../tensor/ops.js';
import type { Metrics, Snapshot, Trainer } from '../../trainer.js';
import { createLearner, LOG_EVERY } from '../learner.js';
import { diffTargets, drawBatch, moveTargets, shareOnTarget, summaryTargets } from './labels.js';

/** The curriculum gains a heap when the running accuracy at its top passes this. */
const PASS = 0.9;
/** Steps after the curriculum. The noise rises over the first third, and the learning rate falls over the last. */
const FINISH = 1500;

/** Trains on boards that are labelled with their winning moves and, unless `summaryLoss` is 0, their nim-sum. */
export function supervisedTrainer(blueprint: Blueprint<SupervisedConfig>, saved?: Snapshot): Trainer {
  const { ops, config } = blueprint;
  const { tf } = ops;
  const { bits } = config;
  const fresh = {
    steps: 0,
    tokens: 0,
    done: false,
    top: config.curriculum ? 2 : config.heaps,
    agreement: 0,
    finish: 0,
  };
  const learner = createLearner(blueprint, fresh, saved);
  const { state, random, optimizer } = learner;

  function step(): Metrics | null {
    const atTop = !config.curriculum || random.below(3) === 0;
    const heaps = atTop ? state.top : 1 + random.below(state.top);
    const games = drawBatch(config, heaps, random);
    const boards = games.flat();
    const targets = moveTargets(boards, bits);
    const noise = learner.noise(config.noise * Math.min(1, (3 * state.finish) / FINISH));
    const rate = config.learningRate * Math.min(1, 3 - (3 * state.finish) / FINISH);
    let accuracy = 0;
    const loss = optimizer.step((weights) => {
      const net = assemble(blueprint, weights, noise);
      const states = config.memory ? scanGames(net, games) : scanBoards(net, boards);
      const logits = tf.reshape(replayBoards(net, states, boards), [boards.length, -1]) as Matrix;
      if (heaps === state.top) accuracy = shareOnTarget(logits.dataSync(), targets, boards);
      const terms = [ops.crossEntropy(logits, targets)];
      if (config.summaryLoss > 0) {
        const summaryLoss = ops.binaryCrossEntropy(summaryHead(net, states), summaryTargets(boards, bits));
        terms.push(tf.mul<Scalar>(config.summaryLoss, summaryLoss));
      }
      if (config.memory) terms.push(ops.binaryCrossEntropy(diffHead(net, states), diffTargets(games, bits)));
      return learner.total(terms, { boards, weights, states, logits });
    }, rate);
    learner.count(boards.length, heaps);
    if (heaps === state.top) state.agreement += 0.25 * (accuracy - state.agreement);
    const row = { step: state.steps, tokens: state.tokens, loss, heaps: state.top, bits, agreement: state.agreement };
    advance();
    return state.steps % LOG_EVERY === 0 || learner.status().finished ? row : null;
  }

  function advance(): void {
    if (state.finish === 0 && state.agreement <= PASS) return;
    if (state.top < config.heaps) {
      state.top++;
      state.agreement = 0;
    } else {
      state.done = ++state.finish === FINISH;
    }
  }

  return {
    step,
    status: learner.status,
    weights: optimizer.read,
    save: learner.save,
    result: () => ({ weights: optimizer.read(), outcome: { ...learner.outcome(), heaps: state.top } }),
    dispose: optimizer.dispose,
  };
}
