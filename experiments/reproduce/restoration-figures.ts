import type { Metrics } from '../../agents/learned/trainer.js';
import { chanceLayers, chanceRate } from '../output/accuracy.js';
import type { Figure, Spec } from '../output/figure.js';
import { COLOURS } from '../output/theme.js';
import { PUBLISHED_RESTORATION as published } from './published.js';

/** A row of a run's log. The counts on the test split are there at ten epochs only. */
export type Epoch = Metrics & {
  readonly epoch: number;
  readonly validation: number;
  readonly test?: number;
  readonly tested?: number;
  readonly errors?: number;
  readonly lowestBitOnly?: number;
};

/** The logs of the one-frame and the two-frame network. */
export type Curves = Readonly<Record<'one' | 'two', readonly Epoch[]>>;

export const BITS = [0, 1, 2, 3];
export const tested = (epochs: readonly Epoch[]) => epochs.filter((row) => row.test !== undefined);

const epochAxis = {
  field: 'epoch',
  type: 'quantitative',
  title: 'Epoch',
  scale: { nice: false },
  axis: { tickMinStep: 1 },
} as const;
const only = (source: string) => [{ filter: { field: 'source', equal: source } }];

/** Ours as lines; the paper's, where there are any, as hollow points. */
function accuracySpec(title: string, point: boolean, beside: boolean, chance: number): Spec {
  const series = {
    'two frames (ours)': COLOURS.blue,
    'one frame (ours)': COLOURS.vermilion,
    ...(beside && { 'two frames (paper)': COLOURS.black }),
  };
  const curves = {
    encoding: {
      x: epochAxis,
      y: { field: 'accuracy', type: 'quantitative', title, scale: { domain: [0, 1] } },
      color: { field: 'series', title: null, scale: { domain: Object.keys(series), range: Object.values(series) } },
    },
    layer: [
      { transform: only('ours'), mark: { type: 'line', point } },
      {
        transform: only('paper'),
        mark: { type: 'point', filled: false, shape: 'diamond', size: 110, strokeWidth: 1.5 },
      },
    ],
  } satisfies Spec;
  return { layer: [curves, ...chanceLayers(chance)] };
}

/** `beside` says whether the runs are at the paper's scale, so that its points belong on the same axes. */
export function restorationFigures({ one, two }: Curves, heaps: number, beside: boolean): Figure[] {
  const chance = chanceRate({ heaps, bits: BITS.length }) as number;
  const marks = `Training and testing are on ${heaps} heaps. Chance is a uniform legal move on a random winning board.`;
  const ours = (key: 'validation' | 'test') =>
    Object.entries({ 'two frames (ours)': two, 'one frame (ours)': one }).flatMap(([series, epochs]) =>
      epochs.flatMap(({ epoch, [key]: accuracy }) =>
        accuracy === undefined ? [] : [{ source: 'ours', series, epoch, accuracy }],
      ),
    );
  const theirs = Object.entries({ ...published.twoFrame, 200: published.twoFrameFinalAtLeast }).map(
    ([epoch, accuracy]) => ({
      source: 'paper',
      series: 'two frames (paper)',
      epoch: Number(epoch),
      accuracy: accuracy as number,
    }),
  );
  const { from, to } = published.oneFrame;
  return [
    {
      name: 'validation',
      title: 'Validation accuracy by epoch',
      caption: `Ours only.${beside ? ` The paper's two-frame curve has a plateau near ${published.plateau}.` : ''} ${marks}`,
      data: ours('validation'),
      spec: accuracySpec('Validation accuracy', false, false, chance),
    },
    {
      name: 'test',
      title: 'Test accuracy by checkpoint',
      caption: beside
        ? `Diamonds are the values that the paper prints. Its one-frame network stays between ${from} and ${to}. ${marks}`
        : `Ours only. ${marks}`,
      data: [...ours('test'), ...(beside ? theirs : [])],
      spec: accuracySpec('Test accuracy', true, beside, chance),
    },
    {
      name: 'errors-by-bit',
      title: "Our two-frame network's errors by bit",
      caption:
        "The share of test examples on which the move's change (old size XOR new size) differs from the nim-sum in each bit. Guessing a bit gives about one half.",
      data: tested(two).flatMap((row) =>
        BITS.map((k) => ({
          epoch: row.epoch,
          bit: k === 0 ? 'bit 0 (lowest)' : `bit ${k}`,
          wrong: Number(row[`wrongBit${k}`]) / Number(row.tested),
        })),
      ),
      spec: {
        mark: { type: 'line', point: true },
        encoding: {
          x: epochAxis,
          y: { field: 'wrong', type: 'quantitative', title: 'Share wrong' },
          color: { field: 'bit', title: null, legend: { columns: 2 } },
        },
      },
    },
  ];
}
