// The matrix product. Every entry is its first value plus its terms in order, whichever routine computes it, and
// a term of zero changes nothing. So a row's result does not depend on the rows around it.
import { allocate, release } from './host';
import { add, finish, get, mul, put } from './lanes';
import { allocateStrips, listNonZero, pack, STRIP, transpose } from './pack';

/** Rows of the left matrix taken at a time. */
export const ROWS: usize = 64;
/** Terms taken at a time: a strip of this depth is 32 KB. */
const DEPTH: usize = 256;
const LIST: usize = DEPTH * 4 + 16;
const GAP: usize = ROWS * LIST;

let lists: usize = 0;
let listEnds: usize = 0;
let turned: usize = 0;

export function prepareMatmul(): void {
  lists = allocate(2 * GAP);
  listEnds = allocate(ROWS * 4);
  turned = allocate(ROWS * LIST);
}

/**
 * `out = first + left · right`, then a ReLU if `rectify`. `right` is packed, with `depth` rows of `width` bytes.
 * `first` is a bias with a stride of 0, or `out` itself.
 */
export function multiply(
  out: usize,
  outStride: usize,
  first: usize,
  firstStride: usize,
  left: usize,
  leftStride: usize,
  right: usize,
  rows: usize,
  depth: usize,
  width: usize,
  rectify: bool,
): void {
  for (let i: usize = 0; i < rows; i += ROWS) {
    const count = min(ROWS, rows - i);
    const target = out + i * outStride;
    let k: usize = 0;
    do {
      const terms = min(DEPTH, depth - k);
      const block = left + i * leftStride + (k << 2);
      const source = k === 0 ? first + i * firstStride : target;
      const sourceStride = k === 0 ? firstStride : outStride;
      const last = rectify && k + terms === depth;
      let j: usize = 0;
      if (width >= STRIP && listIfSparse(block, leftStride, count, terms)) {
        for (; j + STRIP <= width; j += STRIP) {
          sparseStrip(target + j, outStride, source + j, sourceStride, right + j * depth + k * STRIP, count, last);
        }
      }
      for (; j < width; j += 32) {
        const panel = right + (j & ~(STRIP - 1)) * depth + k * STRIP + (j & (STRIP - 1));
        const room = width - j;
        densePanel(target + j, outStride, source + j, sourceStride, block, leftStride, panel, count, terms, room, last);
      }
      k += DEPTH;
    } while (k < depth);
  }
}

/** `out += leftᵀ · right`, for two unpacked matrices of `depth` rows. `out` has `rows` rows of `width` bytes. */
export function addTransposedProduct(
  out: usize,
  left: usize,
  leftStride: usize,
  right: usize,
  rightStride: usize,
  rows: usize,
  depth: usize,
  width: usize,
): void {
  const strips = allocateStrips(min(DEPTH, depth), width);
  for (let k: usize = 0; k < depth; k += DEPTH) {
    const terms = min(DEPTH, depth - k);
    pack(strips, right + k * rightStride, rightStride, terms, width);
    for (let i: usize = 0; i < rows; i += ROWS) {
      const count = min(ROWS, rows - i);
      const target = out + i * width;
      transpose(turned, LIST, left + k * leftStride + (i << 2), leftStride, terms, count);
      multiply(target, width, target, width, turned, LIST, strips, count, terms, width, false);
    }
  }
  release(strips);
}

/** Lists each row's non-zero entries, unless the first rows have so many that the dense routine is faster. */
function listIfSparse(block: usize, stride: usize, rows: usize, terms: usize): bool {
  let listed: usize = 0;
  for (let i: usize = 0; i < rows; i++) {
    const list = lists + i * LIST;
    const end = listNonZero(list, GAP, block + i * stride, terms << 2);
    store<usize>(listEnds + (i << 2), end);
    listed += (end - list) >> 2;
    if (i === 3 && listed > 3 * terms) return false;
  }
  return true;
}

