import { readFileSync } from 'node:fs';
import type { Tensor } from '@tensorflow/tfjs-core';
import { packageFile } from '../../../../src/io/files.js';
import { type Heap, openHeap } from '../heap.js';
import type { Matrix, Tf } from '../ops.js';
import { type Native, nativeNumber } from './native.js';

type KernelName =
  | 'adam'
  | 'addPair'
  | 'addRows'
  | 'binaryCrossEntropy'
  | 'crossEntropy'
  | 'dense'
  | 'denseInputGradient'
  | 'denseWeightGradient'
  | 'keptSize'
  | 'layerNorm'
  | 'layerNormGradient'
  | 'lookup'
  | 'lookupGradient'
  | 'pairRelu'
  | 'pairReluGradient'
  | 'prepare'
  | 'reluGradient'
  | 'scale'
  | 'scan'
  | 'scanGradient'
  | 'softmaxMaps'
  | 'softmaxMapsGradient'
  | 'spellBits'
  | 'spellBitsGradient'
  | 'weightedSum';

/** A tensor is passed as its address, an array as that of a copy, and either as null if it is empty or missing. */
type Argument = Tensor | Int32Array | Float32Array | number | boolean | undefined;

const isTensor = (arg: Argument): arg is Tensor => typeof arg === 'object' && !ArrayBuffer.isView(arg);

/** Its tensors belong to the enclosing `tidy`. */
export interface Runtime extends Pick<Heap, 'empty' | 'floats'> {
  readonly tf: Tf;
  /** Runs an export of `assembly/index.ts`. */
  call(kernel: KernelName, ...args: Argument[]): number;
  zeros(shape: readonly number[]): Tensor;
  tensor(values: Float32Array, shape: readonly number[]): Tensor;
  /** `y`, after `kernel` has filled it as its first argument. */
  filled(y: Tensor, kernel: KernelName, ...args: Argument[]): Tensor;
  /** `y`, as the result of an op on `inputs`. Gradients are computed on demand, so an input that needs none costs nothing. */
  op<Input extends string>(
    y: Tensor,
    inputs: Record<Input, Tensor>,
    backward: (dy: Tensor) => { [I in NoInfer<Input>]?: () => Tensor },
  ): Matrix;
}

/** Starts the kernels inside the memory of the wasm backend. A native one runs if it has a tensor of `least` values. */
export function startRuntime(tf: Tf, native: Native | undefined, least: number): Runtime {
  const heap = openHeap(tf);
  const host = allocator(heap);
  const module = new WebAssembly.Module(
    readFileSync(packageFile('dist', 'agents/learned/tensor/kernels/kernels.wasm')),
  );
  const { exports } = new WebAssembly.Instance(module, { env: { memory: heap.memory }, host });
  const kernels = exports as Record<KernelName, (...args: number[]) => number>;
  kernels.prepare();

  const { empty, floats } = heap;
  /** Finding an address may grow the memory, which would empty the views made before. So all are found here first. */
  function largest(args: Argument[]): number {
    let most = 0;
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      if (isTensor(arg) && heap.address(arg)) most = Math.max(most, arg.size);
    }
    return most;
  }
  const viewOf = (arg: Argument) => (isTensor(arg) ? floats(arg) : typeof arg === 'object' ? arg : Number(arg ?? 0));

  const copies: number[] = [];
  function addressOf(arg: Argument): number {
    if (typeof arg !== 'object') return Number(arg ?? 0);
    if (isTensor(arg)) return arg.size === 0 ? 0 : heap.address(arg);
    const copy = host.allocate(arg.byteLength);
    copies.push(copy);
    heap.write(arg, copy);
    return copy;
  }
  function call(kernel: KernelName, ...args: Argument[]): number {
    const number = native ? nativeNumber(kernel, args) : -1;
    if (native && number >= 0 && largest(args) >= least) {
      native.run(native.lanes, number, ...args.map(viewOf));
      return 0;
    }
    const result = kernels[kernel](...args.map(addressOf));
    while (copies.length > 0) host.release(copies.pop() as number);
    return result;
  }
  return {
    tf,
    call,
    empty,
    floats,
    zeros(shape) {
      const tensor = empty(shape);
      floats(tensor).fill(0);
      return tensor;
    },
    tensor(values, shape) {
      const tensor = empty(shape);
      checkLength(values, tensor.size);
      heap.write(values, heap.address(tensor));
      return tensor;
    },
    filled(y, kernel, ...args) {
      call(kernel, y, ...args);
      return y;
    },
    op(y, inputs, backward) {
      heap.record(inputs, y, backward);
      return y as Matrix;
    },
  };
}

/** Kernels trust their sizes, so every op checks its tensors first. */
export function checkShape(what: string, tensor: Tensor, ...shape: number[]): void {
  if (tensor.dtype === 'float32' && tensor.rank === shape.length && shape.every((n, i) => n === tensor.shape[i]))
    return;
  throw new RangeError(`${what} must be float32 [${shape}], not ${tensor.dtype} [${tensor.shape}]`);
}

export function checkLength(values: Float32Array, size: number): void {
  if (values.length !== size) throw new RangeError(`the array should have ${size} values, but has ${values.length}`);
}

/** Each must be from `min` to below `end`. */
export function checkRows(ids: Int32Array, min: number, end: number): void {
  for (let i = 0; i < ids.length; i++) {
    if (ids[i] < min || ids[i] >= end) throw new RangeError(`no row ${ids[i]} in a table of ${end}`);
  }
}

function allocator({ allocate, release }: Heap) {
  const blocks = new Map<number, number>();
  return {
    // The spare bytes allow for alignment, and for vector loads that run past the end.
    allocate(bytes: number): number {
      const block = allocate((bytes >>> 0) + 128);
      const aligned = ((block + 63) & ~63) >>> 0;
      blocks.set(aligned, block);
      return aligned;
    },
    release(aligned: number): void {
      release(blocks.get(aligned >>> 0) as number);
      blocks.delete(aligned >>> 0);
    },
  };
}
