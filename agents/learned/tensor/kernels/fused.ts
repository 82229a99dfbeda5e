import type { Ops, Tf } from '../ops.js';
import { stepwiseScan, withMatMul } from '../plain.js';
import { fusedLayers } from './layers.js';
import { startRuntime } from './runtime.js';
import { fusedScan } from './scan.js';
import { fusedTraining } from './training.js';

/** Registers the kernels with tfjs. Call it once in each thread, after the wasm backend has started. */
export function fusedOps(stock: Tf): Ops {
  const runtime = startRuntime(stock);
  const layers = fusedLayers(runtime);
  const tf = withMatMul(stock, (a, b) => layers.dense(a, b, null));
  return {
    tf,
    ...layers,
    ...fusedTraining(runtime),
    scan: fusedScan(runtime, (request) => stepwiseScan({ tf, lookup: layers.lookup }, request)),
  };
}
