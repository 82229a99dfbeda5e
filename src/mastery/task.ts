import type { Agent } from '../agent/agent.js';
import type { Family, Role } from '../game/family.js';
import type { Solution } from '../game/solution.js';
import type { OnProgress } from '../support/progress.js';
import type { Seed } from '../support/random.js';
import type { GameRecord } from './record.js';
import type { Mastery, Method, Score } from './result.js';

/** One evaluation, checked and with its defaults filled in. */
export interface Task {
  readonly agent: Agent;
  /** The game, with its rules. */
  readonly solution: Solution;
  readonly family: Family;
  /** Whether the question is about every width. The family then has the greatest, and the agent none. */
  readonly anyWidth?: boolean;
  readonly role: Role;
  readonly samples: number;
  readonly seed: Seed;
  readonly budget: number;
  readonly onProgress: OnProgress;
}

export interface Counts {
  readonly passed: bigint;
  readonly total: bigint;
}

/** What one method learned about one mastery. The verdict follows from it in one place, in `mastery.ts`. */
export interface Finding extends Partial<Pick<Score, 'interval' | 'bound' | 'foundBy' | 'distribution' | 'cut'>> {
  readonly method: Method;
  /** True only if the method showed that every item passes. */
  readonly proved?: boolean;
  readonly counts?: Counts;
  /** A game at whose end the agent goes wrong. */
  readonly failure?: GameRecord;
  /** The width of that game, where the question is about every width. */
  readonly bits?: number;
  readonly reasons?: readonly string[];
}

export type Findings = Partial<Record<Mastery, Finding>>;
