// How a prover's word on strong mastery becomes a finding on each mastery that was asked about.
import type { Board } from '../../game/board.js';
import { parityOf } from '../../game/family.js';
import { randomStream } from '../../support/random.js';
import { countItems } from '../counts.js';
import { isStart, wouldRefute } from '../items.js';
import { type GameRecord, misplayed } from '../record.js';
import type { Mastery, Method } from '../result.js';
import { type Finding, type Findings, type Task, taskAt } from '../task.js';
import { leadUpTo, lostBefore } from './sampled/histories.js';

type Open = readonly Mastery[];

export const forEach = (open: Open, method: Method, finding: (name: Mastery) => Omit<Finding, 'method'>): Findings =>
  Object.fromEntries(open.map((name) => [name, { method, ...finding(name) }]));

/** Strong mastery implies the other two, so every item of each passes. */
export function provedAll({ solution, family, role, anyWidth }: Task, open: Open, found: Finding): Findings {
  return forEach(open, found.method, (name) => {
    const isCounted = family.kind === 'all' && !anyWidth;
    const total = isCounted ? countItems(solution, family.heaps, family.bits, role, name) : undefined;
    return { ...found, proved: true, counts: total === undefined ? undefined : { passed: total, total } };
  });
}

/** The findings if an agent that starts each decision afresh errs on one of `boards`, read at `bits`; else null. */
export async function refutedOn(task: Task, open: Open, method: Method, boards: Board[], bits: number, fewest = 0) {
  const narrow = task.anyWidth ? taskAt(task, bits) : task;
  const failures = await realFailures(narrow, boards, true);
  if (failures.length === 0) return null;
  return forEach(open, method, (mastery) => {
    const failure = failures.find((game) => wouldRefute(narrow, game, mastery));
    if (!failure) return { reasons: [{ kind: 'leftOpen', method, mastery }] };
    // The agent is known to be perfect on fewer heaps than `fewest`.
    const mayShrink = task.family.kind === 'any' && boards[0].length > fewest;
    return { failure, reasons: mayShrink ? [{ kind: 'notFewest' }] : [], ...(task.anyWidth && { bits }) };
  });
}

/** How many boards, and how many histories for each, are tried on an agent that carries state. */
const MAX_SUSPECTS = 32;
const HISTORIES = 200;
const MAX_CELLS = 1_000_000;

/** Legal games, shortest first, that end on the first of `suspects` on which the agent itself is seen to go wrong. */
export async function realFailures(task: Task, suspects: Board[], afresh: boolean): Promise<GameRecord[]> {
  const { solution, family, role, seed } = task;
  const { rules } = solution;
  const random = randomStream(seed, 'evaluation/automaton');
  const top = 2 ** family.bits - 1;
  for (const board of suspects.slice(0, MAX_SUSPECTS)) {
    const lost = lostBefore(solution, board, new Array(board.length).fill(top), random);
    const games: (GameRecord | null)[] = [];
    for (let i = 0; i < (afresh ? 1 : Math.min(HISTORIES, MAX_CELLS / board.length / 8)); i++) {
      const plies = i % 8;
      games.push(leadUpTo(rules, board, top, plies, parityOf(role, 0), random));
      // The same board as an item of restoration, if some move from a lost board leads to it.
      const before = lost && leadUpTo(rules, lost.board, top, plies, parityOf(role, 1), random);
      games.push(before && { start: before.start, moves: [...before.moves, lost.move] });
    }
    const legal = games
      .filter((game): game is GameRecord => game !== null && isStart(family, game.start))
      .sort((a, b) => a.moves.length - b.moves.length);
    const failures = await misplayed(task, legal);
    if (failures.length > 0) return failures;
  }
  return [];
}
