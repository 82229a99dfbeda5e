// Tensors in the memory of the wasm backend, where the kernels read and write them in place.
import type { BackendWasm } from '@tensorflow/tfjs-backend-wasm';
import type { Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import type { Tf } from './ops.js';
import type { Gradients } from './tfjs.js';

export interface Heap {
  readonly memory: WebAssembly.Memory;
  allocate(bytes: number): number;
  release(address: number): void;
  address(tensor: Tensor): number;
  /** Its values in place, until memory is next allocated. */
  floats(tensor: Tensor): Float32Array;
  write(values: Float32Array | Int32Array, address: number): void;
  /** A tensor whose values are not yet set. */
  empty(shape: readonly number[]): Tensor;
  /** Puts an op that has run on the tape, if a gradient is being taken. `backward` may read `inputs` and `output`. */
  record(inputs: Record<string, Tensor>, output: Tensor, backward: (dy: Tensor) => Gradients): void;
}

/** The module behind that backend. */
interface Emscripten {
  readonly asm: { readonly memory: WebAssembly.Memory };
  readonly HEAP32: Int32Array;
  readonly HEAPF32: Float32Array;
  _malloc(bytes: number): number;
  _free(address: number): void;
}

/** Values that tensors and the tape share. */
interface Block {
  readonly address: number;
  holders: number;
  /** The engine's own tensor on them, once a stock op has asked. It owns them from then on. */
  stock: Tensor | null;
}

/** A tensor from `Heap.empty`. */
export interface Light extends Tensor {
  readonly block: Block;
  /** The same values in another shape of the same size, with no gradient. */
  view(shape: readonly number[]): Tensor;
}

export const isLight = (x: unknown): x is Light => (x as Partial<Light> | undefined)?.block !== undefined;

/** What a subclass uses of `Tensor`, whose own type would not let a getter stand for `dataId`. */
type Base = new (
  shape: readonly number[],
  dtype: 'float32',
  dataId: null,
  id: number,
) => Pick<Tensor, 'shape' | 'size' | 'kerasMask' | 'throwIfDisposed'> & { isDisposedInternal: boolean };

export function openHeap(tf: Tf): Heap {
  const engine = tf.engine();
  const backend = tf.findBackend('wasm') as BackendWasm;
  const wasm = backend.wasm as unknown as Emscripten;
  const ids = engine as unknown as { nextTensorId(): number };
  shareClones(tf, backend);

  function live(block: Block): Block {
    if (block.holders === 0) throw new Error('Tensor is disposed.');
    return block;
  }
  const addressOf = (block: Block) => (live(block).stock ? address(block.stock as Tensor) : block.address);
  const address = (x: Tensor): number => (isLight(x) ? addressOf(x.block) : backend.getMemoryOffset(x.dataId));
  function release(block: Block): void {
    if (--block.holders > 0) return;
    if (block.stock) block.stock.dispose();
    else wasm._free(block.address);
  }

  /**
   * The engine enters a tensor in three tables, which costs more than a small kernel does. Most of ours meet only
   * kernels, so they are entered when a stock op first reads `dataId`. `tidy` and `memory` see them all the same.
   */
  class LightTensor extends (tf.Tensor as unknown as Base) {
    constructor(
      shape: readonly number[],
      readonly block: Block,
    ) {
      super(shape, 'float32', null, ids.nextTensorId());
      block.holders++;
      engine.state.numTensors++;
      engine.state.numBytes += 4 * this.size;
      (engine as unknown as { track(tensor: unknown): void }).track(this);
    }
    set dataId(_) {}
    get dataId(): object {
      const block = live(this.block);
      block.stock ??= tf.keep(
        engine.makeTensorFromTensorInfo(backend.makeOutput(this.shape, 'float32', block.address), backend),
      );
      return block.stock.dataId;
    }
    view(shape: readonly number[]) {
      return new LightTensor(shape, live(this.block));
    }
    dataSync(): Float32Array {
      this.throwIfDisposed();
      const first = addressOf(this.block) / 4;
      return wasm.HEAPF32.slice(first, first + this.size);
    }
    dispose(): void {
      if (this.isDisposedInternal) return;
      this.isDisposedInternal = true;
      this.kerasMask?.dispose();
      engine.state.numTensors--;
      engine.state.numBytes -= 4 * this.size;
      release(this.block);
    }
  }

  function allocate(bytes: number): number {
    const address = bytes < 2 ** 32 ? wasm._malloc(bytes) >>> 0 : 0;
    if (address === 0) throw new RangeError('the network does not fit in the 4 GB of WebAssembly memory');
    return address;
  }
  return {
    memory: wasm.asm.memory,
    allocate,
    release: (address) => wasm._free(address),
    address,
    floats(tensor) {
      const first = address(tensor) / 4;
      return wasm.HEAPF32.subarray(first, first + tensor.size);
    },
    write: (values, address) => (values instanceof Int32Array ? wasm.HEAP32 : wasm.HEAPF32).set(values, address / 4),
    empty(shape) {
      const block = { address: allocate(4 * tf.util.sizeFromShape(shape as number[])), holders: 0, stock: null };
      return new LightTensor(shape, block) as unknown as Tensor;
    },
    record(inputs, output, backward) {
      if (!engine.isTapeOn()) return;
      // A count on the data keeps it as a clone would, for far less.
      const held = [output];
      for (const name in inputs) held.push(inputs[name]);
      for (const x of held) isLight(x) ? x.block.holders++ : backend.incRef(x.dataId);
      function dispose(): void {
        for (const x of held) {
          if (isLight(x)) release(x.block);
          else if (backend.disposeData(x.dataId)) engine.removeDataId(x.dataId, backend);
        }
      }
      const gradient = (dys: Tensor[]) => backward(dys[0]);
      const id = engine.state.nextTapeNodeId++;
      const node = { id, kernelName: 'Nimgym', inputs, outputs: [output], saved: [{ dispose }], own: true, gradient };
      engine.state.activeTape.push(node as never);
    },
  };
}

/** tfjs clones every tensor that a gradient needs. Its other backends share the data then, but wasm copies it. */
function shareClones(tf: Tf, backend: BackendWasm): void {
  tf.unregisterKernel('Identity', 'wasm');
  tf.registerKernel({
    kernelName: 'Identity',
    backendName: 'wasm',
    kernelFunc({ inputs }) {
      const { dataId, shape, dtype } = inputs.x as TensorInfo;
      // A tensor of another backend is brought over first.
      backend.getMemoryOffset(dataId);
      backend.incRef(dataId);
      return { dataId, shape, dtype };
    },
  });
}
