import { type TwoPlayerEnv, twoPlayerEnv } from '../../../../envs/two-player.js';
import type { Board, Move } from '../../../../src/game/board.js';
import type { Ruleset } from '../../../../src/game/rules.js';
import type { Random } from '../../../../src/support/random.js';
import type { Stage } from '../../models/model.js';
import { trainingBoard } from '../boards.js';

/**
 * Each width from one bit up with 2, 3, 4 and 6 heaps, and then the full width with the two largest heap counts.
 * There are two because a state can come to hold the parity of the heap count, and both parities need training.
 */
export function stagesUpTo({ heaps, bits }: Stage, curriculum: boolean): Stage[] {
  const stages: Stage[] = [];
  for (let width = 1; curriculum && width <= bits; width++) {
    const most = width < bits ? heaps : heaps - 2;
    for (const count of [2, 3, 4, 6]) if (count <= most) stages.push({ heaps: count, bits: width });
  }
  return [...stages, { heaps: heaps - 1, bits }, { heaps, bits }];
}

/** The games that run side by side at one stage. */
export interface Games {
  boards(): Board[];
  /** Plays one move in each game, and starts a new game in place of each that ends. Returns how many ended. */
  play(moves: readonly Move[]): number;
}

/** Games that go on from `boards`, or else `count` new ones. */
export function startGames(stage: Stage, rules: Ruleset, random: Random, from: number | readonly Board[]): Games {
  const draw = () => trainingBoard(stage, rules, random);
  const begin = (env: TwoPlayerEnv, board: Board) => env.reset({ options: { board } });
  const envs = (typeof from === 'number' ? Array.from({ length: from }, draw) : from).map((board) => {
    const env = twoPlayerEnv({ family: stage, rules, illegal: 'throw' });
    begin(env, board);
    return env;
  });
  return {
    boards: () => envs.map((env) => env.state()),
    play(moves) {
      let ended = 0;
      for (const [i, env] of envs.entries()) {
        env.step(moves[i]);
        if (!env.last(false).terminated) continue;
        ended++;
        begin(env, draw());
      }
      return ended;
    },
  };
}
