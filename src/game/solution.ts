// How each game is won. Trainers that play themselves may not import this file, however indirectly.

import { type Board, isLegal, type Move } from './board.js';
import { grundyOf } from './grundy.js';
import { checkRules, checkTabular, nim, type Ruleset, type RulesSpec, type Sizes } from './rules.js';

/** Folds heaps into a summary, a whole number that is 0 for no heaps, and reads the game off that summary. */
export interface Fold {
  add(summary: number, size: number): number;
  /** Whether the player to move loses against best play. */
  isLost(summary: number): boolean;
  /** Whether lowering one heap of a board with this summary leaves a lost board. It does not ask if that is legal. */
  wins(summary: number, from: number, to: number): boolean;
  /** The least size, from `least` up, to which a move can lower that heap and leave a lost board; -1 if there is none. */
  winningSize(summary: number, from: number, least?: number): number;
  /** The sizes up to `top` that would make the board lost in place of that heap, be they smaller or not. */
  lostSizes(summary: number, from: number, top: number): Sizes;
}

export interface Solution extends Fold {
  readonly rules: Ruleset;
  summaryOf(board: Board): number;
  /** Whether the player to move can force a win. Under misère that includes the finished game. */
  isWinning(board: Board): boolean;
  /** Whether `move` is legal and leaves a lost board. It takes any value. */
  isWinningMove(board: Board, move: unknown): boolean;
  /** By rising action number. */
  winningMoves(board: Board): Move[];
  /** The first winning move, or else the least take from the first heap that has a move; null when the game is over. */
  optimalMove(board: Board): Move | null;
}

/** A game in which just one size of a heap, `lostSize`, makes the board lost, and a move may take any amount. */
function oneSizeFold(fold: Pick<Fold, 'add' | 'isLost'>, lostSize: (summary: number, from: number) => number): Fold {
  return {
    ...fold,
    wins: (summary, from, to) => to === lostSize(summary, from),
    winningSize(summary, from, least = 0) {
      const to = lostSize(summary, from);
      return to >= least && to < from ? to : -1;
    },
    lostSizes: (summary, from, top) => ({
      count: lostSize(summary, from) <= top ? 1 : 0,
      at: () => lostSize(summary, from),
    }),
  };
}

/** Bouton's theorem. The summary is the nim-sum. */
const NIM = oneSizeFold({ add: (sum, size) => sum ^ size, isLost: (sum) => sum === 0 }, (sum, from) => sum ^ from);

/** The summary is 4 times the nim-sum, plus the number of heaps above 1, stopped at 2. */
const MISERE = oneSizeFold(
  {
    add: (summary, size) => ((summary >>> 2) ^ size) * 4 + Math.min((summary & 3) + (size > 1 ? 1 : 0), 2),
    isLost: (summary) => summary >>> 2 === ((summary & 3) === 0 ? 1 : 0),
  },
  // Beside heaps of at most 1 it must leave nim-sum 1, and otherwise 0.
  (summary, from) => (summary >>> 2) ^ from ^ ((summary & 3) === (from > 1 ? 1 : 0) ? 1 : 0),
);

/** A heap with more moves than this is searched by its Grundy value rather than move by move. */
const FEW_MOVES = 32;

/** The Sprague–Grundy theorem. The summary is the XOR of the heaps' Grundy values. */
function grundyFold(rules: Ruleset): Fold {
  const { value, sizesWith } = grundyOf(rules);
  return {
    add: (sum, size) => sum ^ value(size),
    isLost: NIM.isLost,
    wins: (sum, from, to) => (value(from) ^ value(to)) === sum,
    winningSize(sum, from, least = 0) {
      const [wanted, count] = [sum ^ value(from), rules.count(from)];
      if (count > FEW_MOVES) {
        const sizes = sizesWith(wanted, from - 1);
        const first = sizesWith(wanted, Math.max(least, rules.target(from, 0)) - 1).count;
        if (sizes.count - first < count) {
          for (let i = first; i < sizes.count; i++) if (rules.allows(from, sizes.at(i))) return sizes.at(i);
          return -1;
        }
      }
      for (let index = 0; index < count; index++) {
        const to = rules.target(from, index);
        if (to >= least && value(to) === wanted) return to;
      }
      return -1;
    },
    lostSizes: (sum, from, top) => sizesWith(sum ^ value(from), top),
  };
}

function solve(rules: Ruleset): Solution {
  const fold = rules === nim ? NIM : rules.misere ? MISERE : grundyFold(rules);
  const summaryOf = rules === nim ? nimSum : (board: Board) => board.reduce(fold.add, 0);
  return {
    ...fold,
    rules,
    summaryOf,
    isWinning: (board) => !fold.isLost(summaryOf(board)),
    isWinningMove: (board, move) =>
      isLegal(board, move, rules) && fold.wins(summaryOf(board), board[move.heap], move.to),
    winningMoves(board) {
      const summary = summaryOf(board);
      const moves: Move[] = [];
      for (const [heap, from] of board.entries()) {
        for (let to = fold.winningSize(summary, from); to >= 0; to = fold.winningSize(summary, from, to + 1)) {
          moves.push({ heap, to });
        }
      }
      return moves;
    },
    optimalMove(board) {
      const summary = summaryOf(board);
      for (let heap = 0; heap < board.length; heap++) {
        const to = fold.winningSize(summary, board[heap]);
        if (to >= 0) return { heap, to };
      }
      return fallback(board, rules);
    },
  };
}

const solved = new WeakMap<Ruleset, Solution>();

/** The solution of a game. Given `bits`, it refuses at once a width at which the game cannot be solved. */
export function solutionOf(spec: RulesSpec = nim, bits = 1): Solution {
  const rules = checkRules(spec, bits);
  if (rules.text === null) checkTabular(rules, bits);
  const solution = solved.get(rules) ?? solve(rules);
  solved.set(rules, solution);
  solution.add(0, 2 ** bits - 1);
  return solution;
}

/** Takes as little as the rules allow from the first heap that has a move; null if none has. */
export function fallback(board: Board, rules: Ruleset = nim): Move | null {
  const heap = board.findIndex((size) => rules.count(size) > 0);
  return heap < 0 ? null : { heap, to: rules.target(board[heap], rules.count(board[heap]) - 1) };
}

// The rest is ordinary NIM alone, as the paper's controllers play it.

export function nimSum(board: Board): number {
  let sum = 0;
  for (let heap = 0; heap < board.length; heap++) sum ^= board[heap];
  return sum;
}

const bouton = solutionOf(nim);
export const { isWinning, isWinningMove } = bouton;
/** The moves that leave nim-sum 0, by rising action number. */
export const winningMoves: (board: Board) => Move[] = bouton.winningMoves;
/** The first of those, or else one stone from the first heap that has one; null on an empty board. */
export const optimalMove: (board: Board) => Move | null = bouton.optimalMove;

/** Sets the first heap x with `(x ^ d) < x` to `x ^ d`; null if there is none. */
export function cancel(board: Board, d: number): Move | null {
  const heap = board.findIndex((size) => (size ^ d) < size);
  return heap < 0 ? null : { heap, to: board[heap] ^ d };
}

export function cancelOrFallback(board: Board, d: number): Move | null {
  return cancel(board, d) ?? fallback(board);
}
