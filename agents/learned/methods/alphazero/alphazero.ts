// Nothing in this folder may import the solution of a game, however indirectly. scripts/check-imports.js enforces that.
import { z } from 'zod';
import { unfinishedStart } from '../../../../envs/engine.js';
import { actionOf, legalMoves } from '../../../../src/game/board.js';
import { checkFamily, type FiniteFamily } from '../../../../src/game/family.js';
import { legalPolicies } from '../../models/predictions.js';
import type { Matrix, Scalar, Tf, Weights } from '../../tensor/ops.js';
import type { Metrics, Snapshot } from '../../trainer.js';
import { createLearner, type Job, type LearnerConfig, type NetworkMethod, type NetworkTrainer } from '../learner.js';
import { boardSetting } from '../starts.js';
import { type Example, playGames } from './episodes.js';
import { answer, MAX_SIMULATIONS } from './search.js';

const settings = {
  board: boardSetting,
  heaps: z.int().min(1).max(100).optional().describe('The most heaps on a training board'),
  simulations: z.int().min(1).max(MAX_SIMULATIONS).default(50).describe('Simulations of the search for each move'),
  games: z.int().min(1).max(4096).default(104).describe('Games in an iteration'),
  updates: z.int().min(1).default(20).describe('Steps after the games of each iteration'),
  window: z.int().min(1).max(1000).default(1).describe('The latest iterations whose games the replay buffer holds'),
  batch: z.int().min(1).max(4096).default(128).describe('Boards in a step'),
  learningRate: z.number().positive().max(1).default(0.02).describe("Adam's learning rate"),
  cuts: z.boolean().default(true).describe('Cut the learning rate tenfold after 20% and after 60% of the steps'),
  weightDecay: z.number().min(0).max(1).default(1e-4).describe('This times each weight is added to its gradient'),
  noise: z.number().min(0).max(10).default(0).meta({ description: 'Noise late in training', default: 'by cell' }),
  tune: z.int().min(0).optional().describe('Round the network, then tune its heads for at least this many steps'),
};

export type AlphaZeroConfig = LearnerConfig & Omit<z.output<z.ZodObject<typeof settings>>, 'board'>;

/** The most moves in the trees of one iteration, and in the replay buffer, at a rough count. They bound the memory. */
const [MAX_TREE_MOVES, MAX_BUFFER_MOVES] = [2 ** 27, 2 ** 25];
/** About this many rows are logged, since each costs a measurement on thousands of boards. */
const ROWS = 25;

export const alphaZero: NetworkMethod<AlphaZeroConfig> = {
  settings,
  network: 'unary',
  start: [1, 3, 5, 7],
  complete(config, refuse) {
    const { games, simulations, window, heaps = 1, bits } = config;
    const moves = (heaps * 2 ** bits) / 2;
    if (games * simulations * moves > MAX_TREE_MOVES)
      refuse('games', 'their trees are too large; lower it or simulations');
    if (games * window * heaps * bits * moves > MAX_BUFFER_MOVES)
      refuse('window', 'the buffer is too large; lower it or games');
    return { steps: 2000 };
  },
  heads: () => ['value'],
  told: ({ simulations }) =>
    `It was told only the rules and who wins, and it played against itself by AlphaZero's search (simulations for a move: ${simulations}).`,
  trainer: alphaZeroTrainer,
};

const FRESH = {
  steps: 0,
  tokens: 0,
  /** It has no stopping rule but its budget. */
  done: false,
  games: 0,
  /** Boards that the search gave to the network, each once in an iteration. */
  searched: 0,
  /** The positions of the latest iterations, oldest first. */
  buffer: [] as Example[][],
};

