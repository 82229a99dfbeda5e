import type { Tensor } from '@tensorflow/tfjs-core';
import { type CellKernel, HOLD, kernelOf, type Matrix, type Ops, type Scan, type Weights } from '../ops.js';
import { isDifferentiating } from '../tfjs.js';
import { checkLength, checkRows, checkShape, type Runtime } from './runtime.js';

interface Fused {
  /** What the kernels know the cell by. */
  readonly code: number;
  /** The widths of the state's affine map, of a row of the table and of the state, each in multiples of the units. */
  readonly gates: number;
  readonly token: number;
  readonly state: number;
}

const FUSED: Readonly<Record<CellKernel, Fused>> = {
  product: { code: 0, gates: 0, token: 1, state: 1 },
  elman: { code: 1, gates: 1, token: 1, state: 1 },
  switch: { code: 2, gates: 0, token: 4, state: 1 },
  gru: { code: 3, gates: 3, token: 3, state: 1 },
  lstm: { code: 4, gates: 4, token: 4, state: 2 },
};

export function fusedScan({ tf, call, empty, zeros, op }: Runtime, plainScan: Ops['scan']): Ops['scan'] {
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
    checkRows(ids, HOLD, table.shape[0]);
    if (noise) checkLength(noise, ids.length * width);
    const { stateWeight: weight, stateBias: bias } = gates > 0 ? weights : ({} as Partial<Weights>);
    const all = keep === 'all';
    const sizes = [code, steps, batch, units];
    const y = empty([all ? ids.length : batch, width]);
    if (!isDifferentiating(tf)) {
      call('scan', all ? 0 : y, all ? y : 0, 0, start, table, ids, noise, weight, bias, ...sizes);
      return y as Matrix;
    }
    const states = all ? y : empty([ids.length, width]);
    const kept = empty([ids.length, call('keptSize', code, units)]);
    call('scan', all ? 0 : y, states, kept, start, table, ids, noise, weight, bias, ...sizes);
    const inputs = { start, table, ...(weight && bias && { weight, bias }), kept, ...(!all && { states }) };
    return op<string>(y, inputs, (dy) => {
      const d = [start, table, weight, bias].map((input) => input && zeros(input.shape)) as Tensor[];
      call('scanGradient', ...d, dy, all, states, kept, start, table, ids, weight, ...sizes);
      return { start: () => d[0], table: () => d[1], weight: () => d[2], bias: () => d[3] };
    });
  }

  return (request) => {
    const kernel = kernelOf(request.cell);
    return kernel ? scan(request, FUSED[kernel]) : plainScan(request);
  };
}
