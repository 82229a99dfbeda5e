import type { Agent } from '../agent/agent.js';
import { familyFor } from '../agent/fit.js';
import { guarded } from '../agent/guard.js';
import type { Board } from '../game/board.js';
import { randomBoard } from '../game/draw.js';
import { isWinning } from '../game/solution.js';
import { checkInteger, checkOptions } from '../support/errors.js';
import { randomStream, type Seed } from '../support/random.js';
import { batchSize, playsWell } from './game.js';
import { clopperPearson } from './interval.js';
import type { Interval } from './result.js';

export interface RateOptions {
  readonly heaps: number;
  /** Default: the agent's own width. */
  readonly bits?: number;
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
  checkOptions('winningMoveRate', options, { heaps: 1, bits: 1, samples: 1, seed: 1 });
  const agent = guarded(given);
  const heaps = checkInteger('heaps', options.heaps, 1);
  const { bits } = familyFor(agent, { heaps, bits: options.bits });
  const total = checkInteger('samples', options.samples ?? 1000, 1);
  const random = randomStream(options.seed ?? 0, `evaluation/rate/${heaps}/${bits}`);
  function winningBoard(): Board {
    for (;;) {
      const board = randomBoard(heaps, bits, random);
      if (isWinning(board)) return board;
    }
  }
  let passed = 0;
  for (let done = 0; done < total; done += batchSize(heaps)) {
    const length = Math.min(batchSize(heaps), total - done);
    const games = Array.from({ length }, () => ({ start: winningBoard(), moves: [] }));
    passed += (await playsWell(agent, games)).filter(Boolean).length;
  }
  return { passed, total, rate: passed / total, interval: clopperPearson(passed, total) };
}
