// Grundy values: a size's value is the least that none of its moves leads to, where two heaps have the XOR of theirs.

import { bitLength } from '../game/board.js';
import { checkTabular } from '../game/rules.js';
import { countUpTo, MAX_SIZE, optionsOf, type Ruleset, type Sizes } from '../game/ruleset.js';
import { grouped, InputError, quote } from '../support/errors.js';

export interface Grundy {
  value(size: number): number;
  /** The sizes up to `top` that have this value. */
  sizesWith(value: number, top: number): Sizes;
  /** The proved period, or 0 if none is known yet, and a size by which it has begun. */
  repeats(): { readonly period: number; readonly by: number };
}

/** The most values that are computed, and the most moves that are looked at in doing so. */
const [MAX_VALUES, MAX_LOOKS] = [2 ** 21, 2 ** 26];

export function grundyOf(rules: Ruleset): Grundy {
  const most = rules.mostTaken;
  return most && rules.text?.startsWith('subtract:') && rules.count(MAX_SIZE) === most
    ? counting(most + 1)
    : computed(rules);
}

/** Where a move takes any amount below `period`, the values count up to it and start again. */
function counting(period: number): Grundy {
  return {
    value: (size) => size % period,
    repeats: () => ({ period, by: 0 }),
    sizesWith: (value, top) => ({
      count: value < period ? Math.floor((top - value) / period) + 1 : 0,
      at: (index) => value + index * period,
    }),
  };
}

/** Computes values as far as is asked, or until they are proved to repeat. */
function computed(rules: Ruleset): Grundy {
  const { mostTaken, splits } = rules;
  // Two stones more than a move can take show every amount that leaves one heap, and every one that leaves two.
  const [ones, twos] = [false, true].map((isSplit) => {
    const moves = mostTaken ? optionsOf(rules, mostTaken + 2).filter(([, rest]) => rest > 0 === isSplit) : [];
    return [...new Set(moves.map(([to, rest]) => (mostTaken as number) + 2 - to - rest))];
  });
  const byValue = [[0]];
  let [values, period] = [new Uint16Array(1), 0];
  function double(): void {
    const known = values.length;
    checkTabular(rules, bitLength(known));
    if (known >= MAX_VALUES || (rules.text && known * rules.count(2 * known - 1) * (splits ? 1 : 2) > MAX_LOOKS)) {
      throw new InputError(
        `rules ${quote(rules.name)} show no period within the budget, so their heaps may have at most ${Math.log2(known)} bits (${grouped(known - 1)} stones)`,
      );
    }
    const more = new Uint16Array(2 * known);
    more.set(values);
    // A value is at most the length of the longest game, which splitting can double.
    const seenAt = new Int32Array(Math.min(2 ** 16, 2 * more.length));
    for (let from = known; from < more.length; from++) {
      if (mostTaken) {
        if (rules.allows(from, 0)) seenAt[0] = from;
        for (const taken of ones) if (taken < from) seenAt[more[from - taken]] = from;
        for (const taken of twos) {
          for (let rest = 1; 2 * rest <= from - taken; rest++) seenAt[more[from - taken - rest] ^ more[rest]] = from;
        }
      } else {
        for (let i = rules.count(from) - 1; i >= 0; i--)
          seenAt[more[rules.target(from, i)] ^ more[rules.rest(from, i)]] = from;
      }
      while (seenAt[more[from]] === from) more[from]++;
    }
    for (let size = known; size < more.length; size++) {
      byValue[more[size]] ??= [];
      byValue[more[size]].push(size);
    }
    values = more;
    // Without splits a value follows from the `mostTaken` before it. With them, Guy and Smith's condition is that the
    // values agree with period p from some n ≥ 1 up to 2n + p + mostTaken, which a window of half of them ensures.
    if (mostTaken)
      period = periodOf(values.subarray(1), splits ? Math.ceil((values.length + mostTaken) / 2) : mostTaken);
  }
  /** The computed size that has the same value by the period. */
  function folded(size: number): number {
    while (size >= values.length && period === 0) double();
    return size < values.length ? size : values.length - period + ((size - values.length) % period);
  }
  return {
    repeats: () => ({ period, by: values.length }),
    value(size) {
      const place = folded(size);
      return values[place];
    },
    sizesWith(value, top) {
      const last = folded(top);
      const list = byValue[value] ?? [];
      if (last === top) return { count: countUpTo(list, top), at: (index) => list[index] };
      const before = countUpTo(list, values.length - period - 1);
      const each = list.length - before;
      const laps = (index: number) => (index < before ? 0 : Math.floor((index - before) / each));
      return {
        count: countUpTo(list, last) + ((top - last) / period) * each,
        at: (index) => list[index - laps(index) * each] + laps(index) * period,
      };
    },
  };
}

/**
 * The distance back to an earlier copy of the last `window` values, or 0. This is Knuth, Morris and Pratt's search,
 * from the end.
 */
function periodOf(values: Uint16Array, window: number): number {
  const reversed = values.toReversed();
  const border = new Int32Array(values.length);
  for (let i = 1, matched = 0; i < values.length; i++) {
    while (matched > 0 && reversed[i] !== reversed[matched]) matched = border[matched - 1];
    if (reversed[i] === reversed[matched]) matched++;
    if (matched === window) return i + 1 - window;
    border[i] = matched;
  }
  return 0;
}
