import { indexBits } from '../../src/agent/bidder.js';
import type { Controller } from '../../src/agent/controller.js';
import { cancelOrFallback } from '../../src/solution/solution.js';

/**
 * The stored rows, in pages. A write copies one page and the list of pages; copying the whole board for each row
 * would make one decision on 100,000 heaps take minutes.
 */
type Pages = readonly (readonly number[])[];
const PAGE = 256;

function write(pages: Pages, index: number, row: number): Pages {
  const at = Math.floor(index / PAGE);
  const page = pages[at]?.slice() ?? [];
  page[index % PAGE] = row;
  const next = pages.slice();
  next[at] = page;
  return next;
}

const start = { board: [] as Pages, acc: 0, idx: 0 };

/** Reads each board once and keeps all of it, so its state grows with the heap count. */
export const boardStorageController: Controller<typeof start> = {
  name: 'board-storage',
  protocol: 'single',
  start,
  step({ board, acc, idx }, token) {
    if (token === 'RESET') return { state: start, output: null };
    if (token !== 'SEP')
      return { state: { board: write(board, idx, token), acc: acc ^ token, idx: idx + 1 }, output: null };
    return { state: { board, acc: 0, idx: 0 }, output: { summary: acc, move: cancelOrFallback(board.flat(), acc) } };
  },
  stateBits: (heaps, bits) => heaps * bits + bits + indexBits(heaps),
  registers: (state) => ({ ...state, board: state.board.flat() }),
};
