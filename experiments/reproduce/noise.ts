// How the outcome of a rollout survives noise: flips of the outcome, as in the paper's formula, and wrong moves.

import { headMoves } from '../../agents/constructed/rollout.js';
import { type Board, type Move, randomMove } from '../../src/game/board.js';
import { binomialTails } from '../../src/mastery/interval.js';
import { grouped } from '../../src/support/errors.js';
import { type Random, randomStream } from '../../src/support/random.js';
import { lineFigure } from '../output/chart.js';
import { atMost, between, exactly, type Part, share } from './findings.js';
import { PUBLISHED_THEOREMS } from './published.js';

const { epsilon: EPSILON, steps: EXAMPLE_STEPS, survival: EXAMPLE } = PUBLISHED_THEOREMS.noise;
const LENGTHS = [1, 10, 25, 50, 75, 100, 150, 200];
const [HEAPS, TOP] = [20, 15];

export const ILLUSTRATION = 'An illustration of a theorem, not a proof of it.';

/** How far a sampled share lies from the true one. */
export const standardErrors = (measured: number, truth: number, samples: number): number =>
  Math.abs(measured - truth) / Math.sqrt((truth * (1 - truth)) / samples);

/** a in the paper: the outcome survives with probability (1 + a)/2. */
export const bias = (epsilon: number, steps: number): number => (1 - 2 * epsilon) ** steps;

/** The fewest repeats whose majority is wrong with probability at most 1/4. */
export function repeatsNeeded(a: number): number {
  let repeats = 1;
  while (binomialTails((repeats + 1) / 2, repeats, (1 + a) / 2).below > 1 / 4) repeats += 2;
  return repeats;
}

/** The moves in a rollout of head 0 that is `steps` long, if each is `wrong` instead with probability ε. */
function noisyRollout(steps: number, random: Random, wrong: (board: Board) => Move): number {
  const board = new Array<number>(HEAPS).fill(0);
  for (let placed = 0; placed < steps; ) {
    const heap = random.below(HEAPS);
    if (board[heap] < TOP) [board[heap], placed] = [board[heap] + 1, placed + 1];
  }
  let moves = 0;
  for (let first = 0; first < HEAPS; ) {
    if (board[first] === 0) first++;
    else {
      const { heap, to } = random.next() < EPSILON ? wrong(board) : { heap: first, to: board[first] - 1 };
      board[heap] = to;
      moves++;
    }
  }
  return moves;
}

/** Each says whether the outcome survived one trial. */
const NOISES: Readonly<Record<string, (steps: number, random: Random) => boolean>> = {
  flips(steps, random) {
    let flips = 0;
    for (let step = 0; step < steps; step++) if (random.next() < EPSILON) flips++;
    return flips % 2 === 0;
  },
  'random moves': (steps, random) =>
    noisyRollout(steps, random, (board) => randomMove(board, random) as Move) % 2 === steps % 2,
  'wrong heaps': (steps, random) =>
    noisyRollout(steps, random, (board) => random.pick(headMoves(board, 0))) % 2 === steps % 2,
};

export function noiseFindings(trials: number): Part {
  const rows = LENGTHS.map((steps) => {
    const survival = Object.entries(NOISES).map(([name, survives]) => {
      const random = randomStream(0, `noise ${name} ${steps}`);
      let survived = 0;
      for (let trial = 0; trial < trials; trial++) if (survives(steps, random)) survived++;
      return [name, survived / trials] as const;
    });
    const a = bias(EPSILON, steps);
    // The paper's bounds on the repeats are for a ≤ 1/2.
    const bounds = a <= 1 / 2 ? { least: 3 / (32 * a * a), most: Math.ceil(4 / (a * a)) } : null;
    return {
      steps,
      a,
      formula: (1 + a) / 2,
      survival: Object.fromEntries(survival),
      repeats: repeatsNeeded(a),
      bounds,
    };
  });
  const outside = rows.filter(({ repeats, bounds }) => bounds && (repeats < bounds.least || repeats > bounds.most));
  const x = { field: 'x', title: 'Steps (L)' };
  const gap = Math.max(...rows.map((row) => standardErrors(row.survival.flips, row.formula, trials)));
  return {
    conclusion: `Outcomes survive random flips within ${gap.toFixed(1)} standard errors of its formula.`,
    setup: [
      `Noisy outcomes. If each of L steps flips a rollout's outcome with probability ε, it survives with probability (1 + a)/2, where a = (1 − 2ε)^L. Here ε = ${EPSILON}, and each point is ${grouped(trials)} trials. The paper warns that wrong moves need not behave so. We play head 0 on ${HEAPS} heaps that hold L stones, and replace each move, with probability ε, by a random legal move, or else by taking one stone from a random heap.`,
    ],
    figures: [
      lineFigure({
        name: 'noisy-outcomes',
        title: `How often a rollout's outcome survives noise of ε = ${EPSILON}`,
        caption: `${ILLUSTRATION} The formula is about flips. A random move flips the outcome only if it takes an even number of stones, and it shortens the game. The right amount from the wrong heap never changes the outcome.`,
        x,
        y: { field: 'y', title: 'Outcome survives', domain: [0.5, 1] },
        series: 'series',
        source: 'source',
        data: rows.flatMap(({ steps, formula, survival }) => [
          ...Object.entries(survival).map(([series, y]) => ({ series, source: 'measured', x: steps, y })),
          { series: 'flips', source: 'formula', x: steps, y: formula },
        ]),
      }),
      lineFigure({
        name: 'noisy-repeats',
        title: 'Repeats whose majority errs at most one time in four',
        caption: `${ILLUSTRATION} The repeats are computed from the binomial distribution. The paper's bounds, 3/(32a²) and ⌈4/a²⌉, hold where a is at most 1/2.`,
        x,
        y: { field: 'y', title: 'Repeats', scale: 'log' },
        series: 'series',
        source: 'source',
        data: rows.flatMap(({ steps, repeats, bounds }) => [
          { series: 'repeats needed', source: 'computed', x: steps, y: repeats },
          ...(bounds
            ? [
                { series: 'upper bound', source: 'paper', x: steps, y: bounds.most },
                { series: 'lower bound', source: 'paper', x: steps, y: bounds.least },
              ]
            : []),
        ]),
      }),
    ],
    tables: {
      'noise-scores': {
        caption: `The share of outcomes that survive, and the repeats needed under flips, at ε = ${EPSILON}`,
        head: ['L', 'Formula (paper)', 'Flips', 'Random moves', 'Wrong heaps', 'Repeats', 'Repeats × a²'],
        rows: rows.map(({ steps, a, formula, survival, repeats }) => [
          steps,
          ...[formula, ...Object.values(survival)].map((value) => share(value, 3)),
          repeats,
          Number((repeats * a * a).toFixed(2)),
        ]),
      },
    },
    checks: [
      between(
        `Noise: the formula at L = ${EXAMPLE_STEPS}`,
        (1 + bias(EPSILON, EXAMPLE_STEPS)) / 2,
        EXAMPLE - 0.0005,
        EXAMPLE + 0.0005,
      ),
      atMost('Noise: widest gap between flips and the formula, in standard errors', gap, 4),
      exactly("Noise: repeat counts outside the paper's bounds", outside.length, 0),
    ],
    ours: rows,
  };
}
