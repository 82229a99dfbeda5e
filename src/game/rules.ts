// The games: which moves there are, and who has won when none is left. Nothing here says how to win.
import { checkInteger, grouped, InputError, messageOf, quote } from '../support/errors.js';

export const MAX_BITS = 30;
/** The widest heaps on which rules given by `allows` are solved, stored or compared: each asks about every pair of sizes. */
export const MAX_TABLE_BITS = 12;
const MAX_AMOUNTS = 4096;

/** A game in which a move lowers one heap. It is over when no move is left, which may leave stones. */
export interface Rules {
  readonly name: string;
  /** Whether a heap of size `from` may be lowered to the smaller size `to`. */
  allows(from: number, to: number): boolean;
}

/** Rules as data. Bit `to` of the hexadecimal number `masks[from]` says whether that move is allowed. */
export interface RulesTable {
  readonly name: string;
  readonly masks: readonly string[];
}

/** Rules as a file stores them: `nim`, `misere`, `subtract:1,3,4`, or a table. */
export type RulesRecord = string | RulesTable;

/** Rules as a user gives them. */
export type RulesSpec = Rules | RulesRecord;

/** Checked rules. `allows` is false unless `to` is below `from`. */
export interface Ruleset extends Rules {
  /** The text that names exactly this game; null if only a table can. */
  readonly text: string | null;
  /** Whether the player who cannot move has won. Otherwise that player has lost. */
  readonly misere: boolean;
  /** The widest heaps whose moves it knows. */
  readonly bits: number;
  /** The number of moves on a heap of size `from`. */
  count(from: number): number;
  /** The size that its move number `index` leaves. Sizes rise with the index. */
  target(from: number, index: number): number;
}

/** Heap sizes in rising order, which may be too many to list. */
export interface Sizes {
  readonly count: number;
  at(index: number): number;
}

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

const checked = new WeakSet<object>();

function sealed(rules: Ruleset): Ruleset {
  checked.add(rules);
  return Object.freeze(rules);
}

export const nim: Ruleset = sealed({
  name: 'nim',
  text: 'nim',
  misere: false,
  bits: MAX_BITS,
  allows: (from, to) => to < from,
  count: (from) => from,
  target: (_, index) => index,
});

export const misere: Ruleset = sealed({ ...nim, name: 'misere', text: 'misere', misere: true });

/** Whether the moves are those of NIM. */
export const takesAny = (rules: Ruleset): boolean => rules === nim || rules === misere;

/** The games that `--rules` knows by name. Any `{name, allows}` may be listed. */
const NAMED: readonly Rules[] = [nim, misere];

/** The game in which a move takes at most `limit` stones. */
export function takeAtMost(limit: number): Ruleset {
  checkInteger('the most stones a move takes', limit, 1);
  const most = Math.min(limit, 2 ** MAX_BITS - 1);
  return sealed({
    ...nim,
    name: `take-at-most-${limit}`,
    text: `subtract:${most > 16 ? `1-${most}` : Array.from({ length: most }, (_, i) => i + 1)}`,
    allows: (from, to) => to < from && from - to <= most,
    count: (from) => Math.min(from, most),
    target: (from, index) => Math.max(from - most, 0) + index,
  });
}

/** Reads the amounts of a subtraction game, `1,3,4` or `1-5,8`. */
function subtraction(list: string, place: string): Ruleset {
  const cells = list.replace(/^\s*[([{](.*)[)\]}]\s*$/s, '$1').match(/[^\s,;]+/g);
  if (!cells) throw new InputError(`${place} list no amounts; write them as in subtract:1,3,4`);
  const ranges = cells.map((cell) => {
    const [, low = cell, high = low] = /^(\d+)-(\d+)$/.exec(cell) ?? [];
    const amount = (text: string, min: number) =>
      checkInteger(
        `${place}: an amount`,
        /^[+-]?\d+(\.\d*)?$/.test(text) ? Number(text) : text,
        min,
        2 ** MAX_BITS - 1,
      );
    return [amount(low, 1), amount(high, amount(low, 1))];
  });
  const most = ranges
    .toSorted(([a], [b]) => a - b)
    .reduce((n, [low, high]) => (low > n + 1 ? n : Math.max(n, high)), 0);
  if (ranges.every(([, high]) => high <= most)) {
    const rules = takeAtMost(most);
    return sealed({ ...rules, name: rules.text as string });
  }
  const set = new Set<number>();
  for (const [low, high] of ranges) for (let n = low; n <= high && set.size <= MAX_AMOUNTS; n++) set.add(n);
  if (set.size > MAX_AMOUNTS) throw new InputError(`${place} are over the limit of ${grouped(MAX_AMOUNTS)} amounts`);
  const amounts = [...set].sort((a, b) => a - b);
  const count = (from: number) => countUpTo(amounts, from);
  const text = `subtract:${amounts}`;
  return sealed({
    ...nim,
    name: text,
    text,
    allows: (from, to) => set.has(from - to),
    count,
    target: (from, index) => from - amounts[count(from) - 1 - index],
  });
}

