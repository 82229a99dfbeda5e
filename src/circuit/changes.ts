// The paper's bounded-change lemma: the difference of two nim-sums is shallow if few heaps differ.
import { and, type Circuit, circuit, type Formula, not, or, type Word, xor } from './formula.js';
import { boardOf, type Shape } from './moves.js';

/** The XOR of `flags`, of which at most `most` are set. Its depth grows with `most`, and not with the number of flags. */
export function boundedParity(flags: readonly Formula[], most: number): Formula {
  const atLeast: Formula[] = [];
  // After j rounds, a flag is still set only if j set flags come before it.
  for (
    let later = flags;
    atLeast.length < most;
    later = later.map((_, i, all) => and(flags[i], or(...all.slice(0, i))))
  ) {
    atLeast.push(or(...later));
  }
  return or(
    ...atLeast.flatMap((holds, j) => (j % 2 === 1 ? [] : [j + 1 < most ? and(holds, not(atLeast[j + 1])) : holds])),
  );
}

/** For each bit position, which heaps differ there. */
export const flips = (before: readonly Word[], after: readonly Word[]): Formula[][] =>
  after[0].map((_, k) => after.map((heap, i) => xor(before[i][k], heap[k])));

/** From the bits of two boards that differ in at most `changes` heaps to the XOR of their nim-sums. */
export function changeCircuit(shape: Shape, changes: number): Circuit {
  return circuit((word) =>
    flips(boardOf(shape, word), boardOf(shape, word)).map((flags) => boundedParity(flags, changes)),
  );
}
