// Whether any play from a board leads to an item, decided heap by heap.
//
// Two more moves, one of them a winning one, lead from an item to another with the same side to move, until they would
// end the game. So a side has items exactly when it can meet one of the last ones: at most three heaps of certain
// kinds, with no move left on the others.
import type { Board } from '../game/board.js';
import { KNOWN_SIZES, pathsOf, suits } from '../game/paths.js';
import { optionsOf, type Parity } from '../game/ruleset.js';
import { remembered } from '../support/remembered.js';
import type { Solution } from './solution.js';

/** A winning or a lost board on which the game goes on, or a lost one from which a move leads to such a winning one. */
export type Goal = 'winning' | 'lost' | 'restorable';

/** A test for each of its heaps. */
type Endgame = readonly ((size: number) => boolean)[];

function lastItems({ rules, isWinning, isLost, summaryOf }: Solution): Record<Goal, Endgame[]> {
  const lives = (size: number) => rules.count(size) > 0;
  /** For each move on a heap, the heaps that it leaves which still have a move. */
  const left = (size: number) => optionsOf(rules, size).map((sizes) => sizes.filter(lives));
  const canEnd = (size: number) => left(size).some((sizes) => sizes.length === 0);
  /** Like a heap of one stone in NIM, and like one of two. */
  const one = remembered((size: number) => lives(size) && left(size).every((sizes) => sizes.length === 0));
  const isOne = (sizes: number[]) => sizes.length === 1 && one(sizes[0]);
  const two = (size: number) => canEnd(size) && !one(size) && left(size).every((s) => s.length === 0 || isOne(s));
  const goesOn = (size: number) => lives(size) && !one(size);
  const lostAlone = [(size: number) => goesOn(size) && !isWinning([size])];
  if (isLost(0)) return { winning: [[canEnd]], lost: [[one, one], lostAlone], restorable: [[one, one], lostAlone] };
  // The smallest heap that has a move is like a single stone.
  const lostBesideOne = (size: number, least = 1): boolean =>
    lives(least) ? isLost(summaryOf([size, least])) : lostBesideOne(size, least + 1);
  return {
    winning: [[(size) => lives(size) && isWinning([size])], [one, canEnd]],
    lost: [[one]],
    restorable: [[two, two], [one, one, one], [one, (size) => lives(size) && lostBesideOne(size)], lostAlone],
  };
}

// What some heaps can become is a set of bits. Bit 2s + p says that after a number of moves of parity p they are the
// heaps of an endgame whose places are the bits of s, and heaps without a move.
const [NOTHING, ANYTHING] = [1, 0xffff];
const afterMove = (set: number): number => ((set & 0x5555) << 1) | ((set >> 1) & 0x5555);

const sideBySide = remembered((pair: number) => {
  let set = 0;
  for (let a = 0; a < 16; a++) {
    for (let b = 0; b < 16; b++) if ((pair >>> (16 + a)) & (pair >>> b) & 1 && (a & b) < 2) set |= 1 << (a ^ b);
  }
  return set;
});
const beside = (a: number, b: number): number => (b === NOTHING ? a : sideBySide((a << 16) | b));

const endgamesOf = remembered((solution: Solution) => {
  const { rules } = solution;
  const { alike } = pathsOf(rules);
  const limit = rules.splits ? 2 ** 8 : KNOWN_SIZES;
  function reachOf(endgame: Endgame) {
    const sets: number[] = [];
    function reach(given: number): number {
      const size = alike(given);
      // A heap too large to work out is taken to reach anything, so that nothing is called vacuous in error.
      if (size >= limit) return rules.count(size) > 0 ? ANYTHING : NOTHING;
      for (let from = sets.length; from <= size; from++) {
        let set = rules.count(from) === 0 ? NOTHING : 0;
        for (const [place, test] of endgame.entries()) if (test(from)) set |= 1 << (2 << place);
        for (const [to, rest] of optionsOf(rules, from)) set |= afterMove(beside(sets[to], sets[rest]));
        sets.push(set);
      }
      return sets[size];
    }
    function reachUpTo(top: number): number {
      let set = reach(top);
      for (let size = 0; size <= Math.min(alike(top), limit) && set !== ANYTHING; size++) set |= reach(size);
      return set;
    }
    return { whole: 2 * (2 ** endgame.length - 1), reach, reachUpTo };
  }
  return remembered((goal: Goal) => lastItems(solution)[goal].map(reachOf));
}, new WeakMap());

/**
 * Whether a game of this parity leads from `start` to such a board; with `orLess`, from any board at or below `start`.
 * It is never wrongly false, and it is exact for heaps of up to 12 bits, or 8 where they split, and in NIM.
 */
export function leadsToGoal(solution: Solution, start: Board, goal: Goal, parity: Parity, orLess = false): boolean {
  return endgamesOf(solution)(goal).some(({ whole, reach, reachUpTo }) => {
    const set = start.reduce((set, size) => beside(set, orLess ? reachUpTo(size) : reach(size)), NOTHING);
    return suits((set >> whole) & 3, parity);
  });
}