/** One strip for each listed row. Bits and the outputs of a ReLU are mostly zeros, and those terms are skipped. */
function sparseStrip(
  out: usize,
  outStride: usize,
  first: usize,
  firstStride: usize,
  strip: usize,
  rows: usize,
  rectify: bool,
): void {
  for (let i: usize = 0; i < rows; i++) {
    const source = first + i * firstStride;
    let s0 = v128.load(source);
    let s1 = v128.load(source, 16);
    let s2 = v128.load(source, 32);
    let s3 = v128.load(source, 48);
    let s4 = v128.load(source, 64);
    let s5 = v128.load(source, 80);
    let s6 = v128.load(source, 96);
    let s7 = v128.load(source, 112);
    const end = load<usize>(listEnds + (i << 2));
    let entry = lists + i * LIST;
    if (entry < end) {
      do {
        const row = strip + load<usize>(entry, GAP);
        const factor = v128.load32_splat(entry);
        s0 = add(s0, mul(factor, v128.load(row)));
        s1 = add(s1, mul(factor, v128.load(row, 16)));
        s2 = add(s2, mul(factor, v128.load(row, 32)));
        s3 = add(s3, mul(factor, v128.load(row, 48)));
        // Never true. Node 20 issues all the loads of a block first and runs out of registers; this ends the block.
        if (row === 0) break;
        s4 = add(s4, mul(factor, v128.load(row, 64)));
        s5 = add(s5, mul(factor, v128.load(row, 80)));
        s6 = add(s6, mul(factor, v128.load(row, 96)));
        s7 = add(s7, mul(factor, v128.load(row, 112)));
        entry += 4;
      } while (entry < end);
    }
    const target = out + i * outStride;
    v128.store(target, finish(s0, rectify));
    v128.store(target, finish(s1, rectify), 16);
    v128.store(target, finish(s2, rectify), 32);
    v128.store(target, finish(s3, rectify), 48);
    v128.store(target, finish(s4, rectify), 64);
    v128.store(target, finish(s5, rectify), 80);
    v128.store(target, finish(s6, rectify), 96);
    v128.store(target, finish(s7, rectify), 112);
  }
}

// @inline
function putPair(address: usize, low: v128, high: v128, room: usize, rectify: bool): void {
  put(address, finish(low, rectify), room);
  if (room > 16) put(address + 16, finish(high, rectify), room - 16);
}

/** Eight columns, four rows at a time. Past the last row it repeats that row. */
function densePanel(
  out: usize,
  outStride: usize,
  first: usize,
  firstStride: usize,
  left: usize,
  leftStride: usize,
  panel: usize,
  rows: usize,
  terms: usize,
  room: usize,
  rectify: bool,
): void {
  const end = panel + terms * STRIP;
  for (let i0: usize = 0; i0 < rows; i0 += 4) {
    const i1 = min(i0 + 1, rows - 1);
    const i2 = min(i0 + 2, rows - 1);
    const i3 = min(i0 + 3, rows - 1);
    let low0 = get(first + i0 * firstStride);
    let low1 = get(first + i1 * firstStride);
    let low2 = get(first + i2 * firstStride);
    let low3 = get(first + i3 * firstStride);
    let high0 = get(first + i0 * firstStride + 16);
    let high1 = get(first + i1 * firstStride + 16);
    let high2 = get(first + i2 * firstStride + 16);
    let high3 = get(first + i3 * firstStride + 16);
    let a0 = left + i0 * leftStride;
    let a1 = left + i1 * leftStride;
    let a2 = left + i2 * leftStride;
    let a3 = left + i3 * leftStride;
    for (let row = panel; row < end; row += STRIP) {
      const low = v128.load(row);
      const high = v128.load(row, 16);
      let factor = v128.load32_splat(a0);
      low0 = add(low0, mul(factor, low));
      high0 = add(high0, mul(factor, high));
      factor = v128.load32_splat(a1);
      low1 = add(low1, mul(factor, low));
      high1 = add(high1, mul(factor, high));
      factor = v128.load32_splat(a2);
      low2 = add(low2, mul(factor, low));
      high2 = add(high2, mul(factor, high));
      factor = v128.load32_splat(a3);
      low3 = add(low3, mul(factor, low));
      high3 = add(high3, mul(factor, high));
      a0 += 4;
      a1 += 4;
      a2 += 4;
      a3 += 4;
    }
    putPair(out + i0 * outStride, low0, high0, room, rectify);
    putPair(out + i1 * outStride, low1, high1, room, rectify);
    putPair(out + i2 * outStride, low2, high2, room, rectify);
    putPair(out + i3 * outStride, low3, high3, room, rectify);
  }
}