function alphaZeroTrainer(job: Job<AlphaZeroConfig>, saved?: Snapshot): NetworkTrainer {
  const { config, rules } = job;
  const { bits, steps, simulations } = config;
  const { ops } = job.model;
  const { tf } = ops;
  const heaps = config.heaps as number;
  // Drawn starts have two heap counts, since a state can hold the parity of the count and then fails on every other one.
  const lengths = config.board || heaps === 1 || config.games === 1 ? [heaps] : [heaps, heaps - 1];
  const families = lengths.map(
    (length) => checkFamily(config.board ? { boards: config.board, bits } : { heaps: length, bits }) as FiniteFamily,
  );
  const learner = createLearner(job, FRESH, saved);
  const { state, random } = learner;
  // A network that can be rounded is, for the last steps. Over the last third before that, its noise rises.
  const roundAt = steps - Math.min(config.tune ?? 0, Math.floor(steps / 4));
  const byLength = () => lengths.map((length) => state.buffer.flat().filter(({ board }) => board.length === length));
  let examples = byLength();

  function step(): Metrics | null {
    if (state.steps === roundAt) learner.round();
    if (state.steps % config.updates === 0) play();
    const pool = examples[state.steps % lengths.length];
    const losses = learn(Array.from({ length: config.batch }, () => random.pick(pool)));
    const { tokens, games, searched } = state;
    return learner.logged({ step: state.steps, tokens, games, searched, ...losses }, Math.ceil(steps / ROWS));
  }

  function play(): void {
    const network = learner.current();
    const played = families.flatMap((family, i) => {
      const games = Math.ceil((config.games - i) / families.length);
      const starts = Array.from({ length: games }, () => unfinishedStart(family, rules, random));
      return answer(playGames(starts, rules, simulations, random), (boards) => {
        state.searched += boards.length;
        learner.evaluated(boards.length);
        return legalPolicies(network, boards, bits, rules);
      });
    });
    state.games += config.games;
    state.buffer = [...state.buffer, played].slice(-config.window);
    examples = byLength();
  }

  /** One step towards the visits of the search and the outcomes of the games. */
  function learn(batch: readonly Example[]) {
    const actions = batch[0].board.length * 2 ** bits;
    const policy = new Float32Array(batch.length * actions);
    for (const [i, { board, visits }] of batch.entries()) {
      for (const [k, move] of legalMoves(board, rules).entries())
        policy[i * actions + actionOf(move, bits)] = visits[k] / simulations;
    }
    const rise = job.model.round && !learner.rounded() ? Math.min(1, (6 * state.steps) / roundAt - 4) : 0;
    const cuts = config.cuts ? [0.2, 0.6].filter((share) => state.steps >= share * steps).length : 0;
    const parts = { policyLoss: 0, valueLoss: 0 };
    const loss = learner.descend(
      batch.map(({ board }) => board),
      { bits, noise: learner.noise(config.noise * rise) },
      (pass, weights) => {
        const outcomes = tf.tensor2d(batch.map(({ outcome }) => [outcome]));
        const errors = tf.sub(tf.tanh(tf.mul(0.5, pass.value as Matrix)), outcomes);
        const terms = [ops.crossEntropy(pass.logits, policy), tf.mean<Scalar>(tf.square(errors))];
        [parts.policyLoss, parts.valueLoss] = terms.map((term) => term.dataSync()[0]);
        return [...terms, ...decay(tf, weights, config.weightDecay), ...(pass.ownLoss?.() ?? [])];
      },
      config.learningRate / 10 ** cuts,
    );
    return { loss, ...parts };
  }

  return {
    ...learner,
    step,
    save: () => learner.save(),
    result() {
      learner.round();
      return learner.result({ heaps, stopped: 'done' });
    },
  };
}

/** Terms whose gradient is `rate` times each weight. They are summed by name, however a checkpoint lists the weights. */
function decay(tf: Tf, weights: Weights, rate: number): Scalar[] {
  const names = rate > 0 ? Object.keys(weights).sort() : [];
  return names.map((name) => tf.mul<Scalar>(rate / 2, tf.sum(tf.square(weights[name]))));
}
