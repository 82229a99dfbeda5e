// The layouts that the matrix product reads.
import { allocate } from './host';
import { get, put, within, zero } from './lanes';

/** The width of a strip: 32 floats, whose sums fill eight registers. */
export const STRIP: usize = 128;

/** For each set of non-zero lanes, the shuffle that moves them to the front, and their offsets in a strip. */
let shuffles: usize = 0;

export function preparePack(): void {
  shuffles = allocate(16 * 32);
  for (let set: usize = 0; set < 16; set++) {
    let entry = shuffles + set * 32;
    for (let lane: usize = 0; lane < 4; lane++) {
      if (((set >> lane) & 1) === 0) continue;
      store<u32>(entry, 0x03020100 + u32(lane) * 0x04040404);
      store<u32>(entry, u32(lane * STRIP), 16);
      entry += 4;
    }
  }
}

export function allocateStrips(depth: usize, width: usize): usize {
  return allocate(depth * ((width + STRIP - 1) & ~(STRIP - 1)));
}

/** Cuts `depth` rows into strips, each stored whole, so that a strip stays in the first-level cache. */
export function pack(to: usize, from: usize, stride: usize, depth: usize, width: usize): void {
  for (let k: usize = 0; k < depth; k++) {
    for (let j: usize = 0; j < width; j += STRIP) {
      const source = from + k * stride + j;
      const target = to + j * depth + k * STRIP;
      const room = width - j;
      if (room >= STRIP) for (let i: usize = 0; i < STRIP; i += 16) v128.store(target + i, get(source + i));
      else {
        for (let i: usize = 0; i < STRIP; i += 16) {
          v128.store(target + i, i < room ? within(get(source + i), room - i) : zero());
        }
      }
    }
  }
}

/** `pack` for a matrix that is stored as its transpose. */
export function packTransposed(to: usize, from: usize, stride: usize, depth: usize, width: usize): void {
  for (let j: usize = 0; j < width; j += STRIP) {
    if (width - j < STRIP) memory.fill(to + j * depth, 0, depth * STRIP);
    transpose(to + j * depth, STRIP, from + (j >> 2) * stride, stride, min(STRIP, width - j) >> 2, depth);
  }
}

/** `from` has `rows` rows of `columns` floats. */
export function transpose(to: usize, toStride: usize, from: usize, stride: usize, rows: usize, columns: usize): void {
  for (let i: usize = 0; i < rows; i += 4) {
    const room = (rows - i) << 2;
    const row0 = from + i * stride;
    const row1 = room > 4 ? row0 + stride : row0;
    const row2 = room > 8 ? row1 + stride : row0;
    const row3 = room > 12 ? row2 + stride : row0;
    let target = to + (i << 2);
    for (let j: usize = 0; j < columns; j += 4) {
      const a = get(row0 + (j << 2));
      const b = get(row1 + (j << 2));
      const c = get(row2 + (j << 2));
      const d = get(row3 + (j << 2));
      const abLow = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
      const cdLow = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
      const abHigh = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
      const cdHigh = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
      put(target, v128.shuffle<f64>(abLow, cdLow, 0, 2), room);
      if (j + 1 < columns) put(target + toStride, v128.shuffle<f64>(abLow, cdLow, 1, 3), room);
      if (j + 2 < columns) put(target + 2 * toStride, v128.shuffle<f64>(abHigh, cdHigh, 0, 2), room);
      if (j + 3 < columns) put(target + 3 * toStride, v128.shuffle<f64>(abHigh, cdHigh, 1, 3), room);
      target += 4 * toStride;
    }
  }
}

/**
 * Lists the non-zero entries of a row at `to`, and `gap` bytes further on the offset in a strip of the row that
 * each one multiplies. Returns the end of the list, and may write 16 bytes past it.
 */
// @inline
export function listNonZero(to: usize, gap: usize, row: usize, width: usize): usize {
  const table = shuffles;
  const stride = i32x4.splat(i32(4 * STRIP));
  let offset = zero();
  let end = to;
  for (let j: usize = 0; j < width; j += 16) {
    const values = within(get(row + j), width - j);
    const set = i32x4.bitmask(f32x4.ne(values, zero()));
    const entry = table + (usize(set) << 5);
    v128.store(end, i8x16.swizzle(values, get(entry)));
    v128.store(end + gap, i32x4.add(offset, v128.load(entry, 16)));
    end += usize(popcnt(set)) << 2;
    offset = i32x4.add(offset, stride);
  }
  return end;
}
