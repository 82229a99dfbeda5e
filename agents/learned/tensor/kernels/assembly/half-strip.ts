// The fastest routine of the matrix product, where most of a recurrent network's time goes.
import { add, finish, mul } from './lanes';
import { STRIP } from './pack';

/** Sixteen columns of a strip, two rows at a time. `rows` is even, and `terms` a multiple of 4 above 0. */
export function halfStrip(
  out: usize,
  outStride: usize,
  first: usize,
  firstStride: usize,
  left: usize,
  leftStride: usize,
  strip: usize,
  rows: usize,
  terms: usize,
  rectify: bool,
): void {
  for (let i: usize = 0; i < rows; i += 2) {
    const source = first + i * firstStride;
    let a0 = v128.load(source, 0);
    let a1 = v128.load(source, 16);
    let a2 = v128.load(source, 32);
    let a3 = v128.load(source, 48);
    let b0 = v128.load(source + firstStride, 0);
    let b1 = v128.load(source + firstStride, 16);
    let b2 = v128.load(source + firstStride, 32);
    let b3 = v128.load(source + firstStride, 48);
    let a = left + i * leftStride;
    let b = a + leftStride;
    let row = strip;
    const end = row + terms * STRIP;
    do {
      let upper = v128.load32_splat(a, 0);
      let lower = v128.load32_splat(b, 0);
      let term = v128.load(row, 0);
      a0 = add(a0, mul(upper, term));
      b0 = add(b0, mul(lower, term));
      term = v128.load(row, 16);
      a1 = add(a1, mul(upper, term));
      b1 = add(b1, mul(lower, term));
      term = v128.load(row, 32);
      a2 = add(a2, mul(upper, term));
      b2 = add(b2, mul(lower, term));
      term = v128.load(row, 48);
      a3 = add(a3, mul(upper, term));
      b3 = add(b3, mul(lower, term));
      // Never true. Node 20 issues all the loads of a block first and runs out of registers; each of these ends one.
      if (row === 0) break;
      upper = v128.load32_splat(a, 4);
      lower = v128.load32_splat(b, 4);
      term = v128.load(row, 128);
      a0 = add(a0, mul(upper, term));
      b0 = add(b0, mul(lower, term));
      term = v128.load(row, 144);
      a1 = add(a1, mul(upper, term));
      b1 = add(b1, mul(lower, term));
      term = v128.load(row, 160);
      a2 = add(a2, mul(upper, term));
      b2 = add(b2, mul(lower, term));
      term = v128.load(row, 176);
      a3 = add(a3, mul(upper, term));
      b3 = add(b3, mul(lower, term));
      if (row === 1) break;
      upper = v128.load32_splat(a, 8);
      lower = v128.load32_splat(b, 8);
      term = v128.load(row, 256);
      a0 = add(a0, mul(upper, term));
      b0 = add(b0, mul(lower, term));
      term = v128.load(row, 272);
      a1 = add(a1, mul(upper, term));
      b1 = add(b1, mul(lower, term));
      term = v128.load(row, 288);
      a2 = add(a2, mul(upper, term));
      b2 = add(b2, mul(lower, term));
      term = v128.load(row, 304);
      a3 = add(a3, mul(upper, term));
      b3 = add(b3, mul(lower, term));
      if (row === 2) break;
      upper = v128.load32_splat(a, 12);
      lower = v128.load32_splat(b, 12);
      term = v128.load(row, 384);
      a0 = add(a0, mul(upper, term));
      b0 = add(b0, mul(lower, term));
      term = v128.load(row, 400);
      a1 = add(a1, mul(upper, term));
      b1 = add(b1, mul(lower, term));
      term = v128.load(row, 416);
      a2 = add(a2, mul(upper, term));
      b2 = add(b2, mul(lower, term));
      term = v128.load(row, 432);
      a3 = add(a3, mul(upper, term));
      b3 = add(b3, mul(lower, term));
      a += 16;
      b += 16;
      row += 4 * STRIP;
    } while (row < end);
    storeFour(out + i * outStride, a0, a1, a2, a3, rectify);
    storeFour(out + (i + 1) * outStride, b0, b1, b2, b3, rectify);
  }
}

// @inline
function storeFour(address: usize, s0: v128, s1: v128, s2: v128, s3: v128, rectify: bool): void {
  v128.store(address, finish(s0, rectify), 0);
  v128.store(address, finish(s1, rectify), 16);
  v128.store(address, finish(s2, rectify), 32);
  v128.store(address, finish(s3, rectify), 48);
}
