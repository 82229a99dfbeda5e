// The adapter that loads TensorFlow.js. It and heap.ts use more than the public API, which is why the version is pinned.
import { createRequire } from 'node:module';
import util from 'node:util';
import type { KernelBackend, Tensor, TensorContainer } from '@tensorflow/tfjs-core';
import { InputError, messageOf } from '../../../src/support/errors.js';
import { einsum, explainGap, gatherGradient, noGradient, repairGather } from './gaps.js';
import type { Tf } from './ops.js';

// tfjs is CommonJS, and `import` would first scan all of it for its exports.
const require = createRequire(import.meta.url);

const events: NodeJS.EventEmitter = process;
const PROCESS_EVENTS = ['uncaughtException', 'unhandledRejection'];

/** The fields of the engine that its type hides. A thread has one engine, which the host program may be using too. */
interface Engine {
  backendName: string | undefined;
  backendInstance: KernelBackend | undefined;
  readonly pendingBackendInit?: Promise<unknown> | null;
  readonly registry: Record<string, KernelBackend>;
  readonly registryFactory: Record<string, { priority: number; factory(): KernelBackend | Promise<KernelBackend> }>;
}

const engineOf = (tf: Tf) => tf.engine() as unknown as Engine;

function loadParts(): Tf {
  const core = require('@tensorflow/tfjs-core');
  require('#package/dist/agents/learned/tensor/chained-ops.cjs');
  // The layers also bring the gradients of the core's ops.
  return { ...core, ...require('@tensorflow/tfjs-layers') };
}

/** Loads the package of a backend, which would otherwise become the one that the host program gets. */
function loadBackend(tf: Tf, name: string, load: () => unknown): void {
  const engine = engineOf(tf);
  if (name in engine.registryFactory) return;
  const { backendName, backendInstance } = engine;
  const quiet = tf.env().getBool('PROD');
  // Silences the advice that tfjs prints.
  tf.env().set('PROD', true);
  try {
    load();
  } finally {
    tf.env().set('PROD', quiet);
    Object.assign(engine, { backendName, backendInstance });
  }
  engine.registryFactory[name].priority = 0;
}

/** Call it once in each thread: a second backend would take over the kernels of the first. */
export async function startWasm(): Promise<Tf> {
  const tf = loadParts();
  const engine = engineOf(tf);
  loadBackend(tf, 'wasm', () => require('@tensorflow/tfjs-backend-wasm'));
  await engine.pendingBackendInit;
  if (!engine.registry.wasm) {
    const before = PROCESS_EVENTS.map((event) => events.listeners(event));
    const started = await engine.registryFactory.wasm.factory();
    // Emscripten takes over the errors of the whole process, which changes their message and the exit code.
    for (const [i, event] of PROCESS_EVENTS.entries()) {
      for (const listener of events.listeners(event))
        if (!before[i].includes(listener)) events.off(event, listener as never);
    }
    // The host program may have started the same backend meanwhile.
    await engine.pendingBackendInit;
    engine.registry.wasm ??= started;
  }
  for (const { setupFunc } of tf.getKernelsForBackend('wasm')) setupFunc?.(engine.registry.wasm);
  repairGather(tf, 'wasm');
  return confine(tf, 'wasm');
}

export function startNode(): Tf {
  const tf = loadParts();
  // tfjs-node calls these two, which Node 23 removed.
  Object.assign(util, { isNullOrUndefined: (value: unknown) => value == null, isArray: Array.isArray });
  process.env.TF_CPP_MIN_LOG_LEVEL ??= '2';
  try {
    loadBackend(tf, 'tensorflow', () => require('@tensorflow/tfjs-node'));
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new InputError(`the node backend needs tfjs-node: run "npm install @tensorflow/tfjs-node@4.22.0" (${cause})`);
  }
  if (!tf.findBackend('tensorflow')) throw new Error('the node backend of TensorFlow.js did not start');
  return confine(tf, 'tensorflow');
}

