import type { RulesRecord } from '../../../src/game/rules.js';
import { counted } from '../../../src/support/errors.js';
import { distinct } from '../../../src/support/lists.js';
import { chanceRate } from '../../output/accuracy.js';
import { footnote, ordinal, panels } from '../../output/chart.js';
import { type Figure, PHONE_WIDTH, type Spec } from '../../output/figure.js';
import { COLOURS } from '../../output/theme.js';
import type { ComparedAgent } from '../score.js';
import { sampleText } from './curves.js';

/** A whole percentage that reads 100 only for a sample with no mistake, and 0 only for one with no winning move. */
const PERCENT =
  "datum.rate > 0 && datum.rate < 0.005 ? '<1' : format(datum.rate < 1 ? min(datum.rate * 100, 99) : 100, '.0f')";

/** Winning moves over heap counts and widths: a panel for each agent that was measured so, and one for chance. */
export function widthsFigure(results: readonly ComparedAgent[], rules: RulesRecord): Figure | null {
  const measured = results.filter(({ accuracyByWidth }) => accuracyByWidth.length > 0);
  if (measured.length === 0) return null;
  const points = measured.flatMap(({ accuracyByWidth }) => accuracyByWidth);
  const [counts, widths] = (['heaps', 'bits'] as const).map((key) =>
    distinct(points.map((at) => at[key])).sort((a, b) => a - b),
  );
  const shapes = widths.flatMap((bits) => counts.map((heaps) => ({ heaps, bits })));
  const cells = measured.flatMap((result) => {
    const { agent, accuracyByWidth, trainedHeaps, training, strong, everyHeapCount, everyBoard } = result;
    const refuted = [strong, everyHeapCount, everyBoard].some((score) => score?.verdict === 'refuted');
    const region = trainedHeaps &&
      training && { from: trainedHeaps[0], to: trainedHeaps[1], bits: training.config.bits };
    const note = region
      ? `trained on ≤ ${counted(region.to, 'heap')} of ${counted(region.bits, 'bit')}`
      : 'no record of training';
    return shapes.map(({ heaps, bits }) => {
      const at = accuracyByWidth.find((point) => point.heaps === heaps && point.bits === bits);
      const { passed = null, total = null, rate = null } = at ?? {};
      const trained = Boolean(region && heaps >= region.from && heaps <= region.to && bits <= region.bits);
      return { agent, note, refuted, heaps, bits, passed, total, rate, trained };
    });
  });
  const chance = shapes.map((shape) => ({
    agent: 'chance',
    note: 'a uniform legal move',
    ...shape,
    rate: chanceRate({ ...shape, rules }),
  }));
  return {
    name: 'accuracy-by-width',
    title: 'Accuracy over heap counts and widths',
    caption:
      `Each cell is the percentage of ${sampleText(points)} on which the agent picked a winning move. ` +
      'The orange frame holds the boards that training kept within. A dash marks boards that the agent cannot read. ' +
      'A sample without a mistake is no proof.',
    data: [...cells, ...chance],
    spec: (width) => widthsSpec(width, counts, widths),
  };
}

function widthsSpec(width: number, counts: number[], widths: number[]): Spec {
  const note = "datum.note + (datum.refuted ? '\\nrefuted: it has a known mistake' : '')";
  const { inner, layout } = panels('agent', width === PHONE_WIDTH ? 1 : 2, width, note);
  const axis = { ticks: false, domain: false, labelPadding: 5, grid: false };
  const x = { ...ordinal('heaps', 'heaps', axis), scale: { domain: counts } };
  const y = { ...ordinal('bits', 'bits in a heap', axis), scale: { domain: widths.toReversed() } };
  const scale = { domain: [0, 1], range: ['#f1f6fa', '#005a8e'] };
  const color = { field: 'rate', type: 'quantitative', scale, legend: null } as const;
  const ends = (field: string) => (['min', 'max'] as const).map((op) => ({ op, field, as: `${op}_${field}` }));
  const read = [{ filter: 'isValid(datum.rate)' }];
  const edge = (scale: string, field: string, far: boolean) => ({
    expr: `scale('${scale}', datum.${field})${far ? ` + bandwidth('${scale}')` : ''}`,
  });
  return {
    title: footnote(
      'Percent of winning moves on random winning boards. Frame: trained on. Dash: too wide or long to read.',
      width,
    ),
    ...layout,
    spec: {
      width: inner,
      height: 21 * widths.length,
      layer: [
        { transform: read, mark: { type: 'rect', stroke: 'white' }, encoding: { x, y, color } },
        {
          transform: [{ calculate: `isValid(datum.rate) ? (${PERCENT}) : '–'`, as: 'percent' }],
          mark: { type: 'text', fontSize: 11, color: { expr: `datum.rate > 0.6 ? 'white' : '${COLOURS.black}'` } },
          encoding: { x, y, text: { field: 'percent' } },
        },
        {
          transform: [{ filter: 'datum.trained' }, { aggregate: [...ends('heaps'), ...ends('bits')] }],
          mark: {
            type: 'rect',
            filled: false,
            stroke: COLOURS.orange,
            strokeWidth: 3,
            x: edge('x', 'min_heaps', false),
            x2: edge('x', 'max_heaps', true),
            y: edge('y', 'max_bits', false),
            y2: edge('y', 'min_bits', true),
          },
        },
      ],
    },
    resolve: { axis: { x: 'independent' } },
  };
}
