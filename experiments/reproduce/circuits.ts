import { type Evaluator, evaluator } from '../../src/circuit/evaluator.js';
import type { Shape } from '../../src/circuit/moves.js';
import { compile } from '../../src/circuit/network.js';
import { randomStream } from '../../src/support/random.js';
import { lineFigure } from '../output/chart.js';
import type { Figure } from '../output/figure.js';
import { tableOf } from '../output/table.js';
import { atMost, type Check, exactly, type Findings, type Job } from './findings.js';
import { NETWORKS, sizeOf } from './networks.js';
import { PUBLISHED_BOUNDS } from './published.js';

const SIZES = {
  quick: { heaps: [1, 3, 8, 20, 64], bits: [1, 3, 4, 8] },
  paper: { heaps: [1, 3, 8, 20, 64, 256], bits: [1, 3, 4, 8, 16, 30] },
};
/** Random inputs on which each network, at each size, is compared with its plain version. */
const TRIES = 10;

function measure(network: string, shape: Shape) {
  const circuit = NETWORKS[network].build(shape);
  const compiled = compile(circuit);
  const random = randomStream(0, `circuits ${shape.heaps} ${shape.bits}`);
  let run: Evaluator | undefined;
  const agrees = () => NETWORKS[network].agrees(shape, random, () => (run ??= evaluator(compiled)));
  const differingMoves = Array.from({ length: TRIES }, agrees).filter((same) => !same).length;
  return { network, ...shape, ...sizeOf(circuit, compiled), stateBits: circuit.stateBits ?? null, differingMoves };
}

type Row = ReturnType<typeof measure>;

function checksOf(network: string, all: readonly Row[]): Check[] {
  const rows = all.filter((row) => row.network === network);
  const most = (key: 'depth' | 'layers') => Math.max(...rows.map((row) => row[key]));
  // With one heap or one bit, some gates have nothing to read, and a network may be shallower.
  const layerCounts = new Set(rows.filter((row) => row.heaps > 1 && row.bits > 1).map((row) => row.layers));
  const [bound, formula] = [PUBLISHED_BOUNDS[network], NETWORKS[network].stateBits];
  const offFormula = rows.filter((row) => row.stateBits !== formula?.(row));
  const differing = rows.reduce((sum, row) => sum + row.differingMoves, 0);
  return [
    bound && atMost(`${network}: Boolean depth`, most('depth'), bound.depth),
    bound && atMost(`${network}: layers`, most('layers'), bound.layers),
    exactly(`${network}: distinct layer counts where N and B exceed 1`, layerCounts.size, 1),
    formula && exactly(`${network}: sizes whose state is off the paper's formula`, offFormula.length, 0),
    exactly(`${network}: outputs unlike its plain version's, of ${rows.length * TRIES}`, differing, 0),
  ].filter((check) => check !== undefined);
}

const MEASURES = { depth: 'Boolean depth', layers: 'Layers', gates: 'Gates', stateBits: 'State bits' } as const;

/** Each measure against one of N and B, with the other held at the paper's 20 heaps or 4 bits. */
function growthFigure(rows: readonly Row[], along: 'heaps' | 'bits'): Figure {
  const [title, held] = along === 'heaps' ? ['Heaps (N)', 'B = 4'] : ['Bits (B)', 'N = 20'];
  const data = rows
    .filter((row) => (along === 'heaps' ? row.bits === 4 : row.heaps === 20))
    .flatMap((row) =>
      (Object.keys(MEASURES) as (keyof typeof MEASURES)[]).flatMap((key) => {
        const point = { network: row.network, [along]: row[along], measure: MEASURES[key] };
        const bound = key === 'depth' || key === 'layers' ? PUBLISHED_BOUNDS[row.network]?.[key] : undefined;
        const values = Object.entries({ ours: row[key], "paper's bound": bound });
        return values.flatMap(([source, value]) => (typeof value === 'number' ? [{ ...point, source, value }] : []));
      }),
    );
  return lineFigure({
    name: `growth-by-${along}`,
    title: `The networks against ${along === 'heaps' ? 'N' : 'B'}, at ${held}`,
    caption:
      "Solid lines are measured on the built networks; dashed lines are the paper's upper bounds. Equal values hide each other, and the table has them all. The scales are logarithmic.",
    data,
    x: { field: along, title, scale: 'log' },
    y: { field: 'value', title: '', scale: 'log' },
    series: 'network',
    source: 'source',
    panel: { field: 'measure', own: 'y' },
  });
}

const sizesOf = (row: Row) => ({
  ...{ Network: row.network, N: row.heaps, B: row.bits, Depth: row.depth },
  'Depth bound (paper)': PUBLISHED_BOUNDS[row.network]?.depth ?? null,
  Layers: row.layers,
  'Layer bound (paper)': PUBLISHED_BOUNDS[row.network]?.layers ?? null,
  Gates: row.gates,
  'State bits': row.stateBits,
  'State bits (paper)': NETWORKS[row.network].stateBits?.(row) ?? null,
});

export function run({ scale, onProgress }: Job): Findings {
  const shapes = SIZES[scale].heaps.flatMap((heaps) => SIZES[scale].bits.map((bits) => ({ heaps, bits })));
  const cases = Object.keys(NETWORKS).flatMap((network) => shapes.map((shape) => ({ network, shape })));
  const rows = cases.map(({ network, shape }, i) => {
    const row = measure(network, shape);
    onProgress?.({ task: 'building networks', done: i + 1, total: cases.length });
    return row;
  });
  const checks = Object.keys(NETWORKS).flatMap((network) => checksOf(network, rows));
  const { heaps, bits } = shapes[shapes.length - 1];
  const missed = checks.filter(({ passed }) => !passed).map(({ what }) => what);
  return {
    title: 'Threshold networks',
    conclusion:
      missed.length > 0
        ? `The built networks do not all agree with the paper. These checks fail: ${missed.join('; ')}.`
        : `Up to N = ${heaps} heaps of B = ${bits} bits, each network has the same number of layers wherever both exceed 1, keeps within the paper's bounds where it gives any, and agreed with its plain version on every input that was tried.`,
    setup: [
      'Each network is built from Boolean formulas and compiled to layers of threshold gates whose weights and thresholds are 0 or 1. Depth counts NOT gates. Gates include the identity gates that carry values forward.',
      'The counts are for one run of a network: one token for replay-net and board-storage-net, one move for two-frame-net, and one simulated move for shootout-tick. The head-policy is that of head ⌊B/2⌋, and the readout turns a board and the outcomes of its heads into a move. The paper gives no numeric bound for board storage.',
    ],
    figures: [growthFigure(rows, 'heaps'), growthFigure(rows, 'bits')],
    tables: {
      sizes: tableOf(
        "The built networks, beside the paper's upper bounds and its formulas for the state",
        rows.map(sizesOf),
      ),
    },
    checks,
    ours: rows,
    published: PUBLISHED_BOUNDS,
  };
}
