// The layers without recurrence. A gradient that is summed into is cleared by the caller.
import { exp, log1p, ONE, sigmoid } from './curves';
import { allocate, release } from './host';
import { add, addRow, addTo, copyRow, get, mul, put, relu, sub, throughRelu, total, within, zero } from './lanes';
import { addTransposedProduct, multiply } from './matmul';
import { allocateStrips, pack, packTransposed } from './pack';

export function dense(
  y: usize,
  x: usize,
  w: usize,
  bias: usize,
  rows: usize,
  inputs: usize,
  outputs: usize,
  rectify: bool,
): void {
  const width = outputs << 2;
  const strips = allocateStrips(inputs, width);
  pack(strips, w, width, inputs, width);
  multiply(y, width, bias, 0, x, inputs << 2, strips, rows, inputs, width, rectify);
  release(strips);
}

export function denseInputGradient(dx: usize, dy: usize, w: usize, rows: usize, inputs: usize, outputs: usize): void {
  const width = inputs << 2;
  const strips = allocateStrips(outputs, width);
  const zeros = allocate(width);
  memory.fill(zeros, 0, width);
  packTransposed(strips, w, outputs << 2, outputs, width);
  multiply(dx, width, zeros, 0, dy, outputs << 2, strips, rows, outputs, width, false);
  release(zeros);
  release(strips);
}

export function denseWeightGradient(dw: usize, dy: usize, x: usize, rows: usize, inputs: usize, outputs: usize): void {
  addTransposedProduct(dw, x, inputs << 2, dy, outputs << 2, inputs, rows, outputs << 2);
}

export function addRows(sum: usize, x: usize, rows: usize, columns: usize): void {
  const width = columns << 2;
  const end = x + rows * width;
  let j: usize = 0;
  // Four sums at a time stay in registers.
  for (; j + 64 <= width; j += 64) {
    let s0 = v128.load(sum + j);
    let s1 = v128.load(sum + j, 16);
    let s2 = v128.load(sum + j, 32);
    let s3 = v128.load(sum + j, 48);
    for (let row = x + j; row < end; row += width) {
      s0 = add(s0, v128.load(row));
      s1 = add(s1, v128.load(row, 16));
      s2 = add(s2, v128.load(row, 32));
      s3 = add(s3, v128.load(row, 48));
    }
    v128.store(sum + j, s0);
    v128.store(sum + j, s1, 16);
    v128.store(sum + j, s2, 32);
    v128.store(sum + j, s3, 48);
  }
  for (; j < width; j += 16) {
    let s = get(sum + j);
    for (let row = x + j; row < end; row += width) s = add(s, get(row));
    put(sum + j, s, width - j);
  }
}

export function addPair(y: usize, a: usize, b: usize, size: usize): void {
  const bytes = size << 2;
  for (let j: usize = 0; j < bytes; j += 16) put(y + j, add(get(a + j), get(b + j)), bytes - j);
}

export function scale(y: usize, x: usize, factor: f32, size: usize): void {
  const bytes = size << 2;
  for (let j: usize = 0; j < bytes; j += 16) put(y + j, mul(get(x + j), f32x4.splat(factor)), bytes - j);
}

export function reluGradient(dx: usize, dy: usize, y: usize, size: usize): void {
  const bytes = size << 2;
  for (let j: usize = 0; j < bytes; j += 16) put(dx + j, throughRelu(get(dy + j), get(y + j)), bytes - j);
}

// @inline
function rowOf(table: usize, ids: usize, i: usize, width: usize): usize {
  return table + load<usize>(ids + (i << 2)) * width;
}

export function lookup(y: usize, table: usize, ids: usize, rows: usize, columns: usize): void {
  const width = columns << 2;
  for (let i: usize = 0; i < rows; i++) copyRow(y + i * width, rowOf(table, ids, i, width), width);
}

