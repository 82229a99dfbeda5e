// Moves as bits: a validity bit, an r-bit heap index and a B-bit size. No move is all zeros.

import { indexBits } from '../agent/bidder.js';
import type { Move } from '../game/board.js';
import { and, type Formula, not, or, type Word } from './formula.js';
import { decrement, firstFlag, lowers, positionOf, select, xorWords } from './words.js';

/** The board size that a network is built for. */
export interface Shape {
  readonly heaps: number;
  readonly bits: number;
}

/** The next inputs of a circuit, as a word for each heap. */
export const boardOf = ({ heaps, bits }: Shape, word: (width: number) => Word): Word[] =>
  Array.from({ length: heaps }, () => word(bits));

export const moveBits = ({ heaps, bits }: Shape): number => 1 + indexBits(heaps) + bits;

/** The move that cancels `d` on `board`, or else the fallback. */
export function moveSelector(board: readonly Word[], d: Word): Word {
  return moveOrFallback(
    board,
    board.map((heap) => lowers(heap, d)),
    board.map((heap) => xorWords(heap, d)),
  );
}

/** Sets the first heap that qualifies to its entry of `sizes`, or else takes one stone from the first that has any. */
export function moveOrFallback(board: readonly Word[], qualifies: readonly Formula[], sizes: readonly Word[]): Word {
  const nonEmpty = board.map((heap) => or(...heap));
  const stuck = not(or(...qualifies));
  const first = firstFlag(qualifies);
  const falling = firstFlag(nonEmpty).map((flag) => and(stuck, flag));
  const size = select(
    ...sizes.map((to, i) => [first[i], to] as const),
    ...board.map((heap, i) => [falling[i], decrement(heap)] as const),
  );
  const chosen = board.map((_, i) => or(first[i], falling[i]));
  return [or(...nonEmpty), ...positionOf(chosen, indexBits(board.length)), ...size];
}

export type BitReader = ReturnType<typeof bitReader>;

/** Reads fields from the front of a vector of bits, each lowest bit first. */
export function bitReader(vector: ArrayLike<number>, start = 0) {
  let at = start;
  function number(width: number): number {
    let value = 0;
    for (let k = 0; k < width; k++) value |= vector[at++] << k;
    return value;
  }
  return {
    number,
    flag: () => number(1) === 1,
    move({ heaps, bits }: Shape): Move | null {
      const [valid, heap, to] = [number(1), number(indexBits(heaps)), number(bits)];
      return valid === 1 ? { heap, to } : null;
    },
  };
}

/** Writes `numbers` into `vector` from `start` on, `width` bits each, lowest first. */
export function writeBits(vector: Uint8Array | Float32Array, start: number, numbers: ArrayLike<number>, width: number) {
  for (let i = 0, at = start; i < numbers.length; i++) {
    for (let k = 0; k < width; k++) vector[at++] = (numbers[i] >>> k) & 1;
  }
}

/** `numbers` as bits, `width` each, lowest first. */
export const bitsOf = (numbers: readonly number[], width: number): number[] =>
  numbers.flatMap((number) => Array.from({ length: width }, (_, k) => (number >>> k) & 1));
