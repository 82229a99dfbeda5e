// Three of the paper's theorems, each beside what a program can measure of it.

import { oneHeadGuesser } from '../../agents/constructed/rollout.js';
import { changeCircuit } from '../../src/circuit/changes.js';
import { evaluator } from '../../src/circuit/evaluator.js';
import { bitReader, bitsOf } from '../../src/circuit/moves.js';
import { compile } from '../../src/circuit/network.js';
import { randomBoard } from '../../src/game/board.js';
import type { Interval } from '../../src/mastery/result.js';
import { nimSum } from '../../src/solution/solution.js';
import { grouped } from '../../src/support/errors.js';
import { randomStream } from '../../src/support/random.js';
import { lineFigure } from '../output/chart.js';
import { scorer } from '../score.js';
import { atMost, exactly, type Findings, type Job, type Part, share } from './findings.js';
import { sizeOf } from './networks.js';
import { ILLUSTRATION, noiseFindings, standardErrors } from './noise.js';
import { PUBLISHED_THEOREMS } from './published.js';

const SIZES = {
  quick: { samples: 4000, trials: 2000, heaps: [4, 8, 16, 64] },
  paper: { samples: 100_000, trials: 50_000, heaps: [4, 8, 16, 64, 256] },
};

const GUESSER_HEAPS = [1, 2, 3, 4, 6, 8, 16, 32];

async function oneHeadFindings(samples: number): Promise<Part> {
  const rows: { bits: number; heaps: number; rate: number; interval: Interval; bound: number }[] = [];
  for (const bits of [2, 3, 4, 5, 6]) {
    for (const heaps of GUESSER_HEAPS) {
      const { rate, interval } = await scorer(oneHeadGuesser).rate({ heaps, bits }, samples);
      rows.push({ bits, heaps, rate, interval, bound: 2 / (2 ** bits - 1) });
    }
  }
  const gaps = rows.map((row) => standardErrors(row.rate, row.bound, samples));
  const above = rows.filter((row) => row.rate > row.bound);
  const clearly = rows.filter((row) => row.interval[0] > row.bound);
  return {
    conclusion: `A guesser with one rollout head scores within ${Math.max(...gaps).toFixed(1)} standard errors of the paper's bound. Of its ${rows.length} sampled scores, ${above.length} lie above the bound, and ${clearly.length} with their whole 95% interval, where chance alone gives 1 in 40.`,
    setup: [
      `One head. With the outcome of one rollout head and a shallow readout, a winning move is found on at most 2/(2^B − 1) of uniform winning boards, as N grows. The guesser attains that: it plays out head 0, and cancels 1 if the first player wins and 2 otherwise. Each point is ${grouped(samples)} boards.`,
    ],
    figures: [
      lineFigure({
        name: 'one-head',
        title: 'Guessing the nim-sum from one rollout head',
        caption: `${ILLUSTRATION} The guesser wins exactly when the nim-sum is its guess, so it meets the bound at every N. The theorem says that, as N grows, no shallow readout does better.`,
        x: { field: 'x', title: 'Heaps (N)', scale: 'log' },
        y: { field: 'y', title: 'Winning moves', scale: 'log', domain: [0.01, 1] },
        series: 'series',
        source: 'source',
        data: rows.flatMap(({ bits, heaps, rate, interval: [low, high], bound }) => [
          { series: `B = ${bits}`, source: 'measured', x: heaps, y: rate, low, high },
          { series: `B = ${bits}`, source: 'bound', x: heaps, y: bound, low: null, high: null },
        ]),
      }),
    ],
    tables: {
      'one-head-scores': {
        caption: "The guesser's share of winning moves in a sample, beside the bound",
        head: ['B', 'N', 'Share', '95% interval', 'Bound (paper)'],
        rows: rows.map(({ bits, heaps, rate, interval, bound }) => [
          bits,
          heaps,
          share(rate, 4),
          interval.map((end) => share(end, 4)).join(' to '),
          share(bound, 4),
        ]),
      },
    },
    checks: [atMost('One head: widest gap to the bound, in standard errors', Math.max(...gaps), 4)],
    ours: rows,
  };
}

const [CHANGE_BITS, CHANGE_TRIES] = [4, 200];

