// Ops that a user's cell may call, and that stock TensorFlow.js lacks or gets wrong.
import type { GatherV2Attrs, GradConfig, KernelBackend, Tensor, TensorInfo } from '@tensorflow/tfjs-core';
import { InputError, messageOf, quote } from '../../../src/support/errors.js';
import type { Tf } from './ops.js';

/** A gather as rows of `width` values: `rows` gives the row of the source that each row of the result copies. */
function gatherRows(tf: Tf, x: TensorInfo, indices: TensorInfo, picks: ArrayLike<number>, attrs: GatherV2Attrs) {
  const [axis] = tf.util.parseAxisParam(attrs.axis ?? 0, x.shape);
  const { batchSize, outerSize, dimSize, sliceSize, outputShape } =
    tf.backend_util.segment_util.collectGatherOpShapeInfo(x, indices, axis, attrs.batchDims ?? 0);
  const each = picks.length / batchSize;
  const rows = new Int32Array(outerSize * picks.length).map((_, i) => {
    const block = Math.floor(i / each);
    const pick = picks[Math.floor(block / outerSize) * each + (i % each)];
    if (pick < 0 || pick >= dimSize) throw new RangeError(`gather: there is no index ${pick} among ${dimSize}`);
    return block * dimSize + pick;
  });
  return { rows, width: sliceSize, shape: outputShape };
}

/** The wasm backend's own kernel returns wrong values if `batchDims` is set. */
export function repairGather(tf: Tf, backendName: string): void {
  tf.unregisterKernel('GatherV2', backendName);
  tf.registerKernel({
    kernelName: 'GatherV2',
    backendName,
    kernelFunc({ inputs, attrs, backend }) {
      const [x, indices] = [inputs.x, inputs.indices] as TensorInfo[];
      const store = backend as KernelBackend;
      const [source, picks] = [x, indices].map(({ dataId }) => store.readSync(dataId) as Float32Array);
      const { rows, width, shape } = gatherRows(tf, x, indices, picks, attrs as unknown as GatherV2Attrs);
      const values = tf.util.getTypedArrayFromDType(x.dtype as 'float32', rows.length * width);
      for (const [i, row] of rows.entries()) values.set(source.subarray(row * width, (row + 1) * width), i * width);
      return { dataId: store.write(values, shape, x.dtype), shape, dtype: x.dtype };
    },
  });
}

/** The stock gradient needs a kernel that wasm lacks, and allows for one batch dimension at most. */
export function gatherGradient(tf: Tf): GradConfig {
  return {
    kernelName: 'GatherV2',
    inputsToSave: ['x', 'indices'],
    gradFunc: (dy, [x, indices], attrs) => ({
      x() {
        const { rows, width } = gatherRows(tf, x, indices, indices.dataSync(), attrs as unknown as GatherV2Attrs);
        const sums = new Float32Array(x.size);
        for (const [i, value] of (dy as Tensor).dataSync().entries()) {
          sums[rows[Math.floor(i / width)] * width + (i % width)] += value;
        }
        return tf.tensor(sums, x.shape);
      },
      indices: () => tf.zeros(indices.shape),
    }),
  };
}

/** The stock op has no gradient, and no kernel on wasm. This one takes in a tensor at a time, by a batched product. */
export function einsum(tf: Tf, equation: string, tensors: readonly Tensor[]): Tensor {
  const [, left, result] = /^([a-z,]*)->([a-z]*)$/i.exec(equation.replace(/\s/g, '')) ?? [];
  const terms = left?.split(',').map((term) => [...term]) ?? [];
  const sizes = new Map(terms.flatMap((term, i) => term.map((axis, j) => [axis, tensors[i]?.shape[j]] as const)));
  const shapeOf = (axes: readonly string[]) => axes.map((axis) => sizes.get(axis) as number);
  const distinct = (axes: readonly string[]) => new Set(axes).size === axes.length;
  const fits = (term: string[], i: number) => distinct(term) && tf.util.arraysEqual(shapeOf(term), tensors[i].shape);
  const wanted = [...(result ?? '')];
  const known = distinct(wanted) && wanted.every((axis) => sizes.has(axis));
  if (terms.length === 0 || terms.length !== tensors.length || !terms.every(fits) || !known) {
    const shapes = tensors.map(({ shape }) => `[${shape}]`).join(', ');
    throw new InputError(
      `einsum: ${quote(equation)} does not fit ${shapes}; give each axis its own letter, as in "bi,ij->bj"`,
    );
  }
  /** `x`, whose axes are `from`, summed over those in no group, with each group made one axis. */
  const arrange = (x: Tensor, from: string[], ...groups: string[][]) => {
    const to = groups.flat();
    const dropped = from.flatMap((axis, i) => (to.includes(axis) ? [] : [i]));
    const kept = from.filter((axis) => to.includes(axis));
    const order = to.map((axis) => kept.indexOf(axis));
    const shape = groups.map((group) => tf.util.sizeFromShape(shapeOf(group)));
    return tf.reshape(tf.transpose(dropped.length > 0 ? tf.sum(x, dropped) : x, order), shape);
  };
  return tf.tidy(() => {
    let [product, axes] = [tensors[0], terms[0]];
    for (let i = 1; i < terms.length; i++) {
      const later = [...wanted, ...terms.slice(i + 1).flat()];
      const common = axes.filter((axis) => terms[i].includes(axis));
      const [batch, summed] = [true, false].map((kept) => common.filter((axis) => later.includes(axis) === kept));
      const [rows, columns] = [axes, terms[i]].map((own) =>
        own.filter((a) => later.includes(a) && !common.includes(a)),
      );
      product = tf.matMul(
        arrange(product, axes, batch, rows, summed),
        arrange(tensors[i], terms[i], batch, summed, columns),
      );
      axes = [...batch, ...rows, ...columns];
      product = tf.reshape(product, shapeOf(axes));
    }
    return arrange(product, axes, ...wanted.map((axis) => [axis]));
  });
}

const WAYS_ROUND: Readonly<Record<string, string>> = {
  BatchMatMul: 'reshape both sides of matMul to the same rank',
  GatherNd: 'reshape, and use gather',
  StridedSlice: 'use slice or gather',
  TopK: 'use max, or gather by the indices that topk gives',
};

export const noGradient = (op: string): InputError =>
  new InputError(
    `TensorFlow.js cannot take this gradient of the op ${op}; ${WAYS_ROUND[op] ?? 'write it with other ops'}`,
  );

/** Turns the error of an op without a kernel into one line that names it. Other errors pass. */
export function explainGap(error: unknown): unknown {
  const [, op, backend] = /^Kernel '(\w+)' not registered for backend '(\w+)'/.exec(messageOf(error)) ?? [];
  return op
    ? new InputError(`TensorFlow.js has no op ${op} on its ${backend} backend; write it with other ops`)
    : error;
}
