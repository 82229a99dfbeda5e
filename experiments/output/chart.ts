// The parts that charts share, and the one chart of lines.

import { distinct, prose, wrapped } from '../../src/support/lists.js';
import { type Figure, PHONE_WIDTH, type Spec } from './figure.js';
import { COLOURS } from './theme.js';

export interface Axis {
  readonly field: string;
  readonly title: string;
  /** `share` runs from 0 to 100%, and `symlog` is a logarithm that has room for 0. */
  readonly scale?: 'log' | 'symlog' | 'share';
  readonly domain?: number[];
  readonly ticks?: number[];
  /** More of vega-lite's settings for it. */
  readonly axis?: object;
}

export function along({ field, title, scale, domain = scale === 'share' ? [0, 1] : undefined, ticks, axis }: Axis) {
  const format = scale === 'share' ? '%' : ticks && ',d';
  return {
    field,
    title,
    type: 'quantitative',
    scale: { domain, ...(scale && scale !== 'share' && { type: scale, nice: false }) },
    axis: { values: ticks, format, tickCount: ticks ? undefined : 4, labelOverlap: true, labelSeparation: 6, ...axis },
  } as const;
}

/** An axis of rows or columns of tiles. */
export const ordinal = (field: string, title: string | null, axis: object = {}) =>
  ({ field, type: 'ordinal', title, axis: { labelAngle: 0, ...axis } }) as const;

/** A field that a legend explains. `range` has a colour, say, for each of its values. */
export const keyed = (field: string, domain: readonly unknown[], range?: readonly string[]) =>
  ({
    field,
    type: 'nominal',
    title: null,
    scale: { domain: domain as string[], range: range as string[] | undefined },
  }) as const;

export const coloured = (field: string, colours: Readonly<Record<string, string>>) =>
  keyed(field, Object.keys(colours), Object.values(colours));

const CHANCE = { type: 'line' as const, color: COLOURS.black, strokeWidth: 1.2, strokeDash: [2, 3] };

/** Two layers for a chart of shares: a rule across it at `level` on the axis `along`, and the word beside that. */
export function chanceLayers(level: number, along: 'x' | 'y' = 'y') {
  const once = {
    transform: [{ aggregate: [{ op: 'count' as const, as: 'rows' }] }],
    encoding: { [along]: { datum: level } },
  };
  const place = along === 'y' ? ({ x: 'width', dx: 4, align: 'left' } as const) : { y: 0, dy: -8 };
  return [
    { ...once, mark: { ...CHANCE, type: 'rule' } },
    { ...once, mark: { type: 'text', text: 'chance', fontSize: 11, ...place } },
  ] as const;
}

/** Small print under a figure, which stays with it where the caption does not. */
export function footnote(text: string, width: number) {
  const style = { orient: 'bottom', fontSize: 11, fontWeight: 'normal', color: '#505050' } as const;
  return { text: wrapped(text, width / LETTER), limit: width - 20, ...style };
}

/** The room that an axis takes beside the panels, and the gap between two of them, tick labels included. */
const [AXIS_ROOM, GAP] = [78, 34];
/** The most width that a letter of a label takes on average. */
const LETTER = 6.8;

/**
 * One panel for each value of `field`, in the order of the data. `note` is an expression for more lines under its name.
 * `axisRoom` is for panels that each have their own vertical axis.
 */
export function panels(field: string, columns: number, width: number, note = "''", axisRoom = 0) {
  const inner = Math.floor((width - AXIS_ROOM - (GAP + axisRoom) * (columns - 1) - 12) / columns);
  // Names that are paths tend to differ at their ends.
  const name = `truncate(datum.${field}, ${Math.floor(inner / LETTER)}, 'center')`;
  // Panels are sorted by their key, so it starts with a number, which the label leaves out.
  const transform: Spec['transform'] = [
    { window: [{ op: 'row_number', as: 'place' }] },
    { joinaggregate: [{ op: 'min', field: 'place', as: 'first' }], groupby: [field] },
    { calculate: `trim(${["pad(datum.first, 9, '0', 'left')", name, note].join(" + '\\n' + ")})`, as: 'panel' },
  ];
  const labelExpr = "slice(split(datum.value, '\\n'), 1)";
  const header = {
    title: null,
    labelLimit: inner + GAP / 2,
    labelAnchor: 'start',
    labelExpr,
    labelPadding: 8,
  } as const;
  return {
    inner,
    layout: { transform, columns, spacing: GAP - 14, facet: { field: 'panel', type: 'nominal', header } as const },
  };
}

/** Its strings name fields of the data. */
interface Lines extends Omit<Figure, 'spec'> {
  readonly x: Axis;
  readonly y: Axis;
  /** A colour and a shape of point for each value. */
  readonly series?: string;
  /** Its first value is drawn solid and with points, and any other dashed. */
  readonly source?: string;
  /** A line for each value, all alike. */
  readonly detail?: string;
  /** In place of `series`: one grey line, whose points say this. */
  readonly marks?: ReturnType<typeof coloured>;
  /** Lines that would hide each other get a panel each. `own` is the axis that those do not share. */
  readonly panel?: { readonly field: string; readonly note?: string; readonly own?: 'x' | 'y' };
  readonly note?: string;
  /** Leaves out the points. */
  readonly bare?: boolean;
  /** For series that cross and coincide: a colour for each, in which its intervals are a band. */
  readonly bands?: readonly string[];
}

