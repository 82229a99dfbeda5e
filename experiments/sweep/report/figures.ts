import { PROBE } from '../../../agents/learned/probe.js';
import { grouped } from '../../../src/support/errors.js';
import type { Figure, Spec } from '../../output/figure.js';
import type { Datum } from '../../output/table.js';
import { COLOURS } from '../../output/theme.js';
import type { AccuracyMeasure } from '../measure.js';
import type { Curve } from '../result.js';
import { counted } from '../text.js';
import { type Estimate, estimate } from './statistics.js';
import { pooledOn, type Row } from './summary.js';
import { accuracySets, MARK, numbered, onWeights } from './tables.js';

const { black, grey: _, ...palette } = COLOURS;
const LINE_COLOURS = Object.values(palette);
const BASELINE = 'replay (constructed)';
const MAX_PANELS = 6;
const CURVE_POINTS = 40;

/** Conditions in sets of like size that one figure can show. A group is split only if it is too large for one. */
export function panelsOf(rows: readonly Row[]): { panels: Row[][]; undrawn: number } {
  const drawable = rows.filter(({ finished }) => finished.length > 0);
  const even = drawable.length / Math.ceil(drawable.length / LINE_COLOURS.length);
  const panels: Row[][] = [];
  for (const [i, row] of drawable.entries()) {
    const { group } = row.condition;
    const starts = i === 0 || drawable[i - 1].condition.group !== group;
    const size = starts ? drawable.filter(({ condition }) => condition.group === group).length : 1;
    const last = panels.at(-1);
    if (last && last.length + size <= LINE_COLOURS.length && !(starts && last.length >= even)) last.push(row);
    else panels.push([row]);
  }
  return { panels: panels.slice(0, MAX_PANELS), undrawn: panels.slice(MAX_PANELS).flat().length };
}

/** `baseline` is the constructed controller's share of winning moves. */
export function accuracyFigures(panels: readonly Row[][], baseline: number): Figure[] {
  const drawn = panels.flatMap((rows) => accuracySets(rows).map((set) => accuracyFigure(rows, set, baseline)));
  return drawn.filter((figure) => figure !== null).map((figure, i) => ({ ...figure, name: numbered('by-heaps', i) }));
}

function accuracyFigure(rows: readonly Row[], set: readonly AccuracyMeasure[], baseline: number) {
  const series = rows.map((row) => {
    const points = set.flatMap((measure) => {
      const found = pooledOn(row, measure, 'accuracy')?.estimate;
      return found ? [{ x: measure.heaps, ...found }] : [];
    });
    return { row, points, refuted: row.refuted[set[0].weights] };
  });
  const heaps = set.map((measure) => measure.heaps);
  const x = {
    title: 'Heaps',
    scale: { type: 'log', nice: false, padding: 12 },
    axis: { values: heaps, format: ',', labelOverlap: true },
  } as const;
  const title = `Accuracy against heap count${onWeights(set[0])}`;
  return bandFigure(title, `Winning moves on ${counted(set[0].samples, 'sampled board')} of each heap count.`, {
    series,
    field: 'heaps',
    x,
    baseline,
    dots: true,
  });
}

export function curveFigures(panels: readonly Row[][], baseline: number, seed: number): Figure[] {
  const drawn = panels.map((rows) => {
    const series = rows.map((row) => {
      const points = learningCurve(
        row.finished.map(({ trained }) => trained.curve),
        seed,
      );
      return { row, points, refuted: row.refuted.final || row.refuted.unrounded };
    });
    const x = { title: 'Training tokens', scale: { nice: false }, axis: { format: '~s', tickCount: 6 } };
    const what =
      `Winning moves during training, on the winning boards among ${grouped(PROBE.samples)} fixed ones of ${PROBE.heaps} heaps. ` +
      'A run that has ended keeps its last value.';
    return bandFigure('Learning curves', what, { series, field: 'tokens', x, baseline, dots: false });
  });
  return drawn.filter((figure) => figure !== null).map((figure, i) => ({ ...figure, name: numbered('learning', i) }));
}

type Point = Estimate & { readonly x: number };

