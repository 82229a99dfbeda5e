// Boards that uniform draws almost never give, and on which learned agents tend to fail.
import { applyMove, type Board, bitLength, largestHeap, MAX_HEAPS, randomMove } from '../../../game/board.js';
import { largestSize, mostHeaps } from '../../../game/family.js';
import { pathsOf } from '../../../game/paths.js';
import type { Solution } from '../../../solution/solution.js';
import type { Random } from '../../../support/random.js';
import { endsOnItem, takesSeat, winnerOf } from '../../items.js';
import { batchSize, type GameRecord, misplayed } from '../../record.js';
import type { Task } from '../../task.js';
import { gameCost, workFor } from './cost.js';
import { type BoardMastery, drawHeaps, gameTo, opening, typicalHeaps } from './draw.js';
import { lostBefore } from './histories.js';
import type { Item } from './under.js';

/** Makes `heaps` sizes of at most `top`. */
type Shape = (heaps: number, top: number, random: Random) => number[];

const filled = (heaps: number, size: (heap: number) => number) => Array.from({ length: heaps }, (_, i) => size(i));

/** `count` heaps at random places of an empty board. */
function scattered(heaps: number, count: number, size: () => number, random: Random): number[] {
  const board = new Array<number>(heaps).fill(0);
  for (let i = 0; i < count; i++) board[random.below(heaps)] = size();
  return board;
}

const SHAPES: Readonly<Record<string, Shape>> = {
  nearlyEmpty: (heaps, top, random) => scattered(heaps, 1 + random.below(3), () => 1 + random.below(top), random),
  mostlyEmpty: (heaps, top, random) =>
    scattered(heaps, Math.ceil((heaps / 2) ** random.next()), () => 1 + random.below(top), random),
  allEqual: (heaps, top, random) => new Array(heaps).fill(random.below(4) === 0 ? top : 1 + random.below(top)),
  paired(heaps, top, random) {
    const sizes = filled(heaps >> 1, () => random.below(top + 1));
    const board = filled(heaps, (heap) => sizes[heap >> 1] ?? 0);
    return random.below(2) === 0 ? board : random.shuffle(board);
  },
  smallHeaps(heaps, top, random) {
    const bound = 2 << random.below(Math.max(1, bitLength(top) - 1));
    return filled(heaps, () => random.below(bound));
  },
  endgame: (heaps, _top, random) => scattered(heaps, 1 + random.below(6), () => 1 + random.below(3), random),
  // (2, b1…bm): the one winning move depends on the parity of the bits.
  parity: (heaps, _top, random) =>
    filled(heaps, () => random.below(2)).with(random.below(2) === 0 ? 0 : random.below(heaps), 2),
  powersOfTwo: (heaps, top, random) => filled(heaps, () => 2 ** random.below(bitLength(top)) - random.below(2)),
  shortThenEmpty(heaps, top, random) {
    const length = Math.ceil(heaps ** random.next());
    const board = filled(heaps, (heap) => (heap < length ? random.below(top + 1) : 0));
    return random.below(2) === 0 ? board : board.reverse();
  },
};
const SHAPE_LIST = Object.values(SHAPES);

/** A board of an odd shape with no heap above that of `ceiling`. */
function oddBoard(ceiling: Board, random: Random): Board {
  const top = Math.max(largestHeap(ceiling), 1);
  const board = random.pick(SHAPE_LIST)(ceiling.length, top, random);
  return board.map((size, heap) => Math.min(size, ceiling[heap]));
}

/** The item at or next to `board`. */
function itemNear(
  solution: Solution,
  board: Board,
  ceiling: Board,
  mastery: BoardMastery,
  random: Random,
): Item | null {
  if (!solution.isWinning(board)) {
    const move = randomMove(board, random, solution.rules);
    if (move === null) return null;
    return mastery === 'strong' ? { board: applyMove(board, move), move: null } : { board, move };
  }
  return mastery === 'strong' ? { board, move: null } : lostBefore(solution, board, ceiling, random);
}

function ceilingOf({ family }: Task, random: Random): Board {
  if (family.kind === 'list') return random.pick(family.boards);
  return new Array(drawHeaps(family, random)).fill(2 ** family.bits - 1);
}

/** A game that ends on the item at or next to `board`, or null if none is found. */
function gameNear(task: Task, board: Board, ceiling: Board, mastery: BoardMastery, random: Random): GameRecord | null {
  const item = itemNear(task.solution, board, ceiling, mastery, random);
  return item && gameTo(task, item, task.family.kind === 'list' ? ceiling : null, random);
}

/** Each try gives a game that ends on an item, or null. */
type Tries = readonly (() => GameRecord | null)[];

const ODD_BOARDS = 3000;

