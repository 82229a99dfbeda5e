import type { Random } from '../support/random.js';
import { remembered } from '../support/remembered.js';
import { checkRules, nim, type RulesSpec } from './rules.js';
import { type Board, MAX_BITS, type Move, optionsOf, type Ruleset } from './ruleset.js';

export { type Board, MAX_BITS, type Move };

/** The boards of a game so far, oldest first. */
export type History = readonly Board[];

export const MAX_HEAPS = 100_000;

/** The move that leaves these two sizes, written in the one way: the larger first, and no `rest` of 0. */
export function moveTo(heap: number, to: number, rest = 0): Move {
  if (rest > to && to >= 0) return moveTo(heap, rest, to);
  return rest === 0 ? { heap, to } : { heap, to, rest };
}

/** Move number `index` of one heap. */
export function moveOn(board: Board, heap: number, index: number, rules: Ruleset): Move {
  return moveTo(heap, rules.target(board[heap], index), rules.rest(board[heap], index));
}

/** Takes any value, because agents are not trusted to return a well-formed move. */
export function isLegal(board: Board, move: unknown, spec: RulesSpec = nim): move is Move {
  if (typeof move !== 'object' || move === null) return false;
  const { heap, to, rest = 0 } = move as Move;
  if (!Number.isInteger(heap) || !Number.isInteger(to) || !Number.isInteger(rest)) return false;
  if (!(heap >= 0 && heap < board.length && to >= 0 && rest >= 0)) return false;
  return checkRules(spec).allows(board[heap], Math.max(to, rest), Math.min(to, rest));
}

/** Every legal move, by rising action number. */
export function legalMoves(board: Board, spec: RulesSpec = nim): Move[] {
  const rules = checkRules(spec);
  const moves: Move[] = [];
  for (let heap = 0; heap < board.length; heap++) {
    const count = rules.count(board[heap]);
    for (let index = 0; index < count; index++) moves.push(moveOn(board, heap, index, rules));
  }
  return moves;
}

/** The length of `legalMoves`, without the list. */
export function countMoves(board: Board, rules: Ruleset): number {
  let count = 0;
  for (let heap = 0; heap < board.length; heap++) count += rules.count(board[heap]);
  return count;
}

/** Entry `index` of `legalMoves`, without the list, so a heap of 2^30 stones costs no more than a heap of one. */
export function moveAt(board: Board, index: number, rules: Ruleset): Move {
  let [heap, left] = [0, index];
  while (left >= rules.count(board[heap])) left -= rules.count(board[heap++]);
  return moveOn(board, heap, left, rules);
}

/** Whether no move is left. The game is then worth `rules.endValue` to the player to move. */
export function isOver(board: Board, rules: Ruleset): boolean {
  return board.every((size) => rules.count(size) === 0);
}

/** Makes a move on `board` itself. Gives the place that its `rest` took, or -1. */
export function applyInPlace(board: number[], heap: number, to: number, rest = 0): number {
  board[heap] = Math.max(to, rest);
  if (rest === 0 || to === 0) return -1;
  const empty = board.indexOf(0);
  const place = empty < 0 ? board.length : empty;
  board[place] = Math.min(to, rest);
  return place;
}

export function applyMove(board: Board, { heap, to, rest }: Move): Board {
  const after = board.slice();
  applyInPlace(after, heap, to, rest);
  return after;
}

export const sameBoard = (a: Board, b: Board): boolean => a.length === b.length && a.every((size, i) => size === b[i]);

/** The move that leads from `before` to `after`, or null if no single move of any game does. */
export function moveBetween(before: Board, after: Board): Move | null {
  const heap = before.findIndex((size, i) => after[i] < size);
  const move = moveTo(
    heap,
    after[heap],
    after.find((size, i) => size > (before[i] ?? 0)),
  );
  const fits = heap >= 0 && move.to + (move.rest ?? 0) <= before[heap];
  return fits && sameBoard(applyMove(before, move), after) ? move : null;
}

/** For the sizes so far, the most heaps that play can make of one. */
const piecesOf = remembered((_: Ruleset) => [0], new WeakMap());

/** The length of the longest board that play can reach. A heap of over 8 bits is taken to fall into single stones. */
export function mostHeapsFrom(board: Board, rules: Ruleset): number {
  if (!rules.splits) return board.length;
  const known = piecesOf(rules);
  function pieces(size: number): number {
    for (let from = known.length; from <= size; from++) {
      known.push(optionsOf(rules, from).reduce((most, [to, rest]) => Math.max(most, known[to] + known[rest]), 1));
    }
    return known[size];
  }
  return Math.max(board.length, stones(board.map((size) => (size < 2 ** 8 ? pieces(size) : size))));
}

export const largestHeap = (board: Board): number => board.reduce((a, b) => Math.max(a, b), 0);

export function isEmpty(board: Board): boolean {
  return board.every((size) => size === 0);
}

export function stones(board: Board): number {
  return board.reduce((sum, size) => sum + size, 0);
}

/** The number of binary digits in `value`: 0 for 0, 3 for 4 to 7. */
export function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}

/** The least width, at least 1, that holds every heap. */
export function bitsFor(board: Board): number {
  return bitLength(board.reduce((all, size) => all | size, 1));
}

/** How many values of `rest` an action number has room for. The smaller part of a heap has one bit less. */
export const restsOf = (bits: number, rules: Ruleset): number => (rules.splits ? 1 << (bits - 1) : 1);

export function actionOf(move: Move, bits: number, rules: RulesSpec = nim): number {
  const [action, rests] = [move.heap * (1 << bits) + move.to, restsOf(bits, checkRules(rules))];
  return rests > 1 ? action * rests + (move.rest ?? 0) : action;
}

export function moveOf(action: number, bits: number, rules: RulesSpec = nim): Move {
  const rests = restsOf(bits, checkRules(rules));
  const [place, rest] = rests > 1 ? [Math.floor(action / rests), action % rests] : [action, 0];
  return moveTo(Math.floor(place / (1 << bits)), place % (1 << bits), rest);
}

/** Uniform on all boards of this shape. */
export function randomBoard(heaps: number, bits: number, random: Random): Board {
  const board = new Array<number>(heaps);
  for (let heap = 0; heap < heaps; heap++) board[heap] = random.below(1 << bits);
  return board;
}

/** Uniform on the legal moves; null if there is none. */
export function randomMove(board: Board, random: Random, spec: RulesSpec = nim): Move | null {
  const rules = checkRules(spec);
  const count = countMoves(board, rules);
  return count === 0 ? null : moveAt(board, random.below(count), rules);
}