/** Reads `nim`, `misere` or `subtract:1,3,4`, in any letter case; null if `text` names no game. */
export function parseRules(text: string): Ruleset | null {
  const name = text.normalize().trim().toLowerCase().replace('è', 'e');
  const [, amounts] = /^subtract\s*(?::|$)(.*)$/s.exec(name) ?? [];
  if (amounts !== undefined) return subtraction(amounts, `the rules ${quote(text)}`);
  const named = NAMED.find((rules) => rules.name === name);
  return named ? checkRules(named) : null;
}

export const RULES_CHOICES = `${NAMED.map((rules) => rules.name).join(', ')}, subtract:1,3,4`;

/** `rules.allows`, for code that is not trusted. */
export function ask(rules: Rules, from: number, to: number): boolean {
  let answer: unknown;
  try {
    answer = rules.allows(from, to);
  } catch (error) {
    throw new InputError(`rules ${quote(rules.name)}: allows(${from}, ${to}) threw ${quote(messageOf(error), 200)}`);
  }
  if (Object(answer) !== answer) return Boolean(answer);
  throw new InputError(`rules ${quote(rules.name)}: allows(${from}, ${to}) must return true or false, not an object`);
}

/** Asks about each size once, when it is first needed, so that every later answer agrees with the first. */
function tabulated(rules: Rules, bits: number): Ruleset {
  const rows: Int32Array[] = [];
  let wide = { from: -1, row: new Int32Array() };
  function list(from: number): Int32Array<ArrayBuffer> {
    if (from >= 2 ** bits) throw tooNarrow(rules.name, bits);
    const sizes: number[] = [];
    for (let to = 0; to < from; to++) if (ask(rules, from, to)) sizes.push(to);
    return Int32Array.from(sizes);
  }
  function targets(from: number): Int32Array {
    if (from < 2 ** MAX_TABLE_BITS) rows[from] ??= list(from);
    else if (wide.from !== from) wide = { from, row: list(from) };
    return rows[from] ?? wide.row;
  }
  return sealed({
    name: rules.name,
    text: null,
    misere: false,
    bits,
    allows(from, to) {
      if (from >= 2 ** MAX_TABLE_BITS && bits > MAX_TABLE_BITS) return to < from && ask(rules, from, to);
      return targets(from)[countUpTo(targets(from), to) - 1] === to;
    },
    count: (from) => targets(from).length,
    target: (from, index) => targets(from)[index],
  });
}

function fromTable({ name, masks }: RulesTable): Ruleset {
  const bits = Array.isArray(masks) ? Math.log2(masks.length) : 0;
  const fits = (mask: unknown, from: number) =>
    typeof mask === 'string' && /^[\da-f]+$/.test(mask) && BigInt(`0x${mask}`) >> BigInt(from) === 0n;
  if (!(Number.isInteger(bits) && bits >= 1 && bits <= MAX_TABLE_BITS && Array.from(masks).every(fits))) {
    throw new InputError(
      `rules ${quote(name)}: masks must hold one hexadecimal number for each size, of smaller sizes`,
    );
  }
  const digits = masks.slice();
  const allows = (from: number, to: number) =>
    ((Number.parseInt(digits[from]?.at(-1 - (to >> 2)) ?? '0', 16) >> (to & 3)) & 1) === 1;
  return tabulated({ name, allows }, bits);
}

function tooNarrow(name: string, bits: number): InputError {
  return new InputError(`rules ${quote(name)} are stored for heaps of at most ${bits} bits; name their module instead`);
}