/** One value for each end of the range trained on. The margin keeps a range of one value in sight. */
const TRAINED_RANGE = [
  { aggregate: ['min', 'max'].map((op, i) => ({ op, field: i ? 'trainedTo' : 'trainedFrom', as: op })) },
  { calculate: 'datum.min * 0.9', as: 'from' },
  { calculate: 'datum.max * (datum.max > datum.min ? 1 : 1.1)', as: 'to' },
];

/**
 * Rows may also have an interval as `low` and `high`, `trainedFrom` and `trainedTo` on x, the score of `replay`, and a
 * level of `chance`, which has a line for each `game`.
 */
export function lineFigure(lines: Lines): Figure {
  const { name, title, caption, data, series, source, detail, marks, panel, note, bare, bands } = lines;
  const valuesOf = (field: string) => distinct(data.flatMap((row) => row[field] ?? []));
  const key = (field?: string) => (field && valuesOf(field).length > 1 ? keyed(field, valuesOf(field)) : undefined);
  const xs = valuesOf(lines.x.field) as number[];
  const padded = lines.x.scale && { domain: [0.8 * Math.min(...xs), 1.25 * Math.max(...xs)], ticks: xs };
  const [x, y] = [along({ ...padded, ...lines.x }), along(lines.y)];
  const colour = series ? keyed(series, valuesOf(series), bands) : undefined;
  const notes = [note];
  /** A layer of the rows that have this field, if any has. */
  function extra(field: string, says: string, mark: object, encoding: object, transform: object[] = []) {
    if (valuesOf(field).length === 0) return null;
    notes.push(says);
    return { mark, encoding, transform: [{ filter: { field, valid: true } }, ...transform] };
  }
  const shade = { type: 'rect', color: COLOURS.orange, opacity: 0.22, clip: true };
  const chance = { ...CHANCE, point: xs.length === 1 && { shape: 'stroke', stroke: COLOURS.black, size: 400 } };
  const replay = { ...CHANCE, type: 'rule', strokeDash: [6, 4] };
  const span = { x, y: { ...y, field: 'low' }, y2: { field: 'high' }, color: colour };
  // Each point is smaller than those under it, so that equal scores all stay in sight.
  const stacked = bands && { expr: `pow(2.5 * (${bands.length + 1} - indexof(domain('color'), datum.${series})), 2)` };
  const shape = marks ? keyed(marks.field, marks.scale.domain) : series && keyed(series, valuesOf(series));
  const layer = [
    extra(
      'trainedTo',
      'Shaded: trained on.',
      shade,
      { x: { ...x, field: 'from' }, x2: { field: 'to' } },
      TRAINED_RANGE,
    ),
    extra('chance', 'Dotted: chance.', chance, {
      x,
      y: { ...y, field: 'chance' },
      detail: key('game') && { field: 'game' },
    }),
    bands && extra('low', 'Bands: 95% intervals.', { type: 'area', opacity: 0.15 }, span),
    !bare && extra('low', bands ? '' : 'Bars: 95% intervals.', { type: 'rule', color: COLOURS.black }, span),
    {
      mark: { type: 'line', ...(marks && { color: COLOURS.grey, strokeWidth: 1.2 }) },
      encoding: { x, y, color: colour, strokeDash: key(source), detail: detail && { field: detail } },
    },
    !bare && {
      transform: source ? [{ filter: { field: source, equal: valuesOf(source)[0] } }] : [],
      mark: { type: 'point', size: stacked ?? (xs.length > 20 ? 10 : 45) },
      encoding: { x, y, color: marks ?? colour, shape },
    },
    extra('replay', 'Dashed: replay (constructed).', replay, { y: { ...y, field: 'replay' } }, [
      { aggregate: [], groupby: ['replay'] },
    ]),
  ].filter(Boolean);
  function spec(width: number) {
    const title = notes.some(Boolean) ? footnote(prose(...notes), width) : undefined;
    // Users name those series, often at length.
    const legend = bands && (width === PHONE_WIDTH ? { labelLimit: 260 } : { columns: 2, labelLimit: 290 });
    if (!panel) return { title, height: bands ? 260 : 220, layer, config: { legend } };
    const count = valuesOf(panel.field).length;
    const most = (width === PHONE_WIDTH ? 1 : panel.own === 'y' ? 2 : 3) + Number(!panel.own);
    const columns = Math.ceil(count / Math.ceil(count / most));
    const { inner, layout } = panels(panel.field, columns, width, panel.note, panel.own === 'y' ? 45 : 0);
    const resolve = { axis: { x: 'independent' }, scale: panel.own && { [panel.own]: 'independent' } };
    return { title, ...layout, resolve, spec: { width: inner, height: count <= 4 ? 160 : 110, layer } };
  }
  return { name, title, caption, data, spec: spec as (width: number) => Spec };
}
