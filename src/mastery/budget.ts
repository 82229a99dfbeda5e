import { grouped } from '../support/errors.js';

/** The default state budget. The limits on work, in every method, are in proportion to the budget. */
export const DEFAULT_BUDGET = 5_000_000;
export const MAX_BUDGET = 200_000_000;

/** What one state costs in memory, tables and their spare room included. Larger things count as several states. */
export const STATE_BYTES = 64;

/** A unit of work is one move followed through a table. */
const WORK_PER_STATE = 100;

/** JavaScript's own heap does not grow with the budget, so what is kept there has a fixed limit as well. */
const MAX_HEAP_BYTES = 1_000_000_000;

/** Ends a search. Whoever catches it has learned nothing about the items that were not reached. */
export class OverBudget extends Error {}

export type Meter = ReturnType<typeof meter>;

export function meter(budget: number) {
  const maxWork = budget * WORK_PER_STATE;
  let [kept, heap, spent] = [0, 0, 0];
  /** Counts states that are kept in typed arrays. */
  function keep(states: number): void {
    kept += states;
    if (kept > budget) throw new OverBudget(`it needs more than the budget of ${grouped(budget)} states`);
  }
  return {
    states: budget,
    maxWork,
    /** The work so far. */
    spent: () => spent,
    keep,
    /** Counts objects and strings. */
    keepBytes(bytes: number) {
      heap += bytes;
      if (heap > MAX_HEAP_BYTES) throw new OverBudget('the boards and memories that it must keep pass 1 GB');
      keep(bytes / STATE_BYTES);
    },
    /** Runs a job whose states are dropped when it ends. Its work still counts. */
    scoped<T>(job: () => T): T {
      const before = [kept, heap];
      try {
        return job();
      } finally {
        [kept, heap] = before;
      }
    },
    /** Gives the next search the whole budget. Objects and strings that are still kept go on counting as such. */
    renew() {
      [kept, spent] = [0, 0];
    },
    work(units: number) {
      spent += units;
      if (spent > maxWork) throw new OverBudget(`it needs more work than a budget of ${grouped(budget)} states allows`);
    },
  };
}

/** What `job` gives, or the `OverBudget` that ended it. */
export async function withinBudget<T>(job: () => T | Promise<T>): Promise<T | OverBudget> {
  try {
    return await job();
  } catch (error) {
    if (error instanceof OverBudget) return error;
    throw error;
  }
}
