// How each game is won: the choice of its fold, and what follows from a fold for whole boards.
import { type Board, isLegal, isOver, largestHeap, type Move, moveOn } from '../game/board.js';
import { upTo } from '../game/paths.js';
import {
  checkRules,
  checkTabular,
  misere,
  nim,
  optionsOf,
  type Ruleset,
  type RulesSpec,
  rulesName,
} from '../game/rules.js';
import { listedSizes, MAX_SIZE } from '../game/ruleset.js';
import { grouped, InputError } from '../support/errors.js';
import { remembered } from '../support/remembered.js';
import type { Fold, Searches } from './fold.js';
import { misereFold } from './misere-fold.js';
import { MISERE, NIM, nimSum } from './nim.js';
import { misereQuotients } from './quotient.js';
import { grundyFold } from './sprague-grundy.js';

export { type Fold, nimSum };

export interface Solution extends Fold, Searches {
  readonly rules: Ruleset;
  /** What people call the summary, where it is a number that they can work out, and that is 0 on the lost boards. */
  readonly summaryName?: string;
  /** Whether a move wins exactly when it leaves every column of bits even, as the proofs for every width assume. */
  readonly byColumns?: boolean;
  /** The largest size that summaries hold for. What is asked about whole boards holds for any size. */
  readonly top: number;
  summaryOf(board: Board): number;
  /** Whether the player to move can force a win. Under misère that includes the finished game. */
  isWinning(board: Board): boolean;
  /** Whether the player to move has a winning move to find. */
  isItem(board: Board): boolean;
  /** Whether `move` is legal and leaves a lost board. It takes any value. */
  isWinningMove(board: Board, move: unknown): boolean;
  /** By rising action number. */
  winningMoves(board: Board): Move[];
  /** The first winning move, or else the last move of the first heap that has one; null when the game is over. */
  optimalMove(board: Board): Move | null;
}

/** The games that have a theory of their own. */
const FOLDS = new Map<Ruleset, Fold>([
  [nim, NIM],
  [misere, MISERE],
]);

function searches(rules: Ruleset, { add, isLost, wins }: Fold): Searches {
  return {
    winningIndex(summary, from, least = 0) {
      for (let index = least, count = rules.count(from); index < count; index++) {
        if (wins(summary, from, rules.target(from, index), rules.rest(from, index))) return index;
      }
      return -1;
    },
    lostSizes: (summary, top) => listedSizes(upTo(top).filter((size) => isLost(add(summary, size)))),
    mostLostSizes: (top) => top + 1,
    largestLostSize: () => Number.POSITIVE_INFINITY,
    standIn: () => -1,
    census: () => undefined,
  };
}

const MAX_LISTED_MOVES = 200_000;

function solve(rules: Ruleset, fold: Fold, top = MAX_SIZE): Solution {
  const own = { ...searches(rules, fold), summaryOf: (board: Board) => board.reduce(fold.add, 0), ...fold };
  const { summaryOf, isLost, wins, winningIndex } = own;
  return {
    ...own,
    rules,
    top,
    isWinning: (board) => !isLost(summaryOf(board)),
    isItem: (board) => !isLost(summaryOf(board)) && !isOver(board, rules),
    isWinningMove(board, move) {
      if (!isLegal(board, move, rules)) return false;
      const { heap, to, rest = 0 } = move;
      return wins(summaryOf(board), board[heap], Math.max(to, rest), Math.min(to, rest));
    },
    winningMoves(board) {
      const summary = summaryOf(board);
      const moves: Move[] = [];
      for (const [heap, from] of board.entries()) {
        for (let at = winningIndex(summary, from); at >= 0; at = winningIndex(summary, from, at + 1)) {
          if (moves.push(moveOn(board, heap, at, rules)) <= MAX_LISTED_MOVES) continue;
          throw new InputError(`the board has more winning moves than the limit of ${grouped(MAX_LISTED_MOVES)}`);
        }
      }
      return moves;
    },
    optimalMove(board) {
      const summary = summaryOf(board);
      for (let heap = 0; heap < board.length; heap++) {
        const index = winningIndex(summary, board[heap]);
        if (index >= 0) return moveOn(board, heap, index, rules);
      }
      return fallback(board, rules);
    },
  };
}

/** Under misère a game's summaries depend on its largest size, so there is a solution for each. */
function byQuotients(rules: Ruleset): (top: number) => Solution {
  const quotients = misereQuotients((size) => optionsOf(rules, size), rulesName(rules));
  const within = remembered((top: number) => solve(rules, misereFold(quotients(top)), top));
  return remembered((top: number) => {
    const on = (board: Board) => within(Math.max(top, largestHeap(board)));
    return {
      ...within(top),
      isWinning: (board) => on(board).isWinning(board),
      isItem: (board) => on(board).isItem(board),
      isWinningMove: (board, move) => on(board).isWinningMove(board, move),
      winningMoves: (board) => on(board).winningMoves(board),
      optimalMove: (board) => on(board).optimalMove(board),
    };
  });
}

const solverOf = remembered((rules: Ruleset): ((top: number) => Solution) => {
  if (rules.endValue > 0 && !FOLDS.has(rules)) return byQuotients(rules);
  const solution = solve(rules, FOLDS.get(rules) ?? grundyFold(rules));
  return () => solution;
}, new WeakMap());

/** The solution of a game on heaps of `bits` bits, or up to the size `top`. One that is out of reach is refused at once. */
export function solutionOf(spec: RulesSpec = nim, bits = 1, top = 2 ** bits - 1): Solution {
  const rules = checkRules(spec);
  checkTabular(rules, bits);
  const solution = solverOf(rules)(top);
  solution.add(0, top);
  return solution;
}

/** The last move, which leaves the most, of the first heap that has a move; null if none has. */
export function fallback(board: Board, rules: Ruleset = nim): Move | null {
  const heap = board.findIndex((size) => rules.count(size) > 0);
  return heap < 0 ? null : moveOn(board, heap, rules.count(board[heap]) - 1, rules);
}

// The rest is ordinary NIM alone, as the paper's controllers play it.

const bouton = solutionOf(nim);
export const { isWinning, isWinningMove } = bouton;
/** The moves that leave nim-sum 0, by rising action number. */
export const winningMoves: Solution['winningMoves'] = bouton.winningMoves;
/** The first of those, or else one stone from the first heap that has one; null on an empty board. */
export const optimalMove: Solution['optimalMove'] = bouton.optimalMove;

/** Sets the first heap x with `(x ^ d) < x` to `x ^ d`; null if there is none. */
export function cancel(board: Board, d: number): Move | null {
  const heap = board.findIndex((size) => (size ^ d) < size);
  return heap < 0 ? null : { heap, to: board[heap] ^ d };
}

export function cancelOrFallback(board: Board, d: number): Move | null {
  return cancel(board, d) ?? fallback(board);
}