/** Accuracy over runs at even token counts. Each run gives its latest logged value, so every point has all runs. */
export function learningCurve(curves: readonly Curve[], seed: number): Point[] {
  const logs = curves
    .map(({ tokens = [], accuracy = [] }) => tokens.map((x, i) => [x, accuracy[i]]))
    .map((log) => log.filter((pair): pair is number[] => pair.every((value) => typeof value === 'number')))
    .filter((log) => log.length > 0);
  if (logs.length === 0) return [];
  const from = Math.max(...logs.map((log) => log[0][0]));
  const to = Math.max(...logs.map((log) => log[log.length - 1][0]));
  const places = Array.from({ length: CURVE_POINTS }, (_, i) =>
    Math.round(from + ((to - from) * i) / (CURVE_POINTS - 1)),
  );
  return [...new Set(places)].map((x) => {
    const values = logs.map((log) => (log.findLast(([tokens]) => tokens <= x) as number[])[1]);
    return { x, ...estimate(values, seed) };
  });
}

interface Bands {
  readonly series: readonly { row: Row; points: readonly Point[]; refuted: boolean }[];
  readonly field: string;
  readonly x: object;
  readonly baseline: number;
  readonly dots: boolean;
}

function bandFigure(
  title: string,
  what: string,
  { series, field, x, baseline, dots }: Bands,
): Omit<Figure, 'name'> | null {
  const lines = series
    .map(({ row, points, refuted }, i) => {
      const marked = refuted && points.some(({ iqm }) => iqm >= 0.995);
      return { points, marked, colour: LINE_COLOURS[i], label: `${row.condition.name}${marked ? ` ${MARK}` : ''}` };
    })
    .filter(({ points }) => points.length > 0);
  if (lines.length === 0) return null;
  const data: Datum[] = lines.flatMap(({ label, points }, i) =>
    points.map(({ x, iqm, interval, n }) => {
      const [low, high] = interval ?? [null, null];
      return { order: i, condition: label, [field]: x, accuracy: iqm, low, high, seeds: n };
    }),
  );
  data.push({ order: lines.length, condition: BASELINE, accuracy: baseline });

  const range = [...lines.map(({ colour }) => colour), black];
  const legend = { title: null, labelLimit: 340, symbolType: 'stroke', symbolStrokeWidth: 3 };
  const color = { field: 'condition', type: 'nominal', sort: { field: 'order', op: 'min' }, scale: { range }, legend };
  const share = { type: 'quantitative', title: 'Winning moves', scale: { domain: [0, 1] }, axis: { format: '%' } };
  const y = { field: 'accuracy', ...share };
  const along = { x: { field, type: 'quantitative', ...x }, color };
  const span = { ...along, y: { field: 'low', ...share }, y2: { field: 'high' } };
  const learned = [{ filter: { field: 'order', lt: lines.length } }];
  const spread = [...learned, { filter: { field: 'low', valid: true } }];
  // A band needs two points, and a line of one point shows only by its dot.
  const point = dots || lines.some(({ points }) => points.length === 1);
  // Each dot is smaller than those under it, so that conditions with equal scores all stay in sight.
  const sizes = lines.map((_, i) => (5 + 2.5 * (lines.length - 1 - i)) ** 2);
  const size = { field: 'order', type: 'ordinal', scale: { type: 'ordinal', range: sizes }, legend: null };
  const spec = (width: number) =>
    ({
      layer: [
        { transform: spread, mark: { type: 'area', opacity: 0.15 }, encoding: span },
        ...(point ? [{ transform: spread, mark: { type: 'rule', opacity: 0.6 }, encoding: span }] : []),
        { transform: learned, mark: 'line', encoding: { ...along, y } },
        ...(point ? [{ transform: learned, mark: 'point', encoding: { ...along, y, size } }] : []),
        {
          transform: [{ filter: { field: 'order', equal: lines.length } }],
          mark: { type: 'rule', strokeDash: [5, 4], strokeWidth: 1.5 },
          encoding: { y, color },
        },
      ],
      config: { legend: { columns: width > 600 ? 2 : 1 } },
    }) as Spec;
  const marks = lines.some(({ marked }) => marked) ? ` ${MARK}: some run is known to make a wrong move.` : '';
  const caption =
    `${what} Lines are interquartile means over seeds, and bands their 95% bootstrap intervals at each point. ` +
    `The dashed line is the constructed replay controller, which is proved for any number of heaps.${marks}`;
  return { title, caption, data, spec };
}
