import { applyMove, type Board, type Move, moveTo } from '../../../game/board.js';
import { type FiniteFamily, familySize } from '../../../game/family.js';
import type { Solution } from '../../../solution/solution.js';
import type { Meter } from '../../budget.js';
import { Ints } from '../../tables.js';

export type Boards = ReturnType<typeof packBoards>;

/** How boards are numbered. */
interface Packing {
  pack(board: Board): number;
  /** A fresh array. */
  unpack(id: number): number[];
  /** For the board `id`, a function from a move to the number of the board after it. */
  lowering(id: number, board: Board): (heap: number, to: number, rest?: number) => number;
}

/** The number of boards with no heap above that of `top`; Infinity if it is beyond counting. */
export const boardsUnder = (top: Board): number => top.reduce((count, size) => count * (size + 1), 1);

/** Starts from which every board of the family can be reached. */
export function topsOf(family: FiniteFamily): readonly Board[] {
  return family.kind === 'list' ? family.boards : [new Array(family.heaps).fill(2 ** family.bits - 1)];
}

/** The boards that a family leads to, each packed into one number. */
export function packBoards(family: FiniteFamily, solution: Solution, meter: Meter) {
  const { rules, winningIndex } = solution;
  const ceilings = new Map<number, Board>();
  for (const top of topsOf(family)) {
    ceilings.set(top.length, ceilings.get(top.length)?.map((size, heap) => Math.max(size, top[heap])) ?? top);
  }
  const room = [...ceilings.values()].reduce((count, ceiling) => count + boardsUnder(ceiling), 0);
  // A split leads out of the boards under a ceiling.
  const dense = room <= meter.states && !rules.splits;
  // The family of all boards takes its starts from the dense numbering.
  if (family.kind === 'all' && !dense) meter.keep(room);
  const digits = asDigits([...ceilings.values()]);
  const { pack, unpack, lowering } = dense ? digits : asTheyCome(meter);
  const { splits, endValue } = rules;
  const hasMove = (size: number) => rules.count(size) > 0;
  const moves = { count: 0, fromLost: false, boards: new Ints(), items: new Ints() };
  return {
    solution,
    starts: Number(familySize(family)),
    start: (index: number) =>
      family.kind === 'list' ? pack(family.boards[index]) : dense ? index : pack(digits.unpack(index)),
    unpack,
    /** `board` is `id` unpacked. */
    after: (id: number, board: Board, { heap, to, rest }: Move) => lowering(id, board)(heap, to, rest),
    /** For each move, the board after it, and 1 in `items` if that is winning and unfinished. The lists are reused. */
    movesFrom(id: number) {
      const board = unpack(id);
      const lower = lowering(id, board);
      const summary = solution.summaryOf(board);
      let count = 0;
      for (let heap = 0; heap < board.length; heap++) {
        const from = board[heap];
        const options = rules.count(from);
        let winning = winningIndex(summary, from);
        // A move that ends the game leaves no item, even where it loses.
        const mayEnd = endValue > 0 && count === 0 && options > 0 && board.findLastIndex(hasMove) === heap;
        for (let index = 0; index < options; index++, count++) {
          const to = rules.target(from, index);
          const rest = splits ? rules.rest(from, index) : 0;
          moves.boards.set(count, lower(heap, to, rest));
          moves.items.set(count, index === winning || (mayEnd && !hasMove(to) && !hasMove(rest)) ? 0 : 1);
          if (index === winning) winning = winningIndex(summary, from, index + 1);
        }
      }
      meter.work(board.length + count);
      moves.count = count;
      moves.fromLost = solution.isLost(summary);
      return moves;
    },
  };
}

/** Heaps are the digits of a mixed-radix number, so a move is one subtraction. Each length has a range of its own. */
function asDigits(ceilings: readonly Board[]): Packing {
  let next = 0;
  const ranges = ceilings.map((ceiling) => {
    const strides = [1];
    for (const size of ceiling) strides.push(strides[strides.length - 1] * (size + 1));
    next += strides[ceiling.length];
    return { ceiling, strides, offset: next - strides[ceiling.length] };
  });
  const byLength = new Map(ranges.map((range) => [range.ceiling.length, range]));
  function rangeOf(id: number) {
    let index = ranges.length - 1;
    while (ranges[index].offset > id) index--;
    return ranges[index];
  }
  return {
    pack(board) {
      const { strides, offset } = byLength.get(board.length) as (typeof ranges)[number];
      return board.reduce((id, size, heap) => id + size * strides[heap], offset);
    },
    unpack(id) {
      const { ceiling, offset } = rangeOf(id);
      const board = ceiling.slice();
      for (let heap = 0, rest = id - offset; heap < board.length; heap++) {
        const higher = (rest / (ceiling[heap] + 1)) | 0;
        board[heap] = rest - higher * (ceiling[heap] + 1);
        rest = higher;
      }
      return board;
    },
    lowering(id, board) {
      const { strides } = rangeOf(id);
      return (heap, to) => id - (board[heap] - to) * strides[heap];
    },
  };
}

/** Numbers boards as they are met, for families that reach a small part of the boards under their ceiling. */
function asTheyCome(meter: Meter): Packing {
  const ids = new Map<string, number>();
  const keys: string[] = [];
  function pack(board: Board): number {
    meter.work(30 + 4 * board.length);
    const key = board.join();
    const known = ids.get(key);
    if (known !== undefined) return known;
    meter.keepBytes(100 + key.length);
    ids.set(key, keys.length);
    return keys.push(key) - 1;
  }
  return {
    pack,
    unpack: (id) => keys[id].split(',').map(Number),
    lowering: (_id, board) => (heap, to, rest) => pack(applyMove(board, moveTo(heap, to, rest))),
  };
}