function measureChanges(changes: number, heaps: number) {
  const circuit = changeCircuit({ heaps, bits: CHANGE_BITS }, changes);
  const network = compile(circuit);
  const run = evaluator(network);
  const random = randomStream(0, `changes ${changes} ${heaps}`);
  let wrong = 0;
  for (let i = 0; i < CHANGE_TRIES; i++) {
    const before = randomBoard(heaps, CHANGE_BITS, random);
    const after = before.slice();
    for (let n = 0; n < changes; n++) after[random.below(heaps)] = random.below(2 ** CHANGE_BITS);
    const found = bitReader(run(bitsOf([...before, ...after], CHANGE_BITS))).number(CHANGE_BITS);
    if (found !== (nimSum(before) ^ nimSum(after))) wrong++;
  }
  return { changes, heaps, ...sizeOf(circuit, network), wrong };
}

function changeFindings(heapCounts: readonly number[]): Part {
  const rows = [1, 2, 3].flatMap((changes) => heapCounts.map((heaps) => measureChanges(changes, heaps)));
  const depthsAt = (changes: number) => new Set(rows.filter((row) => row.changes === changes).map((row) => row.depth));
  const wrong = rows.reduce((sum, row) => sum + row.wrong, 0);
  return {
    conclusion: `The depth of the circuit for a few changed heaps ${[1, 2, 3].every((t) => depthsAt(t).size === 1) ? 'does not change' : 'changes'} from ${heapCounts[0]} to ${heapCounts.at(-1)} heaps.`,
    setup: [
      `Bounded changes. If two boards differ in at most t heaps, the XOR of their nim-sums has a circuit whose depth does not grow with N. The paper's circuit lists every set of t heaps. Ours counts the changes of each bit up to t, which takes fewer gates, though its depth grows with t. Here B = ${CHANGE_BITS}.`,
    ],
    figures: [
      lineFigure({
        name: 'bounded-changes',
        title: 'Depth of the circuit for at most t changed heaps',
        caption: `${ILLUSTRATION} The depth is counted on the built circuits, NOT gates included. Equal depths hide each other, and the table has them all.`,
        x: { field: 'heaps', title: 'Heaps (N)', scale: 'log' },
        y: { field: 'depth', title: 'Boolean depth' },
        series: 'changes',
        data: rows.map((row) => ({ ...row, changes: `t = ${row.changes}` })),
      }),
    ],
    tables: {
      'bounded-changes-sizes': {
        caption: 'The circuits for bounded changes',
        head: ['t', 'N', 'Depth', 'Layers', 'Gates'],
        rows: rows.map(({ changes, heaps, depth, layers, gates }) => [changes, heaps, depth, layers, gates]),
      },
    },
    checks: [
      ...[1, 2, 3].map((t) => exactly(`Bounded changes, t = ${t}: distinct depths over all N`, depthsAt(t).size, 1)),
      exactly(`Bounded changes: wrong outputs, of ${grouped(rows.length * CHANGE_TRIES)}`, wrong, 0),
    ],
    ours: rows,
  };
}

export async function run({ scale, onProgress }: Job, size = SIZES[scale]): Promise<Findings> {
  function done(count: number, part: Part): Part {
    onProgress?.({ task: 'measuring the bounds', done: count, total: 3 });
    return part;
  }
  const parts = [
    done(1, await oneHeadFindings(size.samples)),
    done(2, noiseFindings(size.trials)),
    done(3, changeFindings(size.heaps)),
  ];
  return {
    title: 'The bounds',
    conclusion: parts.map((part) => part.conclusion).join(' '),
    setup: [
      "The paper's results are theorems, so a program can only illustrate them. A board has N heaps of B bits. A rollout plays a game out with a simple strategy, called a head, and sees who wins.",
      ...parts.flatMap((part) => part.setup),
    ],
    figures: parts.flatMap((part) => part.figures),
    tables: Object.assign({}, ...parts.map((part) => part.tables)),
    checks: parts.flatMap((part) => part.checks),
    ours: { oneHead: parts[0].ours, noise: parts[1].ours, changes: parts[2].ours },
    published: PUBLISHED_THEOREMS,
  };
}
