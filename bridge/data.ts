// `dataset` and `solution` for Python.
import { actionOf, moveOn, restsOf } from '../src/game/board.js';
import { checkBoard } from '../src/game/notation.js';
import { loadRules } from '../src/io/rules.js';
import { Ints } from '../src/mastery/tables.js';
import { type DatasetOptions, drawBoards } from '../src/solution/dataset.js';
import { type Solution, solutionOf } from '../src/solution/solution.js';
import { grouped, InputError } from '../src/support/errors.js';
import type { Message } from './frames.js';
import type { Job } from './jobs.js';

const [MAX_CELLS, MAX_MASK] = [2 ** 27, 2 ** 32];

/** The boards, their summaries, whether each is winning, and the places in the mask that are set. */
export function dataset({ options: { family, ...options }, mask }: Job<DatasetOptions> & { mask: boolean }): Message {
  const drawn = drawBoards(family ?? {}, options);
  const { solution, count, heaps, bits } = drawn;
  const { rules, add, winningIndex } = solution;
  const actions = heaps * 2 ** bits * restsOf(bits, rules);
  if (count * heaps > MAX_CELLS)
    throw new InputError(`the boards are over the limit of ${grouped(MAX_CELLS)} heaps in all`);
  if (mask && count * actions > MAX_MASK)
    throw new InputError('the mask of moves is over the limit of 4 GB; pass moves=False');
  const [boards, summaries] = [new (bits > 8 ? Int32Array : Uint8Array)(count * heaps), new Uint32Array(count * heaps)];
  const [winning, places] = [new Uint8Array(count), new Ints()];
  let index = 0;
  for (const board of drawn.boards) {
    let summary = 0;
    for (let heap = 0, at = index * heaps; heap < heaps; heap++, at++) {
      boards[at] = board[heap] ?? 0;
      summaries[at] = summary = add(summary, boards[at]);
    }
    winning[index] = solution.isLost(summary) ? 0 : 1;
    for (let heap = 0; mask && heap < board.length; heap++) {
      for (let at = winningIndex(summary, board[heap]); at >= 0; at = winningIndex(summary, board[heap], at + 1)) {
        places.push(index * actions + actionOf(moveOn(board, heap, at, rules), bits, rules));
      }
    }
    index++;
  }
  const set = new Uint32Array(places.length).map((_, i) => places.get(i));
  const shape = [count, heaps, 2 ** bits, ...(rules.splits ? [restsOf(bits, rules)] : [])];
  return { value: { shape, set: set.length }, arrays: [boards, summaries, winning, set] };
}

const solutions = new Map<string, Solution>();

export async function solve([rules, given]: [string, unknown]): Promise<Message> {
  const solution = solutions.get(rules) ?? solutionOf(await loadRules(rules));
  solutions.set(rules, solution);
  const board = checkBoard(given);
  return { value: [solution.isWinning(board), solution.winningMoves(board).map((move) => Object.values(move))] };
}
