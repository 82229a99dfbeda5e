// How each game is won. Trainers that play themselves may not import this file, however indirectly.
import { grouped, InputError, quote } from '../support/errors.js';
import { type Board, bitLength, isLegal, type Move } from './board.js';
import { checkRules, checkTabular, MAX_BITS, nim, type Ruleset, type RulesSpec, targetsOf } from './rules.js';

/** Folds heaps into a summary, a whole number that is 0 for no heaps, and reads the game off that summary. */
export interface Fold {
  add(summary: number, size: number): number;
  /** Whether the player to move loses against best play. */
  isLost(summary: number): boolean;
  /** Whether lowering one heap of a board with this summary leaves a lost board. It does not ask if that is legal. */
  wins(summary: number, from: number, to: number): boolean;
  /** The least size to which a heap of that board can be lowered to leave it lost; -1 if there is none. */
  winningSize(summary: number, from: number): number;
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

/** Bouton's theorem. The summary is the nim-sum. */
const NIM: Fold = {
  add: (sum, size) => sum ^ size,
  isLost: (sum) => sum === 0,
  wins: (sum, from, to) => (from ^ to) === sum,
  winningSize: (sum, from) => ((from ^ sum) < from ? from ^ sum : -1),
};

/** The nim-sum of a misère summary. Its low two bits count the heaps above 1, stopping at 2. */
const sumOf = (summary: number): number => summary >>> 2;

/** The one size of this heap that would make the board lost, be it smaller or not. */
function misereSize(summary: number, from: number): number {
  const othersAreSmall = (summary & 3) === (from > 1 ? 1 : 0);
  return sumOf(summary) ^ from ^ (othersAreSmall ? 1 : 0);
}

const MISERE: Fold = {
  add: (summary, size) => (sumOf(summary) ^ size) * 4 + Math.min((summary & 3) + (size > 1 ? 1 : 0), 2),
  isLost: (summary) => sumOf(summary) === ((summary & 3) === 0 ? 1 : 0),
  wins: (summary, from, to) => to === misereSize(summary, from),
  winningSize: (summary, from) => (misereSize(summary, from) < from ? misereSize(summary, from) : -1),
};

/** The Sprague–Grundy theorem. The summary is the XOR of the heaps' Grundy values. */
function grundyFold(rules: Ruleset): Fold {
  const top = 2 ** MAX_BITS - 1;
  const most = rules.text === null ? 0 : rules.count(top);
  // Where a move takes any amount up to `most`, the values count up to `most` and start again.
  const cycles = most > 0 && rules.target(top, 0) === top - most;
  const value = cycles ? (size: number) => size % (most + 1) : grundyValues(rules);
  function winningSize(sum: number, from: number): number {
    const wanted = sum ^ value(from);
    if (cycles) {
      const to = from - value(from) + wanted - (wanted < value(from) ? 0 : most + 1);
      return sum !== 0 && wanted <= most && to >= 0 ? to : -1;
    }
    for (let index = 0, count = rules.count(from); index < count; index++) {
      if (value(rules.target(from, index)) === wanted) return rules.target(from, index);
    }
    return -1;
  }
  return {
    add: (sum, size) => sum ^ value(size),
    isLost: NIM.isLost,
    wins: (sum, from, to) => (value(from) ^ value(to)) === sum,
    winningSize,
  };
}

/** The most Grundy values of a subtraction game that are computed, and the most moves looked at in doing so. */
const [MAX_VALUES, MAX_LOOKS] = [2 ** 21, 2 ** 26];

/** The Grundy value of a size: the least that none of its moves leads to. Values are computed as far as is asked. */
function grundyValues(rules: Ruleset): (size: number) => number {
  const top = 2 ** MAX_BITS - 1;
  const amounts = rules.text === null ? null : targetsOf(rules, top).map((to) => top - to);
  const limit = amounts ? Math.min(MAX_VALUES, 2 ** Math.floor(Math.log2(MAX_LOOKS / amounts.length))) : 0;
  let [values, period] = [new Uint16Array(1), 0];
  function double(): void {
    const known = values.length;
    if (!amounts) checkTabular(rules, bitLength(known));
    else if (known >= limit) {
      throw new InputError(
        `rules ${quote(rules.name)} show no period within the limit of ${grouped(limit)} sizes, so their heaps may have at most ${Math.log2(limit)} bits`,
      );
    }
    const more = new Uint16Array(2 * known);
    more.set(values);
    const seenAt = new Int32Array(2 ** 13);
    for (let from = known; from < more.length; from++) {
      if (!amounts) for (const to of targetsOf(rules, from)) seenAt[more[to]] = from;
      else for (const amount of amounts) if (amount <= from) seenAt[more[from - amount]] = from;
      while (seenAt[more[from]] === from) more[from]++;
    }
    values = more;
    if (amounts) period = periodOf(values, amounts[0]);
  }
  return (size) => {
    while (size >= values.length && period === 0) double();
    return values[size < values.length ? size : values.length - period + ((size - values.length) % period)];
  };
}

/**
 * The distance back to an earlier copy of the last `window` values, or 0. Each value is a function of the `window`
 * before it, so one such copy proves that period for ever. This is Knuth, Morris and Pratt's search, from the end.
 */
function periodOf(values: Uint16Array, window: number): number {
  const reversed = values.toReversed();
  const border = new Int32Array(values.length);
  for (let i = 1, matched = 0; i < values.length; i++) {
    while (matched > 0 && reversed[i] !== reversed[matched]) matched = border[matched - 1];
    if (reversed[i] === reversed[matched]) matched++;
    if (matched === window) return i + 1 - window;
    border[i] = matched;
  }
  return 0;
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
        const least = fold.winningSize(summary, from);
        if (least < 0) continue;
        // Only among Grundy values can two sizes of one heap both win, and not where a move reaches each value once.
        const isOnly = fold === NIM || fold === MISERE || (rules.text !== null && rules.count(from) > 2 ** 12);
        const sizes = isOnly ? [least] : targetsOf(rules, from).filter((to) => fold.wins(summary, from, to));
        for (const to of sizes) moves.push({ heap, to });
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

export const { isWinning, isWinningMove, winningMoves, optimalMove } = solutionOf(nim);

/** Sets the first heap x with `(x ^ d) < x` to `x ^ d`; null if there is none. */
export function cancel(board: Board, d: number): Move | null {
  const heap = board.findIndex((size) => (size ^ d) < size);
  return heap < 0 ? null : { heap, to: board[heap] ^ d };
}

export function cancelOrFallback(board: Board, d: number): Move | null {
  return cancel(board, d) ?? fallback(board);
}
