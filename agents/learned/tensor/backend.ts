import { createRequire } from 'node:module';
import util from 'node:util';
import type { TensorContainer } from '@tensorflow/tfjs';
import { InputError, messageOf } from '../../../src/support/errors.js';
import { fusedOps } from './kernels/fused.js';
import type { Ops, Tf } from './ops.js';
import { plainOps } from './plain.js';

/** `wasm` is the fused kernels, `plain` is core tfjs ops on wasm, and `node` is those ops on tfjs-node. */
export const BACKENDS = ['wasm', 'plain', 'node'] as const;
export type Backend = (typeof BACKENDS)[number];

// tfjs is CommonJS, and `import` would first scan all of it for its exports.
const require = createRequire(import.meta.url);

const events: NodeJS.EventEmitter = process;
const PROCESS_EVENTS = ['uncaughtException', 'unhandledRejection'];

let wasm: Promise<Tf> | undefined;
let fused: Ops | undefined;

/** Loads tfjs on first use. */
export async function loadOps(backend: Backend = 'wasm'): Promise<Ops> {
  if (backend === 'node') return plainOps(await startNode());
  // Starting the backend again while it is starting would replace it, and its memory, under the first caller.
  wasm ??= startWasm();
  const tf = await wasm;
  if (backend === 'plain') return plainOps(tf);
  fused ??= fusedOps(tf);
  return fused;
}

function loadTf(): Tf {
  const tf: Tf = require('@tensorflow/tfjs');
  // Silences the advice that tfjs prints.
  tf.enableProdMode();
  return tf;
}

async function startWasm(): Promise<Tf> {
  const tf = loadTf();
  require('@tensorflow/tfjs-backend-wasm');
  const before = PROCESS_EVENTS.map((event) => events.listeners(event));
  await tf.setBackend('wasm');
  // Emscripten takes over the errors of the whole process, which changes their message and the exit code.
  for (const [i, event] of PROCESS_EVENTS.entries()) {
    for (const listener of events.listeners(event))
      if (!before[i].includes(listener)) events.off(event, listener as never);
  }
  return select(tf, 'wasm');
}

async function startNode(): Promise<Tf> {
  const tf = loadTf();
  // tfjs-node calls these two, which Node 23 removed.
  Object.assign(util, { isNullOrUndefined: (value: unknown) => value == null, isArray: Array.isArray });
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  try {
    require('@tensorflow/tfjs-node');
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new InputError(`the node backend needs tfjs-node: run "npm install @tensorflow/tfjs-node@4.22" (${cause})`);
  }
  return select(tf, 'tensorflow');
}

/**
 * tfjs has one active backend in each thread, but a program may hold ops of two. All work happens inside `tidy`,
 * so the copy of tfjs that this returns makes its own backend the active one there.
 */
async function select(tf: Tf, name: string): Promise<Tf> {
  if (!(await tf.setBackend(name))) throw new Error(`the ${name} backend of TensorFlow.js did not start`);
  function tidy<T extends TensorContainer>(nameOrWork: string | (() => T), named?: () => T): T {
    // Switching to a backend that has started takes effect at once.
    if (tf.getBackend() !== name) tf.setBackend(name);
    let result!: T;
    tf.tidy(() => {
      result = (named ?? (nameOrWork as () => T))();
      // tfjs would search a typed array for tensors key by key, which takes longer than the pass that made it.
      return ArrayBuffer.isView(result) ? undefined : result;
    });
    return result;
  }
  return { ...tf, tidy };
}
