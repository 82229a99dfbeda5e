// The stock ops that small networks use most, on the cases that they meet. Those give the same bits, but start slowly.
import type { Tensor } from '@tensorflow/tfjs-core';
import { isLight, type Light } from '../heap.js';
import type { Matrix, Ops, Tf } from '../ops.js';
import { untaped } from '../tfjs.js';
import type { Runtime } from './runtime.js';

/** Up to this size, a loop in JavaScript is quicker than a few stock ops. */
const SMALL = 8192;

const isFloats = (x: unknown): x is Tensor => typeof x === 'object' && (x as Tensor).dtype === 'float32';
const isSmall = (x: unknown): x is Light => isLight(x) && x.size <= SMALL;

export function shortcuts({ tf, empty, floats, filled, op }: Runtime, lookup: Ops['lookup']): Partial<Tf> {
  const scaled = (x: Tensor, factor: number) => filled(empty(x.shape), 'scale', x, factor, x.size);
  function reshape(x: Tensor, wanted: number[]): Tensor {
    if (!isLight(x) || x.size === 0) return tf.reshape(x, wanted);
    return op(x.view(tf.util.inferFromImplicitShape(wanted, x.size)), { x }, (dy) => ({
      x: () => reshape(dy, x.shape),
    }));
  }
  /** Copies `width` columns of a matrix, from its column `first` to the column `at` of `y`. */
  function copied(y: Tensor, at: number, x: Tensor, first: number, width: number): Tensor {
    const [from, to, [rows, wide], stride] = [floats(x), floats(y), y.shape, x.shape[1] as number];
    for (let i = 0; i < rows; i++) for (let j = 0; j < width; j++) to[i * wide + at + j] = from[i * stride + first + j];
    return y;
  }
  return {
    reshape: reshape as Tf['reshape'],
    fill(shape, value, dtype) {
      if (typeof value !== 'number' || dtype !== undefined) return tf.fill(shape, value, dtype);
      tf.util.assertNonNegativeIntegerDimensions(shape);
      const y = empty(shape);
      floats(y).fill(value);
      return y as never;
    },
    add(a, given) {
      const isBias = isSmall(a) && isSmall(given) && a.rank === 2 && given.rank === 1 && given.size === a.shape[1];
      const b = isBias ? lookup(reshape(given, [1, given.size]) as Matrix, new Int32Array(a.shape[0])) : given;
      if (!isFloats(a) || !isFloats(b) || !tf.util.arraysEqual(a.shape, b.shape)) return tf.add(a, b);
      const y = filled(empty(a.shape), 'addPair', a, b, a.size);
      return op(y, { a, b }, (dy) => ({ a: () => reshape(dy, dy.shape), b: () => reshape(dy, dy.shape) })) as never;
    },
    mul(a, b) {
      const [factor, x] = typeof a === 'number' ? [a, b] : [b, a];
      if (typeof factor !== 'number' || !isFloats(x)) return tf.mul(a, b);
      return op(scaled(x, factor), { x }, (dy) => ({ x: () => scaled(dy, factor) })) as never;
    },
    concat(parts, axis) {
      const [a, b] = parts;
      const fits = isSmall(a) && isSmall(b) && a.rank === 2 && b.rank === 2 && a.shape[0] === b.shape[0];
      if (!fits || axis !== 1 || parts.length > 2) return tf.concat(parts, axis);
      const [left, right] = [a.shape[1], b.shape[1]] as number[];
      const y = copied(copied(empty([a.shape[0], left + right]), 0, a, 0, left), left, b, 0, right);
      return op(y, { a, b }, (dy) => ({
        a: () => copied(empty(a.shape), 0, dy, 0, left),
        b: () => copied(empty(b.shape), 0, dy, left, right),
      })) as never;
    },
    tanh(x) {
      if (!isSmall(x)) return tf.tanh(x);
      const y = untaped(tf, () => tf.tanh<Tensor>(x));
      function slope(dy: Tensor): Tensor {
        const dx = empty(y.shape);
        const [from, values, to] = [floats(dy), floats(y), floats(dx)];
        for (let i = 0; i < to.length; i++) to[i] = from[i] * Math.fround(1 - Math.fround(values[i] * values[i]));
        return dx;
      }
      return op(y, { x }, (dy) => ({ x: () => slope(dy) })) as never;
    },
  };
}
