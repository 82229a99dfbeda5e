import type { Random } from '../support/random.js';
import { type Board, countMoves, type Move, moveAt } from './board.js';
import { checkRules, nim, type RulesSpec } from './rules.js';

/** Uniform on all boards of this shape. */
export function randomBoard(heaps: number, bits: number, random: Random): Board {
  const board = new Array<number>(heaps);
  for (let heap = 0; heap < heaps; heap++) board[heap] = random.below(2 ** bits);
  return board;
}

/** Uniform on the legal moves; null if there is none. */
export function randomMove(board: Board, random: Random, spec: RulesSpec = nim): Move | null {
  const rules = checkRules(spec);
  const count = countMoves(board, rules);
  return count === 0 ? null : moveAt(board, random.below(count), rules);
}
