// The work of sampling, in heap sizes shown to the agent. It never depends on the clock, so results repeat.
import { type Agent, hasMemory } from '../../../agent/agent.js';
import { DEFAULT_BUDGET } from '../../budget.js';
import type { GameRecord } from '../../record.js';
import type { Task } from '../../task.js';

export const DEFAULT_SAMPLES = 10_000;

/** Enough for the default sample of boards of 1,000 heaps. */
const DEFAULT_WORK = 12_000_000;

/** What the sample of one mastery may cost. It grows with the budget, and with a larger sample. */
export function workFor({ budget, samples }: Task): number {
  return DEFAULT_WORK * (budget / DEFAULT_BUDGET) * Math.max(1, samples / DEFAULT_SAMPLES);
}

/** How many of `wanted` things that each have this cost fit into `work`; never fewer than `least` of them. */
export function affordable(wanted: number, least: number, work: number, cost: number): number {
  return Math.min(wanted, Math.max(least, Math.floor(work / cost)));
}

/** Showing a board has a fixed cost besides its heaps. */
const boardCost = (heaps: number): number => heaps + 16;

/** One decision, at the end of a game of `plies` moves that the agent has not seen before. */
export function decisionCost(agent: Agent, heaps: number, plies: number): number {
  const frames = hasMemory(agent) ? null : agent.frames;
  return boardCost(heaps) * Math.min(plies + 1, frames ?? Number.POSITIVE_INFINITY);
}

export const gameCost = (agent: Agent, game: GameRecord): number =>
  decisionCost(agent, game.start.length, game.moves.length);

/** A match in which the agent moves `turns` times. One with memory sees each board once. */
export function matchCost(agent: Agent, heaps: number, turns: number): number {
  return turns * (hasMemory(agent) ? 2 * boardCost(heaps) : decisionCost(agent, heaps, turns));
}

/** The most turns that `work` buys in one match, and at least two. `growth` is the heaps that a turn adds. */
export function affordableTurns(agent: Agent, heaps: number, growth: number, work: number): number {
  let turns = 2;
  while (matchCost(agent, heaps + growth * turns, Math.ceil(turns * 1.1)) <= work) turns = Math.ceil(turns * 1.1);
  return turns;
}
