// Sampled weak mastery: an item is a start, and it is tried in one game against each opponent.
import { type Board, type Move, moveOn, randomBoard, randomMove, stones } from '../../../game/board.js';
import { pathsOf } from '../../../game/paths.js';
import type { Ruleset } from '../../../game/rules.js';
import { findFrom, type Random } from '../../../support/random.js';
import { takesSeat, winnerOf } from '../../items.js';
import { playMatches } from '../../matches.js';
import { batchSize, type GameRecord } from '../../record.js';
import type { Task } from '../../task.js';
import { affordableTurns, decisionCost, matchCost } from './cost.js';
import { accepted, drawHeaps, typicalHeaps } from './draw.js';
import { madeLost } from './under.js';

type Opponent = (board: Board, random: Random, rules: Ruleset) => Move | null;

/** Plays on a random heap that has a move. Of its `count` moves, which take less and less, `choose` gives the index. */
const onSomeHeap =
  (choose: (count: number) => number): Opponent =>
  (board, random, rules) => {
    const heap = findFrom(board.length, random, (i) => rules.count(board[i]) > 0);
    return heap < 0 ? null : moveOn(board, heap, choose(rules.count(board[heap])), rules);
  };

/** One moves at random, one draws the game out by taking a stone or an eighth, and one races to the endgame. */
const OPPONENTS: readonly Opponent[] = [
  randomMove,
  onSomeHeap((count) => count - Math.max(1, count >> 3)),
  onSomeHeap(() => 0),
];

/** Draws uniformly from the starts that the role can win. */
export function startSampler({ solution, family, role }: Task): (random: Random) => Board {
  if (family.kind === 'list') {
    const starts = family.boards.filter((start) => takesSeat(role, winnerOf(solution, start)));
    return (random) => random.pick(starts);
  }
  return (random) => {
    const heaps = drawHeaps(family, random);
    return accepted(() => {
      const board = randomBoard(heaps, family.bits, random);
      if (role === 'second') return madeLost(solution, [...board], 0, 2 ** family.bits - 1, random);
      return takesSeat(role, winnerOf(solution, board)) ? board : null;
    });
  };
}

/** The work of one start if its games are played out. A heap lasts about as many turns as it has bits, or more where moves take little. */
export function startCost({ agent, solution, family }: Task): number {
  const heaps = typicalHeaps(family);
  const most = family.kind === 'list' ? family.boards.reduce((a, b) => Math.max(a, stones(b)), 0) : Number.MAX_VALUE;
  const turns = Math.max(family.bits, Math.min(64, pathsOf(solution.rules).fewestMoves(2 ** family.bits - 1) / 2));
  return OPPONENTS.length * matchCost(agent, heaps, Math.min(most, heaps * turns));
}

export interface Tried {
  /** One game for each item that failed. */
  readonly failures: GameRecord[];
  /** How many of the other items had a game that was stopped before its end. */
  readonly cut: number;
}

/** Plays each start against every opponent, stopping games that would cost more than `work` for a start. */
export async function tryStarts(task: Task, starts: readonly Board[], work: number, random: Random): Promise<Tried> {
  const { rules } = task.solution;
  const turns = affordableTurns(task.agent, typicalHeaps(task.family), Number(rules.splits), work / OPPONENTS.length);
  const matches = starts.flatMap((start) =>
    OPPONENTS.map((opponent) => ({ start, opponent: (board: Board) => opponent(board, random, rules) })),
  );
  const outcomes = await playMatches(task, matches, turns);
  const tried = { failures: [] as GameRecord[], cut: 0 };
  for (let first = 0; first < outcomes.length; first += OPPONENTS.length) {
    const games = outcomes.slice(first, first + OPPONENTS.length);
    const failures = games.flatMap((outcome) => outcome.failure?.game ?? []);
    if (failures.length > 0) tried.failures.push(failures.sort((a, b) => a.moves.length - b.moves.length)[0]);
    else if (games.some((outcome) => outcome.cut)) tried.cut++;
  }
  return tried;
}

/** How many starts are played side by side. */
export function startsAtOnce({ agent, family }: Task): number {
  return batchSize(OPPONENTS.length * decisionCost(agent, typicalHeaps(family), 8));
}
