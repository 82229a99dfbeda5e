import { stones } from '../../game/board.js';
import { type FiniteFamily, familySize, mostHeaps } from '../../game/family.js';
import { grouped } from '../../support/errors.js';
import { meter as newMeter, OverBudget, withinBudget } from '../budget.js';
import { batchSize } from '../game.js';
import { countItems, takesSeat, winnerOf } from '../items.js';
import type { Mastery } from '../result.js';
import type { Finding, Findings, Task } from '../task.js';
import { anyPlay } from './any-play.js';
import { boardsUnder, packBoards, topsOf } from './boards.js';
import { mindOf } from './mind.js';
import { ownPlay } from './own-play.js';
import type { Search } from './states.js';

/** Why the exact method plainly cannot apply, or null if it may. */
export function exactObstacle({ family, budget }: Task): string | null {
  if (family.kind === 'any') return 'there are infinitely many starting boards';
  if (familySize(family) <= budget) return null;
  const size = family.kind === 'all' ? `2^${family.heaps * family.bits}` : grouped(family.boards.length);
  return `${size} starting boards are more than the budget of ${grouped(budget)} states`;
}

/** The share of the budget that `auto` spends on weak mastery of a family that is too large for the other two. */
const TRIAL_SHARE = 1 / 100;

/** Enumerates every item. `hasFallback` says that another method can follow, so that a long shot is cut short. */
export async function exact(task: Task, open: readonly Mastery[], hasFallback: boolean): Promise<Findings> {
  const family = task.family as FiniteFamily;
  const progress = { task: `${task.agent.name}: exact search`, total: 100 };

  function prepare(budget: number): Search {
    const meter = newMeter(budget);
    const boards = packBoards(family, meter);
    const heaps = mostHeaps(family);
    const tick = () =>
      task.onProgress({ ...progress, done: Math.floor((99 * meter.spent()) / meter.maxWork), note: 'of its budget' });
    const mind = mindOf(task.agent, boards, heaps, meter);
    return { role: task.role, boards, mind, meter, batch: batchSize(2 * heaps), tick };
  }

  // The two searches share their tables, and so the agent's answers, unless the first used up the budget.
  let shared: Search | undefined;
  async function attempt<T>(explore: (search: Search) => Promise<T>, budget: number): Promise<T | OverBudget> {
    const found = await withinBudget(() => {
      shared ??= prepare(budget);
      shared.meter.renew();
      return explore(shared);
    });
    if (found instanceof OverBudget) shared = undefined;
    return found;
  }

  const findings: Findings = {};
  const tooLarge = await withinBudget(() => chargeLargestStart(task, family));
  if (open.some((name) => name !== 'weak')) {
    const found = tooLarge ?? (await attempt(anyPlay, task.budget));
    for (const name of ['strong', 'restoration'] as const) {
      findings[name] = found instanceof OverBudget ? gaveUp(found) : found[name];
    }
  }
  if (open.includes('weak')) {
    // Own play can be small where all play is not: a few boards if the agent soon goes wrong.
    const trial = hasFallback ? tooLarge : undefined;
    const found = findings.strong?.proved
      ? allStartsWon(task, family)
      : await attempt(ownPlay, trial ? Math.ceil(task.budget * TRIAL_SHARE) : task.budget);
    findings.weak = found instanceof OverBudget ? gaveUp(trial ?? found) : found;
  }
  task.onProgress({ ...progress, done: progress.total });
  return findings;
}

/** Throws if one start alone leads to more boards or moves than the budget allows. */
function chargeLargestStart({ role, budget }: Task, family: FiniteFamily): undefined {
  const top = topsOf(family).reduce((a, b) => (boardsUnder(b) > boardsUnder(a) ? b : a));
  const meter = newMeter(budget);
  meter.keep(boardsUnder(top) * (family.kind === 'all' && role === 'both' ? 2 : 1));
  meter.work((boardsUnder(top) * stones(top)) / 2);
}

function gaveUp({ message }: OverBudget): Finding {
  return { method: 'exact', reasons: [`the exact method gave up: ${message}`] };
}

/** Strong mastery implies weak mastery, so only the count is left to find. */
function allStartsWon({ role }: Task, family: FiniteFamily): Finding {
  const total =
    family.kind === 'all'
      ? countItems(family.heaps, family.bits, role, 'weak')
      : BigInt(family.boards.filter((start) => takesSeat(role, winnerOf(start))).length);
  return { method: 'exact', proved: true, counts: { passed: total, total } };
}