/** A copy of tfjs whose `tidy` runs on the backend `name`, and then gives back the one that was active. */
function confine(tf: Tf, name: string): Tf {
  const engine = engineOf(tf);
  const gather = gatherGradient(tf);
  // If tfjs ever picks this backend as its default, it would start a second one in its place.
  const entry = engine.registryFactory[name];
  const { factory } = entry;
  entry.factory = () => engine.registry[name] ?? factory();
  function tidy<T extends TensorContainer>(nameOrWork: string | (() => T), named?: () => T): T {
    const { backendName, backendInstance } = engine;
    const hostGather = tf.getGradient(gather.kernelName);
    engine.backendName = name;
    engine.backendInstance = engine.registry[name];
    if (hostGather !== gather) tf.registerGradient(gather);
    let result!: T;
    try {
      tf.tidy(() => {
        result = (named ?? (nameOrWork as () => T))();
        // tfjs would search a typed array for tensors key by key, which takes longer than the pass that made it.
        return ArrayBuffer.isView(result) ? undefined : result;
      });
      return result;
    } catch (error) {
      throw explainGap(error);
    } finally {
      engine.backendName = backendName;
      engine.backendInstance = backendInstance;
      if (hostGather !== gather) tf.registerGradient(hostGather);
    }
  }
  return { ...tf, tidy, einsum: (equation, ...tensors) => einsum(tf, equation, tensors) };
}

export type Gradients = Partial<Record<string, () => Tensor>>;

/** One op on the engine's tape. */
interface TapeNode {
  readonly kernelName: string;
  readonly inputs: Readonly<Record<string, Tensor>>;
  readonly outputs: readonly Tensor[];
  readonly saved: readonly { dispose(): void }[];
  /** Set on the nodes of `Heap.record`, which leave little behind them. */
  readonly own?: true;
  gradient?(dys: (Tensor | undefined)[]): Gradients;
}

/**
 * The value of `f`, and its gradient for each input: 0 for one that it does not use. Call it inside `tidy`.
 * It adds in the order that the engine's own walk of the tape does, in a fraction of the time.
 */
export function differentiate(
  tf: Tf,
  f: () => Tensor,
  inputs: readonly Tensor[],
  dy?: Tensor,
): { value: Tensor; gradients: Tensor[] } {
  const { state } = tf.engine();
  const { activeTape, gradientDepth } = state;
  const tape: TapeNode[] = [];
  try {
    Object.assign(state, { activeTape: tape, gradientDepth: 1 });
    const value = tf.tidy(f);
    state.gradientDepth = 0;
    const reached = new Set(inputs.map(({ id }) => id));
    const nodes = tape.filter((node) => reach(node, reached));
    const sums = new Map([[value.id, dy ?? tf.fill(value.shape, 1)]]);
    for (let i = nodes.length - 1; i >= 0; i--) goBack(tf, nodes[i], reached, sums);
    return { value, gradients: inputs.map((input) => sums.get(input.id) ?? tf.fill(input.shape, 0)) };
  } finally {
    for (const { saved } of tape) for (const held of saved) held.dispose();
    Object.assign(state, { activeTape, gradientDepth });
  }
}

/** Whether the op reads a tensor that is `reached`. If so, its outputs are too. */
function reach({ inputs, outputs }: TapeNode, reached: Set<number>): boolean {
  // `for…in` makes no list, and a small network spends much of its time in these loops.
  for (const name in inputs) {
    if (!reached.has(inputs[name].id)) continue;
    for (let i = 0; i < outputs.length; i++) reached.add(outputs[i].id);
    return true;
  }
  return false;
}

/** Adds the gradients of one op's inputs to their `sums`. */
function goBack(tf: Tf, node: TapeNode, reached: Set<number>, sums: Map<number, Tensor>): void {
  const dys = node.outputs.map(({ id }) => sums.get(id));
  if (!dys.some(Boolean)) return;
  const gradients = node.gradient?.(dys);
  for (const name in node.inputs) {
    const { id, shape } = node.inputs[name];
    if (!reached.has(id)) continue;
    const find = gradients?.[name];
    const dx = find && (node.own ? find() : tf.tidy(find));
    if (!dx || !tf.util.arraysEqual(dx.shape, shape)) throw noGradient(node.kernelName);
    const sum = sums.get(id);
    sums.set(id, sum ? tf.add(sum, dx) : dx);
  }
}

/** `work`, kept off the tape. */
export function untaped<T>(tf: Tf, work: () => T): T {
  const { state } = tf.engine();
  state.kernelDepth++;
  try {
    return work();
  } finally {
    state.kernelDepth--;
  }
}

export const isDifferentiating = (tf: Tf): boolean => tf.engine().state.gradientDepth > 0;
