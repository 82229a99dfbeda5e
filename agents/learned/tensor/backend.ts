import { InputError } from '../../../src/support/errors.js';
import { fusedOps } from './kernels/fused.js';
import { loadNative } from './kernels/native.js';
import type { Ops, Tf } from './ops.js';
import { plainOps } from './plain.js';
import { startNode, startWasm } from './tfjs.js';

/**
 * `wasm` is the fused kernels, and `native` gives the same bits faster. `plain` is core tfjs ops on wasm, and `node` is
 * those ops on tfjs-node.
 */
export const BACKENDS = ['auto', 'native', 'wasm', 'plain', 'node'] as const;
export type Backend = (typeof BACKENDS)[number];

/** The one that runs. `auto` is `native` where that is built, and otherwise `wasm`. */
export const backendFor = (asked: Backend): Backend => (asked !== 'auto' ? asked : loadNative() ? 'native' : 'wasm');

/** Equal for backends that give the same weights, so that a run on one goes on under another. */
export const arithmeticOf = (backend: unknown): unknown =>
  backend === 'auto' || backend === 'native' ? 'wasm' : backend;

/** On smaller tensors, a call to the addon costs more than it saves. */
const LEAST_NATIVE = 1024;

let wasm: Promise<Tf> | undefined;
const fused: Partial<Record<Backend, Ops>> = {};

/** Loads tfjs on first use. The backend is active only inside `ops.tf.tidy`, so every tensor must be made there. */
export async function loadOps(asked: Backend = 'auto'): Promise<Ops> {
  const backend = backendFor(asked);
  if (backend === 'node') return plainOps(startNode());
  const native = backend === 'native' ? loadNative() : undefined;
  if (native === null)
    throw new InputError('the native kernels are not built; run "npm rebuild nimgym" with a C compiler');
  wasm ??= startWasm();
  const tf = await wasm;
  if (backend === 'plain') return plainOps(tf);
  fused[backend] ??= fusedOps(tf, native, LEAST_NATIVE);
  return fused[backend];
}
