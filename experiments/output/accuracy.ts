// The level of chance, which every figure of accuracy marks.

import { type Board, countMoves, randomBoard } from '../../src/game/board.js';
import type { RulesRecord } from '../../src/game/rules.js';
import { solutionOf } from '../../src/solution/solution.js';
import { randomStream } from '../../src/support/random.js';
import { remembered } from '../../src/support/remembered.js';

/** The heaps that are drawn for one estimate. A long board varies less, so fewer of them do. */
const DRAWN_HEAPS = 10_000;

type Shape = { heaps: number; bits: number; rules?: RulesRecord };

/** Every agent in every figure asks about the same few shapes. */
const known = remembered((key: string) => {
  const { heaps, bits, rules }: Shape = JSON.parse(key);
  const random = randomStream(0, `chance/${heaps}/${bits}`);
  const length = Math.max(20, Math.floor(DRAWN_HEAPS / heaps));
  const boards = Array.from({ length }, () => randomBoard(heaps, bits, random));
  return chanceOn(boards, bits, rules);
});

/**
 * The chance that a uniform legal move wins, on a uniform winning board: exact on each board, and a mean over a
 * fixed sample of boards. Null if the sample holds no winning move.
 */
export const chanceRate = (shape: Shape): number | null => known(JSON.stringify(shape));

/** The same, as a mean over the winning boards among these. */
export function chanceOn(boards: readonly Board[], bits: number, rules?: RulesRecord): number | null {
  const solution = solutionOf(rules, bits);
  const shares = boards
    .map((board) => solution.winningMoves(board).length / countMoves(board, solution.rules))
    .filter((share) => share > 0);
  return shares.length === 0 ? null : shares.reduce((sum, share) => sum + share) / shares.length;
}
