import type { Agent } from '../agent/agent.js';
import { fitted } from '../agent/fit.js';
import { guarded } from '../agent/guard.js';
import { randomBoard } from '../game/draw.js';
import type { RulesSpec } from '../game/rules.js';
import { solutionOf } from '../game/solution.js';
import { checkInteger, checkOptions, InputError, quote } from '../support/errors.js';
import { randomStream, type Seed } from '../support/random.js';
import { clopperPearson } from './interval.js';
import { hasItems, isItem } from './items.js';
import { batchSize, playsWell } from './record.js';
import type { Interval } from './result.js';
import { accepted } from './sampled/draw.js';

export interface RateOptions {
  readonly heaps: number;
  /** Default: the agent's own width. */
  readonly bits?: number;
  /** Default: the agent's own, or else NIM. */
  readonly rules?: RulesSpec;
  /** Default 1,000. */
  readonly samples?: number;
  readonly seed?: Seed;
}

export interface Rate {
  readonly passed: number;
  readonly total: number;
  readonly rate: number;
  readonly interval: Interval;
}

/**
 * How often the agent picks a winning move on a uniform winning board, shown as the start of a game.
 * The boards depend on the seed and the shape alone, so agents are compared on the same ones.
 */
export async function winningMoveRate(given: Agent, options: RateOptions): Promise<Rate> {
  checkOptions('winningMoveRate', options, { heaps: 1, bits: 1, rules: 1, samples: 1, seed: 1 });
  const heaps = checkInteger('heaps', options.heaps, 1);
  const { agent, rules, family } = fitted(guarded(given), { heaps, bits: options.bits }, options.rules);
  const { bits } = family;
  const solution = solutionOf(rules, bits);
  if (!hasItems({ solution, family, role: 'first' }, 'strong')) {
    throw new InputError(`rules ${quote(rules.name)} allow no move on heaps of ${bits} bits`);
  }
  const total = checkInteger('samples', options.samples ?? 1000, 1);
  const random = randomStream(options.seed ?? 0, `evaluation/rate/${heaps}/${bits}`);
  const winningBoard = () =>
    accepted(() => {
      const board = randomBoard(heaps, bits, random);
      return isItem(solution, board) ? board : null;
    });
  let passed = 0;
  for (let done = 0; done < total; done += batchSize(heaps)) {
    const length = Math.min(batchSize(heaps), total - done);
    const games = Array.from({ length }, () => ({ start: winningBoard(), moves: [] }));
    passed += (await playsWell({ agent, solution }, games)).filter(Boolean).length;
  }
  return { passed, total, rate: passed / total, interval: clopperPearson(passed, total) };
}
