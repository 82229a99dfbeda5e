import { elman } from '../../models/cells/elman.js';
import { gru } from '../../models/cells/gru.js';
import { lstm } from '../../models/cells/lstm.js';
import { product } from '../../models/cells/product.js';
import { switchCell } from '../../models/cells/switch.js';
import { type Cell, HOLD, type Matrix, type Ops, type Scan } from '../ops.js';
import { isDifferentiating } from '../tfjs.js';
import { checkShape, type Runtime } from './runtime.js';

interface Fused {
  /** What the kernels know the cell by. */
  readonly code: number;
  /** The widths of the state's affine map, of a row of the table and of the state, each in multiples of the units. */
  readonly gates: number;
  readonly token: number;
  readonly state: number;
}

/**
 * The key is the step function, which is all that a scan uses of a cell: a variant with another `embed` is still
 * fused, and one with another `step` never is, whatever its name.
 */
const FUSED = new Map<Cell['step'], Fused>([
  [product.step, { code: 0, gates: 0, token: 1, state: 1 }],
  [elman.step, { code: 1, gates: 1, token: 1, state: 1 }],
  [switchCell.step, { code: 2, gates: 0, token: 4, state: 1 }],
  [gru.step, { code: 3, gates: 3, token: 3, state: 1 }],
  [lstm.step, { code: 4, gates: 4, token: 4, state: 2 }],
]);

interface Settings {
  /** The cell's code, and the numbers of steps, sequences and units. */
  readonly sizes: readonly number[];
  readonly all: boolean;
}

export function fusedScan(runtime: Runtime, plainScan: Ops['scan']): Ops['scan'] {
  const { tf, call, empty, zeros, indices, define } = runtime;

  // The forward pass fills `states` and `kept` for the backward pass. Outside a gradient they are empty.
  const op = define('Scan', {
    inputs: ['start', 'table', 'weight', 'bias', 'ids', 'noise', 'states', 'kept'],
    forward({ start, table, weight, bias, ids, noise, states, kept }, { sizes, all }: Settings) {
      const y = empty(all ? [ids.size, (start as Matrix).shape[1]] : start.shape);
      call('scan', all ? 0 : y, all ? y : states, kept, start, table, ids, noise, weight, bias, ...sizes);
      return y;
    },
    backward(dy, y, { start, table, weight, bias, ids, states, kept }, { sizes, all }) {
      const d = [start, table, weight, bias].map((input) => zeros(input.shape));
      call('scanGradient', ...d, dy, all, all ? y : states, kept, start, table, ids, weight, ...sizes);
      return { start: () => d[0], table: () => d[1], weight: () => d[2], bias: () => d[3] };
    },
  });

  function scan({ weights, table, ids, start, noise, keep }: Scan, { code, gates, token, state }: Fused): Matrix {
    const [batch, width] = start.shape;
    const units = width / state;
    const steps = ids.length === 0 ? 0 : ids.length / batch;
    if (!Number.isInteger(steps)) throw new RangeError(`${ids.length} tokens do not make ${batch} equal sequences`);
    checkShape('the first state', start, batch, width);
    checkShape('the table of a scan', table, table.shape[0], token * units);
    if (gates > 0) {
      checkShape('stateWeight', weights.stateWeight, units, gates * units);
      checkShape('stateBias', weights.stateBias, gates * units);
    }
    const none = empty([0]);
    const all = keep === 'all';
    const training = isDifferentiating(tf);
    const inputs = {
      start,
      table,
      weight: gates > 0 ? weights.stateWeight : none,
      bias: gates > 0 ? weights.stateBias : none,
      ids: indices(ids, HOLD, table.shape[0]),
      noise: noise ? tf.tensor2d(noise, [ids.length, width]) : none,
      states: training && !all ? empty([ids.length, width]) : none,
      kept: training ? empty([ids.length, call('keptSize', code, units)]) : none,
    };
    return op(inputs, { sizes: [code, steps, batch, units], all }) as Matrix;
  }

  return (request) => {
    const fused = FUSED.get(request.cell.step);
    return fused ? tf.tidy(() => scan(request, fused)) : plainScan(request);
  };
}
