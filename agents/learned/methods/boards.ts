import { applyMove, type Board, isOver, type Move, randomBoard } from '../../../src/game/board.js';
import type { Ruleset } from '../../../src/game/rules.js';
import { type Random, randomStream } from '../../../src/support/random.js';
import type { Rounded, Stage } from '../models/model.js';

/** A board with a move on it: uniform half the time, else mostly empty or of small heaps, which uniform draws miss. */
export function trainingBoard({ heaps, bits, largest = Infinity }: Stage, rules: Ruleset, random: Random): Board {
  const sizesOf = (width: number) => Math.min(largest + 1, 1 << width);
  for (;;) {
    // A misère move turns on whether a large heap stands alone, so these are one size, repeated, among 0s and 1s.
    if (rules.endValue > 0 && random.below(3) === 0) {
      const [size, share] = [random.below(sizesOf(bits)), random.next()];
      const board = randomBoard(heaps, 1, random).map((small) => (random.next() < share ? size : small));
      if (!isOver(board, rules)) return board;
    }
    const kind = random.below(4);
    const sizes = sizesOf(kind === 0 ? 1 + random.below(bits) : bits);
    const board: number[] = [];
    while (board.length < heaps) board.push(random.below(sizes));
    const share = random.next();
    for (let heap = 0; kind === 1 && heap < heaps; heap++) if (random.next() >= share) board[heap] = 0;
    if (!isOver(board, rules)) return board;
  }
}

/** The least heap that has a move. */
export function leastSize(rules: Ruleset): number {
  let size = 1;
  while (rules.count(size) === 0) size++;
  return size;
}

/** The boards on which someone is to move, as `choose` plays both sides from `start` to the end. */
export function playOut(start: Board, choose: (board: Board) => Move | null): Board[] {
  const boards: Board[] = [];
  for (let [board, move] = [start, choose(start)]; move; move = choose(board)) {
    boards.push(board);
    board = applyMove(board, move);
  }
  return boards;
}

/** The boards that take a rounded model's transitions, in shuffled batches of one heap count each. */
export function tuningBatches(model: Rounded, rules: Ruleset, batch: number): Board[][] {
  const random = randomStream(0, 'tuning');
  const [open, batches]: Board[][][] = [[], []];
  for (const board of random.shuffle((model.transitions?.() ?? []).filter((board) => !isOver(board, rules)))) {
    if ((open[board.length]?.length ?? batch) === batch) {
      open[board.length] = [];
      batches.push(open[board.length]);
    }
    open[board.length].push(board);
  }
  return random.shuffle(batches);
}
