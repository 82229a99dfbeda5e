import { readFileSync } from 'node:fs';
import type { NamedAttrMap, Tensor } from '@tensorflow/tfjs-core';
import { packageFile } from '../../../../src/io/files.js';
import type { Tf } from '../ops.js';
import { type Heap, openHeap } from '../tfjs.js';

type KernelName =
  | 'adam'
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
  | 'prepare'
  | 'reluGradient'
  | 'scan'
  | 'scanGradient'
  | 'softmaxMaps'
  | 'softmaxMapsGradient'
  | 'spellBits'
  | 'spellBitsGradient'
  | 'sumOfSquares';

/** A tfjs op whose gradients are computed on demand, so an input that needs none costs nothing. */
interface Definition<Input extends string, Settings> {
  readonly inputs: readonly Input[];
  forward(inputs: Record<Input, Tensor>, settings: Settings): Tensor;
  backward(dy: Tensor, y: Tensor, inputs: Record<Input, Tensor>, settings: Settings): { [I in Input]?: () => Tensor };
}

export interface Runtime {
  readonly tf: Tf;
  /** Runs an export of `assembly/index.ts`. A tensor is passed as its address, and an empty one as null. */
  call(kernel: KernelName, ...args: (Tensor | number | boolean)[]): number;
  /** A tensor for a kernel to fill. */
  empty(shape: readonly number[]): Tensor;
  zeros(shape: readonly number[]): Tensor;
  /** Copies `values` into a tensor, after checking that each is a whole number from `min` to below `end`. */
  indices(values: Int32Array, min: number, end: number): Tensor;
  define<Input extends string, Settings = void>(
    name: string,
    definition: Definition<Input, Settings>,
  ): (inputs: Record<Input, Tensor>, settings: Settings) => Tensor;
}

/** Starts the kernels inside the memory of the wasm backend, where they read and write tensors in place. */
export function startRuntime(tf: Tf): Runtime {
  const heap = openHeap(tf);
  const kernels = instantiate(heap);
  const address = (tensor: Tensor) => (tensor.size === 0 ? 0 : heap.address(tensor));
  const empty = (shape: readonly number[]) => {
    const tensor = heap.empty(shape);
    if (tensor.size > 0 && address(tensor) === 0) throw outOfMemory();
    return tensor;
  };
  return {
    tf,
    call: (kernel, ...args) => kernels[kernel](...args.map((arg) => (typeof arg === 'object' ? address(arg) : +arg))),
    empty,
    zeros(shape) {
      const tensor = empty(shape);
      heap.clear(tensor);
      return tensor;
    },
    indices(values, min, end) {
      for (let i = 0; i < values.length; i++) {
        if (values[i] < min || values[i] >= end) throw new RangeError(`no row ${values[i]} in a table of ${end}`);
      }
      return heap.tensor(values, [values.length]);
    },
    define: (name, definition) => define(tf, heap, `Nimgym${name}`, definition),
  };
}

/** Kernels trust their sizes, so every op checks its tensors first. */
export function checkShape(what: string, tensor: Tensor, ...shape: number[]): void {
  if (tensor.dtype === 'float32' && tensor.rank === shape.length && shape.every((n, i) => n === tensor.shape[i]))
    return;
  throw new RangeError(`${what} must be float32 [${shape}], not ${tensor.dtype} [${tensor.shape}]`);
}

function outOfMemory(): Error {
  return new RangeError('the network does not fit in the 4 GB of WebAssembly memory');
}

function instantiate({ memory, allocate, release }: Heap): Record<KernelName, (...args: number[]) => number> {
  const blocks = new Map<number, number>();
  const host = {
    // The spare bytes allow for alignment, and for vector loads that run past the end.
    allocate(bytes: number) {
      const block = allocate((bytes >>> 0) + 128);
      if (block === 0) throw outOfMemory();
      const aligned = (block + 63) & ~63;
      blocks.set(aligned, block);
      return aligned;
    },
    release(aligned: number) {
      release(blocks.get(aligned) as number);
      blocks.delete(aligned);
    },
  };
  const module = new WebAssembly.Module(
    readFileSync(packageFile('dist', 'agents/learned/tensor/kernels/kernels.wasm')),
  );
  const kernels = new WebAssembly.Instance(module, { env: { memory }, host }).exports as ReturnType<typeof instantiate>;
  kernels.prepare();
  return kernels;
}

function define<Input extends string, Settings>(
  tf: Tf,
  heap: Heap,
  kernelName: string,
  { inputs: names, forward, backward }: Definition<Input, Settings>,
) {
  type Inputs = Record<Input, Tensor>;
  const settingsOf = (attrs?: NamedAttrMap) => attrs?.settings as Settings;
  tf.registerKernel({
    kernelName,
    backendName: 'wasm',
    kernelFunc: ({ inputs, attrs }) => forward(inputs as Inputs, settingsOf(attrs)),
  });
  tf.registerGradient({
    kernelName,
    inputsToSave: [...names],
    outputsToSave: [true],
    gradFunc(dy, saved, attrs) {
      const inputs = {} as Inputs;
      for (const [i, name] of names.entries()) inputs[name] = saved[i];
      return backward(dy as Tensor, saved[names.length], inputs, settingsOf(attrs)) as Record<string, () => Tensor>;
    },
  });
  return (inputs: Inputs, settings: Settings) => heap.run(kernelName, inputs, { settings });
}
