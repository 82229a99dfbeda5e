import { boardsBelow, MAX_BELOW, PROBE } from '../../../agents/learned/probe.js';
import { withAgent } from '../../../agents/load.js';
import type { Board } from '../../../src/game/board.js';
import { counted, grouped } from '../../../src/support/errors.js';
import { distinct, groupsOf, prose } from '../../../src/support/lists.js';
import { chanceOn, chanceRate } from '../../output/accuracy.js';
import { type Axis, lineFigure } from '../../output/chart.js';
import type { Figure } from '../../output/figure.js';
import { type Datum, ends } from '../../output/table.js';
import { COLOURS } from '../../output/theme.js';
import { scorer } from '../../score.js';
import type { AccuracyMeasure, Measure } from '../measure.js';
import type { Curve } from '../result.js';
import { isOutside } from '../settings.js';
import { type Estimate, estimate } from './statistics.js';
import { bitsOf, pooledOn, type Row } from './summary.js';
import { accuracySets, MARK, nameFor, qualifiers } from './tables.js';

const LINE_COLOURS = Object.values(COLOURS).filter((colour) => colour !== COLOURS.black && colour !== COLOURS.grey);
const MAX_PANELS = 6;
const CURVE_POINTS = 40;

/** Conditions in sets of like size that one figure can show. A group is split only if it is too large for one. */
export function panelsOf(rows: readonly Row[]): { panels: Row[][]; undrawn: number } {
  const drawable = rows.filter(({ finished }) => finished.length > 0);
  const even = drawable.length / Math.ceil(drawable.length / LINE_COLOURS.length);
  const panels: Row[][] = [];
  for (const group of groupsOf(drawable, ({ condition }) => condition.group)) {
    const last = panels.at(-1);
    if (last && last.length < even && last.length + group.length <= LINE_COLOURS.length) last.push(...group);
    else while (group.length > 0) panels.push(group.splice(0, LINE_COLOURS.length));
  }
  return { panels: panels.slice(0, MAX_PANELS), undrawn: panels.slice(MAX_PANELS).flat().length };
}

/** Proved at the greatest width that any run has, up to that of the widest network with a fixed one. */
export async function replayScore(rows: readonly Row[]): Promise<number> {
  const bits = rows.reduce((most, { condition }) => Math.max(most, Math.min(condition.config.bits ?? 1, 8)), 1);
  const { verdict, score } = await withAgent('replay', {}, (agent) => scorer(agent).everyHeapCount(bits));
  if (verdict !== 'proved') throw new Error(`the baseline was not proved for ${bits} bits: ${verdict}`);
  return score as number;
}

/** Figures that would share a title are numbered. */
function titled(figures: readonly Figure[]): Figure[] {
  return figures.map((figure) => {
    const alike = figures.filter(({ title }) => title === figure.title);
    const part = alike.length > 1 ? `, part ${alike.indexOf(figure) + 1} of ${alike.length}` : '';
    return { ...figure, title: figure.title + part };
  });
}

type Chance = (bits: number, rules: string) => number | null;

/** The columns that give chance in a row's game. A report runs no module, so it cannot tell chance in one's game. */
function chanceOf(row: Row, rate: Chance, measure?: Measure, isByWidth = false): Datum {
  if ((measure?.rules ? measure : row.condition.config).rulesDigest) return {};
  const [bits, rules] = [bitsOf(row, measure) as number, measure?.rules ?? row.rules];
  // A line that runs along the widths is of all of them.
  return { game: isByWidth ? rules : `${rules}, ${counted(bits, 'bit')}`, chance: rate(bits, rules) };
}

/** `replay` is that controller's share of winning moves. */
export function accuracyFigures(panels: readonly Row[][], replay: number, along: 'heaps' | 'bits'): Figure[] {
  const across = along === 'heaps' ? 'bits' : 'heaps';
  const drawn = panels.flatMap((rows) => {
    // The tables have every pair of heap count and width; a figure varies one, with the other at its least.
    const sets = accuracySets(rows, along).filter((set) => along === 'heaps' || set.length > 1);
    const least = Math.min(...sets.flatMap(([measure]) => measure[across] ?? []));
    const shown = sets.filter(([measure]) => (measure[across] ?? least) === least);
    return shown.flatMap((set) => accuracyFigure(rows, set, along, replay));
  });
  return titled(drawn);
}

