// Which sizes of one heap lead to which, and in how many moves. A history's parity says whose turn it is at its end.
import { type Board, bitLength } from '../game/board.js';
import type { Role } from '../game/family.js';
import { countUpTo, MAX_TABLE_BITS, type Ruleset, type Sizes, takesAny, targetsOf } from '../game/rules.js';
import type { Solution } from '../game/solution.js';

/** What the number of moves in a history must be modulo 2; null if either will do. */
export type Parity = 0 | 1 | null;

/** The parity of the histories after which the agent has `later` more moves to wait for its turn. */
export function parityOf(role: Role, later: 0 | 1): Parity {
  return role === 'both' ? null : (((role === 'first' ? 0 : 1) ^ later) as Parity);
}

/** The bits of a set of parities. The set is 0 where no path leads. */
export const [EVEN, ODD] = [1, 2];

/** The parities of one path followed by another. */
export const joined = (a: number, b: number): number =>
  (a & EVEN ? b : 0) | (a & ODD ? ((b & EVEN) << 1) | (b >> 1) : 0);

export const suits = (parities: number, parity: Parity): boolean =>
  parity === null ? parities !== 0 : (parities & (1 << parity)) !== 0;

/** Paths are worked out size by size, for heaps below this. */
export const KNOWN_SIZES = 2 ** MAX_TABLE_BITS;

/** For a size below `KNOWN_SIZES`, the parities of its paths to a size that passes `isGoal`. */
export function paritiesTo(rules: Ruleset, isGoal: (size: number) => boolean): (from: number) => number {
  const table = new Uint8Array(KNOWN_SIZES);
  let known = 0;
  return (from) => {
    for (; known <= from; known++) {
      table[known] = isGoal(known) ? EVEN : 0;
      for (let index = rules.count(known) - 1; index >= 0 && table[known] !== (EVEN | ODD); index--) {
        table[known] |= joined(ODD, table[rules.target(known, index)]);
      }
    }
    return table[from];
  };
}

export function remembered<Key, Value>(
  make: (key: Key) => Value,
  kept: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown } = new Map(),
): (key: Key) => Value {
  return (key) => {
    if (kept.get(key) === undefined) kept.set(key, make(key));
    return kept.get(key) as Value;
  };
}

export interface Paths {
  /** Whether `between` and `reached` can be asked about this board's heaps. */
  knows(board: Board): boolean;
  /** The parities of the paths from one size to another. */
  between(from: number, to: number): number;
  /** The sizes that a heap can come to hold, its own included. */
  reached(from: number): number[];
  /** At most the number of those, for a heap of any size. */
  fewestReached(from: number): number;
  /** About the fewest moves that play a heap out. */
  fewestMoves(from: number): number;
  /** The most moves that a heap of at most this size has. */
  mostMoves(top: number): number;
}

const upTo = (top: number): number[] => Array.from({ length: top + 1 }, (_, size) => size);

export const pathsOf: (rules: Ruleset) => Paths = remembered((rules: Ruleset): Paths => {
  const toZero = paritiesTo(rules, (size) => size === 0);
  const fromSize = remembered((from: number) => {
    const table = new Uint8Array(from + 1).fill(EVEN, from);
    for (let to = from - 1; to >= 0; to--) {
      const sources = sourcesOf(rules, to, from);
      for (let i = 0; i < sources.count && table[to] !== (EVEN | ODD); i++)
        table[to] |= joined(ODD, table[sources.at(i)]);
    }
    return table;
  });
  function between(from: number, to: number): number {
    if (from <= to) return from === to ? EVEN : 0;
    if (takesAny(rules)) return from - to > 1 ? EVEN | ODD : ODD;
    // In a game that has a text, the amounts that a move may take do not depend on the heap.
    return rules.text === null ? fromSize(from)[to] : toZero(from - to);
  }
  const reached = remembered((from: number) => upTo(from).filter((to) => between(from, to) !== 0));
  const take = (from: number, index: number) => from - rules.target(from, index);
  return {
    knows: (board) => takesAny(rules) || board.every((size) => size < KNOWN_SIZES),
    between,
    reached,
    fewestReached(from) {
      if (rules.text === null) return reached(from).length;
      return rules.count(from) === 0 ? 1 : Math.floor(from / take(from, rules.count(from) - 1)) + 1;
    },
    fewestMoves: (from) => (rules.count(from) === 0 ? 0 : Math.ceil(from / take(from, 0))),
    mostMoves: rules.text === null ? remembered((top) => Math.max(...upTo(top).map(rules.count))) : rules.count,
  };
}, new WeakMap());

const sourceLists = remembered(
  (rules: Ruleset) =>
    remembered((top: number) => {
      const lists = upTo(top).map((): number[] => []);
      for (const from of upTo(top)) for (const to of targetsOf(rules, from)) lists[to].push(from);
      return lists;
    }),
  new WeakMap(),
);

/** The sizes up to `top` from which a move leads to `to`. */
export function sourcesOf(rules: Ruleset, to: number, top: number): Sizes {
  if (rules.text === null) {
    const list = sourceLists(rules)(2 ** bitLength(top) - 1)[to];
    return { count: countUpTo(list, top), at: (index) => list[index] };
  }
  const count = rules.count(top - to);
  return { count, at: (index) => top - rules.target(top - to, count - 1 - index) };
}

/** The least size up to `top` from which a move leads to the heap `to` of a board, and at which that board is lost; or -1. */
export function lostSource({ rules, wins, lostSizes }: Solution, summary: number, to: number, top: number): number {
  const sources = sourcesOf(rules, to, top);
  if (sources.count === 0) return -1;
  const lost = lostSizes(summary, to, sources.at(sources.count - 1));
  const skipped = lostSizes(summary, to, to).count;
  const [fewer, first] = lost.count - skipped < sources.count ? [lost, skipped] : [sources, 0];
  for (let index = first; index < fewer.count; index++) {
    const from = fewer.at(index);
    if (rules.allows(from, to) && wins(summary, to, from)) return from;
  }
  return -1;
}