export function lookupGradient(dTable: usize, dy: usize, ids: usize, rows: usize, columns: usize): void {
  const width = columns << 2;
  for (let i: usize = 0; i < rows; i++) addRow(rowOf(dTable, ids, i, width), dy + i * width, width);
}

export function pairRelu(y: usize, a: usize, aIds: usize, b: usize, bIds: usize, rows: usize, columns: usize): void {
  const width = columns << 2;
  for (let i: usize = 0; i < rows; i++) {
    const left = rowOf(a, aIds, i, width);
    const right = rowOf(b, bIds, i, width);
    const out = y + i * width;
    for (let j: usize = 0; j < width; j += 16) put(out + j, relu(add(get(left + j), get(right + j))), width - j);
  }
}

export function pairReluGradient(
  dA: usize,
  aIds: usize,
  dB: usize,
  bIds: usize,
  dy: usize,
  y: usize,
  rows: usize,
  columns: usize,
): void {
  const width = columns << 2;
  for (let i: usize = 0; i < rows; i++) {
    const left = rowOf(dA, aIds, i, width);
    const right = rowOf(dB, bIds, i, width);
    for (let j: usize = 0; j < width; j += 16) {
      const d = throughRelu(get(dy + i * width + j), get(y + i * width + j));
      addTo(left + j, d, width - j);
      addTo(right + j, d, width - j);
    }
  }
}

/** Leaves each row's mean and the inverse of its spread in `moments`. */
export function layerNorm(
  y: usize,
  moments: usize,
  x: usize,
  gain: usize,
  bias: usize,
  rows: usize,
  columns: usize,
  epsilon: f32,
  rectify: bool,
): void {
  const width = columns << 2;
  for (let i: usize = 0; i < rows; i++) {
    const row = x + i * width;
    let sum = zero();
    for (let j: usize = 0; j < width; j += 16) sum = add(sum, within(get(row + j), width - j));
    const mean = f32x4.splat(total(sum) / f32(columns));
    let squares = zero();
    for (let j: usize = 0; j < width; j += 16) {
      const centred = within(sub(get(row + j), mean), width - j);
      squares = add(squares, mul(centred, centred));
    }
    const scale = f32x4.splat(1 / sqrt<f32>(total(squares) / f32(columns) + epsilon));
    v128.store_lane<f32>(moments + (i << 3), mean, 0);
    v128.store_lane<f32>(moments + (i << 3), scale, 0, 4);
    const out = y + i * width;
    for (let j: usize = 0; j < width; j += 16) {
      const value = add(mul(mul(sub(get(row + j), mean), scale), get(gain + j)), get(bias + j));
      put(out + j, rectify ? relu(value) : value, width - j);
    }
  }
}

export function layerNormGradient(
  dx: usize,
  dGain: usize,
  dy: usize,
  moments: usize,
  x: usize,
  gain: usize,
  rows: usize,
  columns: usize,
): void {
  const width = columns << 2;
  for (let i: usize = 0; i < rows; i++) {
    const row = i * width;
    const mean = v128.load32_splat(moments + (i << 3));
    const scale = v128.load32_splat(moments + (i << 3), 4);
    let sum = zero();
    let dot = zero();
    for (let j: usize = 0; j < width; j += 16) {
      const incoming = get(dy + row + j);
      const weighted = mul(incoming, mul(sub(get(x + row + j), mean), scale));
      const factor = get(gain + j);
      addTo(dGain + j, weighted, width - j);
      sum = add(sum, within(mul(incoming, factor), width - j));
      dot = add(dot, within(mul(weighted, factor), width - j));
    }
    const shift = f32x4.splat(total(sum) / f32(columns));
    const slope = mul(f32x4.splat(total(dot) / f32(columns)), scale);
    for (let j: usize = 0; j < width; j += 16) {
      const shared = add(shift, mul(sub(get(x + row + j), mean), slope));
      put(dx + row + j, mul(sub(mul(get(dy + row + j), get(gain + j)), shared), scale), width - j);
    }
  }
}