function accuracyFigure(rows: readonly Row[], set: AccuracyMeasure[], along: 'heaps' | 'bits', replay: number) {
  const [first, byHeaps] = [set[0], along === 'heaps'];
  const runs = rows.flatMap((row) => (set.some((measure) => pooledOn(row, measure, 'accuracy')) ? row.finished : []));
  const most = Math.max(0, ...runs.map(({ trained, config }) => (byHeaps ? trained.outcome.heaps : config.bits) ?? 0));
  const pointsOf = (row: Row) =>
    set.flatMap((measure) => {
      const found = pooledOn(row, measure, 'accuracy')?.estimate;
      if (!found) return [];
      const rate: Chance = (bits, rules) => chanceRate({ heaps: measure.heaps, bits, rules });
      const marks = { ...chanceOf(row, rate, measure, !byHeaps), ...(most > 0 && { trainedFrom: 1, trainedTo: most }) };
      return { x: measure[along] as number, ...found, marks };
    });
  const ticks = [...set.map((measure) => measure[along] as number), most].filter(Boolean).sort((a, b) => a - b);
  const boards = `Winning moves on ${counted(first.samples, 'sampled board')}`;
  const shown = {
    name: byHeaps ? 'by-heaps' : nameFor('by-width', first),
    title: `Accuracy against ${byHeaps ? 'heap count' : 'width'}${qualifiers(first)}`,
    caption: prose(
      byHeaps
        ? `${boards} of each heap count${first.bits ? `, with heaps of ${counted(first.bits, 'bit')}` : ''}.`
        : `${boards} of each width, with ${counted(first.heaps, 'heap')}.`,
      most > 0 && `The shading ends at the most ${along} that any of these runs was trained on, ${most}.`,
    ),
  };
  const x = {
    field: along,
    ...(byHeaps ? ({ title: 'Heaps', scale: 'log' } as const) : { title: 'Bits in a heap size' }),
    ticks: distinct(ticks),
    domain: [0.8 * ticks[0], 1.05 * Math.max(...ticks)],
    // The default drops every other label as soon as two collide, and with them the last.
    axis: { labelOverlap: 'greedy', labelSeparation: 4 },
  };
  const series = rows.map((row) => ({ row, points: pointsOf(row), refuted: row.refuted[first.weights] }));
  return seedsFigure(shown, x, series, byHeaps && !first.rules ? replay : null);
}

/** What a log may count training in, by preference. */
const CLOCKS = { tokens: 'Training tokens', evaluations: 'Network evaluations', step: 'Training steps' };

export function curveFigures(panels: readonly Row[][], replay: number, seed: number): Figure[] {
  // An outside program measures its accuracy in its own way, and a run from listed starts on boards of its own.
  const kindOf = ({ condition: { config } }: Row) => (isOutside(config) ? 'outside' : String(config.board ?? ''));
  return titled(panels.flatMap((rows) => groupsOf(rows, kindOf)).flatMap((rows) => curveFigure(rows, replay, seed)));
}

