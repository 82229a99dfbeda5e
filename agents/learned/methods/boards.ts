import { applyMove, type Board, isEmpty, type Move } from '../../../src/game/board.js';
import { randomBoard } from '../../../src/game/draw.js';
import type { Random } from '../../../src/support/random.js';

/** A board with a stone on it: uniform half the time, else mostly empty or of small heaps, which uniform draws miss. */
export function trainingBoard(heaps: number, bits: number, random: Random): Board {
  for (;;) {
    const kind = random.below(4);
    const drawn = randomBoard(heaps, kind === 0 ? 1 + random.below(bits) : bits, random);
    const share = random.next();
    const board = kind === 1 ? drawn.map((size) => (random.next() < share ? size : 0)) : drawn;
    if (!isEmpty(board)) return board;
  }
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
