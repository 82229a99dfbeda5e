import type { Ops, Tf } from '../ops.js';
import { stepwiseScan, withMatMul } from '../plain.js';
import { fusedLayers } from './layers.js';
import type { Native } from './native.js';
import { startRuntime } from './runtime.js';
import { fusedScan } from './scan.js';
import { shortcuts } from './shortcuts.js';
import { fusedTraining } from './training.js';

/** Call it after the wasm backend has started. */
export function fusedOps(stock: Tf, native?: Native, least = 0): Ops {
  const runtime = startRuntime(stock, native, least);
  const layers = fusedLayers(runtime);
  const tf = { ...withMatMul(stock, (a, b) => layers.dense(a, b, null)), ...shortcuts(runtime, layers.lookup) };
  return {
    tf,
    tensor: ({ values, shape }) => runtime.tensor(values, shape),
    ...layers,
    ...fusedTraining(runtime),
    scan: fusedScan(runtime, (request) => stepwiseScan({ tf, lookup: layers.lookup }, request)),
  };
}
