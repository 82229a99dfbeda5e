import { Engine } from '../../../../envs/engine.js';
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

/** A game from a drawn start is given up when splits have added more heaps than this. Other draws teach its end. */
const ROOM = 2;

/** The games that run side by side at one stage. */
export interface Games {
  /** All get the length of the longest, by empty heaps. */
  boards(): Board[];
  /** Plays one move in each game, and starts a new game in place of each that ends. Returns how many ended. */
  play(moves: readonly Move[]): number;
}

/** Games that go on from the boards `from`, or else that many new ones. New ones start from `listed`, if it is given. */
export function startGames(
  stage: Stage,
  rules: Ruleset,
  random: Random,
  from: number | readonly Board[],
  listed?: readonly Board[],
): Games {
  const draw = () => (listed ? random.pick(listed) : trainingBoard(stage, rules, random));
  const starts = typeof from === 'number' ? Array.from({ length: from }, draw) : from;
  const engines = starts.map((board) => new Engine(rules).start(board));
  return {
    boards() {
      const length = engines.reduce((most, { board }) => Math.max(most, board.length), 0);
      return engines.map((engine) => {
        const board = engine.board.slice();
        while (board.length < length) board.push(0);
        return board;
      });
    },
    play(moves) {
      let ended = 0;
      for (const [i, engine] of engines.entries()) {
        if (!engine.play(moves[i])) throw new Error('self-play chose an illegal move');
        if (engine.over) ended++;
        else if (listed || engine.board.length <= stage.heaps + ROOM) continue;
        engine.start(draw());
      }
      return ended;
    },
  };
}
