// Bouton's theorem, for NIM and for misère NIM.
import type { Board } from '../game/board.js';
import type { Fold, Searches } from './fold.js';

export function nimSum(board: Board): number {
  let sum = 0;
  for (let heap = 0; heap < board.length; heap++) sum ^= board[heap];
  return sum;
}

/** In both games just one size of a heap, `lostSize`, makes the board lost, and a move's number is the size it leaves. */
function bouton(
  { add, isLost }: Pick<Fold, 'add' | 'isLost'>,
  lostSize: (summary: number, from: number) => number,
): Fold & Searches {
  return {
    add,
    isLost,
    wins: (summary, from, to) => to === lostSize(summary, from),
    winningIndex(summary, from, least = 0) {
      const to = lostSize(summary, from);
      return to >= least && to < from ? to : -1;
    },
    lostSizes: (summary, top) => ({ count: lostSize(summary, 0) <= top ? 1 : 0, at: () => lostSize(summary, 0) }),
    mostLostSizes: () => 1,
    largestLostSize: (size) => 2 ** (32 - Math.clz32(size | lostSize(0, 0))) - 1,
    standIn: (heaps, top) => (nimSum(heaps) <= top ? nimSum(heaps) : -1),
    census(heaps, bits, unreached) {
      const full = BigInt(heaps) * BigInt(2 ** bits - 1);
      // The full board is the one that no move leads to.
      if (unreached) {
        const lost = isLost(new Array(2 - (heaps % 2)).fill(2 ** bits - 1).reduce(add, 0)) ? 1n : 0n;
        return { boards: 1n, lost, open: 1n - lost, moves: heaps === 1 ? 0n : lost * full };
      }
      // Any sizes of the other heaps leave one size of the last. From two heaps on, lost boards are on average half full.
      const [boards, lost] = [1n << BigInt(heaps * bits), 1n << BigInt((heaps - 1) * bits)];
      // Under misère the empty board is winning, and a move from a single stone leads to it.
      const ended = isLost(0) ? 0n : 1n;
      const moves = heaps === 1 ? 0n : (lost * full) / 2n - ended * BigInt(heaps);
      return { boards, lost, open: boards - lost - ended, moves };
    },
  };
}

/** The summary is the nim-sum. */
export const NIM = {
  ...bouton({ add: (sum, size) => sum ^ size, isLost: (sum) => sum === 0 }, (sum, from) => sum ^ from),
  summaryOf: nimSum,
  summaryName: 'nim-sum',
  byColumns: true,
};

/** The summary is 4 times the nim-sum, plus the number of heaps above 1, stopped at 2. */
export const MISERE = bouton(
  {
    add: (summary, size) => ((summary >>> 2) ^ size) * 4 + Math.min((summary & 3) + (size > 1 ? 1 : 0), 2),
    isLost: (summary) => summary >>> 2 === ((summary & 3) === 0 ? 1 : 0),
  },
  // Beside heaps of at most 1 it must leave nim-sum 1, and otherwise 0.
  (summary, from) => (summary >>> 2) ^ from ^ ((summary & 3) === (from > 1 ? 1 : 0) ? 1 : 0),
);