/** Checks `spec`, and that it knows heaps of `bits` bits. Checking rules again costs nothing. */
export function checkRules(spec: RulesSpec = nim, bits = 1): Ruleset {
  const rules = checked.has(spec as object) ? (spec as Ruleset) : read(spec);
  if (bits > rules.bits) throw tooNarrow(rules.name, rules.bits);
  return rules;
}

function read(spec: RulesSpec): Ruleset {
  if (typeof spec === 'string') {
    const rules = parseRules(spec);
    if (rules) return rules;
    throw new InputError(`unknown rules ${quote(spec)}; use ${RULES_CHOICES} or an object {name, allows}`);
  }
  const given = Object(spec);
  const name = typeof given.name === 'string' && given.name.trim() !== '' ? given.name : 'unnamed';
  if ('masks' in given) return fromTable({ name, masks: given.masks });
  if (typeof given.allows !== 'function') throw new InputError(`rules must be ${RULES_CHOICES} or {name, allows}`);
  if (given.misere) throw new InputError(`rules ${quote(name)} ask for a misère ending, which only "misere" has`);
  return tabulated({ name, allows: (from, to) => given.allows(from, to) }, MAX_BITS);
}

/** What an agent's `rules` say of its game. One that keeps something else under that name, such as a list, states none. */
export function statedRules({ rules }: { readonly rules?: unknown }): RulesSpec | undefined {
  return typeof rules === 'string' || 'allows' in Object(rules) || 'masks' in Object(rules)
    ? (rules as RulesSpec)
    : undefined;
}

/** Refuses a width at which the rules cannot be gone through size by size. */
export function checkTabular(rules: Ruleset, bits: number): void {
  checkRules(rules, bits);
  if (bits <= MAX_TABLE_BITS) return;
  throw new InputError(
    `rules ${quote(rules.name)} are given by allows, whose limit is heaps of ${MAX_TABLE_BITS} bits, not ${bits}`,
  );
}

/** The sizes that a heap of size `from` may be lowered to, in rising order. */
export function targetsOf(rules: Ruleset, from: number): number[] {
  return Array.from({ length: rules.count(from) }, (_, index) => rules.target(from, index));
}

/** The rules as plain data, on heaps of `bits` bits. `checkRules` reads it back, and runs no code to do so. */
export function recordOf(rules: Ruleset, bits: number): RulesRecord {
  if (rules.text !== null) return rules.text;
  checkTabular(rules, bits);
  const masks = Array.from({ length: 2 ** bits }, (_, from) => {
    const digits = new Array<number>((from >> 2) + 1).fill(0);
    for (const to of targetsOf(rules, from)) digits[to >> 2] |= 1 << (to & 3);
    return digits.reduceRight((mask, digit) => mask + digit.toString(16), '').replace(/^0+(?=.)/, '');
  });
  return { name: rules.name, masks };
}

/** What results and headings call these rules. Someone's own rules never pass for a built-in game by their name. */
export function rulesName(spec: RulesSpec = nim): string {
  const rules = checkRules(spec);
  const isBorrowed = /^\s*(nim|mis[eè]re|subtract\s*:.*)\s*$/i.test(rules.name);
  return rules.text ?? (isBorrowed ? `custom ${rules.name}` : rules.name);
}

/** Whether two rules have the same moves and the same ending on heaps of `bits` bits, whatever their names. */
export function sameRules(one: RulesSpec, other: RulesSpec, bits: number): boolean {
  const [a, b] = [checkRules(one), checkRules(other)];
  if (a === b) return true;
  if (a.misere !== b.misere || bits > Math.min(a.bits, b.bits)) return false;
  function agree(from: number): boolean {
    const count = a.count(from);
    if (count !== b.count(from)) return false;
    if (count === 0 || (a.target(from, 0) === from - count && b.target(from, 0) === from - count)) return true;
    return targetsOf(a, from).every((to, index) => to === b.target(from, index));
  }
  // In a game that has a text, the amounts that a move may take do not depend on the heap.
  if (a.text !== null && b.text !== null) return agree(2 ** bits - 1);
  for (let from = 0; from < 2 ** Math.min(bits, MAX_TABLE_BITS); from++) if (!agree(from)) return false;
  checkTabular(a.text === null ? a : b, bits);
  return true;
}
