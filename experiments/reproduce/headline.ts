import { join } from 'node:path';
import { grouped } from '../../src/support/errors.js';
import { distinct, groupsOf } from '../../src/support/lists.js';
import { chanceRate } from '../output/accuracy.js';
import { along, chanceLayers, keyed } from '../output/chart.js';
import type { Figure } from '../output/figure.js';
import type { Cell } from '../output/table.js';
import { COLOURS } from '../output/theme.js';
import type { Run } from '../sweep/folder.js';
import type { SweepSpec } from '../sweep/spec.js';
import { runSweep } from '../sweep/sweep.js';
import { atLeast, atMost, type Check, exactly, type Findings, type Job, share } from './findings.js';
import type { Scale } from './names.js';

const HEAPS = [20, 100, 1000];
const MAIN = 'Self-play, product cell, rounded';
const WIDE = 'Self-play, 6 bits';
const SUPERVISED = 'Supervised GRU';
const VERDICTS = ['proved', 'refuted', 'no verdict from the prover'];
const CONTROLS = {
  'Control: frozen gates': { gates: 'frozen' },
  'Control: gates in [0, 1]': { gates: 'positive' },
  'Control: no curriculum': { curriculum: false },
  'Control: GRU cell': { cell: 'gru', stabilise: false },
};

/** Seeds count from 0. The recipes were tuned on seeds from 100 up. */
function sweepAt(scale: Scale): SweepSpec {
  const full = scale === 'paper';
  const seeds = full ? 5 : 1;
  const wide = [
    { name: WIDE, settings: { bits: 6 } },
    { name: 'Self-play, 8 bits', settings: { bits: 8 }, seeds: 1 },
  ];
  const accuracy = { heaps: HEAPS, samples: full ? 10_000 : 1000 };
  return {
    title: 'Self-play and its proofs',
    settings: { method: 'self-play' },
    seeds,
    score: { accuracy, proof: true },
    groups: [
      { name: MAIN, seeds: full ? 10 : 3, score: { unrounded: true } },
      ...Object.entries(CONTROLS).map(([name, own]) => ({
        name,
        settings: full ? own : { ...own, steps: 3000 },
        score: { unrounded: 'gates' in own },
      })),
      ...(full ? wide : []),
      { name: SUPERVISED, settings: { method: 'supervised', stabilise: false } },
    ],
  };
}

/** One network's figures. `verdict` is that of strong mastery on any number of heaps, and null if no prover applies. */
function rowOf({ id, group, seed, result, problem }: Run, weights: 'final' | 'unrounded') {
  if (!result?.trained || problem) throw new Error(`run ${id} did not finish: ${problem}`);
  const { outcome, states } = result.trained;
  const own = result.scores.filter(({ measure }) => measure.weights === weights);
  const rateAt = (heaps: number) => own.find(({ measure }) => measure.kind === 'accuracy' && measure.heaps === heaps);
  return {
    learner: weights === 'final' ? (group as string) : `${group?.replace(/, rounded$/, '')}, before rounding`,
    weights,
    seed,
    verdict: own.find(({ measure }) => measure.kind === 'proof')?.strong?.verdict ?? null,
    accuracy: HEAPS.map((heaps) => rateAt(heaps)?.accuracy?.rate ?? Number.NaN),
    states: weights === 'final' ? states : null,
    ...outcome,
    seconds: result.costs?.trainCpuSeconds ?? Number.NaN,
    cpu: result.costs?.cpu,
  };
}

type Row = ReturnType<typeof rowOf>;

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

const proved = (rows: readonly Row[]) => rows.filter((row) => row.verdict === 'proved').length;
const millions = (tokens: number) => Number((tokens / 1e6).toFixed(1));

/** A perfect sample is marked if it includes a network that is known to go wrong. */
function spread(rows: readonly Row[], column: number): string {
  const values = rows.map((row) => row.accuracy[column]);
  const mark = rows.some((row) => row.verdict === 'refuted' && row.accuracy[column] === 1) ? '†' : '';
  const [least, most] = [Math.min(...values), Math.max(...values)].map((value) => share(value, 3));
  return (least === most ? String(least) : `${share(median(values), 3)} (${least}–${most})`) + mark;
}

function summary(rows: readonly Row[]): Cell[] {
  const of = (figure: (row: Row) => number) => median(rows.map(figure));
  const costs = [
    millions(of((row) => row.tokens)),
    millions(of((row) => row.lookaheadTokens ?? 0)),
    rows[0].parameters,
    Number(of((row) => row.seconds).toFixed(1)),
  ];
  return [
    rows[0].learner,
    rows.length,
    rows.some((row) => row.verdict) ? proved(rows) : 'no prover',
    ...HEAPS.map((_, i) => spread(rows, i)),
    ...costs.map((cost) => (rows[0].weights === 'final' ? cost : null)),
  ];
}