/** A row is four blocks of `columns / 4` floats, which is `columns` bytes. */
export function softmaxMaps(y: usize, x: usize, rows: usize, columns: usize): void {
  const u = columns;
  for (let row: usize = 0; row < rows * 4 * u; row += 4 * u) {
    for (let j: usize = 0; j < u; j += 16) {
      const from = x + row + j;
      const top = f32x4.pmax(f32x4.pmax(get(from), get(from + u)), f32x4.pmax(get(from + 2 * u), get(from + 3 * u)));
      const keep = exp(sub(get(from), top));
      const flip = exp(sub(get(from + u), top));
      const set = exp(sub(get(from + 2 * u), top));
      const reset = exp(sub(get(from + 3 * u), top));
      const share = f32x4.div(ONE, add(add(keep, flip), add(set, reset)));
      const to = y + row + j;
      put(to, mul(keep, share), u - j);
      put(to + u, mul(flip, share), u - j);
      put(to + 2 * u, mul(set, share), u - j);
      put(to + 3 * u, mul(reset, share), u - j);
    }
  }
}

export function softmaxMapsGradient(dx: usize, dy: usize, y: usize, rows: usize, columns: usize): void {
  const u = columns;
  for (let row: usize = 0; row < rows * 4 * u; row += 4 * u) {
    for (let j: usize = 0; j < u; j += 16) {
      let mean = zero();
      for (let at = row + j; at < row + 4 * u; at += u) mean = add(mean, mul(get(dy + at), get(y + at)));
      for (let at = row + j; at < row + 4 * u; at += u) put(dx + at, mul(get(y + at), sub(get(dy + at), mean)), u - j);
    }
  }
}

/** Each bit doubles the numbers that are listed: a copy of them has that bit set. */
export function spellBits(y: usize, scores: usize, logits: usize, rows: usize, bits: usize): void {
  for (let i: usize = 0; i < rows; i++) {
    const row = y + (i << (bits + 2));
    let allZero = f64(load<f32>(scores + (i << 2)));
    for (let b: usize = 0; b < bits; b++) {
      const logit = load<f32>(logits + ((b * rows + i) << 2));
      allZero -= f64(max<f32>(logit, 0)) + log1p(f32x4.extract_lane(exp(f32x4.splat(-abs(logit))), 0));
    }
    store<f32>(row, f32(allZero));
    for (let b: usize = 0, half: usize = 4; b < bits; b++, half <<= 1) {
      const logit = v128.load32_splat(logits + ((b * rows + i) << 2));
      for (let j: usize = 0; j < half; j += 16) put(row + half + j, add(get(row + j), logit), half - j);
    }
  }
}

/** The reverse: each bit, from the highest, folds the numbers that have it onto those that do not. */
export function spellBitsGradient(
  dScores: usize,
  dLogits: usize,
  dy: usize,
  logits: usize,
  rows: usize,
  bits: usize,
): void {
  const width = usize(4) << bits;
  const folded = allocate(width);
  for (let i: usize = 0; i < rows; i++) {
    copyRow(folded, dy + i * width, width);
    for (let b = bits, half = width >> 1; b > 0; b--, half >>= 1) {
      let set = zero();
      for (let j: usize = 0; j < half; j += 16) set = add(set, within(get(folded + half + j), half - j));
      store<f32>(dLogits + (((b - 1) * rows + i) << 2), total(set));
      addRow(folded, folded + half, half);
    }
    store<f32>(dScores + (i << 2), load<f32>(folded));
  }
  for (let b: usize = 0; b < bits; b++) {
    for (let j: usize = 0; j < rows << 2; j += 16) {
      const at = ((b * rows) << 2) + j;
      put(dLogits + at, sub(get(dLogits + at), mul(get(dScores + j), sigmoid(get(logits + at)))), (rows << 2) - j);
    }
  }
  release(folded);
}
