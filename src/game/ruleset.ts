// What a game is: which moves a heap has, and who has won when none is left. Nothing in this folder says how to win.
import type { Random } from '../support/random.js';

export const MAX_BITS = 30;
export const MAX_SIZE = 2 ** MAX_BITS - 1;
/** The widest heaps that are gone through size by size, as the rules of a module must be. */
export const MAX_TABLE_BITS = 12;

/** Heap sizes. Empty heaps keep their place. */
export type Board = readonly number[];

/** Sets one heap, counted from 0, to a smaller size. */
export interface Move {
  readonly heap: number;
  readonly to: number;
  /** A second heap that the move leaves, at most `to`. It takes the first empty place, or a new one at the end. */
  readonly rest?: number;
}

/** Checked rules. A heap's moves are numbered in rising order of `target`, and then of `rest`. */
export interface Ruleset {
  readonly name: string;
  /** The text that names exactly this game; null if only a table can. */
  readonly text: string | null;
  /** What a move does, as in "a move takes any number of stones from one heap". */
  readonly words: string;
  /** What a finished game is worth to the player to move: −1 under normal play, and 1 under misère. */
  readonly endValue: 1 | -1;
  /** Whether a move may leave two heaps, so that boards can grow. */
  readonly splits: boolean;
  /** The widest heaps whose moves it knows. */
  readonly bits: number;
  /** Set if a move depends only on how many heaps it leaves and how many stones it takes, which is at most this. */
  readonly mostTaken?: number;
  /** False unless `rest` ≤ `to` < `from`. */
  allows(from: number, to: number, rest?: number): boolean;
  /** The number of moves on a heap of size `from`. */
  count(from: number): number;
  /** The size at which its move number `index` leaves the heap. */
  target(from: number, index: number): number;
  /** The second heap that this move leaves, or 0. */
  rest(from: number, index: number): number;
  /** What this game knows without the search that `pathsOf` would make. */
  readonly shortcuts?: Partial<Paths>;
}

/** Which sizes of one heap lead to which, by moves that do not split it. */
export interface Paths {
  /** Whether `between`, `reached` and `movesBetween` tell all that can become of this board. */
  knows(board: Board): boolean;
  /** The parities of the paths from one size to another. */
  between(from: number, to: number): number;
  /** The sizes that a heap can come to hold, its own included; null if that is every size up to its own. */
  readonly reached: ((from: number) => number[]) | null;
  /** The sizes up to `top` from which a move leads to `to`. */
  sources(to: number, top: number): Sizes;
  /** A random game from `start` to `end`, which `leadsTo` allows, of about `extra` moves more than it need have. */
  movesBetween(start: Board, end: Board, extra: number, parity: Parity, random: Random): Move[];
  /** A size, as small as is known, that reaches the same endgames with the same parities. */
  alike(size: number): number;
  /** At most the number of sizes that a heap can come to hold, and at most the mean number of moves of those. */
  fewestReached(from: number): number;
  meanMoves(from: number): number;
  /** About the fewest moves that play a heap out. */
  fewestMoves(from: number): number;
  /** The most moves that a heap of at most this size has. */
  mostMoves(top: number): number;
}

/** What the number of moves in a history must be modulo 2; null if either will do. */
export type Parity = 0 | 1 | null;

/** Heap sizes in rising order, which may be too many to list. */
export interface Sizes {
  readonly count: number;
  at(index: number): number;
}

export const listedSizes = (list: readonly number[]): Sizes => ({ count: list.length, at: (index) => list[index] });

/** How many entries of a rising list are at most `bound`. */
export function countUpTo(list: ArrayLike<number>, bound: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] > bound) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** What each move on a heap of size `from` leaves. */
export function optionsOf(rules: Ruleset, from: number): [to: number, rest: number][] {
  return Array.from({ length: rules.count(from) }, (_, index) => [rules.target(from, index), rules.rest(from, index)]);
}

/** One kind of game. */
export interface Kind {
  /** How `--rules` writes it, for messages. */
  readonly example: string;
  /** The game that `text`, in lower case, names; null if it is of another kind. A message starts with `place`. */
  parse(text: string, place: string): Ruleset | null;
}

/** The kind that is one game, known by its name. */
export const named = (rules: Ruleset): Kind => ({
  example: rules.name,
  parse: (text) => (text === rules.name ? rules : null),
});

const checked = new WeakSet<object>();
/** Hot loops ask about the same rules at every move, and a comparison is much cheaper than the set. */
let latest: unknown = Symbol();

export function isSealed(value: unknown): value is Ruleset {
  if (value !== latest && checked.has(value as object)) latest = value;
  return value === latest;
}

type Defaulted = 'name' | 'endValue' | 'splits' | 'bits' | 'rest';

/** Marks rules as checked. Unless they say otherwise they are named by their text, lower one heap, and end normally. */
export function sealed(given: Omit<Ruleset, Defaulted> & Partial<Ruleset>): Ruleset {
  const { text, name = String(text), words, endValue = -1, splits = false, bits = MAX_BITS, mostTaken } = given;
  const { allows, count, target, rest = noRest, shortcuts } = given;
  // One order of keys for every game keeps the calls in hot loops monomorphic.
  const rules = { name, text, words, endValue, splits, bits, mostTaken, allows, count, target, rest, shortcuts };
  checked.add(rules);
  return Object.freeze(rules);
}

const noRest = () => 0;
