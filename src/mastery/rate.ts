import type { Agent } from '../agent/agent.js';
import { fitted } from '../agent/fit.js';
import { guarded } from '../agent/guard.js';
import { type Board, MAX_HEAPS, randomBoard } from '../game/board.js';
import { barrierBoard, randomBarrierBoard } from '../game/family.js';
import { nim, type RulesSpec } from '../game/rules.js';
import { solutionOf } from '../solution/solution.js';
import { checkInteger, checkOptions, InputError, quote } from '../support/errors.js';
import { randomStream, type Seed } from '../support/random.js';
import { clopperPearson } from './interval.js';
import { hasItems } from './items.js';
import { accepted } from './methods/sampled/draw.js';
import { batchSize, type Entrant, misplayed } from './record.js';
import type { Interval } from './result.js';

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
      return solution.isItem(board) ? board : null;
    });
  return rateOn({ agent, solution }, heaps, total, winningBoard);
}

async function rateOn(entrant: Entrant, heaps: number, total: number, board: (index: number) => Board): Promise<Rate> {
  let passed = 0;
  for (let done = 0; done < total; done += batchSize(heaps)) {
    const length = Math.min(batchSize(heaps), total - done);
    const games = Array.from({ length }, (_, i) => ({ start: board(done + i), moves: [] }));
    passed += length - (await misplayed(entrant, games)).length;
  }
  return { passed, total, rate: passed / total, interval: clopperPearson(passed, total) };
}

export interface BarrierOptions extends Pick<RateOptions, 'samples' | 'seed'> {
  /** The number of heaps of 0 or 1. */
  readonly m: number;
}

export interface BarrierRate extends Rate {
  /** `exact` if the family has at most `samples` boards. The interval is then the rate itself. */
  readonly method: 'exact' | 'sampled';
}

/**
 * How often the agent picks the winning move of NIM on the boards (2, b1…bm), each shown as the start of a game.
 * An agent that reads a fixed number of heaps is given empty ones at the end.
 */
export async function barrierRate(given: Agent, options: BarrierOptions): Promise<BarrierRate> {
  checkOptions('barrierRate', options, { m: 1, samples: 1, seed: 1 });
  const m = checkInteger('m', options.m, 1, MAX_HEAPS - 1);
  const samples = checkInteger('samples', options.samples ?? 1000, 1);
  const own = guarded(given);
  const empties = new Array<number>(Math.max(0, (own.heaps ?? 0) - m - 1)).fill(0);
  const { agent } = fitted(own, { boards: [[...barrierBoard(m, 0), ...empties]] }, nim);
  const random = randomStream(options.seed ?? 0, `evaluation/barrier/${m}`);
  const isExact = 2 ** m <= samples;
  const board = (index: number) => (isExact ? barrierBoard(m, index) : randomBarrierBoard(m, random)).concat(empties);
  const found = await rateOn(
    { agent, solution: solutionOf(nim) },
    m + 1 + empties.length,
    Math.min(2 ** m, samples),
    board,
  );
  return isExact ? { ...found, interval: [found.rate, found.rate], method: 'exact' } : { ...found, method: 'sampled' };
}