function oddGames(task: Task, mastery: BoardMastery, random: Random): Tries {
  return new Array(ODD_BOARDS).fill(() => {
    const ceiling = ceilingOf(task, random);
    // Uniform items lie far from a listed start, so the boards just after it are odd too.
    if (task.family.kind === 'list' && (random.below(4) === 0 || !pathsOf(task.solution.rules).knows(ceiling))) {
      return opening(task, ceiling, mastery, random);
    }
    return gameNear(task, oddBoard(ceiling, random), ceiling, mastery, random);
  });
}

/** The listed starts themselves, which no draw is likely to give. */
function listedStarts(task: Task, mastery: BoardMastery): Tries {
  const games = task.family.kind === 'list' ? task.family.boards.map((start) => ({ start, moves: [] })) : [];
  return games.map((game) => () => (endsOnItem(task, game, mastery) ? game : null));
}

/** Each length has about this many heaps in all, within these bounds on its boards. */
const [HEAPS_PER_LENGTH, FEWEST_BOARDS, MOST_BOARDS] = [100_000, 16, 512];

/**
 * One or two sizes, repeated between two other heaps, at lengths that grow fourfold. A state that leaks drifts one way
 * on such a board, whereas random heaps undo each other's drift.
 */
function repeatedSizes(task: Task, mastery: BoardMastery, random: Random): Tries {
  const { family, solution } = task;
  const start = family.kind === 'list' ? family.boards.reduce((a, b) => (b.length > a.length ? b : a)) : null;
  const longest = Math.min(mostHeaps(family), MAX_HEAPS);
  if (longest < 8 || (start && !pathsOf(solution.rules).knows(start))) return [];
  const top = largestSize(family);
  const lengths = [24, 96, 384, 1536, 6144, 24_576].filter((length) => length < longest);
  return [...lengths, longest].flatMap((length) => {
    const heaps = family.kind === 'any' ? length : longest;
    const count = Math.min(Math.max(Math.floor(HEAPS_PER_LENGTH / heaps), FEWEST_BOARDS), MOST_BOARDS);
    return Array.from({ length: count }, (_, i) => () => {
      const size = () => random.below(top + 1);
      // The largest sizes, which are all of them up to 4 bits, each come once alone.
      const one = i < FEWEST_BOARDS ? top - (i % (top + 1)) : size();
      const sizes = [one, i < FEWEST_BOARDS || i % 2 === 0 ? one : size()];
      const last = length - 1 - random.below(2);
      const ceiling = start ?? new Array(family.kind === 'any' ? last + 1 : heaps).fill(top);
      const board = ceiling.map((most, heap) =>
        heap > last ? 0 : Math.min(most, heap === 0 || heap === last ? size() : sizes[heap & 1]),
      );
      return gameNear(task, board, ceiling, mastery, random);
    });
  });
}

/** Told the percentage of a hunt that is done. */
export type Report = (done: number) => void;

/** The failures in the first batch of games that has any, as far as the work allows. */
export async function huntGames(task: Task, mastery: BoardMastery, batch: number, random: Random, report: Report) {
  // An item of restoration is one of strong mastery too, so the longest boards are left to that.
  const stages = [
    [oddGames, 1 / 2],
    [listedStarts, 1 / 2],
    [repeatedSizes, mastery === 'strong' ? 1 / 4 : 1 / 14],
  ] as const;
  let [games, cost] = [[] as GameRecord[], 0];
  for (const [stage, [list, share]] of stages.entries()) {
    const [tries, allowed] = [list(task, mastery, random), share * workFor(task)];
    for (let [i, work] = [0, allowed]; i < tries.length && work > 0; i++) {
      const game = tries[i]();
      const price = game ? gameCost(task.agent, game) : Number.POSITIVE_INFINITY;
      if (game && price <= work) {
        games.push(game);
        [cost, work] = [cost + price, work - price];
      } else work -= Math.max(typicalHeaps(task.family), game?.start.length ?? 0);
      if (i < tries.length - 1 && work > 0 && games.length < batch && batchSize(cost) > 1) continue;
      const failures = await misplayed(task, games);
      if (failures.length > 0) return failures;
      [games, cost] = [[], 0];
      report(Math.min(99, (100 * (stage + Math.max((i + 1) / tries.length, 1 - work / allowed))) / stages.length));
    }
  }
  return [];
}

/** An odd start that the role can win, or null if this try gave none. */
export function huntedStart(task: Task, random: Random): Board | null {
  const ceiling = ceilingOf(task, random);
  const board = task.family.kind === 'list' ? ceiling : oddBoard(ceiling, random);
  if (takesSeat(task.role, winnerOf(task.solution, board))) return board;
  if (task.family.kind === 'list') return null;
  return (
    itemNear(task.solution, board, ceiling, task.role === 'first' ? 'strong' : 'restoration', random)?.board ?? null
  );
}
