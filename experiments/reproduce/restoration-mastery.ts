// What the paper does not measure: how its networks do in play, away from the examples that its teacher makes.
import type { Agent } from '../../src/agent/agent.js';
import { decideAll } from '../../src/agent/decide.js';
import { applyMove, type History, randomBoard, randomMove } from '../../src/game/board.js';
import { isWinningMove, nimSum } from '../../src/solution/solution.js';
import type { OnProgress } from '../../src/support/progress.js';
import { randomStream } from '../../src/support/random.js';
import { scorer } from '../score.js';

const BITS = 4;
const FULL = 2 ** BITS - 1;

/**
 * Errors after a uniform move from a uniform board of nim-sum 0, apart for the boards whose first heap is full. No
 * example starts from one of those: a full heap cancels any nim-sum, so the teacher's move always lowers it.
 */
export async function errorsByFirstHeap(agent: Agent, heaps: number, samples: number) {
  const random = randomStream(0, 'first heap');
  const histories: History[] = [];
  while (histories.length < samples) {
    const drawn = randomBoard(heaps, BITS, random);
    const board = drawn.with(0, drawn[0] ^ nimSum(drawn));
    const move = randomMove(board, random);
    if (move) histories.push([board, applyMove(board, move)]);
  }
  const moves = await decideAll(agent, histories);
  const counts = { full: { tested: 0, errors: 0 }, other: { tested: 0, errors: 0 } };
  for (const [i, [before, board]] of histories.entries()) {
    const count = before[0] === FULL ? counts.full : counts.other;
    count.tested++;
    if (!isWinningMove(board, moves[i])) count.errors++;
  }
  return counts;
}

export async function scoreInPlay(agent: Agent, heaps: number, samples?: number, onProgress?: OnProgress) {
  const [ask, family] = [scorer(agent, { onProgress }), { heaps, bits: BITS }];
  const both = await ask.mastery(family, { samples });
  // Only the second player's winning starts have nim-sum 0, from where restoration alone wins the game.
  // Restoration is asked too, for its witness: one that no sampled game meets may refute weak mastery as well.
  const { weak } = await ask.mastery(family, { samples, role: 'second', only: ['weak', 'restoration'] });
  return { ...both, weakAsSecond: weak, byFirstHeap: await errorsByFirstHeap(agent, heaps, samples ?? 50_000) };
}

export type InPlay = Awaited<ReturnType<typeof scoreInPlay>>;
