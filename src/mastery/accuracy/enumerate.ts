// Every board on which the agent can be to move, and its chance of winning from each start.

import type { FrameAgent } from '../../agent/agent.js';
import { type Board, isOver } from '../../game/board.js';
import type { FiniteFamily } from '../../game/family.js';
import { groupsOf } from '../../support/lists.js';
import { takesSeat, winnerOf } from '../items.js';
import { reach } from '../methods/exact/any-play.js';
import { chargeLargestStart, searchOf } from '../methods/exact/exact.js';
import type { Search } from '../methods/exact/states.js';
import type { Task } from '../task.js';
import { boardsAtOnce, type Tally, tallyBoards } from './tally.js';

const UNKNOWN = -1;

/** Every move lowers this: it takes a stone, or else makes one more heap of the same stones. */
const heightOf = (board: Board): number => board.reduce((sum, size) => sum + Math.max(2 * size - 1, 0), 0);

/**
 * The boards on which the agent can be to move, lowest first, so that each comes after all that it leads to.
 * Every board of any game has a number below `size`.
 */
function inOrder(search: Search): { order: number[]; size: number } {
  const states = reach(search);
  let size = 0;
  const ids: number[] = [];
  for (let state = 0; state < states.size; state++) {
    size = Math.max(size, states.board(state) + 1);
    if (states.toMove(state)) ids.push(states.board(state));
  }
  const height = (id: number) => heightOf(search.boards.unpack(id));
  const levels = groupsOf(ids, height).sort(([a], [b]) => height(a) - height(b));
  return { order: levels.flat(), size };
}

/**
 * Fills in `tally`, and gives `win`, which is null if the role can win no start. If it throws `OverBudget`, it has
 * asked the agent nothing.
 */
export async function enumerate(task: Task & { readonly agent: FrameAgent }, tally: Tally): Promise<number | null> {
  const { agent, solution, role } = task;
  const family = task.family as FiniteFamily;
  chargeLargestStart(task, family);
  const search = searchOf({ ...task, onProgress() {} }, task.budget, agent.name);
  const { boards, meter } = search;
  const { order, size } = inOrder(search);
  // What follows walks some of the same moves again, so it fits the budget too.
  meter.renew();

  // One move that does not win loses for certain, so a chance is a sum over the winning moves alone.
  const chances = new Float64Array(size).fill(UNKNOWN);
  /** The agent's chance once it has left the lost board `id`, against the reply that makes it least. */
  function chanceAfter(id: number): number {
    if (chances[id] !== UNKNOWN) return chances[id];
    const replies = boards.movesFrom(id);
    let least = 1;
    for (let i = 0; i < replies.count; i++) least = Math.min(least, chances[replies.boards.get(i)]);
    chances[id] = least;
    return least;
  }

  const batch = boardsAtOnce(family);
  const progress = { task: `${agent.name}: accuracy`, total: order.length };
  for (let done = 0; done < order.length; done += batch) {
    task.onProgress({ ...progress, done });
    const [ids, open]: [number[], Board[]] = [[], []];
    for (const id of order.slice(done, done + batch)) {
      const board = boards.unpack(id);
      if (!isOver(board, solution.rules)) {
        ids.push(id);
        open.push(board);
      } else if (solution.isWinning(board)) chances[id] = 1;
    }
    const winning = await tallyBoards(task, open, tally);
    for (const [i, id] of ids.entries()) {
      const board = open[i];
      if (!solution.isWinning(board)) continue;
      const chance = winning[i].reduce((sum, [move, p]) => sum + p * chanceAfter(boards.after(id, board, move)), 0);
      chances[id] = Math.min(chance, 1);
    }
  }
  task.onProgress({ ...progress, done: order.length });

  let [starts, won] = [0, 0];
  for (let i = 0; i < boards.starts; i++) {
    const id = boards.start(i);
    const winner = winnerOf(solution, boards.unpack(id));
    if (!takesSeat(role, winner)) continue;
    starts++;
    won += winner === 'first' ? chances[id] : chanceAfter(id);
  }
  return starts > 0 ? won / starts : null;
}
