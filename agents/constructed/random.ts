import type { FrameAgent } from '../../src/agent/agent.js';
import { randomMove } from '../../src/game/board.js';
import type { Ruleset } from '../../src/game/rules.js';
import { randomStream, type Seed } from '../../src/support/random.js';

/** One fixed random strategy: its move on a board is uniform, and depends on the seed and that board alone. */
export function randomAgent(seed: Seed = 0, rules?: Ruleset): FrameAgent {
  return {
    name: 'random',
    rules,
    underRules: (other) => randomAgent(seed, other),
    frames: 1,
    move(history) {
      const board = history[history.length - 1];
      // Seeding a stream is slow for each character of its name, so the board goes in as two 32-bit digests.
      let [low, high] = [board.length, ~board.length];
      for (let heap = 0; heap < board.length; heap++) {
        low = Math.imul(low ^ (low >>> 15) ^ board[heap], 0x9e3779b1);
        high = Math.imul((high ^ (high >>> 13)) + board[heap], 0x85ebca6b);
      }
      return randomMove(board, randomStream(seed, String.fromCharCode(low >>> 16, low, high >>> 16, high)), rules);
    },
  };
}