function curveFigure(rows: readonly Row[], replay: number, seed: number) {
  const { config } = rows[0].condition;
  const starts = !isOutside(config) && (config.board as Board[] | undefined);
  const curvesOf = ({ finished }: Row) =>
    finished
      .map(({ trained: { curve } }): Curve => (starts ? { ...curve, accuracy: curve.legalAccuracy } : curve))
      .filter(({ accuracy }) => accuracy);
  const clocks = Object.entries(CLOCKS).slice(starts ? 1 : 0);
  const [field, title] = clocks.find(([clock]) => rows.flatMap(curvesOf).every((curve) => curve[clock])) ?? [];
  if (!field || !title) return [];
  const isProbe = field === 'tokens' && !isOutside(config);
  const rate: Chance = (bits, rules) =>
    starts ? chanceOn(boardsBelow(starts), bits, rules) : chanceRate({ heaps: PROBE.heaps, bits, rules });
  const series = rows.map((row) => {
    const marks = starts || isProbe ? chanceOf(row, rate) : {};
    const points = learningCurve(curvesOf(row), seed, field).map((point) => ({ ...point, marks }));
    return { row, points, refuted: row.errs };
  });
  const what = starts
    ? `Zhou and Riis's policy accuracy during training: the winning boards at or below the starts on which the likeliest legal move wins, among at most ${grouped(MAX_BELOW)} boards.`
    : isProbe
      ? `Winning moves during training, on the winning boards among ${grouped(PROBE.samples)} fixed ones of ${PROBE.heaps} heaps.`
      : 'Accuracy during training, as each trainer logged it, on boards of its own choice.';
  const shown = {
    name: 'learning',
    title: 'Learning curves',
    caption: `${what} A run that has ended keeps its last value.`,
  };
  return seedsFigure(shown, { field, title, axis: { format: '~s', tickCount: 6 } }, series, replay);
}

/** Accuracy over runs at even readings of `clock`. Each run gives its latest logged value, so every point has all runs. */
export function learningCurve(curves: readonly Curve[], seed: number, clock = 'tokens') {
  const logs = curves
    .map((curve) => (curve[clock] ?? []).map((x, i) => [x, curve.accuracy?.[i]]))
    .map((log) => log.filter((pair): pair is number[] => pair.every((value) => typeof value === 'number')))
    .filter((log) => log.length > 0);
  if (logs.length === 0) return [];
  const from = Math.max(...logs.map((log) => log[0][0]));
  const to = Math.max(...logs.map((log) => log[log.length - 1][0]));
  const places = Array.from({ length: CURVE_POINTS }, (_, i) =>
    Math.round(from + ((to - from) * i) / (CURVE_POINTS - 1)),
  );
  return [...new Set(places)].map((x) => {
    const values = logs.map((log) => (log.findLast(([reading]) => reading <= x) as number[])[1]);
    return { x, ...estimate(values, seed) };
  });
}

/** A condition's line. `marks` are more columns for `lineFigure`. */
interface Series {
  readonly row: Row;
  readonly points: readonly (Estimate & { readonly x: number; readonly marks: Datum })[];
  readonly refuted: boolean;
}

/** No figure if no line has a point. A condition has the same colour in each figure of its panel. */
function seedsFigure(shown: Omit<Figure, 'spec' | 'data'>, x: Axis, series: Series[], replay: number | null): Figure[] {
  const lines = series.filter(({ points }) => points.length > 0);
  const isMarked = ({ points, refuted }: Series) => refuted && points.some(({ iqm }) => iqm >= 0.995);
  const data = lines.flatMap((line): Datum[] => {
    const condition = prose(line.row.condition.name, isMarked(line) && MARK);
    // The constructed controller plays NIM alone.
    const rule = { replay: line.row.rules === 'nim' ? replay : null };
    return line.points.map(({ x: at, iqm, interval, n, marks }) => {
      return { condition, [x.field]: at, accuracy: iqm, ...ends(interval), seeds: n, ...marks, ...rule };
    });
  });
  const mark = lines.some(isMarked) && `${MARK}: some run is known to make a wrong move.`;
  const caption = prose(
    `${shown.caption} Lines are interquartile means over seeds, and bands their 95% bootstrap intervals at each point.`,
    data.some((point) => point.replay) &&
      'The dashed line is the constructed replay controller, which is proved for any number of heaps of NIM.',
    data.some((point) => point.chance) &&
      'A dotted line is chance, a uniform legal move; each game and width has its own.',
    mark,
  );
  const figure = lineFigure({
    ...shown,
    caption,
    data,
    x,
    y: { field: 'accuracy', title: 'Winning moves', scale: 'share' },
    series: 'condition',
    bands: lines.map((line) => LINE_COLOURS[series.indexOf(line)]),
    // A line of one point shows only by its dot.
    bare: x.field in CLOCKS && lines.every(({ points }) => points.length > 1),
    note: prose('Interquartile means over seeds.', mark),
  });
  return lines.length > 0 ? [figure] : [];
}