function checksOf(scale: Scale, of: (learner: string) => Row[]): Check[] {
  const main = of(MAIN);
  const exact = of(SUPERVISED).filter((row) => row.accuracy[0] >= 0.999).length;
  return [
    atLeast(`Self-play at 4 bits: seeds proved, of ${main.length}`, proved(main), Math.floor(0.9 * main.length)),
    atMost('Self-play at 4 bits: most heaps in training', Math.max(...main.map((row) => row.heaps ?? Number.NaN)), 8),
    ...(scale === 'paper' ? [atLeast('Self-play at 6 bits: seeds proved, of 5', proved(of(WIDE)), 3)] : []),
    exactly('Frozen gates: seeds proved', proved(of('Control: frozen gates')), 0),
    atLeast('Supervised GRU: seeds at 0.999 or more on 20 heaps', exact, Math.ceil(0.8 * of(SUPERVISED).length)),
  ];
}

function headlineFigure(rows: readonly Row[], samples: string): Figure {
  return {
    name: 'winning-moves',
    title: 'Winning moves on 100 heaps, seed by seed',
    caption: `Each mark is one network on ${samples} sampled boards, far past its training size. Its shape gives the verdict for any number of heaps. Chance is a uniform legal move on heaps of 4 bits.`,
    data: rows.map(({ learner, seed, verdict, accuracy }) => ({
      learner,
      seed,
      proof: verdict === 'proved' || verdict === 'refuted' ? verdict : 'no verdict from the prover',
      accuracy: accuracy[1],
    })),
    spec: {
      height: 480,
      layer: [
        {
          mark: { type: 'point', size: 30 },
          encoding: {
            y: { field: 'learner', type: 'nominal', sort: null, title: null, axis: { labelLimit: 300 } },
            yOffset: { field: 'seed', type: 'ordinal' },
            x: along({ field: 'accuracy', title: 'Share of winning moves', scale: 'share' }),
            color: keyed('proof', VERDICTS, [COLOURS.blue, COLOURS.vermilion, COLOURS.grey]),
            shape: keyed('proof', VERDICTS),
          },
        },
        ...chanceLayers(chanceRate({ heaps: HEAPS[1], bits: 4 }) as number, 'x'),
      ],
    },
  };
}

export async function run({ scale, folder, force, onProgress }: Job, spec = sweepAt(scale)): Promise<Findings> {
  const { runs } = await runSweep(spec, { out: join(folder, 'sweep'), force, onProgress });
  const rows = groupsOf(runs, ({ group }) => group).flatMap((own) =>
    distinct(own[0].measures.map(({ weights }) => weights)).flatMap((weights) => own.map((one) => rowOf(one, weights))),
  );
  const of = (learner: string) => rows.filter((row) => row.learner === learner);
  const accuracies = HEAPS.map((heaps) => `${grouped(heaps)} heaps`);
  const costs = ['Trained tokens (M)', 'Lookahead tokens (M)', 'Parameters', 'CPU seconds'];
  const samples = grouped(spec.score?.accuracy?.samples ?? 0);
  return {
    title: 'Self-play and its proofs',
    setup: [
      'Each network has 4 bits unless it says otherwise. Self-play trains on at most 8 heaps and is told only the rules and who wins. ' +
        'The supervised GRU trains on at most 12 heaps and is told the winning moves and the nim-sum. No GRU here is stabilised.',
      '“Proved” is strong mastery of the network, rounded if training rounds it, at its own width and on any number of heaps. ' +
        `The columns of heaps give the share of winning moves on ${samples} uniform winning boards; they are samples, and prove nothing.`,
      `CPU seconds are those of the training thread, on ${distinct(rows.map((row) => row.cpu)).join(' and ')}.`,
    ],
    tables: {
      headline: {
        caption: 'Medians over the seeds, with the least and the greatest in brackets; † includes a refuted network',
        head: ['Learner', 'Seeds', 'Proved', ...accuracies, ...costs],
        rows: groupsOf(rows, ({ learner }) => learner).map(summary),
      },
      seeds: {
        caption: 'Every seed; † is a perfect sample of a refuted network',
        head: ['Learner', 'Seed', 'Any number of heaps', ...accuracies, 'States', 'Steps', 'Stopped by', 'CPU seconds'],
        rows: rows.map(({ learner, seed, verdict, accuracy, states, steps, stopped, seconds }) => [
          learner,
          seed,
          verdict ?? 'no prover',
          ...accuracy.map((rate) => (rate === 1 && verdict === 'refuted' ? '1†' : share(rate, 4))),
          states,
          steps,
          stopped === 'done' ? 'its own rule' : 'the limit',
          Number(seconds.toFixed(1)),
        ]),
      },
    },
    figures: [headlineFigure(rows, samples)],
    checks: checksOf(scale, of),
    ours: rows,
    published: null,
  };
}
