import { fusedOps } from './kernels/fused.js';
import type { Ops, Tf } from './ops.js';
import { plainOps } from './plain.js';
import { startNode, startWasm } from './tfjs.js';

/** `wasm` is the fused kernels, `plain` is core tfjs ops on wasm, and `node` is those ops on tfjs-node. */
export const BACKENDS = ['wasm', 'plain', 'node'] as const;
export type Backend = (typeof BACKENDS)[number];

let wasm: Promise<Tf> | undefined;
let fused: Ops | undefined;

/** Loads tfjs on first use. The backend is active only inside `ops.tf.tidy`, so every tensor must be made there. */
export async function loadOps(backend: Backend = 'wasm'): Promise<Ops> {
  if (backend === 'node') return plainOps(startNode());
  wasm ??= startWasm();
  const tf = await wasm;
  if (backend === 'plain') return plainOps(tf);
  fused ??= fusedOps(tf);
  return fused;
}
